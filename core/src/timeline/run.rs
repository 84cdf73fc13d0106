//! Runs with excused days, a word at a time.

use crate::bits::block::{BLOCK_WORDS, Block, holds_run, outermost_breaks};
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

/// The same for a whole block of days.
pub(super) struct Words {
    pub at: i64,
    pub signed: Block,
    pub kept: Block,
}

impl Words {
    pub const DAYS: i64 = BLOCK_WORDS as i64 * 64;

    #[inline(always)]
    fn word(&self, index: usize) -> Word {
        Word { at: self.at + index as i64 * 64, len: 64, signed: self.signed[index], kept: self.kept[index] }
    }

    #[inline(always)]
    pub fn signed_days(&self) -> Signed {
        let part = |index: Option<usize>| self.word(index.unwrap_or(0)).part(0, 64);
        Signed {
            count: self
                .signed
                .iter()
                .fold(0, |count: u64, word| count.wrapping_add(word.count_ones().into())),
            first: part(self.signed.iter().position(|&word| word != 0)).first,
            last: part(self.signed.iter().rposition(|&word| word != 0)).last,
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

/// All the signed days and the earliest of the longest runs, from words in ascending order.
#[derive(Default)]
pub struct Summary {
    pub all: Signed,
    pub best: Signed,
    open: Signed,
}

impl Summary {
    #[inline(always)]
    pub(super) fn add_word(&mut self, word: Word) {
        self.all = self.all.followed_by(word.part(0, word.len));
        self.follow_runs(word);
    }

    #[inline(always)]
    pub(super) fn add_block(&mut self, words: &Words) {
        let signed = words.signed_days();
        self.all = self.all.followed_by(signed);
        let Some((first, last)) = outermost_breaks(&words.kept) else { return self.extend(signed) };
        if holds_run(&words.signed, &words.kept, self.best.count + 1) {
            for index in 0..BLOCK_WORDS {
                self.follow_runs(words.word(index));
            }
            return;
        }
        for word in (0..=first).map(|index| words.word(index)) {
            self.extend(word.part(0, word.head()));
        }
        self.open = Signed::default();
        for word in (last..BLOCK_WORDS).map(|index| words.word(index)) {
            self.open = self.open.followed_by(word.part(64 - word.tail(), 64));
        }
    }

    /// Adds days to the run that is still open.
    #[inline(always)]
    fn extend(&mut self, days: Signed) {
        self.open = self.open.followed_by(days);
        self.consider(self.open);
    }

    #[inline(always)]
    fn consider(&mut self, run: Signed) {
        if run.count > self.best.count {
            self.best = run;
        }
    }

    #[inline(always)]
    fn follow_runs(&mut self, word: Word) {
        let head = word.head();
        self.extend(word.part(0, head));
        if head == word.len {
            return;
        }
        // Only a stretch of kept days that is longer than the best run can hold a better one.
        let mut unseen = word.kept & !first_bits(head);
        while u64::from((word.signed & unseen).count_ones()) > self.best.count {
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
