//! Computes the signed days and the longest run of a span, adding one period at a time, oldest first.

use super::period_days::PeriodDays;
use super::run_finder::{RunCollector, follow_runs};
use super::run_rules::MarkReader;
use super::words::{DayBlock, DayWord, SignedDays};
use crate::bits::block::{BLOCK_WORDS, holds_run, outermost_breaks};

/// The signed days and the longest run of a span.
#[derive(Clone, Copy, Debug, Default)]
pub struct Summary {
    /// All the signed days of the span.
    pub all: SignedDays,
    /// The signed days of the longest run, or under a goal the first days of its signed intervals. Among runs of equal
    /// length, the earliest is chosen.
    pub longest: SignedDays,
    /// The unfinished run, which includes the last day added so far.
    open: SignedDays,
}

impl RunCollector for Summary {
    fn length_to_beat(&self) -> u64 {
        self.longest.count
    }

    fn keep(&mut self, run: SignedDays) {
        self.longest = run;
    }
}

impl Summary {
    /// Adds the days of `period`. Stops and returns true as soon as a run is `enough` long.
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

    /// Adds a block of days. Unless the block contains a new longest run, only the runs at its two edges are examined,
    /// because they may continue in the neighbouring blocks.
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

    /// Adds `days` to the unfinished run.
    fn extend(&mut self, days: SignedDays) {
        self.open = self.open.followed_by(days);
        self.offer(self.open);
    }

    /// Adds one word of marks.
    #[inline(always)]
    fn follow(&mut self, marks: DayWord) {
        self.open = follow_runs(self.open, marks, self);
        self.offer(self.open);
    }
}
