//! Parses UTC offsets. Each function returns seconds east of UTC.

use super::cursor::Cursor;
use crate::number::digits;

/// The largest UTC offset of any time zone.
pub(super) const MAX_SECONDS: i64 = 14 * 3600;

/// Parses a signed offset such as `+08:00`, or `Z`, or one of `UTC`, `GMT` and `UT` with an optional signed offset.
///
/// `GMT+8` is ahead of UTC, as in Java and in everyday use. Only the IANA names under `Etc/` mean the opposite.
pub(super) fn parse(text: &[u8]) -> Option<i64> {
    let (name, number) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_alphabetic()).count());
    let is_among = |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known.as_bytes()));
    match number {
        [] => is_among(&["Z", "UTC", "GMT", "UT"]).then_some(0),
        _ => signed_number(number).filter(|_| is_among(&["", "UTC", "GMT", "UT"])),
    }
}

/// Parses `+08:00`, `+0800`, `+08` or `+8`, or the same with a minus sign.
fn signed_number(text: &[u8]) -> Option<i64> {
    let mut cursor = Cursor(text);
    let sign = if cursor.take(b"+") { 1 } else { cursor.take(b"-").then_some(-1)? };
    let seconds = match *cursor.0 {
        [h1, h2, m1, m2] if h2 != b':' => Cursor(&[h1, h2, b':', m1, m2]).hours_and_minutes()?,
        [_] | [_, _] => digits(cursor.0)? * 3600,
        _ => cursor.hours_and_minutes().filter(|_| cursor.0.is_empty())?,
    };
    (seconds <= MAX_SECONDS).then_some(sign * seconds)
}

/// Parses `+0800 CST`, which is how Go prints a zone. Go's monotonic clock reading, such as `m=+0.01`, may follow.
pub(super) fn parse_with_abbreviation(text: &[u8]) -> Option<i64> {
    let mut parts = text.splitn(3, |&byte| byte == b' ');
    let (offset, abbreviation) = (signed_number(parts.next()?)?, parts.next()?);
    let is_name = abbreviation.len() >= 3 && abbreviation.iter().all(u8::is_ascii_alphabetic);
    let is_abbreviation = is_name || signed_number(abbreviation) == Some(offset);
    (is_abbreviation && parts.next().is_none_or(|rest| rest.starts_with(b"m="))).then_some(offset)
}
