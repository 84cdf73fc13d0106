//! The limit on a value's growth, and the check of an offset against it.

use crate::Offset;
use crate::bits::{Backend, Bits};

/// The slack, in bits, if the operator has configured none.
pub const DEFAULT_SLACK: u64 = 1 << 20;

/// How many bits of length each set bit justifies in a learned watermark. If a bitmap is sparser than this, a Set would
/// be smaller.
const BITS_PER_MEMBER: u64 = 256;
/// Set bits are counted only when a write grows the value into a new block of this size, so that ascending IDs seldom
/// cost a scan.
const SCAN_STRIDE_BYTES: usize = 8192;

/// Where a watermark comes from. That decides what advice a refusal gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// One of the operator's rules.
    Rule,
    /// An argument of the command.
    Caller,
    /// The length and the set bits of the value.
    Learned,
}

/// How far a write may grow a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// The highest offset known to be legitimate, such as the highest user ID.
    pub watermark: u64,
    /// How far past the watermark an offset may lie.
    pub slack: u64,
    /// Where the watermark comes from.
    pub source: Source,
}

/// A write that is past its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The offset that the write would have set.
    pub offset: Offset,
    /// The limit that the offset exceeds.
    pub limit: Limit,
}

impl Limit {
    /// The limit for `value`, which has `bits_set` set bits, when no watermark is declared. The watermark is the
    /// value's length in bits, but at most 256 for each set bit.
    pub fn learned(value: &[u8], bits_set: u64, slack: u64) -> Self {
        Self::learned_for(value.len(), bits_set, slack)
    }

    /// The learned limit for a value of `bytes` bytes with `bits_set` set bits. The value need not exist yet.
    pub fn learned_for(bytes: usize, bits_set: u64, slack: u64) -> Self {
        let watermark = (bytes as u64 * 8).min(bits_set.saturating_mul(BITS_PER_MEMBER));
        Self { watermark, slack, source: Source::Learned }
    }

    /// The highest offset that passes.
    pub fn highest(self) -> Offset {
        Offset(self.watermark.saturating_add(self.slack))
    }

    /// Refuses an offset past the limit.
    pub fn check(self, offset: Offset) -> Result<(), Refusal> {
        if offset > self.highest() { Err(Refusal { offset, limit: self }) } else { Ok(()) }
    }

    /// Whether `value` is longer than any write under this limit could have made it.
    pub fn is_exceeded_by(self, value: &[u8]) -> bool {
        value.len() as u64 > self.highest().bytes_needed()
    }
}

/// Whether the guard must count the set bits of `value` to check a write past its end.
pub(super) fn needs_count(value: &[u8], offset: Offset, slack: u64) -> bool {
    let last_block = value.len().checked_sub(1).map(|last| last / SCAN_STRIDE_BYTES);
    // A learned watermark is at most the value's length, so an offset far past the end is refused without counting.
    offset.0 > slack
        && offset <= Limit::learned(value, u64::MAX, slack).highest()
        && last_block != Some((offset.0 / 8) as usize / SCAN_STRIDE_BYTES)
}

/// Checks a write past the end of `value` against the learned watermark. It counts only as many set bits as it needs.
pub fn check_learned(value: &[u8], offset: Offset, slack: u64, backend: Backend) -> Result<(), Refusal> {
    if !needs_count(value, offset, slack) {
        return Limit::learned(value, u64::MAX, slack).check(offset);
    }
    let mut bits_set = 0;
    for block in value.chunks(SCAN_STRIDE_BYTES) {
        bits_set += Bits::all(block).count(backend);
        if bits_set * BITS_PER_MEMBER >= offset.0 - slack {
            break;
        }
    }
    Limit::learned(value, bits_set, slack).check(offset)
}
