//! The count and the longest run of a span, built up from its periods in ascending order.

use super::period_days::PeriodDays;
use super::run_finder::{RunCollector, follow_runs};
use super::run_rules::MarkReader;
use super::words::{DayBlock, DayWord, SignedDays};
use crate::bits::block::{BLOCK_WORDS, holds_run, outermost_breaks};

/// What a span of days holds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// All its signed days.
    pub all: SignedDays,
    /// Those of its longest run, or under a goal the first days of that run's signed intervals. Of equal runs it is
    /// the earliest.
    pub longest: SignedDays,
    /// The same for the run that reaches the last day added so far.
    open: SignedDays,
}

impl RunCollector for Summary {
    #[inline(always)]
    fn length_to_beat(&self) -> u64 {
        self.longest.count
    }

    #[inline(always)]
    fn keep(&mut self, run: SignedDays) {
        self.longest = run;
    }
}

impl Summary {
    /// Adds the days of `period`, and tells whether a run has the length `enough`. It stops as soon as one does.
    #[inline(always)]
    pub(super) fn add_period_until(
        &mut self,
        period: &PeriodDays,
        reader: &mut MarkReader,
        enough: u64,
    ) -> bool {
        let mut at = period.span.first;
        while period.span.last - at >= DayBlock::DAYS && reader.is_plain() {
            self.add_block(&period.block(at));
            if self.longest.count >= enough {
                return true;
            }
            at = at + DayBlock::DAYS;
        }
        reader.any_step(
            period,
            at,
            #[inline(always)]
            |step| {
                self.all = self.all.followed_by(step.days.signed_days());
                if let Some(marks) = step.marks {
                    self.follow(marks);
                }
                self.longest.count >= enough
            },
        )
    }

    #[inline(always)]
    fn add_block(&mut self, block: &DayBlock) {
        let signed = block.signed_days();
        self.all = self.all.followed_by(signed);
        let Some((first, last)) = outermost_breaks(&block.kept) else { return self.extend(signed) };
        if holds_run(&block.signed, &block.kept, self.longest.count + 1) {
            for index in 0..BLOCK_WORDS {
                self.follow(block.word(index));
            }
            return;
        }
        for word in (0..=first).map(|index| block.word(index)) {
            self.extend(word.signed_in_head());
        }
        self.open = SignedDays::default();
        for word in (last..BLOCK_WORDS).map(|index| block.word(index)) {
            self.open = self.open.followed_by(word.signed_in_tail());
        }
    }

    /// Adds days to the run that is still open.
    #[inline(always)]
    fn extend(&mut self, days: SignedDays) {
        self.open = self.open.followed_by(days);
        self.offer(self.open);
    }

    #[inline(always)]
    fn follow(&mut self, marks: DayWord) {
        self.open = follow_runs(self.open, marks, self);
        self.offer(self.open);
    }
}
