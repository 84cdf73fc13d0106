//! Applies a goal and a gap to the days of one walk, a word at a time.
//!
//! What comes out is a word of *marks*. Without either rule those are the days themselves. So whatever finds runs in
//! marks needs to know no rule.

use super::gap::Gap;
use super::goal::Goal;
use super::period_days::PeriodDays;
use super::position::{Position, Span};
use super::words::DayWord;

/// What runs are made of, and what they survive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunRules {
    /// With one, runs are made of its intervals and not of days. It needs a timeline that is read by dates, and has no
    /// rest days: those could excuse every interval, and no run would end.
    pub goal: Option<Goal>,
    /// How many missed days or intervals a run survives after each signed one, up to [`MAX_GAP`](super::MAX_GAP).
    pub gap: u16,
}

impl RunRules {
    /// Runs of days, which every missed day breaks.
    pub const PLAIN: Self = Self { goal: None, gap: 0 };

    /// The days that count as one with `day`.
    #[inline(always)]
    pub(crate) fn interval_around(self, day: Position) -> Span {
        self.goal.map_or(Span { first: day, last: day }, |goal| goal.interval_around(day))
    }

    /// How many of those must be signed.
    pub(crate) fn days_needed(self) -> u64 {
        self.goal.map_or(1, Goal::days)
    }
}

/// One step of a walk.
pub(crate) struct Step {
    /// The days that were read.
    pub days: DayWord,
    /// The marks that they complete. There are none while an interval goes on in another period's key.
    pub marks: Option<DayWord>,
}

/// The state of the rules during one walk. Days outside the walk's span count as missed towards an interval.
pub(crate) struct MarkReader {
    goal: Option<Goal>,
    /// What the walk has forgiven so far.
    pub gap: Gap,
    /// The days that the walk may read.
    span: Span,
    /// The part of an interval that the walk has passed, until the rest has been read.
    partial_interval: DayWord,
}

impl MarkReader {
    /// For a walk from the first day of `span`, which is not empty, that starts `missed` days into a gap.
    #[inline(always)]
    pub fn going_forward(rules: RunRules, span: Span, missed: u32) -> Self {
        let before = Span { first: rules.interval_around(span.first).first, last: span.first - 1 };
        Self {
            goal: rules.goal,
            gap: Gap::new(rules.gap, missed),
            span,
            partial_interval: DayWord::blank(before),
        }
    }

    /// For a walk back from the last day of `span`, which is not empty.
    #[inline(always)]
    pub fn going_back(rules: RunRules, span: Span) -> Self {
        let after = Span { first: span.last + 1, last: rules.interval_around(span.last).last };
        Self { goal: rules.goal, gap: Gap::new(rules.gap, 0), span, partial_interval: DayWord::blank(after) }
    }

    /// Whether the marks are just the days.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.goal.is_none() && !self.gap.forgives()
    }

    /// Shows `is_done` the rest of `period` from `at` on, a step at a time, until it returns true.
    #[inline(always)]
    pub fn any_step(
        &mut self,
        period: &PeriodDays,
        mut at: Position,
        mut is_done: impl FnMut(Step) -> bool,
    ) -> bool {
        // A loop of its own lets the compiler drop the rules from the usual call.
        if self.is_plain() {
            while at <= period.span.last {
                let days = period.word(at, period.span.last.min(at + 63));
                if is_done(Step { days, marks: Some(days) }) {
                    return true;
                }
                at = at + 64;
            }
        }
        while at <= period.span.last {
            let step = self.step_forward(period, at);
            at = step.days.last() + 1;
            if is_done(step) {
                return true;
            }
        }
        false
    }

    /// Reads up to a word of `period`, from `at` on.
    #[inline(always)]
    fn step_forward(&mut self, period: &PeriodDays, at: Position) -> Step {
        let end = period.span.last;
        let (days, marks) = match self.goal {
            None => {
                let days = period.word(at, end.min(at + 63));
                (days, Some(days))
            }
            Some(goal) => {
                let start = self.partial_interval.first;
                let days = period.word(at, end.min(start + (goal.days_in_a_word(start) - 1)));
                let read = self.partial_interval.followed_by(days);
                let is_cut_by_period = days.last() == end && end < self.span.last;
                let cut =
                    if is_cut_by_period { goal.interval_around(end + 1).first } else { days.last() + 1 };
                let whole;
                (whole, self.partial_interval) = read.split_before(cut);
                (days, (whole.len > 0).then(|| goal.mark(whole)))
            }
        };
        match marks {
            Some(marks) if self.gap.forgives() => {
                Step { days, marks: Some(self.gap.forgive_going_forward(marks)) }
            }
            _ => Step { days, marks },
        }
    }

    /// Reads up to a word of `period`, from `at` back.
    #[inline(always)]
    pub fn step_back(&mut self, period: &PeriodDays, at: Position) -> Step {
        let start = period.span.first;
        let (days, marks) = match self.goal {
            None => {
                let days = period.word(start.max(at - 63), at);
                (days, Some(days))
            }
            Some(goal) => {
                let end = self.partial_interval.last();
                let days = period.word(start.max(end - (goal.days_in_a_word(end) - 1)), at);
                let mut read = days.followed_by(self.partial_interval);
                let mut cut = days.first;
                if days.first == start {
                    let interval = goal.interval_around(start);
                    if start <= self.span.first {
                        read =
                            DayWord::blank(Span { first: interval.first, last: start - 1 }).followed_by(read);
                        cut = interval.first;
                    } else if interval.first < start {
                        cut = interval.last + 1;
                    }
                }
                let whole;
                (self.partial_interval, whole) = read.split_before(cut);
                (days, (whole.len > 0).then(|| goal.mark(whole)))
            }
        };
        match marks {
            Some(marks) if self.gap.forgives() => {
                Step { days, marks: Some(self.gap.forgive_going_back(marks)) }
            }
            _ => Step { days, marks },
        }
    }
}
