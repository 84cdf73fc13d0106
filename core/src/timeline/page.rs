//! History pages: one period of many users in one key, a row of whole bytes for each.

use crate::calendar::Period;

/// This many rows fill the allocator's size classes for both widths.
pub const ROWS: u64 = 3500;

#[inline]
pub fn row_bytes(period: Period) -> u64 {
    if period.days() > 31 { 46 } else { 4 }
}

#[inline]
pub fn page_bytes(period: Period) -> usize {
    (ROWS * row_bytes(period)) as usize
}
