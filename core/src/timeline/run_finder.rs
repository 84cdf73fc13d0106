//! Finds the runs in words of marks that come in ascending order.

use super::words::{DayWord, SignedDays};
use crate::bits::{first_bits, run_starts};

/// Whatever wants to know of runs, oldest first.
pub(super) trait RunCollector {
    /// A run of this length or less is of no use now. Such runs are skipped many at a time.
    fn length_to_beat(&self) -> u64;

    /// Takes a run that is longer than that.
    fn keep(&mut self, run: SignedDays);

    /// Takes a run of any length, if it is of use.
    #[inline(always)]
    fn offer(&mut self, run: SignedDays) {
        if run.count > self.length_to_beat() {
            self.keep(run);
        }
    }
}

/// Offers `keeper` each run that ends in `word`. Takes the run that was `open` before it, and gives the one that is
/// open after it.
#[inline(always)]
pub(super) fn follow_runs(open: SignedDays, word: DayWord, collector: &mut impl RunCollector) -> SignedDays {
    let head = word.head();
    let continued = open.followed_by(word.signed_in_head());
    if head == word.len {
        return continued;
    }
    collector.offer(continued);
    // Only kept days that outnumber the length to beat, and lie together, can hold a longer run.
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
