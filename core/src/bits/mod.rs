//! Counts set bits, and finds runs of them, in a slice of bytes. Nothing here knows about days or users.
//!
//! Bits are in Redis's order: offset 0 is the high bit of byte 0. A *word* is 64 bits read as a big-endian `u64`, so an
//! earlier offset is a higher bit, and shifting left brings later bits forward. A *block* is 32 words. A *run* is a
//! sequence of consecutive set bits: `0110 0011 1100 0001` has runs of 2, 4 and 1. A *kernel* is an inner loop that is
//! compiled once for each instruction set.
//!
//! - [`Bits`] is a range of bits in a value. Its methods for runs are in `runs`.
//! - `block` tests a whole block for a run of some length, so that most of a long value can be skipped.
//! - [`Backend`] chooses the instruction set that kernels run with.
//!
//! ```
//! use sign_core::bits::{Backend, Bits};
//!
//! let value = [0b0110_0011, 0b1100_0001];
//! assert_eq!(Bits::all(&value).longest_run(Backend::best()), 4);
//! assert_eq!(Bits::all(&value).count(Backend::best()), 7);
//! ```

pub(crate) mod block;
mod runs;
pub(crate) mod simd;

use std::mem::replace;

use block::{BLOCK_BYTES, holds_run, load_block, outermost_breaks};

pub use runs::run_ending_at;
pub(crate) use runs::run_starts;
pub use simd::Backend;

/// The 64 bits from `offset` on, with zeros past the end.
#[inline(always)]
pub(crate) fn word_at(bytes: &[u8], offset: u64) -> u64 {
    let (at, shift) = ((offset / 8) as usize, offset % 8);
    let ninth = bytes.get(at + 8).map_or(0, |&byte| u64::from(byte));
    load(bytes, at) << shift | ninth >> (8 - shift)
}

/// The big-endian word at the byte index `at`, with zeros past the end.
#[inline(always)]
fn load(bytes: &[u8], at: usize) -> u64 {
    let rest = bytes.get(at..).unwrap_or_default();
    match (rest.first_chunk(), bytes.last_chunk()) {
        (Some(word), _) => u64::from_be_bytes(*word),
        // An overlapping load is much cheaper than copying a short tail.
        (None, Some(last)) => u64::from_be_bytes(*last).unbounded_shl(8 * (8 - rest.len() as u32)),
        (None, None) => rest.iter().rev().fold(0, |word, &byte| word >> 8 | u64::from(byte) << 56),
    }
}

/// A word whose first `count` bits are set.
#[inline(always)]
pub(crate) fn first_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shr(count)
}

/// A word with the bits before `index` set. `index` may lie outside the word, on either side.
#[inline(always)]
pub(crate) fn bits_before(index: i64) -> u64 {
    first_bits(index.clamp(0, 64) as u32)
}

/// Any run of this many bits contains two adjacent `0xff` bytes, which are quicker to search for than the run itself.
const COVERS_TWO_BYTES: u64 = 23;

/// Whether `block` contains two adjacent `0xff` bytes.
#[inline(always)]
fn has_two_full_bytes(block: &[u8; BLOCK_BYTES]) -> bool {
    // Two overlapping passes of 128 pairs use whole vectors. One pass over all 255 pairs would end in a scalar loop.
    let highest = |from: usize| {
        let pairs = block[from..from + 128].iter().zip(&block[from + 1..from + 129]);
        pairs.fold(0, |highest: u8, (this, next)| highest.max(this & next))
    };
    highest(0).max(highest(127)) == 0xff
}

/// If the block has no run of `length`, returns the indexes of two words between which it need not be read. The words
/// outside them still matter, because their runs may continue in the neighbouring blocks.
#[inline(always)]
fn skippable(bytes: &[u8; BLOCK_BYTES], length: u64) -> Option<(usize, usize)> {
    if length >= COVERS_TWO_BYTES && !has_two_full_bytes(bytes) {
        return Some((0, block::BLOCK_WORDS - 1));
    }
    let block = load_block(bytes);
    let breaks = outermost_breaks(&block)?;
    (!holds_run(&block, &block, length)).then_some(breaks)
}

/// Which runs of a word need checking: all of them, or only the two that touch its ends.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Check {
    WholeWord,
    EdgesOnly,
}

/// A range of bits in a value, read in place.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    /// The bytes that the range touches.
    bytes: &'a [u8],
    /// The offset, in the whole value, of the first bit of `bytes`.
    origin: u64,
    /// The bits of the first word that are in the range.
    head_mask: u64,
    /// The bits of the last word that are in the range.
    tail_mask: u64,
}

