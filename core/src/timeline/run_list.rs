//! Collects a limited list of runs: the oldest, the newest or the longest.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::position::Position;
use super::run_finder::RunCollector;
use super::words::SignedDays;

/// A run in a list. Under a goal its ends are the first days of intervals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// The run's first signed day.
    pub first: Position,
    /// The run's last signed day.
    pub last: Position,
    /// The number of signed days or intervals in the run.
    pub length: u64,
}

/// The order of a list of runs. If there are too many runs, the list keeps those that come first in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RunOrder {
    /// Oldest first.
    Oldest,
    /// Newest first.
    Newest,
    /// Longest first. Runs of equal length are listed oldest first.
    Longest,
}

/// Which runs to list.
#[derive(Clone, Copy, Debug)]
pub struct RunsWanted {
    /// The length of the shortest run to list. At least 1.
    pub min_length: u64,
    /// The order of the list.
    pub order: RunOrder,
    /// The most runs to list. At least 1.
    pub count: usize,
}

/// Collects the oldest or the newest runs.
pub(super) struct RunsByAge {
    wanted: RunsWanted,
    /// The runs so far, in the order that `wanted` asks for.
    runs: VecDeque<Run>,
}

impl RunsByAge {
    pub fn new(wanted: RunsWanted) -> Self {
        Self { wanted, runs: VecDeque::new() }
    }

    pub fn into_list(self) -> Vec<Run> {
        self.runs.into()
    }
}

impl RunCollector for RunsByAge {
    fn length_to_beat(&self) -> u64 {
        let is_complete = self.wanted.order == RunOrder::Oldest && self.runs.len() == self.wanted.count;
        if is_complete { u64::MAX } else { self.wanted.min_length - 1 }
    }

    fn keep(&mut self, run: SignedDays) {
        let run = Run { first: run.first, last: run.last, length: run.count };
        if self.wanted.order == RunOrder::Oldest {
            return self.runs.push_back(run);
        }
        if self.runs.len() == self.wanted.count {
            self.runs.pop_back();
        }
        self.runs.push_front(run);
    }
}

/// Collects the longest runs.
pub(super) struct LongestRuns {
    count: usize,
    length_to_beat: u64,
    /// Each run's length, first day and last day. The top of the heap is the run to evict next: the shortest, and among
    /// equals the newest.
    runs: BinaryHeap<(Reverse<u64>, Position, Position)>,
}

impl LongestRuns {
    pub fn new(wanted: RunsWanted) -> Self {
        Self { count: wanted.count, length_to_beat: wanted.min_length - 1, runs: BinaryHeap::new() }
    }

    pub fn into_list(self) -> Vec<Run> {
        let mut runs = self.runs.into_vec();
        runs.sort_unstable();
        runs.into_iter().map(|(Reverse(length), first, last)| Run { first, last, length }).collect()
    }
}

impl RunCollector for LongestRuns {
    fn length_to_beat(&self) -> u64 {
        self.length_to_beat
    }

    fn keep(&mut self, run: SignedDays) {
        let run = (Reverse(run.count), run.first, run.last);
        if self.runs.len() < self.count {
            self.runs.push(run);
        } else if let Some(mut shortest) = self.runs.peek_mut() {
            *shortest = run;
        }
        if let Some((Reverse(shortest), ..)) = self.runs.peek().filter(|_| self.runs.len() == self.count) {
            self.length_to_beat = *shortest;
        }
    }
}
