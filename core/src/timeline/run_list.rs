//! A list of runs: the oldest, the newest or the longest so many.

use std::cmp::Reverse;

use super::judge::Judged;
use super::run_finder::{RunKeeper, follow_runs};
use super::words::SignedDays;

/// The order of a list of runs, which also decides those that make it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunOrder {
    /// Oldest first.
    Oldest,
    /// Newest first.
    Newest,
    /// Longest first, and of equal ones the oldest.
    Longest,
}

/// Which runs to list.
#[derive(Clone, Copy, Debug)]
pub struct RunsWanted {
    /// The least length, from 1.
    pub min_length: u64,
    /// The order.
    pub order: RunOrder,
    /// The most runs, from 1.
    pub count: usize,
}

/// The runs met so far that may still make the list. It never holds more than twice the count.
pub(super) struct RunList {
    wanted: RunsWanted,
    length_to_beat: u64,
    runs: Vec<SignedDays>,
    open: SignedDays,
}

impl RunList {
    pub fn new(wanted: RunsWanted) -> Self {
        // A short list, as most are, then never has to grow.
        let runs = Vec::with_capacity((2 * wanted.count).min(64));
        Self { wanted, length_to_beat: wanted.min_length - 1, runs, open: SignedDays::default() }
    }

    /// Adds the next step of a walk forward, and tells whether no later run can make the list.
    #[inline(always)]
    pub fn add_until_complete(&mut self, step: Judged) -> bool {
        if let Some(marks) = step.marks {
            self.open = follow_runs(self.open, marks, self);
        }
        self.wanted.order == RunOrder::Oldest && self.runs.len() >= self.wanted.count
    }

    /// The list, in its order.
    pub fn finish(mut self) -> Vec<SignedDays> {
        self.offer(self.open);
        self.drop_surplus();
        if self.wanted.order == RunOrder::Newest {
            self.runs.reverse();
        }
        self.runs
    }

    /// Done only now and then, so that it costs little for each run.
    fn drop_surplus(&mut self) {
        let RunsWanted { order, count, .. } = self.wanted;
        match order {
            RunOrder::Oldest => self.runs.truncate(count),
            RunOrder::Newest => _ = self.runs.drain(..self.runs.len().saturating_sub(count)),
            RunOrder::Longest => {
                // The sort is stable, so the older of equal runs stays ahead.
                self.runs.sort_by_key(|run| Reverse(run.count));
                self.runs.truncate(count);
                if let Some(shortest) = self.runs.get(count - 1) {
                    self.length_to_beat = shortest.count;
                }
            }
        }
    }
}

impl RunKeeper for RunList {
    #[inline(always)]
    fn length_to_beat(&self) -> u64 {
        self.length_to_beat
    }

    #[inline(always)]
    fn keep(&mut self, run: SignedDays) {
        self.runs.push(run);
        if self.runs.len() == 2 * self.wanted.count {
            self.drop_surplus();
        }
    }
}
