//! A day that no longer depends on the time or a zone.

use super::Date;
use crate::Offset;

/// A day of a timeline, in either of the two ways to name one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Day {
    /// By its date. The key's name or its first day then says which bit that is.
    Date(Date),
    /// By its bit, counted in the key or in the user's row of a page.
    Offset(Offset),
}

/// A day that a question is about, which may be left to the timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AskedDay {
    /// This one.
    Given(Day),
    /// The last one that is signed, as an offset.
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
