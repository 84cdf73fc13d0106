//! A small parser that consumes the parts of a date or time from the front of a text.

use crate::number::{digits, split_digits};

/// The text that is still to be read.
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl Cursor<'_> {
    /// Consumes the next byte if it is one of `bytes`, and returns whether it did.
    pub fn take(&mut self, bytes: &[u8]) -> bool {
        let found = self.0.first().is_some_and(|byte| bytes.contains(byte));
        self.0 = &self.0[usize::from(found)..];
        found
    }

    fn take_literal(&mut self, literal: &str) -> Option<()> {
        self.0 = self.0.strip_prefix(literal.as_bytes())?;
        Some(())
    }

    /// Consumes all the digits that follow. Returns their value if there are from `fewest` to `most` of them.
    pub fn number(&mut self, fewest: usize, most: usize) -> Option<i64> {
        let (number, rest) = split_digits(self.0);
        self.0 = rest;
        digits(number).filter(|_| (fewest..=most).contains(&number.len()))
    }

    fn number_after(&mut self, separators: &[u8], fewest: usize) -> Option<i64> {
        self.take(separators).then(|| self.number(fewest, 2))?
    }

    /// Consumes the fraction of a second, if one follows. Returns false if it is malformed.
    pub fn skip_fraction(&mut self) -> bool {
        !self.take(b".") || self.number(1, 9).is_some()
    }

    /// Consumes a date such as `2026-12-25`, `2026/1/5`, `2026.12.25` or `2026年12月25日`, without checking that it
    /// exists.
    pub fn year_month_day(&mut self) -> Option<(i64, i64, i64)> {
        let year = self.number(4, 4)?;
        if self.take(b"-/.") {
            return Some((year, self.number(1, 2)?, self.number_after(b"-/.", 1)?));
        }
        let month = self.take_literal("年").and_then(|()| self.number(1, 2))?;
        let day = self.take_literal("月").and_then(|()| self.number(1, 2))?;
        self.take_literal("日").or_else(|| self.take_literal("号")).map(|()| (year, month, day))
    }

    /// Consumes `hh:mm`, and returns it in seconds.
    pub fn hours_and_minutes(&mut self) -> Option<i64> {
        let (hours, minutes) = (self.number(1, 2)?, self.number_after(b":", 2)?);
        (hours < 24 && minutes < 60).then_some(hours * 3600 + minutes * 60)
    }

    /// Consumes the `T` or space after a date and the time that follows, and returns seconds after midnight. A leap
    /// second counts as second 59.
    pub fn time(&mut self) -> Option<i64> {
        let minute = self.take(b"Tt ").then(|| self.hours_and_minutes())??;
        if !self.take(b":") {
            return Some(minute);
        }
        let second = self.number(2, 2).filter(|&second| second <= 60)?;
        self.skip_fraction().then_some(minute + second.min(59))
    }
}
