//! The longest streak that a user had on any day of one key's period.
//!
//! Only the period's first run can have begun in an earlier key. So the answer is the longer of two runs: the first run
//! including its days in earlier keys, and the longest run inside the key.

use std::cmp::Reverse;

use super::position::Span;
use super::stored_days::OtherKeys;
use super::summary::Summary;
use super::walks::Timeline;
use super::words::SignedDays;

impl<K: OtherKeys> Timeline<'_, K> {
    /// The length of the longest streak on any day of the timeline's own key.
    pub fn best_streak(&mut self) -> Result<u64, K::Error> {
        Ok(self.longest_run(self.signed.days.span())?.max(self.first_run()?.count))
    }

    /// Whether the streak was at least `length` (1 or more) on any day of the timeline's own key. If a run inside the
    /// key is long enough, no other key is read.
    pub fn had_streak(&mut self, length: u64) -> Result<bool, K::Error> {
        Ok(self.has_run(self.signed.days.span(), length)? || self.first_run()?.count >= length)
    }

    /// The summary of the timeline's own key, with the best streak in place of its longest run. `current` is the streak
    /// on one of the key's days. It competes too, because `GRACE` may have kept it alive on the key's first day.
    pub fn summary_with_best_streak(&mut self, current: SignedDays) -> Result<Summary, K::Error> {
        let mut summary = self.summary(self.signed.days.span())?;
        let runs = [current, self.first_run()?, summary.longest];
        // Among runs of equal length, the earliest wins.
        summary.longest =
            runs.into_iter().min_by_key(|run| (Reverse(run.count), run.first)).unwrap_or_default();
        Ok(summary)
    }

    /// The run that includes the key's first day or interval, from its start in an earlier key up to its break or the
    /// key's end. If it began in this key, only its first day or interval is returned, since the search inside the key
    /// finds it.
    fn first_run(&mut self) -> Result<SignedDays, K::Error> {
        let period = self.signed.days.span();
        let first_end = self.rules.interval_around(period.first).last;
        let so_far = self.run_ending_on(first_end)?;
        if so_far.days.first().is_none_or(|first| first >= period.first) {
            return Ok(so_far.days);
        }
        let continuation = self.continue_run(Span { first: first_end + 1, ..period }, so_far.missed_since)?;
        Ok(so_far.days.followed_by(continuation.days))
    }
}
