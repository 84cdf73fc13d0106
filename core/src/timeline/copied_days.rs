//! Fills in the days that a key has lost to its TTL, from the copy that a ledger keeps.
//!
//! The keys remain the record, so a day that was unsigned in its key stays unsigned. The copy counts only where a key
//! is missing, or has evidently expired and been created again.

use super::key_days::KeyDays;
use super::position::{Position, Span};
use super::stored_days::PeriodBits;
use crate::bits::first_bits;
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
    /// Whether the timeline's keys have had a TTL. If not, no key can have expired unnoticed.
    pub(crate) keys_expire: bool,
}

const NO_DAYS: Span = Span { first: Position(0), last: Position(-1) };

impl CopiedDays<'_> {
    /// The value that the key with `days` would have if it had not expired, or `None` if it has lost nothing. The key must
    /// be read by dates. `value` is `None` if it is missing.
    pub fn restore(&mut self, days: &KeyDays, value: Option<&[u8]>) -> Option<Vec<u8>> {
        let lost = self.lost_by(PeriodBits::of_key(days, value), days);
        let bytes = days.bit(lost.last).filter(|_| !lost.is_empty())?.bytes_needed() as usize;
        let mut value = value.unwrap_or_default().to_vec();
        value.resize(value.len().max(days.fixed_size().unwrap_or(bytes)), 0);
        for day in (lost.first.0..=lost.last.0).filter(|&day| self.days.word_at(day) >> 63 == 1) {
            bitmap::set(&mut value, days.bit(Position(day))?, true);
        }
        Some(value)
    }

    /// The span in which `key` has lost its days, which may be empty. If the key turns out to have expired, that is
    /// noted in `last_expired`. `own` is the days of the timeline's own key, which `key` may be.
    pub(super) fn lost_by(&mut self, key: PeriodBits, own: &KeyDays) -> Span {
        let Some((first, last)) = self.days.ends() else { return NO_DAYS };
        let copied = Span { first: Position(first), last: Position(last) }.within(key.span);
        let words = || {
            (copied.first.0..=copied.last.0)
                .step_by(64)
                .map(|at| (Position(at), self.word_within(copied, Position(at))))
        };
        // A key for a past period is created again by a late `SETBIT`, or by another user of a page. It then has none of
        // the copied days. A user's own key that is all zeros was cleared instead.
        let was_created_again = || {
            key.span.last < own.span().first.max(Position(last))
                && words().all(|(at, days)| key.word_at(at) & days == 0)
                && (own.row().is_some() || key.bits(key.span).last_one().is_some())
        };
        if (!key.exists() || (self.keys_expire && was_created_again())) && words().any(|(_, days)| days != 0)
        {
            self.last_expired = self.last_expired.max(Some(copied.last.date()));
        }
        self.last_expired.map_or(NO_DAYS, |day| Span { last: copied.last.min(Position::of(day)), ..copied })
    }

    /// A mask of the copied days of `span` among the 64 days from `first` on.
    pub(super) fn word_within(&self, span: Span, first: Position) -> u64 {
        let before = |day: Position| first_bits((day - first).clamp(0, 64) as u32);
        self.days.word_at(first.0) & before(span.last + 1) & !before(span.first)
    }
}
