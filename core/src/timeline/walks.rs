//! A timeline, and the walks over its periods from which every answer is made.

use super::error::Error;
use super::excuses::Excuses;
use super::period_days::PeriodDays;
use super::position::{Position, Span};
use super::run_rules::{MarkReader, RunRules};
use super::stored_days::{OtherKeys, StoredDays};
use super::words::{DayBlock, DayWord, SignedDays};
use crate::bits::Backend;

/// The most periods that one walk reads: a century of months.
pub const MAX_PERIODS: usize = 1200;

/// The most days of any work that can't skip through blocks of them. All dates together are fewer, so only offsets in
/// a long value can come to this.
pub const MAX_DAYS: i64 = 3_000_000;

/// One user's days, ready for questions.
pub struct Timeline<'a, K> {
    /// The days that the user signed.
    pub signed: StoredDays<'a>,
    /// The days that the user need not have signed.
    pub excuses: Excuses<'a>,
    /// Where the other periods of both come from.
    pub other_keys: &'a K,
    /// What its runs are made of.
    pub rules: RunRules,
    /// What to compute with.
    pub backend: Backend,
}

/// The run that ends on some day.
#[derive(Clone, Copy, Debug)]
pub struct Streak {
    /// Its signed days, or under a goal the first days of its signed intervals.
    pub days: SignedDays,
    /// The missed day before it that no gap covers, or the first day of such an interval.
    pub(crate) broken_at: Position,
    /// The missed days or intervals after its last signed one.
    pub(super) missed_since: u32,
}

/// The part of a run that lies after some day.
pub(crate) struct Continuation {
    /// Its signed days, or under a goal the first days of its signed intervals.
    pub days: SignedDays,
    /// The missed day that ends it, or the first day of such an interval; none if it outlasts the walk.
    pub broken_at: Option<Position>,
}

