//! The guard's verdict on a write that would grow a value.

mod glob;
mod native;
mod rules;

use std::fmt::{self, Display};

pub use native::Native;
pub use rules::{Rule, Rules, Watermark};

use crate::bits::{Backend, Bits};

/// Past this many bits of length for each set bit, a Set would be smaller than the bitmap.
const BITS_PER_MEMBER: u64 = 256;
/// Growth inside one such block is not judged again, so that ascending IDs seldom cost a scan.
const SCAN_STRIDE_BYTES: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Rule,
    Caller,
    Learned,
}

/// The highest offset that a growing write may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    pub watermark: u64,
    pub slack: u64,
    pub source: Source,
}

impl Limit {
    pub fn offset(self) -> u64 {
        self.watermark.saturating_add(self.slack)
    }

    pub fn judge(self, offset: u64) -> Result<(), Refusal> {
        if offset > self.offset() { Err(Refusal { offset, limit: self }) } else { Ok(()) }
    }

    /// Whether a value of `bytes` has a byte that no write under this limit could have made.
    pub fn is_passed_by(self, bytes: usize) -> bool {
        bytes as u64 > self.offset() / 8 + 1
    }

    pub fn learned(value: &[u8], bits_set: u64, slack: u64) -> Self {
        let watermark = (value.len() as u64 * 8).min(bits_set.saturating_mul(BITS_PER_MEMBER));
        Self { watermark, slack, source: Source::Learned }
    }
}

/// Whether a write past the end of `value` can be judged only by counting set bits.
#[inline]
fn needs_count(value: &[u8], offset: u64, slack: u64) -> bool {
    let last_block = value.len().checked_sub(1).map(|last| last / SCAN_STRIDE_BYTES);
    // The length alone bounds the watermark, so an offset far past the end needs no scan.
    offset > slack
        && offset <= Limit::learned(value, u64::MAX, slack).offset()
        && last_block != Some((offset / 8) as usize / SCAN_STRIDE_BYTES)
}

/// Judges a write past the end of `value` by the learned watermark, reading as little as it can.
#[inline]
pub fn judge_learned(value: &[u8], offset: u64, slack: u64, backend: Backend) -> Result<(), Refusal> {
    if !needs_count(value, offset, slack) {
        return Limit::learned(value, u64::MAX, slack).judge(offset);
    }
    let mut bits_set = 0;
    for block in value.chunks(SCAN_STRIDE_BYTES) {
        bits_set += Bits::all(block).count(backend);
        if bits_set * BITS_PER_MEMBER >= offset - slack {
            break;
        }
    }
    Limit::learned(value, bits_set, slack).judge(offset)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Refusal {
    pub offset: u64,
    pub limit: Limit,
}

impl Refusal {
    /// The size that the value would have had.
    pub fn bytes(self) -> u64 {
        self.offset / 8 + 1
    }
}

impl Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Limit { watermark, slack, source } = self.limit;
        let source = match source {
            Source::Rule => "rule's watermark",
            Source::Caller => "your watermark",
            Source::Learned => "learned watermark",
        };
        write!(f, "offset {} is past the limit {} ", self.offset, self.limit.offset())?;
        write!(f, "({source} {watermark} + slack {slack}) and would take {} bytes", self.bytes())
    }
}

#[cfg(test)]
mod tests;
