//! Why a timeline can't be read or written as asked.

use crate::Offset;
use crate::calendar::Date;
use crate::keys::{self, PeriodName};

/// Why a day, a range or a key doesn't fit a timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error<'a> {
    /// A key's name gives no period.
    Name(keys::Error<'a>),
    /// The key of this name holds something else than the timeline that is expected.
    WrongValue(&'a [u8], WrongValue),
    /// The date belongs in another key than this one.
    OutsidePeriod(Date, PeriodName<'a>),
    /// A day to sign lies before the first of a key for life.
    BeforeFirstDay {
        /// The day to sign.
        date: Date,
        /// The key's first day.
        first: Date,
    },
    /// A day to sign lies past the end of a row.
    PastLastDay {
        /// The day to sign.
        offset: Offset,
        /// The row's last day.
        last: Offset,
    },
    /// A range runs from the first date back to the second, as the end that was left open is that of the period.
    Backwards(Date, Date),
    /// Days are offsets, but the excused days' key has another period, in which they mean other days.
    SkipKeyMisaligned,
    /// No other period may be read, and the excused days' key has no day of this one.
    SkipKeyApart,
    /// The answer would need more than [`MAX_PERIODS`](super::MAX_PERIODS) keys.
    TooManyPeriods,
    /// The work would take in more than [`MAX_DAYS`](super::MAX_DAYS) days.
    TooManyDays,
}

/// What a String is, that should have been a timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WrongValue {
    /// A lite page.
    LitePage,
    /// By its size a history page, where one user's key is expected.
    HistoryPage,
    /// A period's days that seem to count from 1, as this bit, just past the last day, is set. No base was given.
    BitPastLastDay(Offset),
    /// Not a history page, where a row of one is expected.
    NoHistoryPage {
        /// The value's size.
        bytes: usize,
        /// That of a page.
        page_bytes: usize,
    },
}
