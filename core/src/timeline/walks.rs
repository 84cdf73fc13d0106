//! The [`Timeline`] type, and the loops that read its days backward or forward across keys. Every query uses them.

use super::error::Error;
use super::excuses::Excuses;
use super::period_days::PeriodDays;
use super::position::{Position, Span};
use super::run_rules::{MarkReader, RunRules};
use super::stored_days::{OtherKeys, StoredDays};
use super::words::{DayBlock, DayWord, SignedDays};
use crate::bits::Backend;

/// The most periods that one walk may read: a century of months.
pub const MAX_PERIODS: usize = 1200;

/// The most days that a query may cover if it can't skip whole blocks of days. There are fewer dates than this, so only
/// a long value that is read by offsets can exceed it.
pub const MAX_DAYS: i64 = 3_000_000;

/// One user's signed and excused days, with the rules for runs. The queries about a user are methods of this type.
pub struct Timeline<'a, K> {
    /// The days that the user signed.
    pub signed: StoredDays<'a>,
    /// The days that don't break a run when they are unsigned.
    pub excuses: Excuses<'a>,
    /// Reads the keys of other periods, both for the signed days and for the `SKIP` days.
    pub other_keys: &'a K,
    /// The goal and the gap that apply to runs.
    pub rules: RunRules<'a>,
    /// The instruction set to compute with.
    pub backend: Backend,
}

/// The run that ends on a given day.
#[derive(Clone, Copy, Debug)]
pub struct Streak {
    /// The streak's signed days. Under a goal, these are the first days of the intervals that met it.
    pub days: SignedDays,
    /// The break before the streak: a missed day that no gap forgives, or under a goal the first day of a missed
    /// interval. If the streak starts with the timeline, this lies before the timeline's first day.
    pub(crate) broken_at: Position,
    /// How many days or intervals were missed, and forgiven by the gap, after the streak's last signed one.
    pub(super) missed_since: u32,
}

/// The part of a run that lies after a given day.
pub(crate) struct Continuation {
    /// The signed days of this part. Under a goal, these are the first days of the intervals that met it.
    pub days: SignedDays,
    /// The missed day, or the first day of the missed interval, that ends the run. `None` if the run lasts to the end
    /// of the span that was searched.
    pub broken_at: Option<Position>,
}

impl<K: OtherKeys> Timeline<'_, K> {
    /// Finds the run that ends on `end`, by walking back to the nearest break. Days after `end` are ignored.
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

    /// Whether no goal, gap or excuse applies, so that a run is simply consecutive signed days.
    pub(super) fn is_plain(&self) -> bool {
        self.rules.are_plain() && self.excuses.are_none()
    }

    /// Calls [`Self::walk_back`], compiled for the timeline's instruction set.
    #[inline(never)]
    fn walk_back_by_backend(&mut self, end: Position) -> Result<Streak, K::Error> {
        self.backend.run(
            #[inline(always)]
            || self.walk_back(end),
        )
    }

    /// The general case of [`Self::run_ending_on`]: reads marks from `end` back until one is a break.
    #[inline(always)]
    fn walk_back(&mut self, end: Position) -> Result<Streak, K::Error> {
        let span = Span { first: self.signed.days.whole_timeline().first, last: end };
        let (mut run, mut at, mut periods, backend) = (SignedDays::default(), end, 0, self.backend);
        if span.is_empty() {
            return Ok(Streak { days: run, broken_at: end, missed_since: 0 });
        }
        let mut reader = MarkReader::going_back(self.rules, span);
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
                // In a very long run, skip whole blocks. A goal or a gap needs every word, so limit the length instead.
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

    /// Follows a run forward through `span`, up to its first break. `missed` is the number of days or intervals that
    /// the run has missed just before `span`, which use up part of the gap.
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

    /// Calls `is_done` with the days of `span`, one period at a time and oldest first, until it returns true.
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

    /// Calls `is_done` with each word of marks from `end` back, until it returns true. The goal applies but the gap
    /// doesn't, so the caller sees every missed day.
    pub(crate) fn each_word_back_until(
        &mut self,
        end: Position,
        mut is_done: impl FnMut(DayWord) -> bool,
    ) -> Result<(), K::Error> {
        let span = Span { first: self.signed.days.whole_timeline().first, last: end };
        if span.is_empty() {
            return Ok(());
        }
        let mut reader = MarkReader::going_back(RunRules { goal: self.rules.goal, ..RunRules::PLAIN }, span);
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

    /// Whether it is certain that no expired key hides whether `day` was signed: its key exists, or a ledger's copy
    /// covers it. A history page counts only if the user's row has a signed day, because another user's check-in may have
    /// created an expired page again.
    pub(crate) fn knows(&mut self, day: Position) -> Result<bool, K::Error> {
        if self.signed.copy.is_some_and(|copy| Position::of(copy.first) <= day) {
            return Ok(true);
        }
        let is_row = self.signed.days.row().is_some();
        let period = self.signed.bits_around(day, self.other_keys)?;
        Ok(period.exists() && (!is_row || period.bits(period.span).count(self.backend) > 0))
    }

    /// The longest stretch around `position` in which the signed days come from one key, and so do the `SKIP` days.
    #[inline(always)]
    pub(crate) fn period_around(&mut self, position: Position) -> Result<PeriodDays<'_>, K::Error> {
        let signed = self.signed.bits_around(position, self.other_keys)?;
        let excused = self.excuses.bits_around(position, self.other_keys)?;
        Ok(PeriodDays { span: excused.part_of(signed.span), signed, excused })
    }

    /// Adds one to `periods`, and fails if that exceeds [`MAX_PERIODS`].
    pub(crate) fn count_period(periods: &mut usize) -> Result<(), K::Error> {
        *periods += 1;
        if *periods > MAX_PERIODS { Err(K::error(Error::TooManyPeriods)) } else { Ok(()) }
    }

    /// Fails if `span` has more than [`MAX_DAYS`] days.
    pub(super) fn check_length(span: Span) -> Result<(), K::Error> {
        if span.days() > MAX_DAYS { Err(K::error(Error::TooManyDays)) } else { Ok(()) }
    }
}
