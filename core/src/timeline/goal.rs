//! Goals such as "three times a week", under which runs are made of weeks or months.
//!
//! A goal has no way of its own to find runs. It *marks* each week or month on its first day, as signed, excused or
//! missed, and excuses all other days. The runs of those marks are then found as any others are, and their lengths
//! and ends come out in weeks or months.

use std::ops::RangeInclusive;

use super::position::{Position, Span};
use super::words::DayWord;
use crate::bits::first_bits;
use crate::calendar::{Period, Weekday};

/// The length of a calendar *interval*, in which a goal is to be met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Per {
    /// Weeks that start on this day.
    Week(Weekday),
    /// Calendar months.
    Month,
}

impl Per {
    /// The numbers of days that a goal may ask for. Every interval has that many.
    pub fn possible_days(self) -> RangeInclusive<u64> {
        match self {
            Self::Week(_) => 1..=7,
            Self::Month => 1..=28,
        }
    }
}

/// So many signed days in each interval.
///
/// An interval that has them is signed. Otherwise it is excused if its signed and excused days together are enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Goal {
    per: Per,
    days: u8,
}

const WEEKS_IN_A_WORD: i64 = 9;

impl Goal {
    /// The goal of `days` in each interval.
    ///
    /// # Panics
    /// Unless `days` is among [`Per::possible_days`].
    pub fn new(per: Per, days: u64) -> Self {
        assert!(per.possible_days().contains(&days), "no interval could meet this goal");
        Self { per, days: days as u8 }
    }

    /// The kind of interval.
    pub fn per(self) -> Per {
        self.per
    }

    /// The signed days that an interval needs.
    pub(super) fn days(self) -> u64 {
        self.days.into()
    }

    /// The interval that holds `day`.
    #[inline(always)]
    pub(super) fn interval_around(self, day: Position) -> Span {
        match self.per {
            Per::Week(first_weekday) => {
                let first = day - first_weekday.days_before(day.0);
                Span { first, last: first + 6 }
            }
            Per::Month => Span::of(Period::month_of(day.date())),
        }
    }

    /// The number of days in the whole intervals that are marked together, starting or ending with that of `day`.
    #[inline(always)]
    pub(super) fn days_in_a_word(self, day: Position) -> i64 {
        match self.per {
            Per::Week(_) => WEEKS_IN_A_WORD * 7,
            Per::Month => Period::month_of(day.date()).days(),
        }
    }

    /// The marks of `days`, which start with an interval and are no more than [`Goal::days_in_a_word`].
    #[inline(always)]
    pub(super) fn mark(self, days: DayWord) -> DayWord {
        let (first_days, signed, kept) = match self.per {
            Per::Week(_) => (WEEK_STARTS, self.weeks_met(days.signed), self.weeks_met(days.kept)),
            Per::Month => (first_bits(1), self.month_met(days.signed), self.month_met(days.kept)),
        };
        DayWord { signed, kept: (kept | !first_days) & first_bits(days.len), ..days }
    }

    #[inline(always)]
    fn month_met(self, days: u64) -> u64 {
        u64::from(days.count_ones() >= self.days.into()) << 63
    }

    /// The first day of each week that has enough of `days`. All nine weeks are counted at once, each in its own seven
    /// bits: in pairs of days, then in fours, then whole.
    #[inline(always)]
    fn weeks_met(self, days: u64) -> u64 {
        let days = days >> 1;
        let twos = (days & in_each_week(0b101_0101)).wrapping_add(days >> 1 & in_each_week(0b001_0101));
        let fours = (twos & in_each_week(0b011_0011)).wrapping_add(twos >> 2 & in_each_week(0b001_0011));
        let counts = fours.wrapping_add(fours >> 4) & in_each_week(0b000_0111);
        // A count that is enough carries into the bit that is worth 8.
        counts.wrapping_add(in_each_week(8 - self.days)) << 4 & WEEK_STARTS
    }
}

const WEEK_STARTS: u64 = in_each_week(0b100_0000) << 1;

/// Nine copies of a seven-bit pattern, in the low 63 bits.
#[inline(always)]
const fn in_each_week(pattern: u8) -> u64 {
    const ONE_IN_EACH: u64 = (u64::MAX >> 1) / 0b111_1111;
    ONE_IN_EACH.wrapping_mul(pattern as u64)
}
