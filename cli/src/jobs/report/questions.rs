//! Breaks a report down into cohort questions. The module answers them where it can, and the tool otherwise.

use anyhow::Result;
use indicatif::ProgressBar;
use sign_core::cohort::Measure;

use super::numbers::{Day, MONTH, Report, WINDOWS};
use crate::dates::{Days, shifted};

/// The most walls that one cohort command takes.
pub const MOST_WALLS: usize = 1024;
/// The number of days whose actives fit in one question. Each day adds the walls of its three windows, and one more wall
/// to the first group.
const DAYS_IN_QUESTION: usize = (MOST_WALLS - MONTH as usize) / (1 + 7 + MONTH as usize + 1);

/// Answers cohort questions about one set of walls. A missing wall counts as empty.
pub trait Counter {
    /// For each of `groups`, the number of users who are active both in that group and in the first one, as
    /// `SIGN.RETENTION ... GROUP` counts them.
    fn retention(&mut self, groups: &[Days]) -> Result<Vec<u64>>;

    /// The numbers of users whose `measure` within `days` is exactly 1, 2 and so on, as `SIGN.HISTOGRAM` counts them.
    fn histogram(&mut self, days: Days, measure: Measure) -> Result<Vec<u64>>;
}

/// Asks `counter` for every number of `report`, and adds the answers to the numbers that are there.
pub fn add_answers(report: &mut Report, counter: &mut impl Counter, progress: &ProgressBar) -> Result<()> {
    let days = report.range();
    progress.inc_length((days.count() + report.units.len()) as u64);
    for days in report.days.chunks_mut(DAYS_IN_QUESTION) {
        add_actives(days, counter)?;
        progress.inc(days.len() as u64);
    }
    for (index, cohort) in report.retention.iter_mut().enumerate() {
        add_each(&mut cohort.retained, counter.retention(&report.units[index..])?);
        progress.inc(1);
    }
    add_each(&mut report.days_active, counter.histogram(days, Measure::Days)?);
    add_each(&mut report.streaks, counter.histogram(days, Measure::Streak)?);
    if let Some(day_before) = days.last.previous() {
        let retained = counter.retention(&[day_before, days.last].map(|date| Days::up_to(date, 1)))?;
        report.at_risk += retained[0] - retained[1];
    }
    Ok(())
}

/// Counts the 1-day, 7-day and 30-day actives of all `days` with one question.
///
/// A question for each window would load each wall from memory 38 times. A retention question whose first group has every
/// user gives the size of each later group instead, and reads the walls of those groups from the processor's cache.
fn add_actives(days: &mut [Day], counter: &mut impl Counter) -> Result<()> {
    let everybody = Days { first: shifted(days[0].date, 1 - MONTH), last: days[days.len() - 1].date };
    let windows = days.iter().flat_map(|day| WINDOWS.map(|length| Days::up_to(day.date, length)));
    let sizes = counter.retention(&[everybody].into_iter().chain(windows).collect::<Vec<_>>())?;
    for (day, [one, seven, thirty]) in days.iter_mut().zip(sizes[1..].as_chunks().0) {
        day.active += one;
        day.active_7 += seven;
        day.active_30 += thirty;
    }
    Ok(())
}

fn add_each(sums: &mut [u64], counts: Vec<u64>) {
    sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
}
