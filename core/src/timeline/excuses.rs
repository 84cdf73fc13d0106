//! The days that don't break a run though they are unsigned.
//!
//! Each function here names every field, so that a new kind of excuse doesn't compile until all of them know it.

use super::position::{Position, Span};
use super::stored_days::{OtherKeys, PeriodBits, StoredDays};
use crate::bits::block::Block;
use crate::calendar::{DateBits, DateList, Weekdays};
use crate::formats::ledger::Freezes;

/// What excuses a day. An excused day adds nothing to a run, unless it is signed.
pub struct Excuses<'a> {
    /// Whether the day or interval that a streak is asked about is excused, so that it lives until that is over.
    pub grace: bool,
    /// These weekdays, for a timeline that is read by dates.
    pub rest: Weekdays,
    /// These dates, for such a timeline too.
    pub dates: &'a DateList,
    /// The days of another timeline.
    pub skip: Option<StoredDays<'a>>,
    /// The frozen days, for a timeline that is read by dates, with the stock from which more may come.
    pub freezes: Freezes,
}

impl Default for Excuses<'_> {
    /// Nothing is excused.
    fn default() -> Self {
        let dates = const { &DateList::EMPTY };
        Self { grace: false, rest: Weekdays::NONE, dates, skip: None, freezes: Freezes::NONE }
    }
}

impl Excuses<'_> {
    /// Whether no day of a range is excused. `grace` is only about the end of a streak.
    pub(super) fn are_none(&self) -> bool {
        let Self { grace: _, rest, dates, skip, freezes } = self;
        *rest == Weekdays::NONE && dates.is_empty() && skip.is_none() && freezes.frozen.is_empty()
    }

    /// The excused days on both sides of `position`.
    #[inline(always)]
    pub(super) fn bits_around<K: OtherKeys>(
        &mut self,
        position: Position,
        keys: &K,
    ) -> Result<ExcusedBits<'_>, K::Error> {
        let Self { grace: _, rest, dates, skip, freezes } = self;
        Ok(ExcusedBits {
            rest: *rest,
            dates: Some(*dates).filter(|dates| !dates.is_empty()),
            frozen: Some(&freezes.frozen).filter(|frozen| !frozen.is_empty()),
            skip: skip.as_mut().map(|skip| skip.bits_around(position, keys)).transpose()?,
        })
    }
}

/// The excused days as bits, for as far as they come from the same keys.
pub(crate) struct ExcusedBits<'a> {
    rest: Weekdays,
    dates: Option<&'a DateList>,
    frozen: Option<&'a DateBits>,
    skip: Option<PeriodBits<'a>>,
}

impl ExcusedBits<'_> {
    /// The part of `span` that these bits are good for.
    pub fn part_of(&self, span: Span) -> Span {
        let Self { rest: _, dates: _, frozen: _, skip } = self;
        skip.map_or(span, |skip| span.within(skip.span))
    }

    /// The 64 days from `first` on.
    #[inline(always)]
    pub fn word_at(&self, first: Position) -> u64 {
        let Self { rest, dates, frozen, skip } = self;
        rest.word_at(first.0)
            | dates.map_or(0, |dates| dates.word_at(first.0))
            | frozen.map_or(0, |frozen| frozen.word_at(first.0))
            | skip.map_or(0, |skip| skip.word_at(first))
    }

    /// Adds the same to a whole block of days. Only a key with more than five years of days is read in blocks.
    #[inline(always)]
    pub fn add_to_block(&self, block: &mut Block, first: Position) {
        let Self { rest, dates, frozen, skip } = self;
        if let Some(skip) = skip {
            block.iter_mut().zip(skip.block_at(first)).for_each(|(word, skipped)| *word |= skipped);
        }
        if let Some(frozen) = frozen {
            add_words(block, first, |at| frozen.word_at(at));
        }
        if let Some(dates) = dates {
            add_words(block, first, |at| dates.word_at(at));
        }
        if *rest != Weekdays::NONE {
            add_words(block, first, |at| rest.word_at(at));
        }
    }
}

/// Sets in `block`, which starts on `first`, the bits that `word_at` gives for each 64 days.
#[inline(always)]
fn add_words(block: &mut Block, first: Position, word_at: impl Fn(i64) -> u64) {
    block.iter_mut().zip((first.0..).step_by(64)).for_each(|(word, at)| *word |= word_at(at));
}
