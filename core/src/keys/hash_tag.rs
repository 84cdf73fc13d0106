//! The part of a key's name that decides its cluster slot.

use std::ops::Range;

/// Where the text between the first `{` and the next `}` lies, unless it is empty.
pub fn find(name: &[u8]) -> Option<Range<usize>> {
    let start = name.iter().position(|&byte| byte == b'{')? + 1;
    let len = name[start..].iter().position(|&byte| byte == b'}')?;
    (len > 0).then_some(start..start + len)
}

/// The bytes that a cluster hashes: the tag, or without one the whole name.
pub fn hashed_part(name: &[u8]) -> &[u8] {
    find(name).map_or(name, |tag| &name[tag])
}
