//! Tests a block of 32 words for a run of some length, with few branches that depend on the data.
//!
//! While a long value is scanned, the longest run so far is beaten only a few times. So nearly every block has no
//! longer run, and only the runs at its two edges, which may continue in its neighbours, need a closer look.

use super::{run_starts, word_at};

/// The number of words in a block.
pub const BLOCK_WORDS: usize = 32;
/// The number of bytes in a block.
pub const BLOCK_BYTES: usize = BLOCK_WORDS * 8;

/// Consecutive words of a value.
pub type Block = [u64; BLOCK_WORDS];

#[inline(always)]
pub(super) fn load_block(bytes: &[u8; BLOCK_BYTES]) -> Block {
    let mut block = [0; BLOCK_WORDS];
    block.iter_mut().zip(bytes.as_chunks().0).for_each(|(word, bytes)| *word = u64::from_be_bytes(*bytes));
    block
}

/// The 2,048 bits from the bit `offset` on, with zeros past the end of `bytes`.
#[inline(always)]
pub fn block_at(bytes: &[u8], offset: u64) -> Block {
    let (rest, shift) = (bytes.get((offset / 8) as usize..).unwrap_or_default(), offset % 8);
    match (rest.first_chunk(), rest.get(1..).map(<[u8]>::first_chunk)) {
        (Some(here), Some(Some(a_byte_on))) => {
            let (mut block, later) = (load_block(here), load_block(a_byte_on));
            block
                .iter_mut()
                .zip(later)
                .for_each(|(word, later)| *word = *word << shift | later >> (8 - shift));
            block
        }
        (_, None) => [0; BLOCK_WORDS],
        _ => std::array::from_fn(|index| word_at(bytes, offset + index as u64 * 64)),
    }
}

/// Whether some run of set bits in `kept` contains at least `length` (1 or more) bits of `counted`. `counted` must be a
/// subset of `kept`. For a timeline, `counted` is the signed days, and `kept` also has the excused days.
#[inline(always)]
pub fn holds_run(counted: &Block, kept: &Block, length: u64) -> bool {
    may_hold_run(kept, length)
        && (longest_across_words(counted, kept) >= length
            || (length < 64 && holds_run_in_a_word(counted, kept, length)))
}

/// A quick filter: false means that `block` has no run of `length`, and true that it probably has one. It searches
/// 64-bit windows that start every 32 bits.
#[inline(always)]
fn may_hold_run(block: &Block, length: u64) -> bool {
    // Wherever a run of `length` lies, some window contains at least this many of its bits.
    let in_one_window = length.min(length.div_ceil(2) + 16).min(64) as u32;
    let mut next = [0; BLOCK_WORDS];
    next[..BLOCK_WORDS - 1].copy_from_slice(&block[1..]);
    let mut starts = 0;
    for (&word, next) in block.iter().zip(next) {
        starts |= run_starts(word, in_one_window) | run_starts(word << 32 | next >> 32, in_one_window);
    }
    starts != 0
}

/// The most `counted` bits in any run of `kept` that touches the start or the end of a word.
#[inline(always)]
fn longest_across_words(counted: &Block, kept: &Block) -> u64 {
    let (mut longest, mut open) = (0, 0u32);
    for (&counted, &kept) in counted.iter().zip(kept) {
        let head = counted & super::first_bits(kept.leading_ones());
        let tail = counted & !kept.wrapping_add(1);
        let joined = open.wrapping_add(head.count_ones());
        longest = joined.max(longest);
        open = std::hint::select_unpredictable(kept == u64::MAX, joined, tail.count_ones());
    }
    longest.max(open).into()
}

/// Whether some run of `kept` has `length` bits of `counted` within a single word.
#[inline(always)]
fn holds_run_in_a_word(counted: &Block, kept: &Block, length: u64) -> bool {
    // Start with a mark on every counted bit. Each round moves every mark to the previous counted bit of its run, and
    // drops it if there is none. The addition's carry takes a mark across the bits that are kept but not counted.
    let mut marks = *counted;
    for _ in 1..length {
        let mut any = 0;
        for ((mark, counted), kept) in marks.iter_mut().zip(counted).zip(kept) {
            *mark = (*mark << 1).wrapping_add(kept ^ counted) & counted;
            any |= *mark;
        }
        if any == 0 {
            return false;
        }
    }
    marks != [0; BLOCK_WORDS]
}

/// The indexes of the first and the last word of `kept` that have a clear bit, or `None` if every bit is set.
#[inline(always)]
pub fn outermost_breaks(kept: &Block) -> Option<(usize, usize)> {
    let has_break = |word: &u64| *word != u64::MAX;
    kept.iter().position(has_break).zip(kept.iter().rposition(has_break))
}
