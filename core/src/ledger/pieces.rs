//! Cuts a long record into pieces, so that the ledger keeps the server's compact encoding of a Hash.
//!
//! A value of exactly [`BYTES`] bytes continues in the field with one more `+` in its name, such as `gift+`, if there is
//! one. The last of [`MOST`] pieces takes all the rest, which bounds the look-ups for a record.

/// The size of a piece that is continued. It is the default of the server's `hash-max-listpack-value`.
pub const BYTES: usize = 64;

/// The most pieces of one record.
pub const MOST: usize = 4;

/// The pieces of `record`. If they all have [`BYTES`] bytes, an empty one ends the record.
///
/// ```
/// use sign_core::ledger::pieces;
///
/// let sizes = |bytes| pieces::of(&vec![b'x'; bytes]).map(<[u8]>::len).collect::<Vec<_>>();
/// assert_eq!([sizes(63), sizes(64), sizes(1000)], [vec![63], vec![64, 0], vec![64, 64, 64, 808]]);
/// ```
pub fn of(record: &[u8]) -> impl Iterator<Item = &[u8]> {
    let count = MOST.min(record.len() / BYTES + 1);
    (1..=count).map(move |number| {
        let rest = &record[(number - 1) * BYTES..];
        if number == count { rest } else { &rest[..BYTES] }
    })
}
