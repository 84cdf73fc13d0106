//! A short stand-in for a key's name or a token, so that a ledger stays small however long those are.

use std::ops::RangeInclusive;

/// Six printable bytes that stand for a text. Two different texts have the same fingerprint once in 4 × 10¹¹ times.
///
/// The bytes are stored, so the function must never change. They are the lowest six digits in base 87 of the text's
/// 64-bit FNV-1a hash, lowest first, each added to the byte `(`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint(pub(crate) [u8; 6]);

impl Fingerprint {
    /// The bytes that a fingerprint is made of.
    pub(crate) const BYTES: RangeInclusive<u8> = b'('..=b'~';

    /// The fingerprint of `text`.
    pub fn of(text: impl IntoIterator<Item = u8>) -> Self {
        let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let mut hash = text.into_iter().fold(0xcbf2_9ce4_8422_2325, mix);
        Self(std::array::from_fn(|_| {
            let digit = hash % 87;
            hash /= 87;
            Self::BYTES.start() + digit as u8
        }))
    }
}
