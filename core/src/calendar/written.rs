//! The ways to write a day.

use super::date::SECONDS_PER_DAY;
use super::{Date, Error, Period};
use crate::Offset;
use crate::number::digits;

/// Unix times with more digits than this are in milliseconds or finer.
const MAX_SECONDS_DIGITS: usize = 12;

/// A day as it was written. A [`Clock`](super::Clock) tells which day it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrittenDay {
    /// `5`.
    Offset(Offset),
    /// `LAST`.
    Last,
    /// `2026-12-25`, `2026/12/25` or `2026-1-5`.
    Date(Date),
    /// `TODAY`.
    Today,
    /// `YESTERDAY`.
    Yesterday,
    /// `@1798214400` or `2026-12-25T16:00:00Z`, in Unix seconds.
    Instant(i64),
    /// `2026-12-25 08:30:00`, on the user's own clock.
    Local(Date, TimeOfDay),
}

/// Seconds after midnight on a local clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimeOfDay(pub(super) i64);

impl TimeOfDay {
    /// 00:00.
    pub const MIDNIGHT: Self = Self(0);

    /// Reads `hh:mm`.
    pub fn parse_day_start(text: &[u8]) -> Result<Self, Error<'_>> {
        let mut cursor = Cursor(text);
        let time = cursor.hours_and_minutes().filter(|_| cursor.0.is_empty());
        time.map(Self).ok_or(Error::BadDayStart(text))
    }
}

impl WrittenDay {
    /// Reads any of the forms, keywords in any case.
    #[inline]
    pub fn parse(text: &[u8]) -> Result<Self, Error<'_>> {
        digits(text).map_or_else(|| Self::parse_other(text), |offset| Ok(Self::Offset(Offset(offset as u64))))
    }

    fn parse_other(text: &[u8]) -> Result<Self, Error<'_>> {
        let named = [("TODAY", Self::Today), ("YESTERDAY", Self::Yesterday), ("LAST", Self::Last)];
        if let Some((_, day)) = named.iter().find(|(name, _)| text.eq_ignore_ascii_case(name.as_bytes())) {
            return Ok(*day);
        }
        let mut cursor = Cursor(text);
        if cursor.take(b"@") {
            if cursor.0.iter().take_while(|byte| byte.is_ascii_digit()).count() > MAX_SECONDS_DIGITS {
                return Err(Error::NotInSeconds(text));
            }
            let seconds = cursor
                .number(1, MAX_SECONDS_DIGITS)
                .filter(|_| cursor.skip_fraction() && cursor.0.is_empty());
            return seconds.map(Self::Instant).ok_or_else(|| unreadable(text));
        }
        let (year, month, day) = cursor.year_month_day().ok_or_else(|| unreadable(text))?;
        let date = Date::from_parts(year, month, day).ok_or_else(|| no_such_date(text, year, month))?;
        if cursor.0.is_empty() {
            return Ok(Self::Date(date));
        }
        let time = cursor.time().ok_or_else(|| unreadable(text))?;
        if cursor.0.is_empty() {
            return Ok(Self::Local(date, TimeOfDay(time)));
        }
        cursor.take(b" ");
        let offset = if cursor.0.eq_ignore_ascii_case(b"Z") { Some(0) } else { utc_offset(cursor.0) };
        Ok(Self::Instant(date.number() * SECONDS_PER_DAY + time - offset.ok_or_else(|| unreadable(text))?))
    }
}

#[cold]
fn unreadable(text: &[u8]) -> Error<'_> {
    let mut parts = text.split(|byte| b"/-. ".contains(byte));
    let mut has_digits =
        |most: usize| parts.next().is_some_and(|part| part.len() <= most && digits(part).is_some());
    let has_year_last = has_digits(2) && has_digits(2) && has_digits(4);
    if has_year_last { Error::AmbiguousDay(text) } else { Error::UnreadableDay(text) }
}

#[cold]
fn no_such_date(text: &[u8], year: i64, month: i64) -> Error<'_> {
    Period::new(year, Some(month)).map_or(Error::NoSuchMonth(text), |month| Error::NoSuchDay(text, month))
}

/// Seconds east of UTC, from `+08:00`, `+0800`, `+08` or `+8`. No zone is more than 14 hours away.
pub(super) fn utc_offset(text: &[u8]) -> Option<i64> {
    let mut cursor = Cursor(text);
    let sign = if cursor.take(b"+") { 1 } else { cursor.take(b"-").then_some(-1)? };
    let seconds = match *cursor.0 {
        [h1, h2, m1, m2] if h2 != b':' => Cursor(&[h1, h2, b':', m1, m2]).hours_and_minutes()?,
        [_] | [_, _] => digits(cursor.0)? * 3600,
        _ => cursor.hours_and_minutes().filter(|_| cursor.0.is_empty())?,
    };
    (seconds <= 14 * 3600).then_some(sign * seconds)
}

/// The date that a number such as 20261225 spells.
pub fn spelled_date(number: u64) -> Option<Date> {
    let number = i64::try_from(number).ok()?;
    Date::from_parts(number / 10_000, number / 100 % 100, number % 100)
}

/// The date in UTC of a Unix time from 2001 to `latest` seconds, given in seconds or any finer unit.
pub fn timestamp_date(number: u64, latest: i64) -> Option<Date> {
    let number = i64::try_from(number).ok()?;
    let further_digits = number.checked_ilog10()?.checked_sub(9).filter(|digits| digits % 3 == 0)?;
    let seconds = number / 10i64.pow(further_digits);
    Date::from_number(seconds / SECONDS_PER_DAY).filter(|_| seconds <= latest)
}

/// The text that is still to be read.
struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    /// Takes one byte, if it is among `bytes`.
    fn take(&mut self, bytes: &[u8]) -> bool {
        let found = self.0.first().is_some_and(|byte| bytes.contains(byte));
        self.0 = &self.0[usize::from(found)..];
        found
    }

    fn number(&mut self, fewest: usize, most: usize) -> Option<i64> {
        let (number, rest) = self.0.split_at(self.0.iter().take_while(|byte| byte.is_ascii_digit()).count());
        self.0 = rest;
        digits(number).filter(|_| (fewest..=most).contains(&number.len()))
    }

    fn number_after(&mut self, separators: &[u8], fewest: usize) -> Option<i64> {
        self.take(separators).then(|| self.number(fewest, 2))?
    }

    fn skip_fraction(&mut self) -> bool {
        !self.take(b".") || self.number(1, 9).is_some()
    }

    fn year_month_day(&mut self) -> Option<(i64, i64, i64)> {
        Some((self.number(4, 4)?, self.number_after(b"-/", 1)?, self.number_after(b"-/", 1)?))
    }

    fn hours_and_minutes(&mut self) -> Option<i64> {
        let (hours, minutes) = (self.number(1, 2)?, self.number_after(b":", 2)?);
        (hours < 24 && minutes < 60).then_some(hours * 3600 + minutes * 60)
    }

    /// The time after a date. A leap second stays in its minute.
    fn time(&mut self) -> Option<i64> {
        let minute = self.take(b"Tt ").then(|| self.hours_and_minutes())??;
        if !self.take(b":") {
            return Some(minute);
        }
        let second = self.number(2, 2).filter(|&second| second <= 60)?;
        self.skip_fraction().then_some(minute + second.min(59))
    }
}
