//! The offset of a bit in a value.

use std::fmt::{self, Display};

/// A bit offset, as `SETBIT` takes it. Offset 0 is the high bit of byte 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Offset(pub u64);

impl Offset {
    /// The size of the shortest value that has this bit.
    pub fn bytes_needed(self) -> u64 {
        self.0 / 8 + 1
    }

    /// Whether `value` is long enough to have this bit.
    pub fn is_inside(self, value: &[u8]) -> bool {
        self.0 / 8 < value.len() as u64
    }
}

impl Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}
