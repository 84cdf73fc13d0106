//! Computes the geometry of a retention table on the page.

use indicatif::HumanCount;

use super::axis::{Tick, round_step, short_number};
use crate::jobs::report::digest::{Scale, percent};
use crate::jobs::report::numbers::{Cohort, Report};

/// The most rows in the retention table. Only the latest cohorts are shown, since more rows would be too small to see.
pub const MOST_COHORTS: usize = 120;
/// The most rows for which the cells of the retention table have room for their percentages.
const MOST_NUMBERED_COHORTS: usize = 14;

/// A retention table, with a row for each cohort and a column for each later unit.
pub struct Triangle {
    pub x_title: &'static str,
    pub y_title: &'static str,
    /// The height in pixels.
    pub height: usize,
    /// The number of rows, and of columns.
    pub side: usize,
    pub has_numbers: bool,
    pub scale: Scale,
    pub x_ticks: Vec<Tick>,
    /// The dates of the rows that have a label, each with the size of its cohort.
    pub y_ticks: Vec<(Tick, String)>,
    pub cells: Vec<Square>,
}

/// One cell of a retention table.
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
    /// Whether the cohort's own unit or the later one has a day without a wall, or is not over.
    pub has_gaps: bool,
    pub label: String,
    pub tooltip: String,
}

impl Square {
    /// A cell with gaps is grey, and dark enough to be told from one with a low share.
    pub fn opacity(&self) -> f64 {
        (0.1 + 0.9 * self.shade).max(if self.has_gaps { 0.45 } else { 0.0 })
    }
}

impl Triangle {
    /// Lays out `cohorts`, of which there must be at least two. The last has no later unit, so it gets no row.
    pub fn of(report: &Report, cohorts: &[Cohort]) -> Self {
        let first = cohorts.len().saturating_sub(MOST_COHORTS + 1);
        let (cohorts, units) = (&cohorts[first..cohorts.len() - 1], &report.units[first..]);
        let (side, scale) = (cohorts.len(), Scale::of(cohorts));
        let has_numbers = side <= MOST_NUMBERED_COHORTS;
        let middle = |index: usize| (index as f64 + 0.5) * 100.0 / side as f64;
        let square = |row: usize, (column, share): (usize, f64)| {
            let (cohort, later) = (&cohorts[row], column + 1);
            let gaps = report.gaps_of_cell(first + row, later);
            let [retained, size] = [cohort.retained[later], cohort.size()].map(HumanCount);
            Square {
                column,
                row,
                x: middle(column),
                y: middle(row),
                shade: scale.shade(share),
                has_gaps: gaps.any(),
                label: percent(share),
                tooltip: format!("{}, +{later}: {retained} of {size}{}", cohort.start, gaps.remark()),
            }
        };
        let cells =
            (0..side).flat_map(|row| cohorts[row].shares().enumerate().map(move |cell| square(row, cell)));
        let y_tick = |row: usize| {
            let label = format!("{}{}", cohorts[row].start, report.gaps(units[row]).mark());
            let size = cohorts[row].size();
            (
                Tick { at: middle(row), label },
                format!("{} {}", short_number(size), if size == 1 { "user" } else { "users" }),
            )
        };
        let x_step = if has_numbers { 1 } else { round_step(side as u64) as usize };
        Self {
            x_title: report.by.later(),
            y_title: report.by.starts(),
            height: 32 * side.min(MOST_NUMBERED_COHORTS),
            side,
            has_numbers,
            scale,
            x_ticks: (1..=side)
                .filter(|later| *later == 1 || later % x_step == 0)
                .map(|later| Tick { at: middle(later - 1), label: later.to_string() })
                .collect(),
            y_ticks: (0..side).step_by(side.div_ceil(MOST_NUMBERED_COHORTS)).map(y_tick).collect(),
            cells: cells.collect(),
        }
    }

    pub fn has_gaps(&self) -> bool {
        self.cells.iter().any(|cell| cell.has_gaps)
    }
}
