//! Bitwise operations on one cache line of a wall (512 users), written so that the compiler uses vector registers.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::bits::simd;

/// The size of a cache line.
pub const LINE_BYTES: usize = 64;
/// How far ahead of each load to prefetch. A query reads many walls at once, and the hardware prefetcher doesn't follow
/// that many streams across page boundaries.
const PREFETCH_BYTES: usize = 4096;

/// One cache line of a wall as it is stored: the bits of 512 users.
pub type Line = [u8; LINE_BYTES];

/// A set of users within one line, as eight 64-bit lanes.
///
/// The lanes are in the processor's byte order, which makes no difference to bitwise operations and counts. The type
/// must not require more alignment than a `u64`, because the server's allocator doesn't provide the alignment of a
/// cache line.
#[derive(Clone, Copy, Default)]
pub struct Lanes([u64; 8]);

impl Lanes {
    /// The empty set.
    pub const NONE: Self = Self([0; 8]);
    /// The set of all 512 users.
    pub const ALL: Self = Self([u64::MAX; 8]);

    /// [`Lanes::ALL`] if `set` is true, and otherwise [`Lanes::NONE`].
    pub fn all_if(set: bool) -> Self {
        if set { Self::ALL } else { Self::NONE }
    }

    /// The users of a line.
    #[inline(always)]
    pub fn of(line: &Line) -> Self {
        Self(from_fn(|at| u64::from_ne_bytes(line.as_chunks().0[at])))
    }

    /// The users of a line in a wall. Also prefetches the wall's bytes [`PREFETCH_BYTES`] further on.
    #[inline(always)]
    pub fn load(line: &Line) -> Self {
        simd::prefetch(line.as_ptr().wrapping_add(PREFETCH_BYTES));
        Self::of(line)
    }

    /// The set as the bytes of a wall.
    pub fn line(self) -> Line {
        let mut line = [0; LINE_BYTES];
        line.as_chunks_mut().0.iter_mut().zip(self.0).for_each(|(bytes, word)| *bytes = word.to_ne_bytes());
        line
    }

    /// Whether the set is empty.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }
}

/// Whether every set in `lines` is empty.
#[inline(always)]
pub fn is_empty(lines: &[Lanes]) -> bool {
    lines.iter().all(|lanes| lanes.is_empty())
}

/// Exactly `N` slices of `lines` lines each: the given `walls`, padded with `filler`. Kernels read several walls in one
/// loop, because that keeps more memory loads in flight.
#[inline(always)]
pub fn padded_group<'a, const N: usize>(
    walls: &[&'a [Line]],
    filler: &'a [Line],
    lines: usize,
) -> [&'a [Line]; N] {
    let mut group = [filler; N];
    for (at, lines_of_one) in group.iter_mut().enumerate() {
        *lines_of_one = &walls.get(at).unwrap_or(&filler)[..lines];
    }
    group
}

/// Adds three bits for each user, and returns the sum bits and the carry bits.
#[inline(always)]
pub fn full_adder(a: Lanes, b: Lanes, c: Lanes) -> (Lanes, Lanes) {
    (a ^ b ^ c, a & b | (a ^ b) & c)
}

/// Adds eight bits for each user to the three lowest bits of the user's count, with a tree of carry-save adders. `line(i)`
/// gives the `i`th of the eight. Returns the carry, which is worth 8.
#[inline(always)]
pub fn add_eight([ones, twos, fours]: [&mut Lanes; 3], mut line: impl FnMut(usize) -> Lanes) -> Lanes {
    // The running bits come last in each adder, which makes the chain of operations that wait for each other shortest.
    let (one, first_two) = full_adder(line(0), line(1), *ones);
    let (one, second_two) = full_adder(line(2), line(3), one);
    let (two, first_four) = full_adder(first_two, second_two, *twos);
    let (one, third_two) = full_adder(line(4), line(5), one);
    let (one, fourth_two) = full_adder(line(6), line(7), one);
    let (two, second_four) = full_adder(third_two, fourth_two, two);
    let (four, eights) = full_adder(first_four, second_four, *fours);
    (*ones, *twos, *fours) = (one, two, four);
    eights
}

/// A running count of users, kept separately for each lane so that it stays in vector registers.
#[derive(Clone, Copy, Default)]
pub struct Tally([u64; 8]);

impl Tally {
    /// Counts the users of one more line.
    #[inline(always)]
    pub fn add(&mut self, Lanes(words): Lanes) {
        simd::prevent_loop_vectorization();
        self.0 = from_fn(|at| self.0[at].wrapping_add(words[at].count_ones().into()));
    }

    /// The count so far.
    pub fn total(self) -> u64 {
        self.0.into_iter().fold(0, u64::wrapping_add)
    }
}

/// A running count of users that takes eight lines at a time, and needs one population count for them where a [`Tally`]
/// needs eight. That pays where the lines come from the processor's cache. It is known as the Harley-Seal method.
#[derive(Default)]
pub struct CarrySaveTally {
    /// The users who are not in `eights` yet: those worth 1, 2 and 4.
    low: [Lanes; 3],
    eights: Tally,
}

impl CarrySaveTally {
    /// Counts the users of `line(0)` to `line(7)`.
    #[inline(always)]
    pub fn add_eight(&mut self, line: impl FnMut(usize) -> Lanes) {
        self.eights.add(add_eight(self.low.each_mut(), line));
    }

    /// The count so far.
    #[inline(always)]
    pub fn total(self) -> u64 {
        let mut tally = self.eights;
        for lanes in self.low.into_iter().rev() {
            tally.0 = tally.0.map(|count| count << 1);
            tally.add(lanes);
        }
        tally.total()
    }
}

macro_rules! bitwise {
    ($($trait:ident $method:ident),+) => {$(
        impl $trait for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                simd::prevent_loop_vectorization();
                Self(from_fn(|at| self.0[at].$method(other.0[at])))
            }
        }
    )+};
}
bitwise!(BitAnd bitand, BitOr bitor, BitXor bitxor);

impl Not for Lanes {
    type Output = Self;

    fn not(self) -> Self {
        self ^ Self::ALL
    }
}
