//! Whole numbers as they are spelled in arguments and values.

use std::ops::RangeInclusive;

/// The highest number that the server can count to.
pub const MAX: u64 = i64::MAX as u64;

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

/// A number that may be negative, and may have a `+` or leading zeros.
pub fn signed(text: &[u8]) -> Option<i64> {
    str::from_utf8(text).ok()?.parse().ok()
}

/// Appends `number` in decimal.
#[inline]
pub fn append(number: u64, text: &mut Vec<u8>) {
    text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// Text that is not a whole number in the range that was asked for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutOfRange<'a> {
    /// What was written.
    pub text: &'a [u8],
    /// What was allowed.
    pub range: RangeInclusive<u64>,
}

/// A number in `range`, which may have leading zeros.
///
/// ```
/// use sign_core::number;
///
/// assert_eq!(number::within(b"07", 1..=7), Ok(7));
/// assert!(number::within(b"8", 1..=7).is_err() && number::within(b"+1", 1..=7).is_err());
/// ```
pub fn within(text: &[u8], range: RangeInclusive<u64>) -> Result<u64, OutOfRange<'_>> {
    let number = digits(text).or_else(|| canonical(text)).and_then(|number| u64::try_from(number).ok());
    number.filter(|number| range.contains(number)).ok_or(OutOfRange { text, range })
}
