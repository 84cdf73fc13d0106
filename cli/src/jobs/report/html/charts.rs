//! Computes the geometry of the page's lines and stacked bars, in percent of a chart's width and height.

use indicatif::HumanCount;

use super::axis::{Tick, date_ticks, round_step, short_number};
use crate::dates::Days;
use crate::jobs::report::digest::percent;
use crate::jobs::report::numbers::{Cohort, Day, Lifecycle, Report};

/// The share of its strip that a stacked bar fills.
const BAR_WIDTH: f64 = 0.8;

/// A chart of lines or of stacked bars, whose points are evenly spaced.
#[derive(Default)]
pub struct Chart {
    pub x_title: &'static str,
    pub y_title: &'static str,
    pub x_ticks: Vec<Tick>,
    pub y_ticks: Vec<Tick>,
    /// The names of the series, in the order of their colours.
    pub legend: &'static [&'static str],
    /// The points of each series that is a line, in SVG's notation.
    pub lines: Vec<String>,
    pub blocks: Vec<Block>,
    pub strips: Vec<Strip>,
}

/// One part of a stacked bar.
pub struct Block {
    /// The number of the block's series, from 1.
    pub series: usize,
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// A vertical strip of a chart, with the tooltip that shows when the pointer rests on it.
pub struct Strip {
    pub x: f64,
    pub width: f64,
    /// Whether the strip is shaded, because it has a day without a wall or is not over.
    pub has_gaps: bool,
    pub tooltip: String,
}

impl Chart {
    /// The chart of active users, with a line each for 1, 7 and 30 days.
    pub fn of_actives(report: &Report) -> Self {
        let days = &report.days;
        let axis = UsersAxis::of(days.iter().map(|day| day.active_30).max().unwrap_or(0), 0);
        let line = |users: fn(&Day) -> u64| points(days.iter().map(|day| axis.y(users(day) as i64)));
        let strip = |(index, day): (usize, &Day)| {
            let [one, seven, thirty] = [day.active, day.active_7, day.active_30].map(HumanCount);
            let gaps = report.gaps(Days::up_to(day.date, 1));
            let tooltip = format!(
                "{}: {one} that day, {seven} in 7 days, {thirty} in 30 days{}",
                day.date,
                gaps.remark()
            );
            Strip::around_point(index, days.len(), gaps.any(), tooltip)
        };
        Self {
            x_title: "Date",
            y_title: "Users",
            x_ticks: date_ticks(&Vec::from_iter(report.range().iter()), |index| along(index, days.len())),
            y_ticks: axis.ticks(),
            legend: &["Daily", "7 days", "30 days"],
            lines: vec![line(|day| day.active), line(|day| day.active_7), line(|day| day.active_30)],
            strips: days.iter().enumerate().map(strip).collect(),
            ..Self::default()
        }
    }

    /// The curve of the average retention of `cohorts`.
    pub fn of_retention(report: &Report, cohorts: &[Cohort]) -> Self {
        let shares = report.average_retention(cohorts);
        let x_tick = |later| Tick { at: along(later, shares.len()), label: later.to_string() };
        let strip = |(later, &share): (usize, &f64)| {
            Strip::around_point(
                later,
                shares.len(),
                false,
                format!("{} {later}: {}", report.by, percent(share)),
            )
        };
        Self {
            x_title: report.by.later(),
            y_title: "Came back",
            x_ticks: (0..shares.len())
                .step_by(round_step(shares.len() as u64) as usize)
                .map(x_tick)
                .collect(),
            y_ticks: [0, 25, 50, 75, 100]
                .map(|at| Tick { at: f64::from(100 - at), label: format!("{at}%") })
                .into(),
            lines: vec![points(shares.iter().map(|share| 100.0 - 100.0 * share))],
            strips: shares.iter().enumerate().map(strip).collect(),
            ..Self::default()
        }
    }

