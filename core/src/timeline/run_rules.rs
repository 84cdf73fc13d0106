//! Applies a goal and a gap to a timeline's days, up to 64 days at a time.
//!
//! The results are called *marks*: words in which a forgiven day is excused, and in which an interval of a goal is one
//! signed, excused or missed day. Without a goal or a gap, the marks equal the days. The code that finds runs reads
//! only marks, so it needs to know neither rule.

use super::gap::Gap;
use super::goal::Goal;
use super::period_days::PeriodDays;
use super::position::{Position, Span};
use super::words::DayWord;
use crate::calendar::Schedule;

/// The rules that decide whether runs count days, weeks or months, and how many of those a run may miss.
#[derive(Clone, Copy, Debug)]
pub struct RunRules<'a> {
    /// If set, runs count the intervals that meet this goal, in place of days. The timeline must be read by dates. It
    /// must have no rest weekdays, because they could excuse every interval, and then no run would end.
    pub goal: Option<Goal<'a>>,
    /// How many missed days or intervals a run survives after each signed one, up to [`MAX_GAP`](super::MAX_GAP).
    pub gap: &'a Schedule<u16>,
}

impl RunRules<'_> {
    /// No goal and no gap: runs count days, and every missed day is a break.
    pub const PLAIN: Self = Self { goal: None, gap: &Schedule::always(0) };

    /// Whether there is neither a goal nor a gap.
    pub(super) fn are_plain(self) -> bool {
        self.goal.is_none() && self.gap.constant() == Some(0)
    }

    /// The goal's week or month that contains `day`. Without a goal, just `day`.
    pub(crate) fn interval_around(self, day: Position) -> Span {
        self.goal.map_or(Span { first: day, last: day }, |goal| goal.interval_around(day))
    }

    /// The number of signed days that the interval around `day` needs. Without a goal, 1.
    pub(crate) fn days_needed(self, day: Position) -> u64 {
        self.goal.map_or(1, |goal| goal.days_needed(day))
    }

    /// The gap that applies to `day`, or to its interval.
    pub(crate) fn gap_on(self, day: Position) -> u32 {
        self.gap.constant().unwrap_or_else(|| self.gap.on(self.interval_around(day).last.0)).into()
    }
}

/// The result of reading one word of a timeline.
pub(crate) struct Step {
    /// The days that were read, before any rule is applied.
    pub days: DayWord,
    /// The marks of the days or intervals that this step completed. `None` if it read only part of an interval, whose
    /// rest is in another period's key.
    pub marks: Option<DayWord>,
}

/// Reads a timeline word by word in one direction, and turns the days into marks. If an interval extends beyond the
/// span that is read, its days outside the span count as missed.
pub(crate) struct MarkReader<'a> {
    goal: Option<Goal<'a>>,
    /// Counts the missed days from word to word, to decide which are forgiven.
    pub gap: Gap<'a>,
    /// The days that the walk may read.
    span: Span,
    /// The days already read of an interval that continues in the next key. They are marked once the rest is read.
    partial_interval: DayWord,
}

impl<'a> MarkReader<'a> {
    /// A reader that starts on the first day of `span`, which must not be empty. `missed` is the number of days or
    /// intervals missed just before `span`.
    pub fn going_forward(rules: RunRules<'a>, span: Span, missed: u32) -> Self {
        let before = Span { first: rules.interval_around(span.first).first, last: span.first - 1 };
        Self {
            goal: rules.goal,
            gap: Gap::new(rules.gap, missed),
            span,
            partial_interval: DayWord::blank(before),
        }
    }

    /// A reader that starts on the last day of `span`, which must not be empty, and goes back in time.
    #[inline(always)]
    pub fn going_back(rules: RunRules<'a>, span: Span) -> Self {
        let after = Span { first: span.last + 1, last: rules.interval_around(span.last).last };
        Self { goal: rules.goal, gap: Gap::new(rules.gap, 0), span, partial_interval: DayWord::blank(after) }
    }

    /// Whether there is neither a goal nor a gap, so that the marks equal the days.
    pub fn is_plain(&self) -> bool {
        self.goal.is_none() && !self.gap.forgives()
    }

    /// Reads `period` forward from `at`, and calls `is_done` with each step until it returns true. Returns whether it
    /// did.
    #[inline(always)]
    pub fn any_step(
        &mut self,
        period: &PeriodDays,
        mut at: Position,
        mut is_done: impl FnMut(Step) -> bool,
    ) -> bool {
        while at <= period.span.last {
            let step = self.step_forward(period, at);
            at = step.days.last() + 1;
            if is_done(step) {
                return true;
            }
        }
        false
    }

    /// Reads and marks up to 64 days of `period`, starting on `at`.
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
                let goal = self.goal;
                Step {
                    days,
                    marks: Some(self.gap.forgive_going_forward(marks, || end_of_first(goal, marks))),
                }
            }
            _ => Step { days, marks },
        }
    }

    /// Reads and marks up to 64 days of `period`, ending on `at`.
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
                    // If the walk ends here, pad the interval with missed days. Otherwise hold back an interval that
                    // began in the previous key.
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
                let goal = self.goal;
                Step { days, marks: Some(self.gap.forgive_going_back(marks, || end_of_first(goal, marks))) }
            }
            _ => Step { days, marks },
        }
    }
}

/// The last day of the first interval in `marks`. An interval goes by the rules of its last day.
fn end_of_first(goal: Option<Goal>, marks: DayWord) -> Position {
    goal.map_or(marks.first, |goal| goal.interval_around(marks.first).last)
}
