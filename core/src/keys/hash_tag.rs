//! The part of a key's name that decides its hash slot in a cluster.

use std::ops::Range;

/// The byte range of the hash tag: the text between the first `{` and the next `}`. `None` if that is missing or empty.
pub fn find(name: &[u8]) -> Option<Range<usize>> {
    let start = name.iter().position(|&byte| byte == b'{')? + 1;
    let len = name[start..].iter().position(|&byte| byte == b'}')?;
    (len > 0).then_some(start..start + len)
}

/// The bytes that a cluster hashes: the hash tag, or the whole name if it has no tag.
pub fn hashed_part(name: &[u8]) -> &[u8] {
    find(name).map_or(name, |tag| &name[tag])
}
