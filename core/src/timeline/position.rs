//! Places on a timeline.

use std::ops::{Add, Sub};

use crate::calendar::{Date, Period};

/// A day's place on one timeline, where consecutive days have consecutive places.
///
/// Runs are worked out in these, whether the days came as dates or as offsets. Only [`KeyDays`](super::KeyDays) makes
/// one from a day, or tells which day it is. Inside is the date's number, or the offset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(pub(crate) i64);

impl Position {
    pub(super) const MAX: Self = Self(i64::MAX);

    pub(crate) const fn of(date: Date) -> Self {
        Self(date.number())
    }

    /// Only for a position of a timeline that is read by dates.
    pub(crate) fn date(self) -> Date {
        Date::from_number(self.0).expect("a timeline that is read by dates holds only dates")
    }
}

impl Add<i64> for Position {
    type Output = Self;

    #[inline(always)]
    fn add(self, days: i64) -> Self {
        Self(self.0 + days)
    }
}

impl Sub<i64> for Position {
    type Output = Self;

    #[inline(always)]
    fn sub(self, days: i64) -> Self {
        Self(self.0 - days)
    }
}

impl Sub for Position {
    /// The days between the two.
    type Output = i64;

    #[inline(always)]
    fn sub(self, earlier: Self) -> i64 {
        self.0 - earlier.0
    }
}

/// The days from `first` to `last`, both included. There are none if `last` is the earlier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// The first day.
    pub first: Position,
    /// The last day.
    pub last: Position,
}

impl Span {
    pub(super) const ALL_DATES: Self = Self { first: Position::of(Date::MIN), last: Position::of(Date::MAX) };

    /// The number of its days.
    #[inline(always)]
    pub fn days(self) -> i64 {
        (self.last - self.first + 1).max(0)
    }

    /// Its first `days` days, or all if it has no more.
    pub(super) fn first_days(self, days: i64) -> Self {
        Self { last: self.last.min(self.first + (days - 1)), ..self }
    }

    pub(super) fn of(period: Period) -> Self {
        let first = Position::of(period.first());
        Self { first, last: first + (period.days() - 1) }
    }

    /// Whether `position` is one of its days.
    pub fn contains(self, position: Position) -> bool {
        self.first <= position && position <= self.last
    }

    /// The days that are in both.
    pub(super) fn within(self, other: Self) -> Self {
        Self { first: self.first.max(other.first), last: self.last.min(other.last) }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.first > self.last
    }
}
