//! Notices a number that stands with and without leading zeros, as `7` and `007` do.

use std::collections::HashMap;

/// Further numbers are compared with these, but not kept. So many fill a table of 19 MB.
const MOST_NUMBERS: usize = 1_800_000;

/// The number of digits with which each number was first seen. The key is its lowest 56 bits.
#[derive(Default)]
pub struct Paddings(HashMap<[u8; 7], u8>);

impl Paddings {
    /// Notes `name`, unless it is a number that was noted with other padding. Then it gives false.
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

/// Whether `name` is digits alone.
pub fn is_number(name: &[u8]) -> bool {
    !name.is_empty() && name.iter().all(u8::is_ascii_digit)
}
