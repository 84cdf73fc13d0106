//! "Never miss twice": the missed days that a run survives.
//!
//! Like a goal, a gap has no way of its own to find runs. It excuses the missed days that it forgives.

use super::words::DayWord;
use crate::bits::first_bits;

/// The most missed days that a run may be allowed to survive.
pub const MAX_GAP: u16 = 366;

/// Forgives missed days during one walk, which goes forward or back.
pub(crate) struct Gap {
    /// How many are forgiven after each signed day that the walk meets.
    allowed: u32,
    /// How many the walk has met since the last such day, or since its start.
    missed: u32,
    /// How many it met before the first such day.
    missed_before_signed: Option<u32>,
}

impl Gap {
    /// For a walk that starts `missed` days into a gap.
    pub fn new(allowed: u16, missed: u32) -> Self {
        Self { allowed: allowed.into(), missed, missed_before_signed: None }
    }

    /// Whether it forgives anything.
    pub fn forgives(&self) -> bool {
        self.allowed > 0
    }

    /// The missed days from the walk's start to the first signed day; 0 if there was none.
    pub fn missed_before_signed(&self) -> u32 {
        self.missed_before_signed.unwrap_or(0)
    }

    /// The next word of a walk back in time, with its forgiven days kept.
    #[inline(always)]
    pub fn forgive_going_back(&mut self, word: DayWord) -> DayWord {
        let breaks = self.breaks(word.signed, word.missed());
        DayWord { kept: !breaks & first_bits(word.len), ..word }
    }

    /// The same for a walk forward.
    #[inline(always)]
    pub fn forgive_going_forward(&mut self, word: DayWord) -> DayWord {
        let breaks = self.breaks(word.signed.reverse_bits(), word.missed().reverse_bits()).reverse_bits();
        DayWord { kept: !breaks & first_bits(word.len), ..word }
    }

    /// The `missed` days that are not forgiven. The walk goes from the lowest bit up, which is the way of a carry.
    #[inline(always)]
    fn breaks(&mut self, signed: u64, missed: u64) -> u64 {
        // The days before the first signed one go on with the gap that the last word ended in.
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

        // Each step moves every missed day on to the next day that is not excused, and keeps it if that is missed too.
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
