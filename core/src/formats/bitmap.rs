//! Bitmaps, exactly as `SETBIT` writes them. A timeline has a bit for each day, and a wall one for each user.
//!
//! There is no header. Offset 0 is the high bit of byte 0, and the bits past the end are 0.

use bitvec::prelude::{BitSlice, Msb0};

use crate::Offset;
use crate::bits::Bits;

/// Whether the bit at `offset` is set.
pub fn get(value: &[u8], offset: Offset) -> bool {
    BitSlice::<u8, Msb0>::from_slice(value).get(offset.0 as usize).is_some_and(|bit| *bit)
}

/// Sets or clears the bit at `offset`.
///
/// # Panics
/// If `value` is shorter than [`Offset::bytes_needed`].
pub fn set(value: &mut [u8], offset: Offset, on: bool) {
    BitSlice::<u8, Msb0>::from_slice_mut(value).set(offset.0 as usize, on);
}

/// The offsets of the set bits, in ascending order.
pub fn offsets(value: &[u8]) -> impl Iterator<Item = Offset> {
    Bits::all(value).ones().map(Offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_format_is_pinned() {
        let (stored, offsets) = ([0x80, 0x40, 0x00, 0x01], [0, 9, 31]);
        let mut written = vec![0; Offset(31).bytes_needed() as usize];
        offsets.into_iter().for_each(|offset| set(&mut written, Offset(offset), true));
        assert_eq!(written, stored);
        assert!((0..100).filter(|&offset| get(&stored, Offset(offset))).eq(offsets));
    }
}