    /// The lifecycle, which must have a unit, as stacked bars: the active users above the axis, and the dormant below.
    pub fn of_lifecycle(report: &Report) -> Self {
        let (units, width) = (&report.lifecycle, 100.0 / report.lifecycle.len() as f64);
        let most = |users: fn(&Lifecycle) -> u64| units.iter().map(users).max().unwrap_or(0);
        let axis = UsersAxis::of(most(Lifecycle::active), most(|unit| unit.dormant));
        let (mut blocks, mut strips) = (Vec::new(), Vec::new());
        for (index, (unit, &days)) in units.iter().zip(&report.units).enumerate() {
            let ([new, returning, resurrected, dormant], x) = (unit.stages(), index as f64 * width);
            let tops = [new, new + returning, unit.active(), 0].map(|users| users as i64);
            blocks.extend((1..).zip(tops).zip(unit.stages()).map(|((series, top), users)| Block {
                series,
                x: x + width * (1.0 - BAR_WIDTH) / 2.0,
                y: axis.y(top),
                width: width * BAR_WIDTH,
                height: axis.y(0) - axis.y(users as i64),
            }));
            let [new, returning, resurrected, dormant] =
                [new, returning, resurrected, dormant].map(HumanCount);
            let gaps = report.gaps_of_lifecycle(days);
            let tooltip = format!(
                "{}: {new} new, {returning} returning, {resurrected} resurrected, {dormant} dormant{}",
                unit.start,
                gaps.remark()
            );
            strips.push(Strip { x, width, has_gaps: gaps.any(), tooltip });
        }
        let starts: Vec<_> = units.iter().map(|unit| unit.start).collect();
        Self {
            x_title: report.by.starts(),
            y_title: "Users",
            x_ticks: date_ticks(&starts, |index| (index as f64 + 0.5) * width),
            y_ticks: axis.ticks(),
            legend: &Lifecycle::STAGES,
            blocks,
            strips,
            ..Self::default()
        }
    }

    pub fn has_gaps(&self) -> bool {
        self.strips.iter().any(|strip| strip.has_gaps)
    }
}

impl Strip {
    /// The strip around the point `index` of a line of `count` points.
    fn around_point(index: usize, count: usize, has_gaps: bool, tooltip: String) -> Self {
        let (middle, half) = (along(index, count), 50.0 / (count - 1).max(1) as f64);
        let (x, end) = ((middle - half).max(0.0), (middle + half).min(100.0));
        Self { x, width: end - x, has_gaps, tooltip }
    }
}

/// A vertical axis of numbers of users, which may go on below zero.
struct UsersAxis {
    top: i64,
    bottom: i64,
    step: usize,
}

impl UsersAxis {
    /// An axis with room for so many users `above` zero and `below` it.
    fn of(above: u64, below: u64) -> Self {
        let step = round_step(above + below);
        let [top, bottom] = [above.max(1), below].map(|users| users.next_multiple_of(step) as i64);
        Self { top, bottom: -bottom, step: step as usize }
    }

    fn y(&self, users: i64) -> f64 {
        100.0 * (self.top - users) as f64 / (self.top - self.bottom) as f64
    }

    fn ticks(&self) -> Vec<Tick> {
        let tick = |users: i64| Tick { at: self.y(users), label: short_number(users.unsigned_abs()) };
        (self.bottom..=self.top).step_by(self.step).map(tick).collect()
    }
}

/// The horizontal position of the point `index` among `count` points.
fn along(index: usize, count: usize) -> f64 {
    if count > 1 { 100.0 * index as f64 / (count - 1) as f64 } else { 50.0 }
}

/// The SVG points of a line through the vertical positions `ys`. A single point is repeated, so that it is drawn as a
/// dot.
fn points(ys: impl ExactSizeIterator<Item = f64>) -> String {
    let count = ys.len();
    let points: String =
        ys.enumerate().map(|(index, y)| format!("{:.2},{y:.2} ", along(index, count))).collect();
    points.repeat(if count == 1 { 2 } else { 1 })
}
