//! Whole numbers as they are spelled in arguments and values.

use std::ops::RangeInclusive;

use crate::error::{Quoted, Result, error};

/// The value of 1 to 18 decimal digits. The limit leaves room to add two such numbers.
#[inline]
pub fn digits(text: &[u8]) -> Option<i64> {
    if !(1..=18).contains(&text.len()) {
        return None;
    }
    text.iter().try_fold(0i64, |sum, byte| {
        let digit = byte.wrapping_sub(b'0');
        (digit < 10).then_some(sum.wrapping_mul(10).wrapping_add(digit.into()))
    })
}

/// An integer exactly as the server reads one: no `+`, no padding, no `-0`.
#[inline]
pub fn canonical(text: &[u8]) -> Option<i64> {
    match text {
        [b'0'] => Some(0),
        [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] => {
            digits(text).or_else(|| str::from_utf8(text).ok()?.parse().ok())
        }
        _ => None,
    }
}

/// The argument `name` as a number in `range`.
#[inline]
pub fn within(name: &str, text: &[u8], range: RangeInclusive<i64>) -> Result<i64> {
    digits(text).or_else(|| canonical(text)).filter(|number| range.contains(number)).ok_or_else(|| {
        error!(
            "{name} must be a whole number from {} to {}, not {}",
            range.start(),
            range.end(),
            Quoted(text)
        )
    })
}
