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
    if let ReportTable::NewRetention | ReportTable::Lifecycle | ReportTable::Retention = table {
        if report.units.is_empty() {
            log.warn(format_args!("the range has no whole {}, so the table is empty", report.by));
        }
        log.say(report.notes_on_new_users().join("\n"));
    }
    let (titles, rows) = match table {
        ReportTable::NewRetention => triangle(report, &report.new_retention),
        ReportTable::Retention => triangle(report, &report.retention),
        ReportTable::Lifecycle => {
            let units = report.lifecycle.iter().zip(&report.units);
            let rows = units.map(|(users, &unit)| {
                (users.start.to_string(), users.stages().into(), report.gaps_of_lifecycle(unit))
            });
            ("start,new,returning,resurrected,dormant", rows.collect())
        }
        ReportTable::Days => {
            let rows = report.days.iter().map(|day| {
                let counts = vec![day.active, day.active_7, day.active_30];
                (day.date.to_string(), counts, report.gaps(Days::up_to(day.date, 1)))
            });
            ("date,active,active_7,active_30", rows.collect())
        }
        ReportTable::DaysActive => histogram(report, &report.days_active),
        ReportTable::Streaks => histogram(report, &report.streaks),
    };
    let header: Vec<_> = titles.split(',').chain(["days_without_wall", "unfinished"]).collect();
    let mut csv = Rows::new(&header, CellOptions { raw: true }, log)?;
    for (label, counts, gaps) in rows {
        let mut cells: Vec<_> = [label].into_iter().chain(counts.iter().map(u64::to_string)).collect();
        cells.extend([gaps.days_without_wall.to_string(), gaps.is_unfinished.to_string()]);
        csv.write(&cells)?;
    }
    csv.flush()
}

/// Each cell of the triangle gets a row, so that it has marks of its own.
fn triangle(report: &Report, cohorts: &[Cohort]) -> (&'static str, Vec<Row>) {
    let mut rows = Vec::new();
    for (row, cohort) in cohorts.iter().enumerate() {
        rows.extend(cohort.retained.iter().enumerate().map(|(later, &retained)| {
            let counts = vec![cohort.size(), later as u64, retained];
            (cohort.start.to_string(), counts, report.gaps_of_cell(row, later))
        }));
    }
    ("start,users,later,retained", rows)
}

fn histogram(report: &Report, users_by_days: &[u64]) -> (&'static str, Vec<Row>) {
    let row = |(days, &users): (usize, _)| (days.to_string(), vec![users], report.gaps(report.range()));
    ("days,users", (1..).zip(users_by_days).map(row).collect())
}
