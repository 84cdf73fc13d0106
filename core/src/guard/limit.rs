//! Limits, and the verdict on an offset.

use crate::Offset;
use crate::bits::{Backend, Bits};

/// The slack of a server whose operator has set none.
pub const DEFAULT_SLACK: u64 = 1 << 20;

/// Past this many bits of length for each set bit, a Set would be smaller than the bitmap.
const BITS_PER_MEMBER: u64 = 256;
/// Growth inside one such block is not judged again, so that ascending IDs seldom cost a scan.
const SCAN_STRIDE_BYTES: usize = 8192;

/// Where a watermark comes from, which decides how a refusal can be put right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// One of the operator's rules.
    Rule,
    /// The call itself.
    Caller,
    /// The length and the set bits of the value.
    Learned,
}

/// How far a write may grow a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// The highest real offset.
    pub watermark: u64,
    /// How far past it an offset may lie.
    pub slack: u64,
    /// Where the watermark comes from.
    pub source: Source,
}

/// A write that is past its limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// The bit that it would have written.
    pub offset: Offset,
    /// The limit that it broke.
    pub limit: Limit,
}

impl Limit {
    /// The limit of a value that has `bits_set`, when nobody declares one.
    pub fn learned(value: &[u8], bits_set: u64, slack: u64) -> Self {
        Self::learned_for(value.len(), bits_set, slack)
    }

    /// The same for a value that is not made yet, and would have `bytes`.
    pub fn learned_for(bytes: usize, bits_set: u64, slack: u64) -> Self {
        let watermark = (bytes as u64 * 8).min(bits_set.saturating_mul(BITS_PER_MEMBER));
        Self { watermark, slack, source: Source::Learned }
    }

    /// The highest offset that passes.
    pub fn highest(self) -> Offset {
        Offset(self.watermark.saturating_add(self.slack))
    }

    /// Refuses an offset past the limit.
    pub fn judge(self, offset: Offset) -> Result<(), Refusal> {
        if offset > self.highest() { Err(Refusal { offset, limit: self }) } else { Ok(()) }
    }

    /// Whether `value` has a byte that no write under this limit could have made.
    pub fn is_passed_by(self, value: &[u8]) -> bool {
        value.len() as u64 > self.highest().bytes_needed()
    }
}

/// Whether a write past the end of `value` can be judged only by counting set bits.
pub(super) fn needs_count(value: &[u8], offset: Offset, slack: u64) -> bool {
    let last_block = value.len().checked_sub(1).map(|last| last / SCAN_STRIDE_BYTES);
    // The length alone bounds the watermark, so an offset far past the end needs no scan.
    offset.0 > slack
        && offset <= Limit::learned(value, u64::MAX, slack).highest()
        && last_block != Some((offset.0 / 8) as usize / SCAN_STRIDE_BYTES)
}

/// Judges a write past the end of `value` by the learned watermark, reading as little as it can.
pub fn judge_learned(value: &[u8], offset: Offset, slack: u64, backend: Backend) -> Result<(), Refusal> {
    if !needs_count(value, offset, slack) {
        return Limit::learned(value, u64::MAX, slack).judge(offset);
    }
    let mut bits_set = 0;
    for block in value.chunks(SCAN_STRIDE_BYTES) {
        bits_set += Bits::all(block).count(backend);
        if bits_set * BITS_PER_MEMBER >= offset.0 - slack {
            break;
        }
    }
    Limit::learned(value, bits_set, slack).judge(offset)
}
