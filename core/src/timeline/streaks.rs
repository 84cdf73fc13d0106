//! Queries about the run that contains a given day.

use super::gap::MAX_GAP;
use super::position::{Position, Span};
use super::stored_days::OtherKeys;
use super::walks::{Streak, Timeline};
use super::words::SignedDays;
use crate::calendar::Date;

/// How many days ahead to search for the end of a streak: about three years.
pub const MAX_DAYS_AHEAD: i64 = 1100;

/// How a day, or an interval of a goal, counts in a run.
enum Mark {
    Signed,
    Excused,
    Missed,
}

impl<K: OtherKeys> Timeline<'_, K> {
    /// The streak on `day`, which must be in the timeline's own key. Later days are ignored.
    #[inline(always)]
    pub fn streak(&mut self, day: Position) -> Result<Streak, K::Error> {
        let end = match self.rules.goal {
            _ if !self.excuses.grace => day,
            // Without a goal one bit decides, and the own key has it.
            None => day - i64::from(!self.signed.own_key_has(day)),
            Some(_) => self.end_under_grace(day)?,
        };
        self.run_ending_on(end)
    }

    /// The day on which the streak of `day` ends under `GRACE`: `day` itself if it is signed or its interval has met
    /// the goal, and otherwise the day before that day or interval. Ending the streak earlier has the same effect as
    /// excusing it. `day` may be in another period's key.
    pub(crate) fn end_under_grace(&mut self, day: Position) -> Result<Position, K::Error> {
        let is_met = self.progress(day)? >= self.rules.days_needed(day);
        Ok(if is_met { day } else { self.rules.interval_around(day).first - 1 })
    }

    /// The number of signed days from the start of the goal's interval that contains `day`, up to and including `day`.
    pub fn progress(&mut self, day: Position) -> Result<u64, K::Error> {
        self.count(Span { first: self.rules.interval_around(day).first, last: day })
    }

    /// The run that contains `day` once `day` is signed, including any signed days after it.
    ///
    /// Under a goal, the interval of `day` may still fall short. It is then treated as excused, unless a later interval
    /// has a signed day. `today` returns the latest date that has begun in any time zone, which bounds the search for
    /// that day.
    pub fn run_through(&mut self, day: Position, today: impl Fn() -> Date) -> Result<SignedDays, K::Error> {
        let interval = self.rules.interval_around(day);
        let before = self.run_ending_on(interval.first - 1)?;
        let (earlier, gap) = (before.days, self.rules.gap_on(day));
        // The run up to the end of `interval`, and how many days or intervals of the gap are used up by then.
        let (run, missed) = match self.mark_once_signed(day, interval)? {
            Mark::Signed => {
                (earlier.followed_by(SignedDays { count: 1, first: interval.first, last: interval.first }), 0)
            }
            // A gap forgives nothing before a run's first signed interval, so treat it as used up.
            Mark::Excused if earlier.count == 0 => (earlier, MAX_GAP.into()),
            Mark::Excused => (earlier, before.missed_since),
            Mark::Missed if earlier.count == 0 || !self.has_day_after(interval, today())? => {
                return Ok(earlier);
            }
            Mark::Missed if before.missed_since >= gap => return Ok(SignedDays::default()),
            Mark::Missed => (earlier, before.missed_since + 1),
        };
        // Most check-ins are for today, so the next day is unsigned and the run ends here.
        let is_next_unsigned = self.signed.days.span().contains(day + 1) && !self.signed.own_key_has(day + 1);
        if is_next_unsigned && self.rules.are_plain() && self.excuses.are_none_after(day) {
            return Ok(run);
        }
        let mut later = self.signed.stored_part(Span { first: interval.last + 1, last: Position::MAX });
        // If the excused dates go on far into the future, stop at a horizon, or the walk would read every period up to
        // their end.
        if let Some(excused_until) = self.excuses.dates.last()
            && let horizon = day.max(Position::of(today())) + MAX_DAYS_AHEAD
            && Position::of(excused_until) > horizon
        {
            later.last = later.last.min(horizon.max(self.signed.days.span().last));
        }
        Ok(run.followed_by(self.continue_run(later, missed)?.days))
    }

    /// How `interval` counts in a run once `day` is signed. All its days are considered, including any after `day`.
    fn mark_once_signed(&mut self, day: Position, interval: Span) -> Result<Mark, K::Error> {
        let Some(goal) = self.rules.goal else { return Ok(Mark::Signed) };
        let (mut signed, mut kept) = (0, 0);
        self.each_period_until(interval.within(Span::ALL_DATES), |period| {
            for word in period.words() {
                signed += u64::from((word.signed | word.bit_of(day)).count_ones());
                kept += u64::from((word.kept | word.bit_of(day)).count_ones());
            }
            false
        })?;
        let needed = goal.days_needed(day);
        Ok(match (signed >= needed, kept >= needed) {
            (true, _) => Mark::Signed,
            (_, true) => Mark::Excused,
            _ => Mark::Missed,
        })
    }

    /// Whether any day after `interval` is signed. The search goes to the end of the timeline's own key, or to the end
    /// of the first interval that has not begun by `today`, whichever is later.
    fn has_day_after(&mut self, interval: Span, today: Date) -> Result<bool, K::Error> {
        let current = self.rules.interval_around(Position::of(today)).last.max(interval.last);
        let next = self.rules.interval_around((current + 1).min(Span::ALL_DATES.last));
        let later = Span { first: interval.last + 1, last: next.last.max(self.signed.days.span().last) };
        let (mut found, backend) = (false, self.backend);
        self.each_period_until(self.signed.stored_part(later), |period| {
            found = period.signed.bits(period.span).count(backend) > 0;
            found
        })?;
        Ok(found)
    }
}
