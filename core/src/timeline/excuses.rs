//! The days that don't break a run though they are unsigned.
//!
//! Each function here destructures every field, so a new kind of excuse is a compile error until all of them handle it.

use super::position::{Position, Span};
use super::stored_days::{OtherKeys, PeriodBits, StoredDays};
use crate::bits::block::Block;
use crate::calendar::{DateBits, DateList, Schedule, Weekdays};

/// The sources of excused days. An excused day neither breaks a run nor adds to its length, unless it is also signed.
pub struct Excuses<'a> {
    /// `GRACE`: whether the day or interval on which a streak is queried is excused, so that the user has until its end
    /// to check in.
    pub grace: bool,
    /// `REST`: weekdays that are excused in every week. Only for a timeline that is read by dates.
    pub rest: &'a Schedule<Weekdays>,
    /// `EXCUSE`: a list of excused dates. Only for a timeline that is read by dates.
    pub dates: &'a DateList,
    /// `SKIP`: a second timeline, whose set bits are excused days.
    pub skip: Option<StoredDays<'a>>,
    /// `LEDGER`: the days that took a freeze. Only for a timeline that is read by dates.
    pub frozen: DateBits,
}

impl Default for Excuses<'_> {
    /// Nothing is excused.
    fn default() -> Self {
        let (rest, dates) = const { (&Schedule::always(Weekdays::NONE), &DateList::EMPTY) };
        Self { grace: false, rest, dates, skip: None, frozen: DateBits::EMPTY }
    }
}

impl Excuses<'_> {
    /// Whether no day is excused. `grace` is ignored, because it only moves the end of a streak.
    pub(super) fn are_none(&self) -> bool {
        self.are_none_after(Position(-1))
    }

    /// Whether it is evident, without reading a key, that no day after `day` is excused.
    pub(super) fn are_none_after(&self, day: Position) -> bool {
        let Self { grace: _, rest, dates, skip, frozen } = self;
        rest.constant() == Some(Weekdays::NONE)
            && skip.is_none()
            && dates.last().is_none_or(|last| last.number() <= day.0)
            && frozen.ends().is_none_or(|(_, last)| last <= day.0)
    }

    /// The excused days around `position`. This reads the `SKIP` key of that period, if there is a `SKIP` timeline.
    pub(super) fn bits_around<K: OtherKeys>(
        &mut self,
        position: Position,
        keys: &K,
    ) -> Result<ExcusedBits<'_>, K::Error> {
        let Self { grace: _, rest, dates, skip, frozen } = self;
        Ok(ExcusedBits {
            rest: Some(*rest).filter(|rest| rest.constant() != Some(Weekdays::NONE)),
            dates: Some(*dates).filter(|dates| !dates.is_empty()),
            frozen: Some(&*frozen).filter(|frozen| !frozen.is_empty()),
            skip: skip.as_mut().map(|skip| skip.bits_around(position, keys)).transpose()?,
        })
    }
}

/// The excused days from all sources, readable as bit masks. With `SKIP`, they are valid only within one `SKIP` key's
/// days.
pub(crate) struct ExcusedBits<'a> {
    rest: Option<&'a Schedule<Weekdays>>,
    dates: Option<&'a DateList>,
    frozen: Option<&'a DateBits>,
    pub(super) skip: Option<PeriodBits<'a>>,
}

impl ExcusedBits<'_> {
    /// The part of `span` for which these bits are valid.
    pub fn part_of(&self, span: Span) -> Span {
        let Self { rest: _, dates: _, frozen: _, skip } = self;
        skip.map_or(span, |skip| span.within(skip.span))
    }

    /// A mask of the excused days among the 64 days from `first` on.
    #[inline(always)]
    pub fn word_at(&self, first: Position) -> u64 {
        let Self { rest, dates, frozen, skip } = self;
        rest.map_or(0, |rest| rest.word_at(first.0, |rest| rest.word_at(first.0)))
            | dates.map_or(0, |dates| dates.word_at(first.0))
            | frozen.map_or(0, |frozen| frozen.word_at(first.0))
            | skip.map_or(0, |skip| skip.word_at(first))
    }

    /// Sets the bits of the excused days in `block`, which starts on `first`. Only a key with more than five years of
    /// days is read in blocks.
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
        if let Some(rest) = rest {
            add_words(block, first, |at| rest.word_at(at, |rest| rest.word_at(at)));
        }
    }
}

/// Sets in `block`, which starts on `first`, the bits that `word_at` gives for each 64 days.
fn add_words(block: &mut Block, first: Position, word_at: impl Fn(i64) -> u64) {
    block.iter_mut().zip((first.0..).step_by(64)).for_each(|(word, at)| *word |= word_at(at));
}
