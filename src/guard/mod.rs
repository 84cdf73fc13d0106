//! The guard's verdict on a write that would grow a value.

use std::fmt::{self, Display};

use crate::bits::Bits;

/// Past this many bits of length for each set bit, a Set would be smaller than the bitmap.
const BITS_PER_MEMBER: u64 = 256;
/// Growth inside one such block is not judged again, so that ascending IDs seldom cost a scan.
const SCAN_STRIDE_BYTES: usize = 8192;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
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

    fn from_counts(value: &[u8], bits_set: u64, slack: u64) -> Self {
        let watermark = (value.len() as u64 * 8).min(bits_set.saturating_mul(BITS_PER_MEMBER));
        Self { watermark, slack, source: Source::Learned }
    }
}

/// Judges a write past the end of `value` by the learned watermark, reading as little as it can.
#[inline]
pub fn judge_learned(value: &[u8], offset: u64, slack: u64) -> Result<(), Refusal> {
    if offset <= slack {
        return Ok(());
    }
    // The length alone bounds the watermark, so an offset far past the end needs no scan.
    Limit::from_counts(value, u64::MAX, slack).judge(offset)?;
    if !value.is_empty() && (offset / 8) as usize / SCAN_STRIDE_BYTES == (value.len() - 1) / SCAN_STRIDE_BYTES
    {
        return Ok(());
    }
    let mut bits_set = 0;
    for block in value.chunks(SCAN_STRIDE_BYTES) {
        bits_set += Bits::all(block).count();
        if bits_set * BITS_PER_MEMBER >= offset - slack {
            break;
        }
    }
    Limit::from_counts(value, bits_set, slack).judge(offset)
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

    pub fn ways_out(self) -> &'static str {
        match self.limit.source {
            Source::Caller => "map IDs to dense ones, or raise WATERMARK",
            Source::Learned => {
                "map IDs to dense ones, pass WATERMARK with the highest real ID, or raise sign.guard-slack"
            }
        }
    }
}

impl Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Limit { watermark, slack, source } = self.limit;
        let source = match source {
            Source::Caller => "your watermark",
            Source::Learned => "learned watermark",
        };
        write!(f, "offset {} is past the limit {} ", self.offset, self.limit.offset())?;
        write!(f, "({source} {watermark} + slack {slack}) and would take {} bytes", self.bytes())
    }
}
