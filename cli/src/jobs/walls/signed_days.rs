//! Turns timelines into pairs of a user and a signed day, each of which is one bit of a wall.

use sign_core::UserId;
use sign_core::calendar::Date;
use sign_core::number::canonical;

use crate::dates::Days;
use crate::io::log::Log;
use crate::keys::{Keys, StoredTimeline, User, not_an_id};
use crate::server::BATCH;

/// Those of `timelines` that have some of `days`. Without an ID map, each user's name is taken for the ID.
pub fn with_numbers_as_ids(
    mut timelines: Vec<StoredTimeline>,
    keys: &Keys,
    days: Days,
    log: &Log,
) -> Vec<StoredTimeline> {
    timelines.retain(|timeline| timeline.signed(days).next().is_some());
    if keys.names_are_ids() {
        timelines.retain_mut(|StoredTimeline { user, .. }| {
            // `007` would not do, since the wall's bit 7 leads back to another key.
            user.id = canonical(&user.name).and_then(|id| id.try_into().ok()).map(UserId);
            if user.id.is_none() {
                log.problem("--walls", not_an_id(&user.name));
            }
            user.id.is_some()
        });
    }
    timelines
}

/// Each signed day among `days` with its user, a batch at a time.
pub fn batches_of_days(timelines: &[StoredTimeline], days: Days) -> impl Iterator<Item = Vec<(&User, Date)>> {
    let mut signed =
        timelines.iter().flat_map(move |timeline| timeline.signed(days).map(|date| (&timeline.user, date)));
    std::iter::from_fn(move || {
        Some(signed.by_ref().take(BATCH).collect::<Vec<_>>()).filter(|batch| !batch.is_empty())
    })
}
