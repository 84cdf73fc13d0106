//! A calendar date, held as a count of days, since timelines mostly need the distance between two.

use std::fmt::{self, Display};

use jiff::{SignedDuration, civil};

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

    /// The number of days from `earlier` to this date. It is negative if `earlier` is the later date.
    pub fn days_since(self, earlier: Self) -> i64 {
        self.0 - earlier.0
    }

    /// Parses exactly `YYYY-MM-DD`, the most common form. All eight digits are checked and converted at once, in one
    /// `u64`.
    pub(crate) fn from_iso(text: &[u8]) -> Option<Self> {
        let [y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2] = *text else { return None };
        let in_each_byte = |byte: u8| u64::from_ne_bytes([byte; 8]);
        let digits = u64::from_le_bytes([y1, y2, y3, y4, m1, m2, d1, d2]) ^ in_each_byte(b'0');
        // A byte is above 9 exactly if one of its high four bits is set, either before or after adding 6.
        if (digits | digits.wrapping_add(in_each_byte(6))) & in_each_byte(0xf0) != 0 {
            return None;
        }
        let [century, _, year, _, month, _, day, _] =
            (digits * 10 + (digits >> 8)).to_le_bytes().map(i64::from);
        Self::from_parts(century * 100 + year, month, day)
    }

    /// The date as `YYYY-MM-DD`, without an allocation.
    pub fn iso(self) -> [u8; 10] {
        let date = self.civil();
        let pair = |number: u8| [b'0' + number / 10, b'0' + number % 10];
        let (year, [m1, m2], [d1, d2]) =
            (date.year() as u16, pair(date.month() as u8), pair(date.day() as u8));
        let ([y1, y2], [y3, y4]) = (pair((year / 100) as u8), pair((year % 100) as u8));
        [y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2]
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
