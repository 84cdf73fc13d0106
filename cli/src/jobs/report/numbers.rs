//! The numbers of a report, which are also its JSON.

use serde::{Serialize, Serializer};
use sign_core::calendar::Date;

use crate::dates::{Days, shifted};
use crate::options::Unit;

/// The range without `--from`, and the longest window of actives.
pub const MONTH: i64 = 30;
/// The days up to each date whose actives are counted.
pub const WINDOWS: [i64; 3] = [1, 7, MONTH];

/// All the numbers, and the JSON.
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
    /// The users with exactly 1, 2 and so on days in the range.
    pub days_active: Vec<u64>,
    /// The users whose run up to the last day is exactly so long, within the range.
    pub streaks: Vec<u64>,
    pub at_risk: u64,
    /// The days of the range that have no wall.
    pub missing: Vec<String>,
}

#[derive(Serialize)]
pub struct Day {
    #[serde(serialize_with = "as_text")]
    pub date: Date,
    pub active: u64,
    pub active_7: u64,
    pub active_30: u64,
}

/// The users of one day, week or month.
#[derive(Serialize)]
pub struct Cohort {
    #[serde(serialize_with = "as_text")]
    pub start: Date,
    /// Their number, then those of them who are active in each later unit.
    pub retained: Vec<u64>,
}

fn as_text<S: Serializer>(date: &Date, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(date)
}

impl Report {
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

    /// The actives of the first days look back past the range.
    pub fn days_read(&self) -> Days {
        Days { first: shifted(self.from, 1 - MONTH), last: self.to }
    }
}
