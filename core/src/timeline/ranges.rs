//! Queries about a range of days. A run that crosses an end of the range is cut there.

use super::letters;
use super::position::{Position, Span};
use super::run_finder::{RunCollector, follow_runs};
use super::run_list::{LongestRuns, Run, RunOrder, RunsByAge, RunsWanted};
use super::run_rules::MarkReader;
use super::stored_days::OtherKeys;
use super::summary::Summary;
use super::walks::{Streak, Timeline};
use super::words::SignedDays;
use crate::bits::Bits;
use crate::calendar::Date;

impl<K: OtherKeys> Timeline<'_, K> {
    /// The length of the longest run in `span`.
    pub fn longest_run(&mut self, span: Span) -> Result<u64, K::Error> {
        match self.plain_bits(span) {
            Some(bits) => Ok(bits.longest_run(self.backend)),
            None => Ok(self.summary(span)?.longest.count),
        }
    }

    /// Whether `span` contains a run of at least `length`, which must be 1 or more. Reading stops at the first such
    /// run.
    pub fn has_run(&mut self, span: Span, length: u64) -> Result<bool, K::Error> {
        match self.plain_bits(span) {
            Some(bits) => Ok(bits.has_run(length, self.backend)),
            None => Ok(self.summary_until(span, length)?.longest.count >= length),
        }
    }

    /// The signed days of `span`, and its longest run.
    pub fn summary(&mut self, span: Span) -> Result<Summary, K::Error> {
        self.summary_until(span, u64::MAX)
    }

    /// Lists the runs in `span`, filtered, ordered and limited as `wanted` says.
    pub fn runs(&mut self, span: Span, wanted: RunsWanted) -> Result<Vec<Run>, K::Error> {
        if wanted.order == RunOrder::Longest {
            self.offer_runs(span, None, LongestRuns::new(wanted)).map(LongestRuns::into_list)
        } else {
            self.offer_runs(span, None, RunsByAge::new(wanted)).map(RunsByAge::into_list)
        }
    }

    /// Every run that reaches into `span`, oldest first. The first is not cut, and may have ended just before. `span` must
    /// start with an interval of the goal, if there is one.
    pub(crate) fn runs_reaching(&mut self, span: Span) -> Result<Vec<SignedDays>, K::Error> {
        let before = self.run_ending_on(span.first - 1)?;
        self.offer_runs(span, Some(before), Vec::with_capacity(16))
    }

    /// The number of signed days in `span`.
    pub fn count(&mut self, span: Span) -> Result<u64, K::Error> {
        let (mut count, backend) = (0, self.backend);
        self.each_period_until(self.signed.stored_part(span), |period| {
            count += period.signed.bits(period.span).count(backend);
            false
        })?;
        Ok(count)
    }

    /// The signed days in `span` in ascending order, or `None` if there are more than `most`.
    pub fn signed_days(&mut self, span: Span, most: usize) -> Result<Option<Vec<Position>>, K::Error> {
        let mut signed = Vec::new();
        self.each_period_until(self.signed.stored_part(span), |period| {
            signed.extend(period.signed.days(period.span).take(most + 1 - signed.len()));
            signed.len() > most
        })?;
        Ok(Some(signed).filter(|signed| signed.len() <= most))
    }

    /// One letter for each day of `span`: `M` if signed and among `made_up`, `S` if otherwise signed, `F` if frozen,
    /// `E` if otherwise excused, and `.` if missed. The caller must limit the length of `span`.
    pub fn letters(&mut self, span: Span, made_up: impl Iterator<Item = Date>) -> Result<Vec<u8>, K::Error> {
        let mut text = Vec::with_capacity(span.days() as usize);
        self.each_period_until(span, |period| {
            period.words().for_each(|word| letters::append(word, &mut text));
            false
        })?;
        letters::show_ledger_days(&mut text, span, made_up, &self.excuses.frozen);
        Ok(text)
    }

    /// The summary of `span`. It stops early, with a partial summary, as soon as a run is `enough` long.
    fn summary_until(&mut self, span: Span, enough: u64) -> Result<Summary, K::Error> {
        let (span, mut summary, backend) = (self.signed.stored_part(span), Summary::default(), self.backend);
        if span.is_empty() {
            return Ok(summary);
        }
        let mut reader = MarkReader::going_forward(self.rules, span, 0);
        if !reader.is_plain() {
            Self::check_length(span)?;
        }
        self.each_period_until(span, |period| {
            backend.run(
                #[inline(always)]
                || summary.add_period_until(period, &mut reader, enough),
            )
        })?;
        Ok(summary)
    }

    /// Offers the runs of `span` to `collector`, oldest first, until it wants no more. `before` is a streak for the first
    /// run to continue.
    fn offer_runs<R: RunCollector>(
        &mut self,
        span: Span,
        before: Option<Streak>,
        mut collector: R,
    ) -> Result<R, K::Error> {
        let (span, backend) = (self.signed.stored_part(span), self.backend);
        let (mut open, missed) =
            before.map_or(Default::default(), |streak| (streak.days, streak.missed_since));
        if span.is_empty() {
            collector.offer(open);
            return Ok(collector);
        }
        Self::check_length(span)?;
        let mut reader = MarkReader::going_forward(self.rules, span, missed);
        self.each_period_until(span, |period| {
            backend.run(
                #[inline(always)]
                || {
                    reader.any_step(
                        period,
                        period.span.first,
                        #[inline(always)]
                        |step| {
                            if let Some(marks) = step.marks {
                                open = follow_runs(open, marks, &mut collector);
                            }
                            collector.length_to_beat() == u64::MAX
                        },
                    )
                },
            )
        })?;
        collector.offer(open);
        Ok(collector)
    }

    /// The bits of `span`, if no rule or excuse applies and the whole span is in the timeline's own key. The kernels of
    /// [`Bits`] can then answer, which is faster than a walk.
    fn plain_bits(&self, span: Span) -> Option<Bits<'_>> {
        let own = self.signed.own_bits();
        let is_inside = own.span.contains(span.first) && own.span.contains(span.last);
        (is_inside && self.is_plain()).then(|| own.bits(span))
    }
}
