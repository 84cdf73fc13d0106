//! A resolved day, which depends on neither the current time nor a time zone.

use super::Date;
use crate::Offset;

/// A day of a timeline, given as a date or as a bit offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Day {
    /// A date. Which bit that is depends on the period in the key's name, or on `SINCE`.
    Date(Date),
    /// A bit offset, counted from the start of the key, or of the user's row in a history page.
    Offset(Offset),
}

/// The day that a query is about. `LAST` can be resolved only by reading the timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AskedDay {
    /// A specific day.
    Given(Day),
    /// `LAST`: the key's last signed day. The timeline is then read by offsets.
    LastSigned,
}

impl AskedDay {
    /// The date, if the day is given as one.
    pub fn date(self) -> Option<Date> {
        match self {
            Self::Given(Day::Date(date)) => Some(date),
            _ => None,
        }
    }
}
