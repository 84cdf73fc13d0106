//! The days, weeks and months by which retention and the lifecycle are counted.

use std::fmt::{self, Display};

use sign_core::calendar::{Date, Period};

use crate::dates::{Days, days_since_monday, shifted};
use crate::options::Unit;

impl Unit {
    /// The day, week or month that `date` is in.
    fn containing(self, date: Date) -> Days {
        match self {
            Self::Day => Days::up_to(date, 1),
            Self::Week => Days::up_to(shifted(date, 6 - days_since_monday(date)), 7),
            Self::Month => Period::month_of(date).into(),
        }
    }

    /// The day, week or month before `unit`, or `None` if that is before 1970.
    pub(super) fn before(self, unit: Days) -> Option<Days> {
        Some(self.containing(unit.first.previous()?))
    }

    /// The days, weeks or months that lie wholly in `days`.
    pub(super) fn within(self, days: Days) -> Vec<Days> {
        let starts = days.iter().filter(|&date| self.containing(date).first == date);
        // The first week of 1970 began in 1969.
        let is_whole = |unit: &Days| unit.last <= days.last && (self != Self::Week || unit.count() == 7);
        starts.map(|date| self.containing(date)).filter(is_whole).collect()
    }

    /// The title of an axis or a column that has the first date of each unit.
    pub(super) fn starts(self) -> &'static str {
        match self {
            Self::Day => "Date",
            Self::Week => "The week from",
            Self::Month => "The month from",
        }
    }

    /// The title of an axis or a column that counts units after a cohort's own.
    pub(super) fn later(self) -> &'static str {
        match self {
            Self::Day => "Days later",
            Self::Week => "Weeks later",
            Self::Month => "Months later",
        }
    }
}

impl Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Day => "day",
            Self::Week => "week",
            Self::Month => "month",
        })
    }
}
