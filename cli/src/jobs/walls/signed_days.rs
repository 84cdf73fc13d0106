//! Turns timelines into pairs of a user and a signed day, each of which is one bit of a wall.

use sign_core::UserId;
use sign_core::calendar::Date;
use sign_core::number::canonical;

use crate::dates::Days;
use crate::io::log::Log;
use crate::keys::{Keys, StoredTimeline, User, not_an_id};
use crate::server::BATCH;

/// Keeps the `timelines` that have a signed day among `days`. If names are IDs, it sets each user's ID, and logs and
/// drops each user whose name is not one.
pub fn with_numbers_as_ids(
    mut timelines: Vec<StoredTimeline>,
    keys: &Keys,
    days: Days,
    log: &Log,
) -> Vec<StoredTimeline> {
    timelines.retain(|timeline| timeline.signed(days).next().is_some());
    if keys.names_are_ids() {
        timelines.retain_mut(|StoredTimeline { user, .. }| {
            // A padded number such as `007` is refused, since bit 7 of a wall belongs to the timeline of `7`.
            user.id = canonical(&user.name).and_then(|id| id.try_into().ok()).map(UserId);
            if user.id.is_none() {
                log.problem("--walls", not_an_id(&user.name));
            }
            user.id.is_some()
        });
    }
    timelines
}

/// Each signed day among `days`, paired with its user, in batches of one round trip.
pub fn batches_of_days(timelines: &[StoredTimeline], days: Days) -> impl Iterator<Item = Vec<(&User, Date)>> {
    let mut signed =
        timelines.iter().flat_map(move |timeline| timeline.signed(days).map(|date| (&timeline.user, date)));
    std::iter::from_fn(move || {
        Some(signed.by_ref().take(BATCH).collect::<Vec<_>>()).filter(|batch| !batch.is_empty())
    })
}
