//! ID maps, which give each user name a dense ID: a small number, assigned in order.
//!
//! A counter key, in the format of `INCR`, holds the highest ID assigned. One Hash maps each name to its ID in decimal,
//! and an optional second Hash maps each ID back to its name.

use crate::{UserId, number};

/// Why no new ID can be assigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The counter is lower than the number of names, so an ID would be assigned twice.
    CounterBehind,
    /// The counter is at the highest number that the server can hold.
    CounterFull,
}

/// Parses a counter key's value. A missing key counts as 0. Returns `None` unless the value is a non-negative integer.
pub fn parse_counter(value: Option<&[u8]>) -> Option<u64> {
    value.map_or(Some(0), |digits| number::canonical(digits)?.try_into().ok())
}

/// Parses the ID that a map holds for a name. Returns `None` unless the value is a non-negative integer.
pub fn parse_id(value: &[u8]) -> Option<UserId> {
    parse_counter(Some(value)).map(UserId)
}

/// The ID in decimal, as both Hashes store it.
pub fn format_id(id: UserId) -> String {
    id.0.to_string()
}

/// The ID to assign to a new name, given the counter's value and the number of `names` in the map.
pub fn next_id(counter: u64, names: u64) -> Result<UserId, Error> {
    match counter {
        _ if counter < names => Err(Error::CounterBehind),
        number::MAX.. => Err(Error::CounterFull),
        _ => Ok(UserId(counter + 1)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_format_is_pinned() {
        assert_eq!(next_id(parse_counter(None).unwrap(), 0).map(format_id).unwrap(), "1");
        assert_eq!(next_id(parse_counter(Some(b"1000")).unwrap(), 1000).map(format_id).unwrap(), "1001");
        assert_eq!((parse_id(b"0"), parse_id(b"1001")), (Some(UserId(0)), Some(UserId(1001))));
    }

    #[test]
    fn no_id_comes_from_other_text_or_is_given_twice() {
        for value in ["", "-1", "01", "+1", "1.0", "9223372036854775808"] {
            assert_eq!(parse_id(value.as_bytes()), None, "{value}");
        }
        assert_eq!(
            (next_id(4, 5), next_id(number::MAX, 5)),
            (Err(Error::CounterBehind), Err(Error::CounterFull))
        );
    }
}
