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

    /// The copied days of the timeline, and those of its `SKIP` timeline. `keys_expire` is that of the
    /// [`Habit`](super::Habit).
    pub fn days(&self, keys_expire: bool) -> [CopiedDays<'_>; 2] {
        [&self.signed, &self.skipped].map(|TimelineCopy { days, last_expired }| CopiedDays {
            first: self.first,
            days,
            last_expired: *last_expired,
            keys_expire,
        })
    }

    /// Whether a check-in has found that one of the timeline's keys expired.
    pub fn has_expired_days(&self) -> bool {
        self.signed.last_expired.is_some()
    }

    /// Whether `day` may have been signed, though neither its key nor this copy shows it any more.
    pub fn may_have_lost<K: OtherKeys>(
        &self,
        timeline: &mut Timeline<K>,
        day: Date,
    ) -> Result<bool, K::Error> {
        Ok(Some(day) <= self.dropped && !timeline.knows(Position::of(day))?)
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
                signed.push_word(word.first.0, word.signed | word.bit_of(Position::of(signing)));
                skipped.push_word(word.first.0, period.skipped_in(word));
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
        Ok(Self { first, dropped, signed, skipped })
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
