//! A part of a timeline, with each day marked as signed, excused or neither.

use super::excuses::ExcusedBits;
use super::position::{Position, Span};
use super::stored_days::PeriodBits;
use super::words::{DayBlock, DayWord, SignedDays};
use crate::bits::block::outermost_breaks;
use crate::bits::{Backend, first_bits};

/// A span of days over which neither the signed days nor the excused ones change key.
pub(crate) struct PeriodDays<'a> {
    /// The days.
    pub span: Span,
    /// Which are signed.
    pub signed: PeriodBits<'a>,
    /// Which are excused.
    pub excused: ExcusedBits<'a>,
}

impl PeriodDays<'_> {
    /// The days from `first` to `last`, which are 64 at most.
    #[inline(always)]
    pub fn word(&self, first: Position, last: Position) -> DayWord {
        let len = (last - first + 1) as u32;
        let signed = self.signed.word_at(first) & first_bits(len);
        DayWord { first, len, signed, kept: signed | self.excused.word_at(first) & first_bits(len) }
    }

    /// All the days, ascending.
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

    /// Puts before `run` the whole blocks up to `at` that have no break, and gives the position before them.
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
