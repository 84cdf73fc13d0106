//! A set of dates stored as a bitmap, which is quicker to read than a list once it has more than a few dates.

use super::Date;
use crate::bits::first_bits;

/// A set of dates as a bitmap. Dates must be added in ascending order.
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
    pub fn push(&mut self, date: Date) {
        if self.is_empty() {
            // Room for nearly three years, so that most sets are allocated once.
            *self = Self { first: date.number(), words: Vec::with_capacity(16) };
        }
        let offset = date.number().wrapping_sub(self.first) as usize;
        while self.words.len() <= offset / 64 {
            self.words.push(0);
        }
        self.words[offset / 64] |= first_bits(1) >> (offset % 64);
    }

    /// Adds the dates from `first` to `last` inclusive, which must be later than every date in the set.
    #[inline(never)]
    pub fn push_span(&mut self, first: Date, last: Date) {
        self.push(first);
        self.push(last);
        let [first, last] = [first, last].map(|date| (date.number() - self.first) as usize);
        for (word, start) in self.words[first / 64..].iter_mut().zip((first / 64 * 64..).step_by(64)) {
            *word |=
                first_bits((last - start).min(64) as u32) & !first_bits(first.saturating_sub(start) as u32);
        }
    }

    /// Adds the dates of `mask`, whose highest bit is the date `date_number`. They must be later than every date in the
    /// set.
    pub(crate) fn push_word(&mut self, date_number: i64, mut mask: u64) {
        while mask != 0 {
            let start = mask.leading_zeros();
            let end = start + (mask << start).leading_ones();
            let date =
                |index| Date::from_number(date_number + i64::from(index)).expect("a mask has only dates");
            self.push_span(date(start), date(end - 1));
            mask &= !first_bits(end);
        }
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

    /// The first and last date of each stretch of consecutive dates, in ascending order.
    pub fn spans(&self) -> impl Iterator<Item = (Date, Date)> {
        self.spans_from(self.first)
    }

    /// The stretches that [`DateBits::spans`] gives, without the dates before `date_number`.
    pub(crate) fn spans_from(&self, date_number: i64) -> impl Iterator<Item = (Date, Date)> {
        let (mut at, end) = (date_number.max(self.first), self.first + self.words.len() as i64 * 64);
        let date = |number| Date::from_number(number).expect("only dates were added");
        std::iter::from_fn(move || {
            while self.word_at(at) == 0 {
                at = Some(at + 64).filter(|&next| next < end)?;
            }
            let first = at + i64::from(self.word_at(at).leading_zeros());
            at = first;
            while let days @ 1.. = self.word_at(at).leading_ones() {
                at += i64::from(days);
            }
            Some((date(first), date(at - 1)))
        })
    }
}
