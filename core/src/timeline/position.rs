//! Indexes of days on a timeline, and ranges of them.

use std::ops::{Add, Sub};

use crate::calendar::{Date, Period};

/// A day's index on one timeline. Consecutive days have consecutive positions.
///
/// Runs are computed in positions, whether a command gave dates or bit offsets. The number inside is the days since
/// 1970-01-01 if the timeline is read by dates, and otherwise the offset. Outside this crate, only
/// [`KeyDays`](super::KeyDays) converts between days and positions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position(pub(crate) i64);

impl Position {
    pub(super) const MAX: Self = Self(i64::MAX);

    pub(crate) const fn of(date: Date) -> Self {
        Self(date.number())
    }

    /// The date at this position. The timeline must be read by dates.
    pub(crate) fn date(self) -> Date {
        Date::from_number(self.0).expect("a timeline that is read by dates holds only dates")
    }
}

impl Add<i64> for Position {
    type Output = Self;

    fn add(self, days: i64) -> Self {
        Self(self.0 + days)
    }
}

impl Sub<i64> for Position {
    type Output = Self;

    fn sub(self, days: i64) -> Self {
        Self(self.0 - days)
    }
}

impl Sub for Position {
    /// The number of days from the earlier position to the later.
    type Output = i64;

    fn sub(self, earlier: Self) -> i64 {
        self.0 - earlier.0
    }
}

/// The days from `first` to `last`, both included. The span is empty if `last` is before `first`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    /// The first day.
    pub first: Position,
    /// The last day.
    pub last: Position,
}

impl Span {
    pub(super) const ALL_DATES: Self = Self { first: Position::of(Date::MIN), last: Position::of(Date::MAX) };

    /// The number of days in the span.
    pub fn days(self) -> i64 {
        (self.last - self.first + 1).max(0)
    }

    /// The span, cut to at most `days` days from its start.
    pub(super) fn first_days(self, days: i64) -> Self {
        Self { last: self.last.min(self.first + (days - 1)), ..self }
    }

    /// The first and the last date of the span, cut to the years 1970 to 9999. The timeline must be read by dates.
    pub(crate) fn dates(self) -> (Date, Date) {
        (Date::MIN.plus(self.first.0), Date::MIN.plus(self.last.0))
    }

    pub(crate) fn of(period: Period) -> Self {
        let first = Position::of(period.first());
        Self { first, last: first + (period.days() - 1) }
    }

    /// Whether `position` lies in the span.
    pub fn contains(self, position: Position) -> bool {
        self.first <= position && position <= self.last
    }

    /// The intersection of the two spans.
    pub(super) fn within(self, other: Self) -> Self {
        Self { first: self.first.max(other.first), last: self.last.min(other.last) }
    }

    pub(crate) fn is_empty(self) -> bool {
        self.first > self.last
    }
}
