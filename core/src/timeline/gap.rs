//! The `GAP` rule, which lets a run survive some missed days. A gap of 1 means "never miss twice".
//!
//! A gap needs no run-finding code of its own: it turns the missed days that it forgives into excused days. Under a
//! goal, each "day" here is the mark of a week or month.

use super::words::DayWord;
use crate::bits::first_bits;

/// The largest gap: the most consecutive missed days that a run may be allowed to survive.
pub const MAX_GAP: u16 = 366;

/// Decides which missed days are forgiven, during one walk forward or back over a timeline.
pub(crate) struct Gap {
    /// How many missed days are forgiven after each signed day that the walk passes.
    allowed: u32,
    /// How many missed days the walk has passed since the last signed day, or since it started.
    missed: u32,
    /// How many missed days the walk passed before its first signed day. `None` until it finds a signed day.
    missed_before_signed: Option<u32>,
}

impl Gap {
    /// A gap that forgives `allowed` days, for a walk that has already passed `missed` missed days.
    pub fn new(allowed: u16, missed: u32) -> Self {
        Self { allowed: allowed.into(), missed, missed_before_signed: None }
    }

    /// Whether the gap forgives any day at all.
    pub fn forgives(&self) -> bool {
        self.allowed > 0
    }

    /// The number of missed days between the walk's start and its first signed day, or 0 if it found no signed day.
    pub fn missed_before_signed(&self) -> u32 {
        self.missed_before_signed.unwrap_or(0)
    }

    /// Turns the missed days of `word` that `GAP` allows into excused days. `word` is the next word of a walk back in
    /// time.
    #[inline(always)]
    pub fn forgive_going_back(&mut self, word: DayWord) -> DayWord {
        let breaks = self.breaks(word.signed, word.missed());
        DayWord { kept: !breaks & first_bits(word.len), ..word }
    }

    /// Turns the missed days of `word` that `GAP` allows into excused days. `word` is the next word of a walk forward
    /// in time.
    #[inline(always)]
    pub fn forgive_going_forward(&mut self, word: DayWord) -> DayWord {
        let breaks = self.breaks(word.signed.reverse_bits(), word.missed().reverse_bits()).reverse_bits();
        DayWord { kept: !breaks & first_bits(word.len), ..word }
    }

    /// Returns the `missed` days that are not forgiven. The walk must run from the lowest bit to the highest, because
    /// the carry of an addition is used to jump over excused days.
    fn breaks(&mut self, signed: u64, missed: u64) -> u64 {
        // Missed days before the word's first signed day continue the gap in which the previous word ended.
        let mut leading = missed & !signed & signed.wrapping_sub(1);
        let (mut inner, spare) = (missed ^ leading, self.allowed.saturating_sub(self.missed));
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
        for _ in 0..self.allowed {
            inner = (inner << 1).wrapping_add(excused) & missed;
            if inner == 0 {
                break;
            }
        }
        leading | inner
    }
}
