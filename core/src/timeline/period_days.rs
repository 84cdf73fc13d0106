//! Combines the signed and the excused days of one period into words and blocks.

use super::excuses::ExcusedBits;
use super::position::{Position, Span};
use super::stored_days::PeriodBits;
use super::words::{DayBlock, DayWord, SignedDays};
use crate::bits::block::outermost_breaks;
use crate::bits::{Backend, first_bits};

/// A stretch of a timeline in which the signed days come from one key, and so do the `SKIP` days. It is a whole period,
/// or part of one.
pub(crate) struct PeriodDays<'a> {
    /// The days that the stretch covers.
    pub span: Span,
    /// The bits of the signed days.
    pub signed: PeriodBits<'a>,
    /// The bits of the excused days.
    pub excused: ExcusedBits<'a>,
}

impl PeriodDays<'_> {
    /// The word of the days from `first` to `last`, which must be at most 64 days.
    #[inline(always)]
    pub fn word(&self, first: Position, last: Position) -> DayWord {
        let len = (last - first + 1) as u32;
        let signed = self.signed.word_at(first) & first_bits(len);
        DayWord { first, len, signed, kept: signed | self.excused.word_at(first) & first_bits(len) }
    }

    /// A mask of the days of `word` that are set in the `SKIP` key.
    pub fn skipped_in(&self, word: DayWord) -> u64 {
        self.excused.skip.map_or(0, |skip| skip.word_at(word.first) & first_bits(word.len))
    }

    /// All the days of the stretch as words, oldest first.
    pub fn words(&self) -> impl Iterator<Item = DayWord> {
        let Span { first, last } = self.span;
        (first.0..last.0 + 1).step_by(64).map(Position).map(move |at| self.word(at, last.min(at + 63)))
    }

    /// The block of days from `first` on.
    #[inline(always)]
    pub fn block(&self, first: Position) -> DayBlock {
        let signed = self.signed.block_at(first);
        let mut kept = signed;
        self.excused.add_to_block(&mut kept, first);
        DayBlock { first, signed, kept }
    }

    /// Extends `run` back in time from `at`, a whole block at a time, while the blocks have no missed day. Returns the
    /// longer run, and the latest position that is still to be read.
    #[cold]
    pub fn skip_unbroken_blocks_back(
        &self,
        mut run: SignedDays,
        mut at: Position,
        backend: Backend,
    ) -> (SignedDays, Position) {
        backend.run(
            #[inline(always)]
            || {
                while at - self.span.first >= DayBlock::DAYS {
                    let block = self.block(at - (DayBlock::DAYS - 1));
                    if outermost_breaks(&block.kept).is_some() {
                        break;
                    }
                    (run, at) = (block.signed_days().followed_by(run), at - DayBlock::DAYS);
                }
                (run, at)
            },
        )
    }
}
