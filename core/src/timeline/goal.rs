//! Goals such as "three times a week", under which runs are made of weeks or months.
//!
//! A goal needs no run-finding code of its own. It *marks* the first day of each week or month as signed, excused or
//! missed, and excuses all the other days. The ordinary code then finds runs in those marks, so that lengths come out
//! in weeks or months, and a run's ends are first days of weeks or months.

use std::ops::RangeInclusive;

use super::position::{Position, Span};
use super::words::DayWord;
use crate::bits::first_bits;
use crate::calendar::{Period, Schedule, Weekday};

/// The kind of *interval* in which a goal is to be met: a week or a month.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Per {
    /// Weeks that start on this day.
    Week(Weekday),
    /// Calendar months.
    Month,
}

impl Per {
    /// The numbers of days that a goal may require. The upper bound is the length of the shortest interval.
    pub fn possible_days(self) -> RangeInclusive<u64> {
        match self {
            Self::Week(_) => 1..=7,
            Self::Month => 1..=28,
        }
    }
}

/// A number of days to sign in each week or month.
///
/// An interval with that many signed days counts as signed. Otherwise it counts as excused if its signed and excused
/// days together reach the number, and as missed if they don't. If the number changes, an interval goes by the number
/// of its last day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Goal<'a> {
    /// The kind of interval.
    pub per: Per,
    /// The number of days, which must be among [`Per::possible_days`].
    pub days: &'a Schedule<u8>,
}

const WEEKS_IN_A_WORD: i64 = 9;

impl Goal<'_> {
    /// The number of signed days that the interval around `day` needs.
    pub(super) fn days_needed(self, day: Position) -> u64 {
        self.days.constant().unwrap_or_else(|| self.days.on(self.interval_around(day).last.0)).into()
    }

    /// The interval that holds `day`.
    pub(super) fn interval_around(self, day: Position) -> Span {
        match self.per {
            Per::Week(first_weekday) => {
                let first = day - first_weekday.days_before(day.0);
                Span { first, last: first + 6 }
            }
            Per::Month => Span::of(Period::month_of(day.date())),
        }
    }

    /// How many days [`Goal::mark`] handles at once: nine weeks, or the month that contains `day`.
    pub(super) fn days_in_a_word(self, day: Position) -> i64 {
        match self.per {
            Per::Week(_) => WEEKS_IN_A_WORD * 7,
            Per::Month => Period::month_of(day.date()).days(),
        }
    }

    /// Turns `days` into marks: each interval's first day stands for the interval, and its other days are excused.
    /// `days` must start on an interval's first day, and be no longer than [`Goal::days_in_a_word`].
    #[inline(always)]
    pub(super) fn mark(self, days: DayWord) -> DayWord {
        let (first_days, [signed, kept]) = match self.per {
            Per::Week(_) => {
                // Reading the schedule six days ahead gives each week's first day the number of its last day.
                let met = |mask| self.days.word_at(days.first.0 + 6, |needed| weeks_met(mask, needed));
                (WEEK_STARTS, [met(days.signed), met(days.kept)])
            }
            Per::Month => {
                let needed = self.days_needed(days.first);
                let met = |mask: u64| u64::from(u64::from(mask.count_ones()) >= needed) << 63;
                (first_bits(1), [met(days.signed), met(days.kept)])
            }
        };
        DayWord { signed, kept: (kept | !first_days) & first_bits(days.len), ..days }
    }
}

/// A mask of the first day of each week that has `needed` set bits in `days`. This is a parallel population count:
/// each of the nine weeks is summed within its own seven bits, first in pairs of days, then in fours, then whole.
fn weeks_met(days: u64, needed: u8) -> u64 {
    let days = days >> 1;
    let twos = (days & in_each_week(0b101_0101)).wrapping_add(days >> 1 & in_each_week(0b001_0101));
    let fours = (twos & in_each_week(0b011_0011)).wrapping_add(twos >> 2 & in_each_week(0b001_0011));
    let counts = fours.wrapping_add(fours >> 4) & in_each_week(0b000_0111);
    // Adding `8 - needed` sets the bit worth 8 exactly if the count meets the goal. The shift moves that bit to the
    // week's first day.
    counts.wrapping_add(in_each_week(8 - needed)) << 4 & WEEK_STARTS
}

/// A mask of the first day of each of the nine weeks in a word.
const WEEK_STARTS: u64 = in_each_week(0b100_0000) << 1;

/// Nine copies of a seven-bit pattern, in the low 63 bits.
const fn in_each_week(pattern: u8) -> u64 {
    const ONE_IN_EACH: u64 = (u64::MAX >> 1) / 0b111_1111;
    ONE_IN_EACH.wrapping_mul(pattern as u64)
}
