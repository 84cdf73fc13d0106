//! Formats one table of the report as CSV.

use anyhow::Result;

use super::notes::Gaps;
use super::numbers::{Cohort, Report};
use crate::dates::Days;
use crate::io::log::Log;
use crate::io::output::Rows;
use crate::options::{CellOptions, ReportTable};

/// A row's date or number of days, its counts, and what the days that it covers lack.
type Row = (String, Vec<u64>, Gaps);

/// Prints `table`. Its last two columns tell which rows may be incomplete.
pub fn print(report: &Report, table: ReportTable, log: &Log) -> Result<()> {
    let (titles, rows) = match table {
        ReportTable::NewRetention => triangle(report, &report.new_retention),
        ReportTable::Retention => triangle(report, &report.retention),
        ReportTable::Lifecycle => {
            let units = report.lifecycle.iter().zip(&report.units);
            let rows = units
                .map(|(users, &unit)| (users.start.to_string(), users.stages().into(), report.gaps(unit)));
            ("start,new,returning,resurrected,dormant".into(), rows.collect())
        }
        ReportTable::Days => {
            let rows = report.days.iter().map(|day| {
                let counts = vec![day.active, day.active_7, day.active_30];
                (day.date.to_string(), counts, report.gaps(Days::up_to(day.date, 1)))
            });
            ("date,active,active_7,active_30".into(), rows.collect())
        }
        ReportTable::DaysActive => histogram(report, &report.days_active),
        ReportTable::Streaks => histogram(report, &report.streaks),
    };
    let titles: Vec<_> = titles.split(',').collect();
    let header = [&titles[..], &["days_without_wall", "unfinished"]].concat();
    let mut csv = Rows::new(&header, CellOptions { raw: true }, log)?;
    for (label, counts, gaps) in rows {
        let mut cells: Vec<_> = [label].into_iter().chain(counts.iter().map(u64::to_string)).collect();
        cells.resize(titles.len(), String::new());
        cells.extend([gaps.days_without_wall.to_string(), gaps.is_unfinished.to_string()]);
        csv.write(&cells)?;
    }
    csv.flush()
}

fn triangle(report: &Report, cohorts: &[Cohort]) -> (String, Vec<Row>) {
    let later_units: String = (1..cohorts.len()).map(|later| format!(",{}_{later}", report.by)).collect();
    let row = |(cohort, &unit): (&Cohort, _)| {
        (cohort.start.to_string(), cohort.retained.clone(), report.gaps(unit))
    };
    (format!("start,users{later_units}"), cohorts.iter().zip(&report.units).map(row).collect())
}

fn histogram(report: &Report, users_by_days: &[u64]) -> (String, Vec<Row>) {
    let row = |(days, &users): (usize, _)| (days.to_string(), vec![users], report.gaps(report.range()));
    ("days,users".into(), (1..).zip(users_by_days).map(row).collect())
}
