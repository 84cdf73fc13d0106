//! Parses every form in which a command may give a day.

use std::fmt::{self, Display};

use super::cursor::Cursor;
use super::date::SECONDS_PER_DAY;
use super::{Date, Error, Period, standard, utc_offset};
use crate::Offset;
use crate::number::{digits, split_digits};

/// Unix times with more digits than this are in milliseconds or finer.
const MAX_SECONDS_DIGITS: usize = 12;

/// A parsed day argument, which may still depend on the time and the zone. A [`Clock`](super::Clock) resolves it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrittenDay {
    /// A bit offset, such as `5`.
    Offset(Offset),
    /// `LAST`, the key's last signed day.
    Last,
    /// `2026-12-25`, `2026/1/5`, `2026.12.25` or `2026年12月25日`.
    Date(Date),
    /// `TODAY`.
    Today,
    /// `YESTERDAY`.
    Yesterday,
    /// A Unix time such as `@1798214400`, or a time with a UTC offset such as `2026-12-25T16:00:00Z`.
    Instant {
        /// The Unix time, in seconds.
        seconds: i64,
        /// The UTC offset with which the time was written, in seconds east.
        utc_offset: i64,
    },
    /// A time without a zone, such as `2026-12-25 08:30:00`, which is taken as the user's local time.
    Local(Date, TimeOfDay),
}

/// Seconds after midnight on a local clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimeOfDay(pub(super) i64);

impl TimeOfDay {
    /// 00:00.
    pub const MIDNIGHT: Self = Self(0);

    /// Parses the time at which a day starts, as `hh:mm`.
    pub fn parse_day_start(text: &[u8]) -> Result<Self, Error<'_>> {
        let mut cursor = Cursor(text);
        let time = cursor.hours_and_minutes().filter(|_| cursor.0.is_empty());
        time.map(Self).ok_or(Error::BadDayStart(text))
    }

    /// The time this many minutes after midnight, or `None` if that is not within the day.
    pub(crate) fn from_minutes(minutes: i64) -> Option<Self> {
        (0..24 * 60).contains(&minutes).then_some(Self(minutes * 60))
    }

    /// The whole minutes since midnight.
    pub(crate) fn minutes(self) -> i64 {
        self.0 / 60
    }
}

impl Display for TimeOfDay {
    /// Writes `hh:mm`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:02}:{:02}", self.minutes() / 60, self.minutes() % 60)
    }
}

impl WrittenDay {
    /// Parses a day in any of the forms above. Keywords may be in upper or lower case.
    #[inline(always)]
    pub fn parse(text: &[u8]) -> Result<Self, Error<'_>> {
        if let Some(date) = Date::from_iso(text) {
            Ok(Self::Date(date))
        } else if let Some(offset) = digits(text) {
            Ok(Self::Offset(Offset(offset as u64)))
        } else if text.eq_ignore_ascii_case(b"TODAY") {
            Ok(Self::Today)
        } else {
            Self::parse_other(text)
        }
    }

    fn parse_other(text: &[u8]) -> Result<Self, Error<'_>> {
        let named = [("YESTERDAY", Self::Yesterday), ("LAST", Self::Last)];
        if let Some((_, day)) = named.iter().find(|(name, _)| text.eq_ignore_ascii_case(name.as_bytes())) {
            return Ok(*day);
        }
        let mut cursor = Cursor(text);
        if cursor.take(b"@") {
            if split_digits(cursor.0).0.len() > MAX_SECONDS_DIGITS {
                return Err(Error::NotInSeconds(text));
            }
            let seconds = cursor
                .number(1, MAX_SECONDS_DIGITS)
                .filter(|_| cursor.skip_fraction() && cursor.0.is_empty());
            return seconds
                .map(|seconds| Self::Instant { seconds, utc_offset: 0 })
                .ok_or_else(|| unreadable(text));
        }
        let Some((year, month, day)) = cursor.year_month_day() else { return Self::parse_standard(text) };
        let date = Date::from_parts(year, month, day).ok_or_else(|| no_such_date(text, year, month))?;
        if cursor.0.is_empty() {
            return Ok(Self::Date(date));
        }
        let Some(time) = cursor.time() else { return Self::parse_standard(text) };
        if cursor.0.is_empty() {
            return Ok(Self::Local(date, TimeOfDay(time)));
        }
        cursor.take(b" ");
        match utc_offset::parse(cursor.0).or_else(|| utc_offset::parse_with_abbreviation(cursor.0)) {
            Some(offset) => Ok(Self::instant(date, time, offset)),
            None => Self::parse_standard(text),
        }
    }

    /// The instant `time` seconds into `date`, on a clock that is `utc_offset` seconds east of UTC.
    pub(super) fn instant(date: Date, time: i64, utc_offset: i64) -> Self {
        Self::Instant { seconds: date.number() * SECONDS_PER_DAY + time - utc_offset, utc_offset }
    }

    #[cold]
    fn parse_standard(text: &[u8]) -> Result<Self, Error<'_>> {
        standard::instant(text).ok_or_else(|| unreadable(text))
    }
}