impl<'a> Bits<'a> {
    /// The whole of a value.
    #[inline]
    pub fn all(bytes: &'a [u8]) -> Self {
        Self { bytes, origin: 0, head_mask: u64::MAX, tail_mask: u64::MAX }
    }

    /// The bits at the offsets `first` to `last` inclusive, cut to the value's length.
    #[inline]
    pub(crate) fn range(bytes: &'a [u8], first: u64, last: u64) -> Self {
        let end = last.saturating_add(1).min(bytes.len() as u64 * 8);
        if first >= end {
            return Self::all(&[]);
        }
        let origin = first / 8 * 8;
        Self {
            bytes: &bytes[(first / 8) as usize..end.div_ceil(8) as usize],
            origin,
            head_mask: u64::MAX >> (first % 8),
            tail_mask: first_bits(((end - origin - 1) % 64 + 1) as u32),
        }
    }

    /// Calls `stop` with each word of the range, with the bits outside the range cleared, until it returns true.
    /// Returns whether it did.
    ///
    /// `wanted` may return the shortest run that the caller still cares about. The middle of a block without such a run
    /// is then replaced by one zero word, and the block's other words are passed with [`Check::EdgesOnly`].
    #[inline(always)]
    fn any_word(self, wanted: impl Fn() -> Option<u64>, mut stop: impl FnMut(u64, Check) -> bool) -> bool {
        let last_at = self.bytes.len().saturating_sub(1) / 8 * 8;
        let (blocks, rest) = self.bytes[..last_at].as_chunks::<BLOCK_BYTES>();
        let mut mask = self.head_mask;
        for block in blocks {
            let words = block.as_chunks().0;
            let (mut parts, mut check) = ([words, &[], &[]], Check::WholeWord);
            if let Some(length) = wanted()
                && let Some((first, last)) = skippable(block, length)
            {
                (parts, check) = ([&words[..=first], &[[0; 8]], &words[last..]], Check::EdgesOnly);
            }
            for part in parts {
                for word in part {
                    if stop(u64::from_be_bytes(*word) & replace(&mut mask, u64::MAX), check) {
                        return true;
                    }
                }
            }
        }
        for word in rest.as_chunks().0 {
            if stop(u64::from_be_bytes(*word) & replace(&mut mask, u64::MAX), Check::WholeWord) {
                return true;
            }
        }
        stop(load(self.bytes, last_at) & mask & self.tail_mask, Check::WholeWord)
    }

    /// The number of set bits.
    pub fn count(self, backend: Backend) -> u64 {
        let mut count = 0u64;
        backend.run(
            #[inline(always)]
            || {
                self.any_word(
                    || None,
                    #[inline(always)]
                    |word, _| {
                        count = count.wrapping_add(word.count_ones().into());
                        false
                    },
                )
            },
        );
        count
    }

    /// The nonzero words, each with the offset of its first bit. Blocks of zeros are skipped whole.
    #[inline(always)]
    fn words_with_ones(self) -> impl DoubleEndedIterator<Item = (u64, u64)> {
        let word = move |at: usize| {
            let head = if at == 0 { self.head_mask } else { u64::MAX };
            let tail = if at + 8 >= self.bytes.len() { self.tail_mask } else { u64::MAX };
            (self.origin + at as u64 * 8, load(self.bytes, at) & head & tail)
        };
        let is_zero = |block: &[u8; BLOCK_BYTES]| block.iter().fold(0, |any, byte| any | byte) == 0;
        (0..self.bytes.len())
            .step_by(BLOCK_BYTES)
            .filter(move |&at| !self.bytes[at..].first_chunk().is_some_and(is_zero))
            .flat_map(move |at| (at..self.bytes.len().min(at + BLOCK_BYTES)).step_by(8))
            .map(word)
            .filter(|&(_, word)| word != 0)
    }

    /// The offsets of the set bits, ascending.
    pub(crate) fn ones(self) -> impl Iterator<Item = u64> {
        self.words_with_ones().flat_map(|(first, mut left)| {
            std::iter::from_fn(move || {
                let at = left.leading_zeros();
                left ^= (1u64 << 63).checked_shr(at)?;
                Some(first + u64::from(at))
            })
        })
    }

    /// The offset of the last set bit.
    pub(crate) fn last_one(self) -> Option<u64> {
        self.words_with_ones().next_back().map(|(first, word)| first + u64::from(63 - word.trailing_zeros()))
    }
}

#[cfg(test)]
mod tests;
