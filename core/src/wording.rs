//! The words for each of the core's errors, as a client of the server gets them.

use crate::error::{Error, Quoted, error};
use crate::number::OutOfRange;

/// The error for the argument `name`, which is no number in its range.
#[cold]
pub fn bad_number(name: &str, OutOfRange { text, range }: &OutOfRange) -> Error {
    error!("{name} must be a whole number from {} to {}, not {}", range.start(), range.end(), Quoted(text))
}
