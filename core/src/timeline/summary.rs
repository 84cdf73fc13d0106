//! The count and the longest run of a span, built up from its words in ascending order.

use super::words::{DayBlock, DayWord, SignedDays};
use crate::bits::block::{BLOCK_WORDS, holds_run, outermost_breaks};
use crate::bits::{first_bits, run_starts};

/// What a span of days holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// All its signed days.
    pub all: SignedDays,
    /// Those of its longest run; of equal runs, the earliest.
    pub longest: SignedDays,
    /// Those of the run that reaches the last day added so far.
    open: SignedDays,
}

impl Summary {
    #[inline(always)]
    pub(super) fn add_word(&mut self, word: DayWord) {
        self.all = self.all.followed_by(word.part(0, word.len));
        self.follow_runs(word);
    }

    #[inline(always)]
    pub(super) fn add_block(&mut self, block: &DayBlock) {
        let signed = block.signed_days();
        self.all = self.all.followed_by(signed);
        let Some((first, last)) = outermost_breaks(&block.kept) else { return self.extend(signed) };
        if holds_run(&block.signed, &block.kept, self.longest.count + 1) {
            for index in 0..BLOCK_WORDS {
                self.follow_runs(block.word(index));
            }
            return;
        }
        for word in (0..=first).map(|index| block.word(index)) {
            self.extend(word.part(0, word.head()));
        }
        self.open = SignedDays::default();
        for word in (last..BLOCK_WORDS).map(|index| block.word(index)) {
            self.open = self.open.followed_by(word.part(64 - word.tail(), 64));
        }
    }

    /// Adds days to the run that is still open.
    #[inline(always)]
    fn extend(&mut self, days: SignedDays) {
        self.open = self.open.followed_by(days);
        self.consider(self.open);
    }

    #[inline(always)]
    fn consider(&mut self, run: SignedDays) {
        if run.count > self.longest.count {
            self.longest = run;
        }
    }

    #[inline(always)]
    fn follow_runs(&mut self, word: DayWord) {
        let head = word.head();
        self.extend(word.part(0, head));
        if head == word.len {
            return;
        }
        // Only kept days that outnumber the longest run, and lie together, can hold a longer one.
        let mut unseen = word.kept & !first_bits(head);
        while u64::from((word.signed & unseen).count_ones()) > self.longest.count {
            let start = run_starts(unseen, self.longest.count as u32 + 1).leading_zeros();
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
