//! A part of a timeline, read as words and blocks of signed and excused days.

use super::run::{Signed, Summary, Word, Words};
use super::track::Stretch;
use crate::bits::block::outermost_breaks;
use crate::bits::{Backend, first_bits};
use crate::calendar::Weekdays;

/// Positions `first` to `last`, over which no track changes key.
pub(super) struct View<'a> {
    pub first: i64,
    pub last: i64,
    pub signed: Stretch<'a>,
    pub skip: Option<Stretch<'a>>,
    pub rest: Weekdays,
    pub backend: Backend,
}

impl View<'_> {
    #[inline(always)]
    pub fn word(&self, first: i64, last: i64) -> Word {
        let len = (last - first + 1) as u32;
        let signed = self.signed.word_at(first) & first_bits(len);
        let excused = self.rest.word_at(first) | self.skip.map_or(0, |skip| skip.word_at(first));
        Word { at: first, len, signed, kept: signed | excused & first_bits(len) }
    }

    #[inline(always)]
    fn block(&self, at: i64) -> Words {
        let signed = self.signed.block_at(at);
        let mut kept = signed;
        if let Some(skip) = self.skip {
            kept.iter_mut().zip(skip.block_at(at)).for_each(|(kept, skip)| *kept |= skip);
        }
        if self.rest != Weekdays::default() {
            kept.iter_mut().zip((at..).step_by(64)).for_each(|(kept, at)| *kept |= self.rest.word_at(at));
        }
        Words { at, signed, kept }
    }

    /// Puts before `run` the whole blocks up to `at` that have no break, and gives the position before them.
    #[cold]
    pub fn back_over_unbroken_blocks(&self, mut run: Signed, mut at: i64) -> (Signed, i64) {
        self.backend.run(
            #[inline(always)]
            || {
                while at - self.first >= Words::DAYS {
                    let words = self.block(at + 1 - Words::DAYS);
                    if outermost_breaks(&words.kept).is_some() {
                        break;
                    }
                    (run, at) = (words.signed_days().followed_by(run), at - Words::DAYS);
                }
                (run, at)
            },
        )
    }

    /// Adds the view to `summary`, until a run has `enough` days.
    #[inline(always)]
    pub fn summarize(&self, summary: &mut Summary, enough: u64) {
        self.backend.run(
            #[inline(always)]
            || {
                let mut at = self.first;
                while self.last - at >= Words::DAYS && summary.best.count < enough {
                    summary.add_block(&self.block(at));
                    at += Words::DAYS;
                }
                while at <= self.last && summary.best.count < enough {
                    summary.add_word(self.word(at, self.last.min(at + 63)));
                    at += 64;
                }
            },
        );
    }
}
