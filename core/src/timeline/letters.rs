//! Writes days as a calendar string, with one letter for each day.

use super::position::{Position, Span};
use super::words::DayWord;
use crate::calendar::{Date, DateBits};

const MADE_UP: u8 = b'M';
const SIGNED: u8 = b'S';
const FROZEN: u8 = b'F';
const EXCUSED: u8 = b'E';
const NEITHER: u8 = b'.';

/// Appends `S`, `E` or `.` for each day of `word`. Eight letters are computed at once, one in each byte of a `u64`.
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

/// Changes `S` to `M` for made-up days, and `E` to `F` for frozen days, in `text`, which holds the letters of `span`.
pub(super) fn show_ledger_days(
    text: &mut [u8],
    span: Span,
    made_up: impl Iterator<Item = Date>,
    frozen: &DateBits,
) {
    let mut replace = |first, last, old, new| {
        let days = Span { first: Position::of(first), last: Position::of(last) }.within(span);
        if !days.is_empty() {
            let letters = &mut text[(days.first - span.first) as usize..][..days.days() as usize];
            letters.iter_mut().filter(|letter| **letter == old).for_each(|letter| *letter = new);
        }
    };
    made_up.for_each(|day| replace(day, day, SIGNED, MADE_UP));
    frozen.spans().for_each(|(first, last)| replace(first, last, EXCUSED, FROZEN));
}

/// Spreads eight bits over eight bytes, each 0 or 1. The highest bit goes to the lowest byte.
fn a_byte_for_each_bit(bits: u8) -> u64 {
    // The product holds eight copies of `bits`, nine places apart, so the top bit of each byte is a different input
    // bit.
    u64::from(bits).wrapping_mul(0x8040_2010_0804_0201) >> 7 & u64::from_ne_bytes([1; 8])
}
