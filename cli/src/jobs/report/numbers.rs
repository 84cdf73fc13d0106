//! The numbers of a report, which are also its JSON.

use std::collections::BTreeSet;

use serde::{Serialize, Serializer};
use sign_core::calendar::Date;

use crate::dates::{Days, shifted};
use crate::options::{ReportOptions, Unit};

/// The days in the default range, and in the longest window of actives.
pub const MONTH: i64 = 30;

/// All the numbers of a report.
#[derive(Serialize)]
pub struct Report {
    pub walls: String,
    pub seen: Vec<String>,
    pub among: Vec<String>,
    pub except: Vec<String>,
    #[serde(serialize_with = "as_text")]
    pub from: Date,
    #[serde(serialize_with = "as_text")]
    pub to: Date,
    /// Whether the last day is today, whose numbers may still grow.
    pub unfinished: bool,
    #[serde(serialize_with = "as_text")]
    pub by: Unit,
    /// The days, weeks or months that lie wholly in the range. Retention and the lifecycle have a row for each.
    #[serde(skip)]
    pub units: Vec<Days>,
    pub new_retention: Vec<Cohort>,
    pub lifecycle: Vec<Lifecycle>,
    pub retention: Vec<Cohort>,
    pub days: Vec<Day>,
    /// The numbers of users who were active on exactly 1, 2 and so on days of the range.
    pub days_active: Vec<u64>,
    /// The numbers of users whose run of days up to the last day is exactly 1, 2 and so on. Days before the range don't
    /// count.
    pub streaks: Vec<u64>,
    /// The number of users who were active on the day before the last, but not on the last.
    pub at_risk: u64,
    /// The days of the range that have no wall, in order.
    #[serde(serialize_with = "as_texts")]
    pub missing: Vec<Date>,
    /// The days without a wall that the first 30-day actives look back to.
    #[serde(serialize_with = "as_texts")]
    pub missing_before: Vec<Date>,
    /// The date of the oldest wall.
    #[serde(serialize_with = "as_text")]
    pub first_wall: Date,
    /// The number of days before the range that have a wall.
    pub earlier_walls: usize,
    /// Whether the oldest wall has a TTL, so that older ones have probably expired.
    pub walls_expire: bool,
    /// The days that have a wall.
    #[serde(skip)]
    pub dates: BTreeSet<Date>,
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

/// One row of a retention table, for the users who were new, or active, in one day, week or month.
#[derive(Serialize)]
pub struct Cohort {
    #[serde(serialize_with = "as_text")]
    pub start: Date,
    /// The size of the cohort, followed by how many of its users were active in each later day, week or month.
    pub retained: Vec<u64>,
}

/// The users of one day, week or month, as `SIGN.LIFECYCLE` counts them.
#[derive(Serialize)]
pub struct Lifecycle {
    #[serde(serialize_with = "as_text")]
    pub start: Date,
    pub new: u64,
    pub returning: u64,
    pub resurrected: u64,
    pub dormant: u64,
}

impl Lifecycle {
    /// The titles of [`Lifecycle::stages`].
    pub const STAGES: [&str; 4] = ["New", "Returning", "Resurrected", "Dormant"];

    pub fn active(&self) -> u64 {
        self.new + self.returning + self.resurrected
    }

    /// The new, returning, resurrected and dormant users.
    pub fn stages(&self) -> [u64; 4] {
        [self.new, self.returning, self.resurrected, self.dormant]
    }
}

fn as_text<S: Serializer>(value: &impl ToString, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&value.to_string())
}

fn as_texts<S: Serializer>(dates: &[Date], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(dates.iter().map(Date::to_string))
}

impl Report {
    /// A report on `days` whose numbers are all 0. `existing` are the dates that have a wall, of which there must be one.
    pub fn empty(
        pattern: &str,
        options: &ReportOptions,
        days: Days,
        unfinished: bool,
        existing: BTreeSet<Date>,
    ) -> Self {
        let units = options.by.within(days);
        let cohort = |(index, unit): (usize, &Days)| Cohort {
            start: unit.first,
            retained: vec![0; units.len() - index],
        };
        let lifecycle =
            |unit: &Days| Lifecycle { start: unit.first, new: 0, returning: 0, resurrected: 0, dormant: 0 };
        let days_read = Days { first: shifted(days.first, 1 - MONTH), ..days };
        let (missing_before, missing) =
            days_read.iter().filter(|date| !existing.contains(date)).partition(|&date| date < days.first);
        Self {
            walls: pattern.to_owned(),
            seen: options.seen.clone(),
            among: options.among.clone(),
            except: options.except.clone(),
            from: days.first,
            to: days.last,
            unfinished,
            by: options.by,
            new_retention: units.iter().enumerate().map(cohort).collect(),
            lifecycle: units.iter().map(lifecycle).collect(),
            retention: units.iter().enumerate().map(cohort).collect(),
            units,
            days: days.iter().map(|date| Day { date, active: 0, active_7: 0, active_30: 0 }).collect(),
            days_active: vec![0; days.count()],
            streaks: vec![0; days.count()],
            at_risk: 0,
            missing,
            missing_before,
            first_wall: *existing.first().expect("there is a wall"),
            earlier_walls: existing.range(..days.first).count(),
            walls_expire: false,
            dates: existing,
        }
    }

    pub fn range(&self) -> Days {
        Days { first: self.from, last: self.to }
    }
}
