//! Why a timeline can't be read or written as asked.

use crate::Offset;
use crate::calendar::Date;
use crate::keys::{self, PeriodName};

/// Why a day, a range or a key doesn't fit a timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error<'a> {
    /// No period can be read from a key's name.
    Name(keys::Error<'a>),
    /// The key with this name holds something other than the expected timeline.
    WrongValue(&'a [u8], WrongValue),
    /// The date lies outside the period of the key with this name.
    OutsidePeriod(Date, PeriodName<'a>),
    /// A date to sign is before the first date of a key for life.
    BeforeFirstDay {
        /// The day to sign.
        date: Date,
        /// The key's first day.
        first: Date,
    },
    /// An offset to sign is past the end of a row in a history page.
    PastLastDay {
        /// The day to sign.
        offset: Offset,
        /// The row's last day.
        last: Offset,
    },
    /// A range starts (the first date) after it ends (the second), because an omitted end defaulted to the period's.
    Backwards(Date, Date),
    /// The days are given as offsets, but the `SKIP` key is for another period, where the same offsets mean other
    /// dates.
    SkipKeyMisaligned,
    /// The `SKIP` key has no day in common with the timeline's key, and other periods may not be read.
    SkipKeyDisjoint,
    /// The answer would need more than [`MAX_PERIODS`](super::MAX_PERIODS) keys.
    TooManyPeriods,
    /// The work would cover more than [`MAX_DAYS`](super::MAX_DAYS) days.
    TooManyDays,
    /// The call would have to replay `REFILL` for more than a century.
    TooManyRefills,
}

/// What a String turned out to hold when a timeline was expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrongValue {
    /// A lite page.
    LitePage,
    /// A value with the size of a history page, where one user's key is expected.
    HistoryPage,
    /// A value that seems to count its days from bit 1, because this bit, just past the period's last day, is set. The
    /// command gave no `BASE`.
    BitPastLastDay(Offset),
    /// A value of the wrong size, where a history page is expected.
    NoHistoryPage {
        /// The value's size in bytes.
        bytes: usize,
        /// The size that a history page of this period has.
        page_bytes: usize,
    },
}