impl<K: OtherKeys> Timeline<'_, K> {
    /// Walks back from `end` to the first break. Later days count for nothing.
    #[inline(always)]
    pub(crate) fn run_ending_on(&mut self, end: Position) -> Result<Streak, K::Error> {
        match self
            .is_plain()
            .then(|| self.signed.days.short_run_ending_on(self.signed.own_value(), end))
            .flatten()
        {
            Some(count) => {
                let broken_at = end - count as i64;
                Ok(Streak {
                    days: SignedDays { count, first: broken_at + 1, last: end },
                    broken_at,
                    missed_since: 0,
                })
            }
            None => self.walk_back_by_backend(end),
        }
    }

    /// Whether a run is just signed days in a row.
    #[inline(always)]
    pub(super) fn is_plain(&self) -> bool {
        self.rules == RunRules::PLAIN && self.excuses.are_none()
    }

    #[inline(never)]
    fn walk_back_by_backend(&mut self, end: Position) -> Result<Streak, K::Error> {
        self.backend.run(
            #[inline(always)]
            // The same walk twice, so that the usual call gets code from which the compiler has dropped the rules.
            || match self.rules {
                RunRules::PLAIN => self.walk_back(end, RunRules::PLAIN),
                rules => self.walk_back(end, rules),
            },
        )
    }

    #[inline(always)]
    fn walk_back(&mut self, end: Position, rules: RunRules) -> Result<Streak, K::Error> {
        let span = Span { first: self.signed.days.whole_timeline().first, last: end };
        let (mut run, mut at, mut periods, backend) = (SignedDays::default(), end, 0, self.backend);
        if span.is_empty() {
            return Ok(Streak { days: run, broken_at: end, missed_since: 0 });
        }
        let mut reader = MarkReader::going_back(rules, span);
        'periods: while at >= span.first {
            Self::count_period(&mut periods)?;
            let period = self.period_around(at)?;
            while at >= period.span.first {
                let step = reader.step_back(&period, at);
                if let Some(marks) = step.marks {
                    run = marks.signed_in_tail().followed_by(run);
                    if marks.missed() != 0 {
                        at = marks.first + i64::from(63 - marks.missed().trailing_zeros());
                        break 'periods;
                    }
                }
                at = step.days.first - 1;
                if end - at > DayBlock::DAYS {
                    if reader.is_plain() {
                        (run, at) = period.skip_unbroken_blocks_back(run, at, backend);
                    } else {
                        Self::check_length(Span { first: at + 1, last: end })?;
                    }
                }
            }
        }
        Ok(Streak { days: run, broken_at: at, missed_since: reader.gap.missed_before_signed() })
    }

    /// Walks on through `span` to the first break, for a run that has `missed` days or intervals just before it.
    pub(crate) fn continue_run(&mut self, span: Span, missed: u32) -> Result<Continuation, K::Error> {
        let mut continuation = Continuation { days: SignedDays::default(), broken_at: None };
        if span.is_empty() {
            return Ok(continuation);
        }
        let mut reader = MarkReader::going_forward(self.rules, span, missed);
        let walked = if reader.is_plain() { span } else { span.first_days(MAX_DAYS) };
        self.each_period_until(walked, |period| {
            reader.any_step(period, period.span.first, |step| {
                let Some(marks) = step.marks else { return false };
                let head = marks.head();
                continuation.days = continuation.days.followed_by(marks.signed_in_head());
                continuation.broken_at = (head < marks.len).then(|| marks.first + i64::from(head));
                continuation.broken_at.is_some()
            })
        })?;
        if continuation.broken_at.is_none() && walked != span {
            return Err(K::error(Error::TooManyDays));
        }
        Ok(continuation)
    }

    /// Shows `is_done` the days of `span`, ascending and a period at a time, until it returns true.
    pub(crate) fn each_period_until(
        &mut self,
        span: Span,
        mut is_done: impl FnMut(&PeriodDays) -> bool,
    ) -> Result<(), K::Error> {
        let (mut left, mut periods) = (span, 0);
        while !left.is_empty() {
            Self::count_period(&mut periods)?;
            let mut period = self.period_around(left.first)?;
            period.span = period.span.within(left);
            if is_done(&period) {
                break;
            }
            left.first = period.span.last + 1;
        }
        Ok(())
    }

    /// Shows `is_done` the marks from `end` back, a word at a time, until it returns true. No gap forgives any.
    pub(crate) fn each_word_back_until(
        &mut self,
        end: Position,
        mut is_done: impl FnMut(DayWord) -> bool,
    ) -> Result<(), K::Error> {
        let span = Span { first: self.signed.days.whole_timeline().first, last: end };
        if span.is_empty() {
            return Ok(());
        }
        let mut reader = MarkReader::going_back(RunRules { gap: 0, ..self.rules }, span);
        let (mut at, mut periods) = (end, 0);
        while at >= span.first {
            Self::count_period(&mut periods)?;
            let period = self.period_around(at)?;
            while at >= period.span.first {
                let step = reader.step_back(&period, at);
                if step.marks.is_some_and(&mut is_done) {
                    return Ok(());
                }
                at = step.days.first - 1;
            }
        }
        Ok(())
    }

    /// The days on both sides of `position`, as far as they come from the same keys.
    #[inline(always)]
    fn period_around(&mut self, position: Position) -> Result<PeriodDays<'_>, K::Error> {
        let signed = self.signed.bits_around(position, self.other_keys)?;
        let excused = self.excuses.bits_around(position, self.other_keys)?;
        Ok(PeriodDays { span: excused.part_of(signed.span), signed, excused })
    }

    pub(crate) fn count_period(periods: &mut usize) -> Result<(), K::Error> {
        *periods += 1;
        if *periods > MAX_PERIODS { Err(K::error(Error::TooManyPeriods)) } else { Ok(()) }
    }

    pub(super) fn check_length(span: Span) -> Result<(), K::Error> {
        if span.days() > MAX_DAYS { Err(K::error(Error::TooManyDays)) } else { Ok(()) }
    }
}
