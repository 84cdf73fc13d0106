//! History pages: one period of many users in one String.
//!
//! There is no header. Each user has a row of whole bytes, 46 for a year and 4 for a month, which is a
//! [bitmap](super::bitmap) of the period's days. A page is created at its full size, and only that size identifies it
//! as a page.

use std::fmt::{self, Display};

use crate::calendar::Period;
use crate::number::{self, OutOfRange};
use crate::{Offset, UserId};

/// The number of users in a page. With this number, pages of years and pages of months both nearly fill a size class of
/// the allocator.
pub const ROWS: usize = 3500;

const YEAR_ROW_BYTES: usize = 46;
const MONTH_ROW_BYTES: usize = 4;

/// A user's place in a history page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row(u16);

impl Row {
    /// Parses a row number, which must be below [`ROWS`].
    pub fn parse(text: &[u8]) -> Result<Self, OutOfRange<'_>> {
        number::within(text, 0..=ROWS as u64 - 1).map(|row| Self(row as u16))
    }

    /// The number of the page that holds `user`, and the user's row in it.
    pub fn of(user: UserId) -> (u64, Self) {
        (user.0 / ROWS as u64, Self((user.0 % ROWS as u64) as u16))
    }

    /// The row's number in its page.
    pub fn number(self) -> u16 {
        self.0
    }

    /// The bit of the row's first day, in a page of `period`.
    pub fn first_bit(self, period: Period) -> Offset {
        Offset(u64::from(self.0) * row_bytes(period) as u64 * 8)
    }
}

impl Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The size of each row in a page of `period`.
pub fn row_bytes(period: Period) -> usize {
    if period.days() > 31 { YEAR_ROW_BYTES } else { MONTH_ROW_BYTES }
}

/// The size of every page of `period`.
pub fn page_bytes(period: Period) -> usize {
    ROWS * row_bytes(period)
}

/// Whether `bytes` is the size of a page of a year or of a month.
pub fn is_page_size(bytes: usize) -> bool {
    bytes == ROWS * YEAR_ROW_BYTES || bytes == ROWS * MONTH_ROW_BYTES
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::bitmap;

    #[test]
    fn the_format_is_pinned() {
        // A period, its page's size, and the one byte that is set when row 2507 has the period's last day.
        for (year, month, size, at, byte) in [
            (2024, None, 161_000, 115_367, 0x04),
            (2025, None, 161_000, 115_367, 0x08),
            (2025, Some(1), 14_000, 10_031, 0x02),
            (2025, Some(2), 14_000, 10_031, 0x10),
        ] {
            let (period, mut stored) = (Period::new(year, month).unwrap(), vec![0; size]);
            stored[at] = byte;
            let mut written = vec![0; page_bytes(period)];
            let first_bit = Row::parse(b"2507").unwrap().first_bit(period);
            bitmap::set(&mut written, Offset(first_bit.0 + period.days() as u64 - 1), true);
            assert!(written == stored, "{period:?}");
        }
        assert!(Row::parse(b"3499").is_ok() && Row::parse(b"3500").is_err());
    }
}
