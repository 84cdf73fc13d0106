//! A set of dates stored as a bitmap, which is quicker to read than a list once it has more than a few dates.

use std::mem::{replace, take};

use super::Date;
use crate::bits::{bits_before, first_bits};

/// A set of dates as a bitmap.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DateBits {
    /// The number of the earliest date, which has the highest bit of the first word.
    first: i64,
    /// The bitmap, which ends with the word that holds the latest date.
    words: Vec<u64>,
}

impl DateBits {
    /// No dates.
    pub const EMPTY: Self = Self { first: 0, words: Vec::new() };

    /// Whether the set is empty.
    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    /// The number of the earliest and of the latest date, or `None` if the set is empty.
    pub(crate) fn ends(&self) -> Option<(i64, i64)> {
        let after_last = i64::from(self.words.last()?.trailing_zeros());
        Some((self.first, self.first + self.words.len() as i64 * 64 - 1 - after_last))
    }

    /// Adds `date`, which must not be earlier than any date in the set.
    #[inline(always)]
    pub fn push(&mut self, date: Date) {
        let offset = self.make_room(date.number(), date.number());
        self.words[offset / 64] |= first_bits(1) >> (offset % 64);
    }

    /// Adds the dates from `first` to `last` inclusive, which must be later than every date in the set.
    #[inline(never)]
    pub fn push_span(&mut self, first: Date, last: Date) {
        let start = self.make_room(first.number(), last.number());
        let end = start + last.days_since(first) as usize;
        let mut from_start = u64::MAX >> (start % 64);
        for word in &mut self.words[start / 64..end / 64] {
            *word |= replace(&mut from_start, u64::MAX);
        }
        self.words[end / 64] |= from_start & u64::MAX << (63 - end % 64);
    }

    /// Adds the dates of `mask`, whose highest bit is the date `date_number`.
    pub(crate) fn add_word(&mut self, date_number: i64, mask: u64) {
        if mask == 0 {
            return;
        }
        let (before, after) = (mask.leading_zeros(), mask.trailing_zeros());
        if !self.is_empty() && date_number + i64::from(before) < self.first {
            let later = take(self);
            self.add_word(date_number, mask);
            return later.words().for_each(|(first, mask)| self.add_word(first, mask));
        }
        let offset = self.make_room(date_number + i64::from(before), date_number + i64::from(63 - after));
        let (mask, shift) = (mask << before, offset as u32 % 64);
        self.words[offset / 64] |= mask >> shift;
        if let Some(next) = self.words.get_mut(offset / 64 + 1) {
            *next |= mask.unbounded_shl(64 - shift);
        }
    }

    /// Grows the bitmap to hold the dates with the numbers `first` to `last`. Returns the offset of the bit for `first`.
    #[inline(always)]
    fn make_room(&mut self, first: i64, last: i64) -> usize {
        if self.is_empty() {
            // Room for nearly three years, so that most sets are allocated once.
            *self = Self { first, words: Vec::with_capacity(16) };
        }
        while self.words.len() <= last.wrapping_sub(self.first) as usize / 64 {
            self.words.push(0);
        }
        first.wrapping_sub(self.first) as usize
    }

    /// A mask of the dates in the set among the 64 from `date_number` on, with the earliest in the highest bit.
    pub fn word_at(&self, date_number: i64) -> u64 {
        let offset = date_number - self.first;
        let word = |index: i64| {
            usize::try_from(index).ok().and_then(|index| self.words.get(index)).map_or(0, |&word| word)
        };
        let (index, shift) = (offset >> 6, offset as u32 % 64);
        word(index) << shift | word(index + 1).unbounded_shr(64 - shift)
    }

    /// The whole set as masks of 64 dates, each with the number of the date in its highest bit.
    pub(crate) fn words(&self) -> impl Iterator<Item = (i64, u64)> {
        (self.first..).step_by(64).zip(self.words.iter().copied())
    }

    /// The number of dates in the set from `first` to `last`.
    pub(crate) fn count(&self, first: Date, last: Date) -> u64 {
        let days_from = |at| self.word_at(at) & bits_before(last.number() + 1 - at);
        (first.number()..last.number() + 1).step_by(64).map(|at| u64::from(days_from(at).count_ones())).sum()
    }

    /// The earliest date in the set that is not before `date`.
    pub(crate) fn first_from(&self, date: Date) -> Option<Date> {
        let offset = self.next_bit((date.number() - self.first).max(0) as usize, true)?;
        Date::from_number(self.first + offset as i64)
    }

    /// The first and last date of each stretch of consecutive dates, in ascending order.
    pub fn spans(&self) -> impl Iterator<Item = (Date, Date)> {
        self.spans_from(self.first)
    }

    /// The stretches that [`DateBits::spans`] gives, without the dates before `date_number`.
    pub(crate) fn spans_from(&self, date_number: i64) -> impl Iterator<Item = (Date, Date)> {
        let mut at = (date_number - self.first).max(0) as usize;
        let date =
            |offset: usize| Date::from_number(self.first + offset as i64).expect("only dates were added");
        std::iter::from_fn(move || {
            let first = self.next_bit(at, true)?;
            at = self.next_bit(first, false).unwrap_or(self.words.len() * 64);
            Some((date(first), date(at - 1)))
        })
    }

    /// The first offset from `offset` on whose bit `is_set` or is not, if the bitmap has one.
    #[inline(always)]
    fn next_bit(&self, offset: usize, is_set: bool) -> Option<usize> {
        let (flip, mut index) = (if is_set { 0 } else { u64::MAX }, offset / 64);
        let mut word = (self.words.get(index)? ^ flip) & u64::MAX >> (offset % 64);
        while word == 0 {
            index += 1;
            word = self.words.get(index)? ^ flip;
        }
        Some(index * 64 + word.leading_zeros() as usize)
    }
}
