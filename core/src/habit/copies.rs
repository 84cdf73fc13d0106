//! The days that a ledger keeps in case their keys expire.
//!
//! A check-in copies every month that a streak or a late fact can still depend on: the last [`Copies::LEAST_DAYS`]
//! days, and the streak that led up to them. Older days are dropped, so a TTL still limits how long they are kept.

use std::ops::RangeInclusive;

use super::freezes::OPEN_DAYS;
use crate::calendar::{Date, DateBits, Period};
use crate::timeline::{CopiedDays, OtherKeys, Position, Span, StoredDays, Timeline};

/// A ledger's copy of a timeline's recent days.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Copies {
    /// The first date that is covered.
    pub(crate) first: Date,
    /// The latest signed day that has been dropped from the copy.
    pub(crate) dropped: Option<Date>,
    /// The latest time at which a key was to expire, in Unix milliseconds. `None` if none has had a TTL.
    pub(crate) keys_expire_by: Option<i64>,
    pub(crate) signed: TimelineCopy,
    /// The days of the `SKIP` timeline.
    pub(crate) skipped: TimelineCopy,
}

/// The copy of one timeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TimelineCopy {
    pub days: DateBits,
    /// The latest day whose key a check-in has found expired.
    pub last_expired: Option<Date>,
}

impl Copies {
    /// How many days before the latest check-in are always copied. That is the open days, and as many again for a make-up
    /// on one of them, which may join the streak to an earlier one.
    pub const LEAST_DAYS: i64 = 2 * OPEN_DAYS;

    /// The copied days of the timeline, and those of its `SKIP` timeline.
    pub fn days(&self, today: Date) -> [CopiedDays<'_>; 2] {
        let Self { first, keys_expire_by, .. } = *self;
        [&self.signed, &self.skipped].map(|copy| CopiedDays {
            first,
            days: &copy.days,
            last_expired: copy.last_expired,
            keys_expire_by,
            today,
        })
    }

    /// Takes the months before that of `latest_check_in` for expired. A timeline that has moved to other keys lacks those
    /// that were gone by then, and its old keys can no longer show which.
    pub fn follow_to_new_keys(&mut self, latest_check_in: Date) {
        for copy in [&mut self.signed, &mut self.skipped] {
            copy.last_expired = copy.last_expired.max(Period::month_of(latest_check_in).first().previous());
        }
    }

    /// Notes that a key of the timeline expires at `expiry`, in Unix milliseconds.
    pub fn note_expiry(&mut self, expiry: Option<i64>) {
        self.keys_expire_by = self.keys_expire_by.max(expiry);
    }

    /// Whether a check-in has found that one of the timeline's keys expired.
    pub fn has_expired_days(&self) -> bool {
        self.signed.last_expired.is_some()
    }

    /// Whether the key of `day` may have had signed days that neither it nor this copy shows any more.
    pub fn may_have_lost<K: OtherKeys>(
        &self,
        timeline: &mut Timeline<K>,
        day: Date,
    ) -> Result<bool, K::Error> {
        let day = Position::of(day);
        let first_of_key = timeline.signed.bits_around(day, timeline.other_keys)?.span.first;
        Ok(self.dropped.is_some_and(|dropped| first_of_key <= Position::of(dropped))
            && !timeline.knows(day)?)
    }

    /// The copy to store in place of `old` once `signing` is signed. It has the `recent` days, and the streak before
    /// them. `timeline` must have its final frozen days, and read the expired keys from `old`.
    pub fn renewed<K: OtherKeys>(
        old: Option<&Self>,
        timeline: &mut Timeline<K>,
        signing: Date,
        recent: RangeInclusive<Date>,
    ) -> Result<Self, K::Error> {
        let (first_recent, last) = recent.into_inner();
        let last = old
            .and_then(|old| old.signed.days.ends())
            .map_or(last.number(), |ends| ends.1.max(last.number()));
        let span = Span { first: first_known(timeline, first_recent, Position(last))?, last: Position(last) };
        let (mut signed, mut skipped) = (DateBits::EMPTY, DateBits::EMPTY);
        timeline.each_period_until(span, |period| {
            for word in period.words() {
                signed.add_word(word.first.0, word.signed | word.bit_of(Position::of(signing)));
                skipped.add_word(word.first.0, period.skipped_in(word));
            }
            false
        })?;
        let first = span.first.date();
        let dropped = old.and_then(|old| {
            let earlier = old.signed.days.spans().take_while(|days| days.0 < first).last();
            earlier.map(|days| days.1.min(first.plus(-1))).max(old.dropped)
        });
        let copy = |days, read: Option<&StoredDays>| TimelineCopy {
            days,
            last_expired: read.and_then(|read| read.copy?.last_expired),
        };
        let (signed, skipped) =
            (copy(signed, Some(&timeline.signed)), copy(skipped, timeline.excuses.skip.as_ref()));
        Ok(Self { first, dropped, keys_expire_by: old.and_then(|old| old.keys_expire_by), signed, skipped })
    }
}

/// The first day to copy: the start of the month with the break of the streak that ends just before `first_recent`.
///
/// Periods whose keys were already missing when the copying began are left out. They may have expired, and the copy
/// would vouch that they had no signed day.
fn first_known<K: OtherKeys>(
    timeline: &mut Timeline<K>,
    first_recent: Date,
    last: Position,
) -> Result<Position, K::Error> {
    let day_before = timeline.rules.interval_around(Position::of(first_recent)).first - 1;
    let broken_at = timeline.run_ending_on(day_before)?.broken_at.max(Position::of(Date::MIN));
    let (mut at, own) =
        (Position::of(Period::month_of(broken_at.date()).first()), timeline.signed.days.span());
    while at < last && !own.contains(at) && !timeline.knows(at)? {
        at = timeline.signed.bits_around(at, timeline.other_keys)?.span.last.min(last - 1) + 1;
    }
    Ok(at)
}
