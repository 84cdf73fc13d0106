//! A calendar date, held as a count of days, since timelines mostly need the distance between two.

use std::fmt::{self, Display};

use jiff::{SignedDuration, civil};

use crate::number::digits;

pub(super) const SECONDS_PER_DAY: i64 = 86_400;
const EPOCH: civil::Date = civil::Date::constant(1970, 1, 1);

/// A date from 1970 to 9999.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Date(i64);

impl Date {
    /// 1970-01-01.
    pub const MIN: Self = Self(0);
    /// 9999-12-31.
    pub const MAX: Self = Self(2_932_896);

    /// The date this many days after 1970-01-01, or `None` outside the years 1970 to 9999.
    pub fn from_number(days: i64) -> Option<Self> {
        (Self::MIN.0..=Self::MAX.0).contains(&days).then_some(Self(days))
    }

    /// The number of days since 1970-01-01.
    pub const fn number(self) -> i64 {
        self.0
    }

    /// The date, if it exists. Months and days count from 1.
    pub fn from_parts(year: i64, month: i64, day: i64) -> Option<Self> {
        Self::from_civil(
            civil::Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?,
        )
    }

    /// The year, the month and the day, as [`Date::from_parts`] takes them.
    pub fn parts(self) -> (i64, i64, i64) {
        let date = self.civil();
        (date.year().into(), date.month().into(), date.day().into())
    }

    pub(super) fn from_civil(date: civil::Date) -> Option<Self> {
        Self::from_number(date.duration_since(EPOCH).as_secs() / SECONDS_PER_DAY)
    }

    pub(super) fn civil(self) -> civil::Date {
        EPOCH.saturating_add(SignedDuration::from_secs(self.0 * SECONDS_PER_DAY))
    }

    /// The day before, or `None` for 1970-01-01.
    pub fn previous(self) -> Option<Self> {
        Self::from_number(self.0 - 1)
    }

    /// The date `days` later, or earlier if that is negative. It stops at the ends of the years 1970 to 9999.
    pub fn plus(self, days: i64) -> Self {
        Self((self.0 + days).clamp(Self::MIN.0, Self::MAX.0))
    }

    /// The number of days from `earlier` to this date. It is negative if `earlier` is the later date.
    pub fn days_since(self, earlier: Self) -> i64 {
        self.0 - earlier.0
    }

    /// Parses exactly `YYYY-MM-DD`, the most common form.
    pub(crate) fn from_iso(text: &[u8]) -> Option<Self> {
        let [y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = *text else { return None };
        Self::from_parts(digits(&[y1, y2, y3, y4])?, digits(&[m1, m2])?, digits(&[d1, d2])?)
    }

    /// The date as `YYYY-MM-DD`, without an allocation.
    pub fn iso(self) -> [u8; 10] {
        let (date, mut text) = (self.civil(), *b"YYYY-MM-DD");
        write_padded(&mut text[..4], date.year());
        write_padded(&mut text[5..7], date.month().into());
        write_padded(&mut text[8..], date.day().into());
        text
    }
}

/// Fills `digits` with `number` in decimal, with leading zeros.
pub(crate) fn write_padded(digits: &mut [u8], mut number: i16) {
    for digit in digits.iter_mut().rev() {
        *digit = b'0' + (number % 10) as u8;
        number /= 10;
    }
}

impl Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.civil().fmt(f)
    }
}
