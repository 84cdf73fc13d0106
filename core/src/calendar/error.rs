//! What can be wrong with a day, a time or a zone.

use super::{Date, Period};

/// Why a day, a time or a zone is refused. The bytes in a variant are the text at fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error<'a> {
    /// It has none of the forms of a day.
    UnreadableDay(&'a [u8]),
    /// It is a date with the year last, so the day and the month could be either way round.
    AmbiguousDay(&'a [u8]),
    /// It is a Unix time in milliseconds or finer.
    NotInSeconds(&'a [u8]),
    /// It is a date whose year or month doesn't exist.
    NoSuchMonth(&'a [u8]),
    /// It is a date whose day is not in its month, which is given.
    NoSuchDay(&'a [u8], Period),
    /// A time falls on a day before 1970 or after 9999.
    OutsideYears,
    /// It is not `hh:mm`.
    BadDayStart(&'a [u8]),
    /// It is neither an IANA name nor an offset from UTC.
    UnknownZone(&'a [u8]),
    /// It is no weekday's name.
    UnknownWeekday(&'a [u8]),
    /// All seven weekdays are rest days, so no run would ever end.
    EveryWeekday,
    /// This item of a list of dates is neither a plain date nor two with `..` between them.
    BadListItem(&'a [u8]),
    /// A span in such a list runs from the first date back to the second.
    BackwardSpan(Date, Date),
    /// The list has more than [`DateList::MAX_ITEMS`](super::DateList::MAX_ITEMS).
    ListTooLong,
}
