//! Finds runs in a sequence of words of marks, oldest first.

use super::words::{DayWord, SignedDays};
use crate::bits::{first_bits, run_starts};

/// Receives the runs that are found, oldest first, and keeps the ones it needs.
pub(super) trait RunCollector {
    /// The length that a run must exceed to be of interest at present. Shorter or equal runs are skipped in bulk.
    /// `u64::MAX` means that no more runs are wanted.
    fn length_to_beat(&self) -> u64;

    /// Stores `run`, which is longer than [`Self::length_to_beat`].
    fn keep(&mut self, run: SignedDays);

    /// Stores `run` if it is longer than [`Self::length_to_beat`].
    fn offer(&mut self, run: SignedDays) {
        if run.count > self.length_to_beat() {
            self.keep(run);
        }
    }
}

/// Keeps every run.
impl RunCollector for Vec<SignedDays> {
    fn length_to_beat(&self) -> u64 {
        0
    }

    fn keep(&mut self, run: SignedDays) {
        self.push(run);
    }
}

/// Offers `collector` each run that ends in `word`. `open` is the unfinished run at the end of the previous word.
/// Returns the unfinished run at the end of this word.
#[inline(always)]
pub(super) fn follow_runs(open: SignedDays, word: DayWord, collector: &mut impl RunCollector) -> SignedDays {
    let head = word.head();
    let continued = open.followed_by(word.signed_in_head());
    if head == word.len {
        return continued;
    }
    collector.offer(continued);
    // Search the runs between the word's first and last break. A run can beat the length only if it has more
    // consecutive kept days than that, so jump from one such stretch to the next.
    let mut unseen = word.kept & !word.tail_mask() & !first_bits(head);
    while u64::from((word.signed & unseen).count_ones()) > collector.length_to_beat() {
        let start = run_starts(unseen, collector.length_to_beat() as u32 + 1).leading_zeros();
        if start == 64 {
            break;
        }
        let end = start + (unseen << start).leading_ones();
        collector.offer(word.part(start, end));
        unseen &= !first_bits(end);
    }
    word.signed_in_tail()
}
