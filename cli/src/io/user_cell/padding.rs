//! Detects a number that occurs both with and without leading zeros, such as `7` and `007`, which may be one user.

use std::collections::HashMap;

/// The most numbers that are remembered, which fill a table of 19 MB. Later numbers are only compared with the
/// remembered ones.
const MOST_NUMBERS: usize = 1_800_000;

/// The number of digits with which each number was first seen. The map's key is the number's lowest 56 bits.
#[derive(Default)]
pub struct Paddings(HashMap<[u8; 7], u8>);

impl Paddings {
    /// Remembers how `name` is padded, if it is a number. Returns false if that number was seen before with other
    /// padding.
    pub fn admit(&mut self, name: &[u8]) -> bool {
        let Some(width) = u8::try_from(name.len()).ok().filter(|_| is_number(name)) else { return true };
        let number =
            name.iter().fold(0u64, |sum, digit| sum.wrapping_mul(10).wrapping_add((digit - b'0').into()));
        let [key @ .., _] = number.to_le_bytes();
        if self.0.len() < MOST_NUMBERS {
            return *self.0.entry(key).or_insert(width) == width;
        }
        self.0.get(&key).is_none_or(|&first_width| first_width == width)
    }
}

/// Whether `name` consists only of digits.
pub fn is_number(name: &[u8]) -> bool {
    !name.is_empty() && name.iter().all(u8::is_ascii_digit)
}
