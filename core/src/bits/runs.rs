//! Finds runs of set bits, 64 bits at a time.

use std::cell::Cell;

use super::{Backend, Bits, Check, word_at};
use crate::Offset;

/// The shifts with which [`run_starts`] finds runs of `length`. Each `x & x << shift` extends the length tested by
/// `shift`, at most doubling it. For 30 they are 1, 2, 4, 8, 14 and 0.
#[inline(always)]
fn doubling_shifts(length: u32) -> [u32; 6] {
    std::array::from_fn(|step| length.saturating_sub(1 << step).min(1 << step))
}

/// A mask of the bits of `word` at which `length` (1 to 64) consecutive set bits begin.
#[inline(always)]
pub fn run_starts(word: u64, length: u32) -> u64 {
    doubling_shifts(length).into_iter().fold(word, |starts, shift| starts & starts << shift)
}

/// The greater of `best` and the length of the longest run inside `word`, which must not be all ones.
#[inline(always)]
fn longest_inside(word: u64, best: u64) -> u64 {
    let two = word & word << 1;
    let four = two & two << 2;
    let eight = four & four << 4;
    let sixteen = eight & eight << 8;
    if best >= 16 && sixteen == 0 {
        return best;
    }
    // Binary-search the length without branches. On real check-in data, a loop over the runs would often be
    // mispredicted.
    let (mut starts, mut length) = (u64::MAX, 0u32);
    for (runs, step) in
        [(sixteen & sixteen << 16, 32), (sixteen, 16), (eight, 8), (four, 4), (two, 2), (word, 1)]
    {
        let longer = starts & runs.wrapping_shl(length);
        starts = std::hint::select_unpredictable(longer != 0, longer, starts);
        length |= std::hint::select_unpredictable(longer != 0, step, 0);
    }
    best.max(length.into())
}

impl Bits<'_> {
    /// The length of the longest run of set bits.
    #[inline]
    pub fn longest_run(self, backend: Backend) -> u64 {
        backend.run(
            #[inline(always)]
            || {
                let (best, mut open) = (Cell::new(0), 0u64);
                self.any_word(
                    || Some(best.get() + 1),
                    #[inline(always)]
                    |word, check| {
                        open = open.wrapping_add(word.leading_ones().into());
                        if word != u64::MAX {
                            best.set(best.get().max(open));
                            if check == Check::WholeWord {
                                best.set(longest_inside(word, best.get()));
                            }
                            open = word.trailing_ones().into();
                        }
                        false
                    },
                );
                best.get().max(open)
            },
        )
    }

    /// Whether some run has at least `length` bits, which must be 1 or more. Reading stops at the first such run.
    #[inline]
    pub fn has_run(self, length: u64, backend: Backend) -> bool {
        backend.run(
            #[inline(always)]
            || {
                let (inside, fits_a_word) = (length.min(64) as u32, length <= 64);
                let mut open = 0u64;
                self.any_word(
                    || Some(length),
                    #[inline(always)]
                    |word, check| {
                        let joined = open.wrapping_add(word.leading_ones().into());
                        open = if word == u64::MAX { joined } else { word.trailing_ones().into() };
                        joined >= length
                            || (fits_a_word && check == Check::WholeWord && run_starts(word, inside) != 0)
                    },
                )
            },
        )
    }
}

/// The number of consecutive set bits that end at `offset`. It is 0 if that bit is clear.
#[inline]
pub fn run_ending_at(bytes: &[u8], Offset(offset): Offset) -> u64 {
    let mut end = offset + 1;
    while end >= 64 {
        let word = word_at(bytes, end - 64);
        if word != u64::MAX {
            return offset + 1 - end + u64::from(word.trailing_ones());
        }
        end -= 64;
    }
    offset + 1 - end + u64::from(word_at(bytes, 0).unbounded_shr(64 - end as u32).trailing_ones())
}
