//! One cache line of users, which the compiler keeps in vector registers.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, BitXor, Not};

use crate::bits::simd;

/// The size of a cache line.
pub const LINE_BYTES: usize = 64;
/// Processors don't follow this many streams across page boundaries by themselves.
const PREFETCH_BYTES: usize = 4096;

/// 512 users of one wall, where the wall keeps them.
pub type Line = [u8; LINE_BYTES];

/// A set among the users of one line.
///
/// Words are in the processor's byte order, which bitwise work doesn't mind. It must not ask for more
/// alignment than a word's, because the server's allocator would ignore that.
#[derive(Clone, Copy)]
pub struct Lanes([u64; 8]);

impl Lanes {
    /// Nobody.
    pub const NONE: Self = Self([0; 8]);
    /// Everybody.
    pub const ALL: Self = Self([u64::MAX; 8]);

    /// Everybody, or else nobody.
    #[inline(always)]
    pub fn all_if(set: bool) -> Self {
        if set { Self::ALL } else { Self::NONE }
    }

    /// The users of a line.
    #[inline(always)]
    pub fn of(line: &Line) -> Self {
        Self(from_fn(|at| u64::from_ne_bytes(line.as_chunks().0[at])))
    }

    /// The same for a line of a wall, which has one further on fetched.
    #[inline(always)]
    pub fn load(line: &Line) -> Self {
        simd::prefetch(line.as_ptr().wrapping_add(PREFETCH_BYTES));
        Self::of(line)
    }

    /// The line that a wall of these users has.
    #[inline(always)]
    pub fn line(self) -> Line {
        let mut line = [0; LINE_BYTES];
        line.as_chunks_mut().0.iter_mut().zip(self.0).for_each(|(bytes, word)| *bytes = word.to_ne_bytes());
        line
    }

    /// Whether nobody is in it.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }
}

/// Whether nobody is in any of `lines`.
#[inline(always)]
pub fn is_empty(lines: &[Lanes]) -> bool {
    lines.iter().all(|lanes| lanes.is_empty())
}

/// The first `lines` of up to `N` walls, filled up with `filler`. Reading them together keeps more loads in flight.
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

/// For each user, the sum and the carry of three bits.
#[inline(always)]
pub fn full_adder(a: Lanes, b: Lanes, c: Lanes) -> (Lanes, Lanes) {
    (a ^ b ^ c, a & b | (a ^ b) & c)
}

/// A count of set bits, kept by lane so that it stays in vector registers.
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
    #[inline(always)]
    pub fn total(self) -> u64 {
        self.0.into_iter().fold(0, u64::wrapping_add)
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

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::ALL
    }
}
