//! ID maps: the dense ID of each name.
//!
//! A counter, as `INCR` keeps one, holds the highest ID given. One Hash maps each name to its ID in decimal, and
//! another may map each ID back to its name.

use crate::{UserId, number};

/// Why no further ID can be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The counter is lower than the number of names, so an ID would be given twice.
    CounterBehind,
    /// The counter is at the highest number that the server can hold.
    CounterFull,
}

/// The number in a counter, which is 0 if the key is missing; none if it holds anything else.
pub fn parse_counter(value: Option<&[u8]>) -> Option<u64> {
    value.map_or(Some(0), |digits| number::canonical(digits)?.try_into().ok())
}

/// The ID that a map holds for a name; none if it holds anything else.
pub fn parse_id(value: &[u8]) -> Option<UserId> {
    parse_counter(Some(value)).map(UserId)
}

/// An ID as both Hashes hold it.
pub fn spell_id(id: UserId) -> String {
    id.0.to_string()
}

/// The ID for a new name, when the counter is at `counter` and the map has `names`.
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
        assert_eq!(next_id(parse_counter(None).unwrap(), 0).map(spell_id).unwrap(), "1");
        assert_eq!(next_id(parse_counter(Some(b"1000")).unwrap(), 1000).map(spell_id).unwrap(), "1001");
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
