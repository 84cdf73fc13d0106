//! Blocks of words, in which a run is ruled out without a branch on the data.
//!
//! The longest run of a long value is beaten only a few times. So nearly every block holds no better one, and only
//! the runs at its two edges, which go on in its neighbours, need a closer look.

use super::{run_starts, word_at};

/// The words in a block.
pub const BLOCK_WORDS: usize = 32;
/// The same in bytes.
pub const BLOCK_BYTES: usize = BLOCK_WORDS * 8;

/// Consecutive words of a value.
pub type Block = [u64; BLOCK_WORDS];

#[inline(always)]
pub(super) fn load_block(bytes: &[u8; BLOCK_BYTES]) -> Block {
    let mut block = [0; BLOCK_WORDS];
    block.iter_mut().zip(bytes.as_chunks().0).for_each(|(word, bytes)| *word = u64::from_be_bytes(*bytes));
    block
}

/// The block from `offset` on, with zeros past the end.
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

/// Whether some run of `kept` bits has `length` (at least 1) or more bits of `counted`, which are among them.
#[inline(always)]
pub fn holds_run(counted: &Block, kept: &Block, length: u64) -> bool {
    may_hold_run(kept, length)
        && (longest_across_words(counted, kept) >= length
            || (length < 64 && holds_run_in_a_word(counted, kept, length)))
}

/// A quick test that seldom says yes in vain. It looks at a word's worth of bits from every 32nd on.
#[inline(always)]
fn may_hold_run(block: &Block, length: u64) -> bool {
    // Wherever a run lies, one such window has this much of it.
    let in_one_window = length.min(length.div_ceil(2) + 16).min(64) as u32;
    let mut next = [0; BLOCK_WORDS];
    next[..BLOCK_WORDS - 1].copy_from_slice(&block[1..]);
    let mut starts = 0;
    for (&word, next) in block.iter().zip(next) {
        starts |= run_starts(word, in_one_window) | run_starts(word << 32 | next >> 32, in_one_window);
    }
    starts != 0
}

/// The highest count among the runs that touch an end of a word.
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

#[inline(always)]
fn holds_run_in_a_word(counted: &Block, kept: &Block, length: u64) -> bool {
    // Each step moves every mark to the counted bit before it in its run. A carry takes it over the uncounted ones.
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

/// The indexes of the first word and the last in which a run of `kept` bits ends.
#[inline(always)]
pub fn outermost_breaks(kept: &Block) -> Option<(usize, usize)> {
    let has_break = |word: &u64| *word != u64::MAX;
    kept.iter().position(has_break).zip(kept.iter().rposition(has_break))
}
