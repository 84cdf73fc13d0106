//! What can be wrong with a day, a time or a zone.

use super::{Date, Period};

/// Why a day, a time or a zone is refused. The bytes in a variant are the text at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error<'a> {
    /// The text is not a day in any known form.
    UnreadableDay(&'a [u8]),
    /// The text is a date with the year last, so the day and the month could be either way round.
    AmbiguousDay(&'a [u8]),
    /// The text is a Unix time in milliseconds or finer.
    NotInSeconds(&'a [u8]),
    /// The text is a date whose year or month is out of range.
    NoSuchMonth(&'a [u8]),
    /// The text is a date whose day doesn't exist in its month. The second field is that month.
    NoSuchDay(&'a [u8], Period),
    /// A time falls on a day before 1970 or after 9999.
    OutsideYears,
    /// The start of the day is not written as `hh:mm`.
    BadDayStart(&'a [u8]),
    /// The zone is neither an IANA name nor an offset from UTC.
    UnknownZone(&'a [u8]),
    /// The text is not the name of a weekday.
    UnknownWeekday(&'a [u8]),
    /// All seven weekdays are rest days, so no run would ever end.
    EveryWeekday,
    /// This item of a list of dates is neither a plain date nor two with `..` between them.
    BadListItem(&'a [u8]),
    /// A span in a list of dates starts (the first date) after it ends (the second).
    BackwardSpan(Date, Date),
    /// A list of dates has more than [`DateList::MAX_ITEMS`](super::DateList::MAX_ITEMS) items.
    ListTooLong,
}