#[cold]
fn unreadable(text: &[u8]) -> Error<'_> {
    if with_year_last(text).is_some() { Error::AmbiguousDay(text) } else { Error::UnreadableDay(text) }
}

/// The three numbers of a date such as `03/04/2025`, in the order in which they are written.
fn with_year_last(text: &[u8]) -> Option<[i64; 3]> {
    let mut parts = text.split(|byte| b"/-., ".contains(byte));
    let mut number = |most: usize| parts.next().filter(|part| part.len() <= most).and_then(digits);
    Some([number(2)?, number(2)?, number(4)?])
}

/// The dates that a text such as `03/04/2025` can mean: with the month first, then with the day first.
pub fn dates_with_year_last(text: &[u8]) -> Vec<Date> {
    let Some([one, other, year]) = with_year_last(text) else { return Vec::new() };
    let readings = [Date::from_parts(year, one, other), Date::from_parts(year, other, one)];
    let mut dates: Vec<_> = readings.into_iter().flatten().collect();
    dates.dedup();
    dates
}

#[cold]
fn no_such_date(text: &[u8], year: i64, month: i64) -> Error<'_> {
    Period::new(year, Some(month)).map_or(Error::NoSuchMonth(text), |month| Error::NoSuchDay(text, month))
}

/// The date whose digits `number` has, as `YYYYMMDD`. For example, 20261225 gives 2026-12-25.
pub fn date_from_digits(number: u64) -> Option<Date> {
    let number = i64::try_from(number).ok()?;
    Date::from_parts(number / 10_000, number / 100 % 100, number % 100)
}

/// Whether the digits of `number` look like a year (2026), a month (202612) or a short date (261225) from 2000 to 2099.
pub fn looks_like_period_or_short_date(number: u64) -> bool {
    let is_month = (200_000..210_000).contains(&number) && date_from_digits(number * 100 + 1).is_some();
    let is_short_date =
        (100_000..1_000_000).contains(&number) && date_from_digits(20_000_000 + number).is_some();
    (2000..2100).contains(&number) || is_month || is_short_date
}

/// The UTC date of `number` if it looks like a Unix time in seconds, milliseconds, microseconds or nanoseconds. It must
/// lie between September 2001 and `latest`, which is in seconds.
pub fn timestamp_date(number: u64, latest: i64) -> Option<Date> {
    let number = i64::try_from(number).ok()?;
    let further_digits = number.checked_ilog10()?.checked_sub(9).filter(|digits| digits % 3 == 0)?;
    let seconds = number / 10i64.pow(further_digits);
    Date::from_number(seconds / SECONDS_PER_DAY).filter(|_| seconds <= latest)
}
