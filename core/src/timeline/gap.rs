//! The `GAP` rule, which lets a run survive some missed days. A gap of 1 means "never miss twice".
//!
//! A gap needs no run-finding code of its own: it turns the missed days that it forgives into excused days. Under a
//! goal, each "day" here is the mark of a week or month.
//!
//! The gap may change over time. A run then survives its `n`th missed day in a row if the gap on that day is `n` or more.

use super::position::Position;
use super::words::DayWord;
use crate::bits::first_bits;
use crate::calendar::Schedule;

/// The largest gap: the most consecutive missed days that a run may be allowed to survive.
pub const MAX_GAP: u16 = 366;

/// Decides which missed days are forgiven, during one walk forward or back over a timeline.
pub(crate) struct Gap<'a> {
    /// How many missed days are forgiven after each signed day.
    allowed: &'a Schedule<u16>,
    /// How many missed days the walk has passed since the last signed day, or since it started.
    missed: u32,
    /// In a walk back under a gap that changes: the highest that `missed` may become. Each missed day lowers it, because
    /// that day may have only as many missed days before it as its own gap allows.
    most_missed: u32,
    /// How many missed days the walk passed before its first signed day. `None` until it finds a signed day.
    missed_before_signed: Option<u32>,
}

impl<'a> Gap<'a> {
    /// A gap that forgives `allowed` days, for a walk that has already passed `missed` missed days.
    pub fn new(allowed: &'a Schedule<u16>, missed: u32) -> Self {
        Self { allowed, missed, most_missed: u32::MAX, missed_before_signed: None }
    }

    /// Whether the gap forgives any day at all.
    pub fn forgives(&self) -> bool {
        self.allowed.constant() != Some(0)
    }

    /// The number of missed days between the walk's start and its first signed day, or 0 if it found no signed day.
    pub fn missed_before_signed(&self) -> u32 {
        self.missed_before_signed.unwrap_or(0)
    }

    /// Turns the missed days of `word` that `GAP` allows into excused days. `word` is the next word of a walk back in
    /// time. `judged_on` gives the day whose gap applies to the word's first day.
    #[inline(always)]
    pub fn forgive_going_back(&mut self, word: DayWord, judged_on: impl Fn() -> Position) -> DayWord {
        let breaks = match self.allowed.constant() {
            Some(allowed) => self.breaks(word.signed, word.missed(), allowed.into(), allowed),
            None => self.changing_breaks_going_back(word, judged_on()),
        };
        DayWord { kept: !breaks & first_bits(word.len), ..word }
    }

    #[cold]
    fn changing_breaks_going_back(&mut self, word: DayWord, judged_on: Position) -> u64 {
        self.allowed.parts(judged_on.0).rev().fold(0, |breaks, (days, allowed)| {
            let (signed, missed) = (word.signed & days, word.missed() & days);
            if missed & !signed & signed.wrapping_sub(1) != 0 {
                self.most_missed = self.most_missed.min(self.missed + u32::from(allowed));
            }
            let breaks = breaks | self.breaks(signed, missed, self.most_missed, allowed);
            if signed != 0 {
                self.most_missed = if self.missed > 0 { allowed.into() } else { u32::MAX };
            }
            breaks
        })
    }

    /// Turns the missed days of `word` that `GAP` allows into excused days. `word` is the next word of a walk forward
    /// in time. `judged_on` gives the day whose gap applies to the word's first day.
    #[inline(always)]
    pub fn forgive_going_forward(&mut self, word: DayWord, judged_on: impl Fn() -> Position) -> DayWord {
        let schedule = self.allowed;
        let mut breaks_among = |days: u64, allowed: u16| {
            let [signed, missed] = [word.signed & days, word.missed() & days].map(u64::reverse_bits);
            self.breaks(signed, missed, allowed.into(), allowed).reverse_bits()
        };
        let breaks = match schedule.constant() {
            Some(allowed) => breaks_among(u64::MAX, allowed),
            None => schedule
                .parts(judged_on().0)
                .fold(0, |breaks, (days, allowed)| breaks | breaks_among(days, allowed)),
        };
        DayWord { kept: !breaks & first_bits(word.len), ..word }
    }

    /// Returns the `missed` days that are not forgiven. The gap in which the previous word ended may have `most_missed`
    /// days in all, and each later one `allowed`. The walk must run from the lowest bit to the highest, because the carry
    /// of an addition is used to jump over excused days.
    fn breaks(&mut self, signed: u64, missed: u64, most_missed: u32, allowed: u16) -> u64 {
        // Missed days before the word's first signed day continue the gap in which the previous word ended.
        let mut leading = missed & !signed & signed.wrapping_sub(1);
        let (mut inner, spare) = (missed ^ leading, most_missed.saturating_sub(self.missed));
        let leading_count = leading.count_ones();
        self.missed += leading_count;
        if leading_count <= spare {
            leading = 0;
        } else {
            (0..spare).for_each(|_| leading &= leading.wrapping_sub(1));
        }
        if signed == 0 {
            return leading;
        }
        self.missed_before_signed.get_or_insert(self.missed);
        self.missed = (missed & first_bits(signed.leading_zeros())).count_ones();

        // `inner` holds the missed days after the word's first signed day. Of each gap, the first `allowed` are
        // forgiven and must be dropped. Each round moves every bit one step further along the walk, skipping excused
        // days, and keeps it only if it lands on a missed day. That drops the first remaining day of every gap.
        let excused = !(signed | missed);
        for _ in 0..allowed {
            inner = (inner << 1).wrapping_add(excused) & missed;
            if inner == 0 {
                break;
            }
        }
        leading | inner
    }
}
