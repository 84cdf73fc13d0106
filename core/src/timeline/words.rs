//! Days as bit masks, 64 to a `u64`, that say which days are signed and which are *kept* (signed or excused).

use super::position::{Position, Span};
use crate::bits::block::{BLOCK_WORDS, Block};
use crate::bits::first_bits;

/// A summary of some signed days, such as the days of a run: their number, the first and the last.
#[derive(Clone, Copy, Debug, Default)]
pub struct SignedDays {
    /// The number of signed days.
    pub count: u64,
    pub(super) first: Position,
    pub(super) last: Position,
}

impl SignedDays {
    /// The earliest signed day, if there is one.
    pub fn first(self) -> Option<Position> {
        (self.count > 0).then_some(self.first)
    }

    /// The latest signed day, if there is one.
    pub fn last(self) -> Option<Position> {
        (self.count > 0).then_some(self.last)
    }

    /// Combines these days with `later`, whose days all come after them.
    pub(super) fn followed_by(self, later: Self) -> Self {
        Self {
            count: self.count + later.count,
            first: if self.count > 0 { self.first } else { later.first },
            last: if later.count > 0 { later.last } else { self.last },
        }
    }
}

/// Up to 64 consecutive days as bit masks, with the earliest day in the highest bit. Bits past `len` are clear.
#[derive(Clone, Copy)]
pub(crate) struct DayWord {
    /// The day of the highest bit.
    pub first: Position,
    /// The number of days.
    pub len: u32,
    /// The signed days.
    pub signed: u64,
    /// The days that don't break a run: the signed days and the excused days.
    pub kept: u64,
}

impl DayWord {
    /// A word in which every day of `span` is missed. The span may be empty.
    pub fn blank(span: Span) -> Self {
        Self { first: span.first, len: span.days() as u32, signed: 0, kept: 0 }
    }

    /// The word's last day.
    pub fn last(self) -> Position {
        self.first + (i64::from(self.len) - 1)
    }

    /// The days that are neither signed nor excused.
    pub fn missed(self) -> u64 {
        !self.kept & first_bits(self.len)
    }

    /// A mask with only the bit of `day` set, or 0 if `day` is outside the word.
    pub fn bit_of(self, day: Position) -> u64 {
        if self.first <= day && day <= self.last() { first_bits(1) >> (day - self.first) } else { 0 }
    }

    /// Appends `later`, which starts on the day after this word ends. Together they must have fewer than 64 days.
    pub fn followed_by(self, later: Self) -> Self {
        Self {
            first: self.first,
            len: self.len + later.len,
            signed: self.signed | later.signed >> self.len,
            kept: self.kept | later.kept >> self.len,
        }
    }

    /// Splits the word into the days before `day`, which must be fewer than 64, and the days from `day` on.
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

    /// The number of days before the word's first missed day.
    pub fn head(self) -> u32 {
        self.kept.leading_ones()
    }

    /// The signed days at the indexes `start..end`, where 0 is the word's first day.
    pub fn part(self, start: u32, end: u32) -> SignedDays {
        self.among(first_bits(end) & !first_bits(start))
    }

    /// All the signed days.
    pub fn signed_days(self) -> SignedDays {
        self.among(u64::MAX)
    }

    /// The signed days before the word's first missed day.
    pub fn signed_in_head(self) -> SignedDays {
        self.among(first_bits(self.head()))
    }

    /// The signed days after the word's last missed day.
    pub fn signed_in_tail(self) -> SignedDays {
        self.among(self.tail_mask())
    }

    /// A mask of the bits after the last missed day. All bits are set if no day is missed.
    pub fn tail_mask(self) -> u64 {
        let missed = self.missed();
        !missed & missed.wrapping_sub(1)
    }

    /// The signed days whose bits are in `mask`.
    fn among(self, mask: u64) -> SignedDays {
        let days = self.signed & mask;
        // Positions are far from overflowing, and an overflow check here measurably slows a short command.
        let day = |index: i64| Position(self.first.0.wrapping_add(index));
        SignedDays {
            count: days.count_ones().into(),
            first: day(days.leading_zeros().into()),
            last: day(63 - i64::from(days.trailing_zeros())),
        }
    }
}

/// 2,048 consecutive days as bit masks, laid out like 32 [`DayWord`]s.
pub(crate) struct DayBlock {
    /// The day of the first word's highest bit.
    pub first: Position,
    /// The signed days.
    pub signed: Block,
    /// The days that don't break a run: the signed days and the excused days.
    pub kept: Block,
}

impl DayBlock {
    /// The number of days in a block.
    pub const DAYS: i64 = BLOCK_WORDS as i64 * 64;

    /// The 64 days of the word at `index`.
    pub fn word(&self, index: usize) -> DayWord {
        DayWord {
            first: self.first + index as i64 * 64,
            len: 64,
            signed: self.signed[index],
            kept: self.kept[index],
        }
    }

    /// All the signed days of the block.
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
