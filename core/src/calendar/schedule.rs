//! A value that changes over time, such as the rest days of a habit.

use super::Date;
use crate::bits::bits_before;

/// A value for every date. It starts with one value, and may change on some dates.
///
/// ```
/// use sign_core::calendar::{Date, Schedule};
///
/// let june = |day| Date::from_parts(2026, 6, day).unwrap();
/// let mut goal = Schedule::always(3);
/// goal.change(june(15), 4);
/// assert_eq!([goal.on(june(14).number()), goal.on(june(15).number())], [3, 4]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Schedule<T> {
    /// The value before the first change.
    pub(crate) first: T,
    /// Each later value with the date from which it holds, in ascending order. Each differs from the one before.
    pub(crate) changes: Vec<(Date, T)>,
}

impl<T: Copy + PartialEq> Schedule<T> {
    /// The same value on every date.
    pub const fn always(value: T) -> Self {
        Self { first: value, changes: Vec::new() }
    }

    /// The value, if it never changes.
    pub fn constant(&self) -> Option<T> {
        self.changes.is_empty().then_some(self.first)
    }

    /// The value on the date with the number `date_number`.
    pub fn on(&self, date_number: i64) -> T {
        self.after_changes(self.changes_by(date_number))
    }

    /// The value after the last change.
    pub fn latest(&self) -> T {
        self.after_changes(self.changes.len())
    }

    /// The first date after `date` on which the value changes.
    pub(crate) fn next_change_after(&self, date: Date) -> Option<Date> {
        self.changes.get(self.changes_by(date.number())).map(|change| change.0)
    }

    /// Whether the value changes on `date`.
    pub(crate) fn changes_on(&self, date: Date) -> bool {
        self.changes.binary_search_by_key(&date, |change| change.0).is_ok()
    }

    /// Makes `value` hold from `date` until the next change after it.
    pub fn change(&mut self, date: Date, value: T) {
        if self.on(date.number()) == value {
            return;
        }
        self.changes.retain(|change| change.0 != date);
        self.changes.insert(self.changes_by(date.number()), (date, value));
        let mut before = self.first;
        self.changes.retain(|&(_, value)| std::mem::replace(&mut before, value) != value);
    }

    /// The values of the 64 dates from `date_number` on, oldest first. Each comes with a mask of the dates on which it
    /// holds, whose highest bit is the earliest date.
    pub(crate) fn parts(&self, date_number: i64) -> impl DoubleEndedIterator<Item = (u64, T)> {
        let before_change = move |index: usize| match self.changes.get(index) {
            Some((date, _)) => bits_before(date.number() - date_number),
            None => u64::MAX,
        };
        (self.changes_by(date_number)..=self.changes_by(date_number + 63)).map(move |count| {
            let earlier = count.checked_sub(1).map_or(0, before_change);
            (before_change(count) & !earlier, self.after_changes(count))
        })
    }

    /// A mask of the 64 dates from `date_number` on. Each date's bit is taken from `mask_of` that date's value.
    #[inline(always)]
    pub(crate) fn word_at(&self, date_number: i64, mask_of: impl Fn(T) -> u64) -> u64 {
        match self.constant() {
            Some(value) => mask_of(value),
            None => self.changing_word_at(date_number, mask_of),
        }
    }

    #[cold]
    fn changing_word_at(&self, date_number: i64, mask_of: impl Fn(T) -> u64) -> u64 {
        self.parts(date_number).fold(0, |word, (dates, value)| word | dates & mask_of(value))
    }

    /// The number of changes on or before the date `date_number`.
    fn changes_by(&self, date_number: i64) -> usize {
        self.changes.partition_point(|change| change.0.number() <= date_number)
    }

    fn after_changes(&self, count: usize) -> T {
        self.changes[..count].last().map_or(self.first, |change| change.1)
    }
}
