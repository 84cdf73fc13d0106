//! Runs with excused days, a word at a time.

use crate::bits::{first_bits, run_starts};

/// Up to 64 days from position `at` on, the first in the highest bit. Bits past `len` are clear.
#[derive(Clone, Copy)]
pub(super) struct Word {
    pub at: i64,
    pub len: u32,
    pub signed: u64,
    /// The days that break no run: the signed ones and the excused ones.
    pub kept: u64,
}

impl Word {
    /// The number of kept days at the word's start.
    #[inline(always)]
    pub fn head(self) -> u32 {
        self.kept.leading_ones()
    }

    /// The same at its end.
    #[inline(always)]
    pub fn tail(self) -> u32 {
        (self.kept >> (64 - self.len)).trailing_ones()
    }

    /// The signed days among numbers `start..end` of the word.
    #[inline(always)]
    pub fn part(self, start: u32, end: u32) -> Signed {
        let days = self.signed & first_bits(end) & !first_bits(start);
        Signed {
            count: days.count_ones().into(),
            first: self.at + i64::from(days.leading_zeros()),
            last: self.at + 63 - i64::from(days.trailing_zeros()),
        }
    }
}

/// Some signed days, such as those of a run.
#[derive(Clone, Copy, Default)]
pub struct Signed {
    pub count: u64,
    first: i64,
    last: i64,
}

impl Signed {
    pub fn first(self) -> Option<i64> {
        (self.count > 0).then_some(self.first)
    }

    pub fn last(self) -> Option<i64> {
        (self.count > 0).then_some(self.last)
    }

    #[inline(always)]
    pub(super) fn followed_by(self, later: Self) -> Self {
        Self {
            count: self.count + later.count,
            first: if self.count > 0 { self.first } else { later.first },
            last: if later.count > 0 { later.last } else { self.last },
        }
    }
}

/// Finds the earliest of the longest runs, from words in ascending order.
#[derive(Default)]
pub(super) struct LongestRun {
    pub best: Signed,
    open: Signed,
}

impl LongestRun {
    #[inline(always)]
    fn consider(&mut self, run: Signed) {
        if run.count > self.best.count {
            self.best = run;
        }
    }

    #[inline(always)]
    pub fn feed(&mut self, word: Word) {
        let head = word.head();
        self.open = self.open.followed_by(word.part(0, head));
        self.consider(self.open);
        if head == word.len {
            return;
        }
        // Only a stretch of kept days that is longer than the best run can hold a better one.
        let mut unseen = word.kept & !first_bits(head);
        while self.best.count < 63 {
            let start = run_starts(unseen, self.best.count as u32 + 1).leading_zeros();
            if start == 64 {
                break;
            }
            let end = start + (unseen << start).leading_ones();
            self.consider(word.part(start, end));
            unseen &= !first_bits(end);
        }
        self.open = word.part(word.len - word.tail(), word.len);
    }
}
