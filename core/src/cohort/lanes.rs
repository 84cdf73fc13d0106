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

    /// Reads a line, and has one further on fetched.
    #[inline(always)]
    pub fn load(line: &Line) -> Self {
        simd::prefetch(line.as_ptr().wrapping_add(PREFETCH_BYTES));
        Self(from_fn(|at| u64::from_ne_bytes(line.as_chunks().0[at])))
    }

    /// Whether nobody is in it.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    /// The offsets of the set bits, in Redis's order.
    pub fn offsets(self) -> impl Iterator<Item = u64> {
        (0..).step_by(64).zip(self.0).flat_map(|(first, word)| {
            let mut left = u64::from_be(word);
            std::iter::from_fn(move || {
                let at = left.leading_zeros();
                left ^= (1u64 << 63).checked_shr(at)?;
                Some(first + u64::from(at))
            })
        })
    }
}

/// A count of set bits, kept by lane so that it stays in vector registers.
#[derive(Default)]
pub struct Tally([u64; 4]);

impl Tally {
    /// Counts the users of one more line.
    #[inline(always)]
    pub fn add(&mut self, Lanes(words): Lanes) {
        let ones = |at: usize| u64::from(words[at].count_ones());
        self.0 = from_fn(|at| self.0[at].wrapping_add(ones(at)).wrapping_add(ones(at + 4)));
    }

    /// The count so far.
    #[inline(always)]
    pub fn total(self) -> u64 {
        self.0.iter().sum()
    }
}

macro_rules! bitwise {
    ($($trait:ident $method:ident),+) => {$(
        impl $trait for Lanes {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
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
