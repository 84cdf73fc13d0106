//! Parses and writes the whole numbers in arguments and stored values.

use std::ops::RangeInclusive;

/// The highest integer that the server can hold in a counter.
pub const MAX: u64 = i64::MAX as u64;

/// Parses 1 to 18 decimal digits. With that limit, the sum of two results can't overflow.
pub fn digits(text: &[u8]) -> Option<i64> {
    if !(1..=18).contains(&text.len()) {
        return None;
    }
    text.iter().try_fold(0i64, |sum, byte| {
        let digit = byte.wrapping_sub(b'0');
        (digit < 10).then_some(sum.wrapping_mul(10).wrapping_add(digit.into()))
    })
}

/// Splits `text` after its leading decimal digits.
pub(crate) fn split_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count())
}

/// Parses an integer exactly as the server does: no `+`, no leading zeros or spaces, and no `-0`.
pub fn canonical(text: &[u8]) -> Option<i64> {
    match text {
        [b'0'] => Some(0),
        [b'1'..=b'9', ..] | [b'-', b'1'..=b'9', ..] => {
            digits(text).or_else(|| str::from_utf8(text).ok()?.parse().ok())
        }
        _ => None,
    }
}

/// Parses an integer that may have a `+` or `-` and leading zeros.
pub fn signed(text: &[u8]) -> Option<i64> {
    str::from_utf8(text).ok()?.parse().ok()
}

/// Appends `number` in decimal.
pub fn append(number: u64, text: &mut Vec<u8>) {
    text.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

/// The error for text that is not a whole number in the required range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OutOfRange<'a> {
    /// The text that was given.
    pub text: &'a [u8],
    /// The range that was required.
    pub range: RangeInclusive<u64>,
}

/// Parses a number that must lie in `range`. It may have leading zeros.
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
