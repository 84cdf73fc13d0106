//! A list of runs: the oldest, the newest or the longest so many.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use super::position::Position;
use super::run_finder::RunCollector;
use super::words::SignedDays;

/// A run in a list. Under a goal its ends are the first days of intervals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    /// Its first signed day.
    pub first: Position,
    /// Its last one.
    pub last: Position,
    /// The number of its signed days or intervals.
    pub length: u64,
}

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

impl RunsWanted {
    /// A short list, as most are, never has to grow from this.
    fn first_capacity(self) -> usize {
        self.count.min(32)
    }
}

/// The oldest or the newest runs met so far.
pub(super) struct RunsByAge {
    wanted: RunsWanted,
    /// In the wanted order.
    runs: VecDeque<Run>,
}

impl RunsByAge {
    pub fn new(wanted: RunsWanted) -> Self {
        Self { wanted, runs: VecDeque::with_capacity(wanted.first_capacity()) }
    }

    pub fn into_list(self) -> Vec<Run> {
        self.runs.into()
    }
}

impl RunCollector for RunsByAge {
    #[inline(always)]
    fn length_to_beat(&self) -> u64 {
        let is_complete = self.wanted.order == RunOrder::Oldest && self.runs.len() == self.wanted.count;
        if is_complete { u64::MAX } else { self.wanted.min_length - 1 }
    }

    #[inline(always)]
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

/// The longest runs met so far.
pub(super) struct LongestRuns {
    count: usize,
    length_to_beat: u64,
    /// The length and the ends of each. The next to go is on top: the shortest, and of those the newest.
    runs: BinaryHeap<(Reverse<u64>, Position, Position)>,
}

impl LongestRuns {
    pub fn new(wanted: RunsWanted) -> Self {
        let runs = BinaryHeap::with_capacity(wanted.first_capacity());
        Self { count: wanted.count, length_to_beat: wanted.min_length - 1, runs }
    }

    pub fn into_list(self) -> Vec<Run> {
        let mut runs = self.runs.into_vec();
        runs.sort_unstable();
        runs.into_iter().map(|(Reverse(length), first, last)| Run { first, last, length }).collect()
    }
}

impl RunCollector for LongestRuns {
    #[inline(always)]
    fn length_to_beat(&self) -> u64 {
        self.length_to_beat
    }

    #[inline(always)]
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
