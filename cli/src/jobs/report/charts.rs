//! Computes the geometry of the page's charts. Positions are percentages, so a chart fills any width while its text
//! keeps its size.

use indicatif::HumanCount;
use sign_core::calendar::Date;

use super::digest::{Scale, percent};
use super::numbers::{Cohort, Day, Report};
use crate::dates::MONTHS;

/// The most labels that fit under a chart on a phone.
const MOST_TICKS: usize = 5;
/// The most rows in the retention table. Only the latest cohorts are shown, since more rows would be too small to see.
pub const MOST_COHORTS: usize = 120;
/// The most rows for which the cells of the retention table have room for their percentages.
const MOST_NUMBERED_COHORTS: usize = 14;

/// A label on an axis.
pub struct Tick {
    pub at: f64,
    pub label: String,
}

/// A vertical strip of a chart, with the tooltip that shows when the pointer rests on it.
pub struct Hint {
    pub x: f64,
    pub width: f64,
    pub tooltip: String,
}

/// A line chart whose points are evenly spaced.
pub struct LineChart {
    pub x_title: String,
    pub y_title: &'static str,
    pub x_ticks: Vec<Tick>,
    pub y_ticks: Vec<Tick>,
    /// The name of each line, and its points in SVG's notation.
    pub lines: Vec<(&'static str, String)>,
    pub hints: Vec<Hint>,
}

impl LineChart {
    /// The chart of active users, with a line each for 1, 7 and 30 days.
    pub fn of_actives(days: &[Day]) -> Self {
        let most = days.iter().map(|day| day.active_30).max().unwrap_or(0);
        let step = round_step(most);
        let top = most.next_multiple_of(step).max(step);
        let line = |users: fn(&Day) -> u64| points(days.iter().map(|day| users(day) as f64 / top as f64));
        let hint = |day: &Day| {
            let [one, seven, thirty] = [day.active, day.active_7, day.active_30].map(HumanCount);
            format!("{}: {one} that day, {seven} in 7 days, {thirty} in 30 days", day.date)
        };
        let y_tick =
            |users: u64| Tick { at: 100.0 - 100.0 * users as f64 / top as f64, label: short_number(users) };
        Self {
            x_title: "Date".into(),
            y_title: "Users",
            x_ticks: date_ticks(&days.iter().map(|day| day.date).collect::<Vec<_>>()),
            y_ticks: (0..=top).step_by(step as usize).map(y_tick).collect(),
            lines: vec![
                ("Daily", line(|day| day.active)),
                ("7 days", line(|day| day.active_7)),
                ("30 days", line(|day| day.active_30)),
            ],
            hints: hints(days.iter().map(hint)),
        }
    }

