//! Days as the letters of a calendar.

use super::position::{Position, Span};
use super::words::DayWord;
use crate::formats::ledger::{Freezes, MakeUps};

const MADE_UP: u8 = b'M';
const SIGNED: u8 = b'S';
const FROZEN: u8 = b'F';
const EXCUSED: u8 = b'E';
const NEITHER: u8 = b'.';

/// Appends a letter for each day of `word`. Eight are made at a time, one in each byte of a number.
pub(super) fn append(word: DayWord, text: &mut Vec<u8>) {
    let (signed, kept) = (word.signed.to_be_bytes(), word.kept.to_be_bytes());
    let letters: [[u8; 8]; 8] = std::array::from_fn(|at| {
        let letters = u64::from_ne_bytes([NEITHER; 8])
            + a_byte_for_each_bit(kept[at]) * u64::from(EXCUSED - NEITHER)
            + a_byte_for_each_bit(signed[at]) * u64::from(SIGNED - EXCUSED);
        letters.to_le_bytes()
    });
    text.extend_from_slice(&letters.as_flattened()[..word.len as usize]);
}

/// In `text`, the letters of `span`, tells made-up days from other signed ones, and frozen from other excused ones.
pub(super) fn show_ledger_days(text: &mut [u8], span: Span, make_ups: &MakeUps, freezes: &Freezes) {
    let mut replace = |first, last, old, new| {
        let days = Span { first: Position::of(first), last: Position::of(last) }.within(span);
        if !days.is_empty() {
            let letters = &mut text[(days.first - span.first) as usize..][..days.days() as usize];
            letters.iter_mut().filter(|letter| **letter == old).for_each(|letter| *letter = new);
        }
    };
    make_ups.days().for_each(|day| replace(day, day, SIGNED, MADE_UP));
    freezes.frozen.spans().for_each(|(first, last)| replace(first, last, EXCUSED, FROZEN));
}

/// The highest bit goes to the lowest byte, as 0 or 1.
fn a_byte_for_each_bit(bits: u8) -> u64 {
    // Copies of the bits that stand nine places apart each have another one on top of a byte.
    u64::from(bits).wrapping_mul(0x8040_2010_0804_0201) >> 7 & u64::from_ne_bytes([1; 8])
}
