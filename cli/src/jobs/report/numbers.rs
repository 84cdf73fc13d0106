//! The numbers of a report, which are also its JSON.

use serde::{Serialize, Serializer};
use sign_core::calendar::Date;

use crate::dates::{Days, shifted};
use crate::options::Unit;

/// The days in the default range, and in the longest window of actives.
pub const MONTH: i64 = 30;
/// The lengths, in days, of the windows in which active users are counted. Each window ends on the date that it is
/// reported for.
pub const WINDOWS: [i64; 3] = [1, 7, MONTH];

/// All the numbers of a report.
#[derive(Serialize)]
pub struct Report {
    pub walls: String,
    #[serde(serialize_with = "as_text")]
    pub from: Date,
    #[serde(serialize_with = "as_text")]
    pub to: Date,
    pub by: &'static str,
    pub days: Vec<Day>,
    pub retention: Vec<Cohort>,
    /// The days of each row of `retention`.
    #[serde(skip)]
    pub units: Vec<Days>,
    /// The numbers of users who were active on exactly 1, 2 and so on days of the range.
    pub days_active: Vec<u64>,
    /// The numbers of users whose run of days up to the last day is exactly 1, 2 and so on. Days before the range don't
    /// count.
    pub streaks: Vec<u64>,
    /// The number of users who were active on the day before the last, but not on the last.
    pub at_risk: u64,
    /// The days of the range that have no wall.
    pub missing: Vec<String>,
}

/// The numbers of users who were active on one date, and in the 7 and the 30 days up to it.
#[derive(Serialize)]
pub struct Day {
    #[serde(serialize_with = "as_text")]
    pub date: Date,
    pub active: u64,
    pub active_7: u64,
    pub active_30: u64,
}

/// One row of the retention table, for the users who were active in one day, week or month.
#[derive(Serialize)]
pub struct Cohort {
    #[serde(serialize_with = "as_text")]
    pub start: Date,
    /// The size of the cohort, followed by how many of its users were active in each later day, week or month.
    pub retained: Vec<u64>,
}

fn as_text<S: Serializer>(date: &Date, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(date)
}

impl Report {
    /// A report whose numbers are all 0. `units` are the days of each row of retention.
    pub fn empty(pattern: &str, days: Days, by: Unit, units: Vec<Days>) -> Self {
        let cohort = |(index, unit): (usize, &Days)| Cohort {
            start: unit.first,
            retained: vec![0; units.len() - index],
        };
        Self {
            walls: pattern.to_owned(),
            from: days.first,
            to: days.last,
            by: match by {
                Unit::Day => "day",
                Unit::Week => "week",
                Unit::Month => "month",
            },
            days: days.iter().map(|date| Day { date, active: 0, active_7: 0, active_30: 0 }).collect(),
            retention: units.iter().enumerate().map(cohort).collect(),
            units,
            days_active: vec![0; days.count()],
            streaks: vec![0; days.count()],
            at_risk: 0,
            missing: Vec::new(),
        }
    }

    pub fn range(&self) -> Days {
        Days { first: self.from, last: self.to }
    }

    /// The days whose walls are read: the range, and the 29 days before it that the first 30-day windows cover.
    pub fn days_read(&self) -> Days {
        Days { first: shifted(self.from, 1 - MONTH), last: self.to }
    }
}