    /// The chart of the average retention over all cohorts.
    pub fn of_retention(report: &Report) -> Self {
        let shares = report.average_retention();
        let x_tick = |later| Tick { at: along(later, shares.len()), label: later.to_string() };
        let hint = |(later, &share): (usize, &f64)| format!("{} {later}: {}", report.by, percent(share));
        Self {
            x_title: later_title(report),
            y_title: "Came back",
            x_ticks: (0..shares.len())
                .step_by(round_step(shares.len() as u64) as usize)
                .map(x_tick)
                .collect(),
            y_ticks: [0, 25, 50, 75, 100]
                .map(|at| Tick { at: f64::from(100 - at), label: format!("{at}%") })
                .into(),
            lines: vec![("Average", points(shares.iter().copied()))],
            hints: hints(shares.iter().enumerate().map(hint)),
        }
    }
}

/// The retention table, with a row for each cohort and a column for each later unit.
pub struct Triangle {
    pub x_title: String,
    pub y_title: String,
    /// The height in pixels.
    pub height: usize,
    /// The number of rows, and of columns.
    pub side: usize,
    pub has_numbers: bool,
    pub scale: Scale,
    pub x_ticks: Vec<Tick>,
    pub y_ticks: Vec<Tick>,
    pub cells: Vec<Square>,
}

/// One cell of the retention table.
pub struct Square {
    /// The cell's place in the grid. Cells are drawn at whole coordinates, since rounded percentages would leave seams
    /// between them.
    pub column: usize,
    pub row: usize,
    /// The centre of the cell in percent, where its label goes.
    pub x: f64,
    pub y: f64,
    /// The darkness of the cell, from 0 to 1.
    pub shade: f64,
    pub label: String,
    pub tooltip: String,
}

impl Triangle {
    /// Lays out the retention table of `report`, which must have at least two cohorts. The last cohort has no later
    /// unit, so it gets no row.
    pub fn of(report: &Report) -> Self {
        let cohorts = &report.retention
            [report.retention.len().saturating_sub(MOST_COHORTS + 1)..report.retention.len() - 1];
        let (size, scale, has_numbers) =
            (100.0 / cohorts.len() as f64, Scale::of(cohorts), cohorts.len() <= MOST_NUMBERED_COHORTS);
        let middle = |index: usize| (index as f64 + 0.5) * size;
        let square = |row: usize, cohort: &Cohort, (column, share): (usize, f64)| Square {
            column,
            row,
            x: middle(column),
            y: middle(row),
            shade: scale.shade(share),
            label: percent(share),
            tooltip: format!(
                "{}, +{}: {} of {}",
                cohort.start,
                column + 1,
                HumanCount(cohort.retained[column + 1]),
                HumanCount(cohort.size())
            ),
        };
        let cells = cohorts
            .iter()
            .enumerate()
            .flat_map(|(row, cohort)| cohort.shares().enumerate().map(move |cell| square(row, cohort, cell)));
        let x_step = if has_numbers { 1 } else { round_step(cohorts.len() as u64) as usize };
        let rows = cohorts.iter().enumerate().step_by(cohorts.len().div_ceil(MOST_NUMBERED_COHORTS));
        Self {
            x_title: later_title(report),
            y_title: format!("The {} from", report.by),
            height: 30 * cohorts.len().min(MOST_NUMBERED_COHORTS),
            side: cohorts.len(),
            has_numbers,
            scale,
            x_ticks: (1..=cohorts.len())
                .filter(|later| *later == 1 || later % x_step == 0)
                .map(|later| Tick { at: middle(later - 1), label: later.to_string() })
                .collect(),
            y_ticks: rows
                .map(|(row, cohort)| Tick { at: middle(row), label: cohort.start.to_string() })
                .collect(),
            cells: cells.collect(),
        }
    }
}

fn later_title(report: &Report) -> String {
    format!("{}{}s later", report.by[..1].to_uppercase(), &report.by[1..])
}

/// The horizontal position, in percent, of the point `index` among `count` points.
fn along(index: usize, count: usize) -> f64 {
    if count > 1 { 100.0 * index as f64 / (count - 1) as f64 } else { 50.0 }
}

/// The SVG points of a line through `heights`, each from 0 to 1. A single point is repeated, so that it is drawn as a
/// dot.
fn points(heights: impl ExactSizeIterator<Item = f64>) -> String {
    let count = heights.len();
    let points: String = heights
        .enumerate()
        .map(|(index, height)| format!("{:.2},{:.2} ", along(index, count), 100.0 - 100.0 * height))
        .collect();
    points.repeat(if count == 1 { 2 } else { 1 })
}

fn hints(tooltips: impl ExactSizeIterator<Item = String>) -> Vec<Hint> {
    let (count, width) = (tooltips.len(), 100.0 / tooltips.len() as f64);
    tooltips
        .enumerate()
        .map(|(index, tooltip)| Hint { x: along(index, count) - width / 2.0, width, tooltip })
        .collect()
}

/// The distance between the labels of an axis that goes up to `most`: the smallest of 1, 2, 5, 10, 20 and so on that
/// needs at most [`MOST_TICKS`] steps.
fn round_step(most: u64) -> u64 {
    let mut steps = (0..18).flat_map(|power| [1, 2, 5].map(|digit| digit * 10u64.pow(power)));
    steps.find(|step| most < step * (MOST_TICKS as u64 + 1)).unwrap_or(most)
}

/// Abbreviates a number for an axis, as in `2.5M` for 2,500,000.
fn short_number(number: u64) -> String {
    let unit = [(1e9, "B"), (1e6, "M"), (1e3, "k")].into_iter().find(|(size, _)| number as f64 >= *size);
    unit.map_or(number.to_string(), |(size, letter)| format!("{}{letter}", number as f64 / size))
}

/// The labels of a date axis: days for a short range, and the starts of months or years for a longer one.
fn date_ticks(dates: &[Date]) -> Vec<Tick> {
    let tick = |(index, date): (usize, &Date)| {
        let (year, month, day) = date.parts();
        let month_name = MONTHS[month as usize - 1];
        let label = match dates.len() {
            ..=100 => Some(format!("{month_name} {day}")),
            101..=1100 => (day == 1).then(|| format!("{month_name} {year}")),
            _ => (day == 1 && month == 1).then(|| year.to_string()),
        };
        Some(Tick { at: along(index, dates.len()), label: label? })
    };
    let ticks: Vec<_> = dates.iter().enumerate().filter_map(tick).collect();
    let step = ticks.len().div_ceil(MOST_TICKS - usize::from(dates.len() > 100));
    ticks.into_iter().step_by(step).collect()
}
