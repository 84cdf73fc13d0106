//! Fills in the days that a key has lost to its TTL, from the copy that a ledger keeps.
//!
//! The keys remain the record, so a day that was unsigned in its key stays unsigned. The copy counts only where a key
//! is missing, or has evidently expired and been created again.

use super::key_days::KeyDays;
use super::position::{Position, Span};
use super::stored_days::PeriodBits;
use crate::bits::bits_before;
use crate::calendar::{Date, DateBits};
use crate::formats::bitmap;

/// A copy of a timeline's recent days.
#[derive(Clone, Copy)]
pub struct CopiedDays<'a> {
    /// The first date that the copy covers. From this date on, a missing key hides no signed day.
    pub(crate) first: Date,
    /// The days that were set when the copy was made.
    pub(crate) days: &'a DateBits,
    /// The latest day whose key is known to have expired. Up to this day the copy counts even if a key exists again.
    pub(crate) last_expired: Option<Date>,
    /// The latest time at which a key was to expire when the copy was made, in Unix milliseconds. `None` if none had a TTL.
    pub(crate) keys_expire_by: Option<i64>,
    /// Today's date, before which a period must end for its key to be created again.
    pub(crate) today: Date,
}

const NO_DAYS: Span = Span { first: Position(0), last: Position(-1) };

impl CopiedDays<'_> {
    /// The value that the key with `days` would have if it had not expired, or `None` if it has lost nothing. The key must
    /// be read by dates. `value` is `None` if it is missing, and `expiry` gives the time at which it expires.
    pub fn restore(
        &mut self,
        days: &KeyDays,
        value: Option<&[u8]>,
        expiry: impl Fn() -> Option<i64>,
    ) -> Option<Vec<u8>> {
        let key = PeriodBits::of_key(days, value);
        let lost = self.lost_by(key, self.is_created_again(key, value.unwrap_or_default(), expiry));
        let bytes = days.bit(lost.last).filter(|_| !lost.is_empty())?.bytes_needed() as usize;
        let mut value = value.unwrap_or_default().to_vec();
        value.resize(value.len().max(days.fixed_size().unwrap_or(bytes)), 0);
        for day in (lost.first.0..=lost.last.0).filter(|&day| self.days.word_at(day) >> 63 == 1) {
            bitmap::set(&mut value, days.bit(Position(day))?, true);
        }
        Some(value)
    }

    /// Whether `key`, which has `value`, must have expired and been created again: by a late `SETBIT`, or by another user of
    /// a page.
    ///
    /// Such a key has none of the copied days. So has one whose days `SIGN.CLEAR` has unsigned, but that one keeps its old
    /// TTL, or is all zeros.
    pub(super) fn is_created_again(
        &self,
        key: PeriodBits,
        value: &[u8],
        expiry: impl Fn() -> Option<i64>,
    ) -> bool {
        let (Some(old_expiry), Some((_, last))) = (self.keys_expire_by, self.days.ends()) else {
            return false;
        };
        // The latest period's key is the one that had `old_expiry`.
        let is_new_ttl = |expiry| expiry > old_expiry || (expiry == old_expiry && key.span.last.0 < last);
        key.span.last < Position::of(self.today)
            && self.words_within(key.span).all(|(at, days)| key.word_at(at) & days == 0)
            && expiry().is_none_or(is_new_ttl)
            && value.iter().any(|&byte| byte != 0)
    }

    /// The span in which `key` has lost its days, which may be empty. If the key is missing or `is_created_again`, that is
    /// noted in `last_expired`.
    pub(super) fn lost_by(&mut self, key: PeriodBits, is_created_again: bool) -> Span {
        let copied = self.part_of(key.span);
        if (!key.exists() || is_created_again) && self.words_within(copied).any(|(_, days)| days != 0) {
            self.last_expired = self.last_expired.max(Some(copied.last.date()));
        }
        self.last_expired.map_or(NO_DAYS, |day| Span { last: copied.last.min(Position::of(day)), ..copied })
    }

    /// The part of `span` from the first copied day to the last.
    fn part_of(&self, span: Span) -> Span {
        self.days.ends().map_or(NO_DAYS, |(first, last)| {
            Span { first: Position(first), last: Position(last) }.within(span)
        })
    }

    /// The copied days of `span` as masks of 64 days, each with its first day.
    fn words_within(&self, span: Span) -> impl Iterator<Item = (Position, u64)> {
        let span = self.part_of(span);
        (span.first.0..=span.last.0).step_by(64).map(Position).map(move |at| (at, self.word_within(span, at)))
    }

    /// A mask of the copied days of `span` among the 64 days from `first` on.
    pub(super) fn word_within(&self, span: Span, first: Position) -> u64 {
        let before = |day: Position| bits_before(day - first);
        self.days.word_at(first.0) & before(span.last + 1) & !before(span.first)
    }
}
