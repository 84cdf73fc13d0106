//! Days in machine words: which are signed, and which break no run.

use super::position::{Position, Span};
use crate::bits::block::{BLOCK_WORDS, Block};
use crate::bits::first_bits;

/// Some signed days, such as those of a run: how many, and the outermost two.
#[derive(Clone, Copy, Debug, Default)]
pub struct SignedDays {
    /// How many.
    pub count: u64,
    pub(super) first: Position,
    pub(super) last: Position,
}

impl SignedDays {
    /// The earliest, if there are any.
    pub fn first(self) -> Option<Position> {
        (self.count > 0).then_some(self.first)
    }

    /// The latest, if there are any.
    pub fn last(self) -> Option<Position> {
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

/// Up to 64 days from `first` on, the first in the highest bit. Bits past `len` are clear.
#[derive(Clone, Copy)]
pub(crate) struct DayWord {
    /// The day of the highest bit.
    pub first: Position,
    /// The number of days.
    pub len: u32,
    /// The signed ones.
    pub signed: u64,
    /// The days that break no run: the signed ones and the excused ones.
    pub kept: u64,
}

impl DayWord {
    /// The days of `span`, all missed. There may be none.
    #[inline(always)]
    pub fn blank(span: Span) -> Self {
        Self { first: span.first, len: span.days() as u32, signed: 0, kept: 0 }
    }

    /// The last of the days.
    #[inline(always)]
    pub fn last(self) -> Position {
        self.first + (i64::from(self.len) - 1)
    }

    /// The days that are neither signed nor excused.
    #[inline(always)]
    pub fn missed(self) -> u64 {
        !self.kept & first_bits(self.len)
    }

    /// The bit of `day`; none if the word doesn't hold it.
    pub fn bit_of(self, day: Position) -> u64 {
        if self.first <= day && day <= self.last() { first_bits(1) >> (day - self.first) } else { 0 }
    }

    /// These days and the next, which together are fewer than 64.
    #[inline(always)]
    pub fn followed_by(self, later: Self) -> Self {
        Self {
            first: self.first,
            len: self.len + later.len,
            signed: self.signed | later.signed >> self.len,
            kept: self.kept | later.kept >> self.len,
        }
    }

    /// The days before `day`, which are fewer than 64, and the rest.
    #[inline(always)]
    pub fn split_before(self, day: Position) -> (Self, Self) {
        let len = (day - self.first) as u32;
        (
            Self {
                first: self.first,
                len,
                signed: self.signed & first_bits(len),
                kept: self.kept & first_bits(len),
            },
            Self { first: day, len: self.len - len, signed: self.signed << len, kept: self.kept << len },
        )
    }

    /// The number of kept days at the word's start.
    #[inline(always)]
    pub fn head(self) -> u32 {
        self.kept.leading_ones()
    }

    /// The signed days among numbers `start..end` of the word.
    #[inline(always)]
    pub fn part(self, start: u32, end: u32) -> SignedDays {
        self.among(first_bits(end) & !first_bits(start))
    }

    /// All the signed days.
    #[inline(always)]
    pub fn signed_days(self) -> SignedDays {
        self.among(u64::MAX)
    }

    /// The signed days among the kept ones at the word's start.
    #[inline(always)]
    pub fn signed_in_head(self) -> SignedDays {
        self.among(first_bits(self.head()))
    }

    /// The same at its end.
    #[inline(always)]
    pub fn signed_in_tail(self) -> SignedDays {
        self.among(self.tail_mask())
    }

    /// The bits after the last missed day.
    #[inline(always)]
    pub fn tail_mask(self) -> u64 {
        let missed = self.missed();
        !missed & missed.wrapping_sub(1)
    }

    #[inline(always)]
    fn among(self, mask: u64) -> SignedDays {
        let days = self.signed & mask;
        // No position is near an overflow, and checking for one here shows in the cost of a short call.
        let day = |index: i64| Position(self.first.0.wrapping_add(index));
        SignedDays {
            count: days.count_ones().into(),
            first: day(days.leading_zeros().into()),
            last: day(63 - i64::from(days.trailing_zeros())),
        }
    }
}

/// The same for a whole block of words.
pub(crate) struct DayBlock {
    /// The day of the highest bit.
    pub first: Position,
    /// The signed days.
    pub signed: Block,
    /// The days that break no run.
    pub kept: Block,
}

impl DayBlock {
    /// The days in every block.
    pub const DAYS: i64 = BLOCK_WORDS as i64 * 64;

    /// One of its words.
    #[inline(always)]
    pub fn word(&self, index: usize) -> DayWord {
        DayWord {
            first: self.first + index as i64 * 64,
            len: 64,
            signed: self.signed[index],
            kept: self.kept[index],
        }
    }

    /// All its signed days.
    #[inline(always)]
    pub fn signed_days(&self) -> SignedDays {
        let part = |index: Option<usize>| self.word(index.unwrap_or(0)).signed_days();
        SignedDays {
            count: self
                .signed
                .iter()
                .fold(0, |count: u64, word| count.wrapping_add(word.count_ones().into())),
            first: part(self.signed.iter().position(|&word| word != 0)).first,
            last: part(self.signed.iter().rposition(|&word| word != 0)).last,
        }
    }
}
