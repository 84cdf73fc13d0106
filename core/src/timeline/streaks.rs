//! The questions about the run that one day is in.

use super::position::{Position, Span};
use super::stored_days::OtherKeys;
use super::walks::{Streak, Timeline};
use crate::calendar::Date;

/// How far ahead the end of a streak is looked for: three years.
pub const MAX_DAYS_AHEAD: i64 = 1100;

enum Mark {
    Signed,
    Excused,
    Missed,
}

impl<K: OtherKeys> Timeline<'_, K> {
    /// The run that ends on `day`, which is in the timeline's own key. Later days count for nothing.
    #[inline(always)]
    pub fn streak(&mut self, day: Position) -> Result<Streak, K::Error> {
        let end = if self.excuses.grace { self.end_under_grace(day)? } else { day };
        self.run_ending_on(end)
    }

    /// Excusing an unsigned day or interval is the same as ending the streak before it.
    #[inline(always)]
    pub(crate) fn end_under_grace(&mut self, day: Position) -> Result<Position, K::Error> {
        let Some(goal) = self.rules.goal else {
            return Ok(if self.signed.own_key_has(day) { day } else { day - 1 });
        };
        Ok(if self.progress(day)? >= goal.days() { day } else { goal.interval_around(day).first - 1 })
    }

    /// The signed days of the goal's interval that holds `day`, up to that day.
    pub fn progress(&mut self, day: Position) -> Result<u64, K::Error> {
        self.count(Span { first: self.rules.interval_around(day).first, last: day })
    }

    /// The length of the whole run that contains `day`, once that is signed.
    ///
    /// An interval that still falls short of the goal is excused, unless the user has gone on to a later one. `today`
    /// gives the latest date that has begun anywhere, which bounds the search for such a day.
    pub fn run_through(&mut self, day: Position, today: impl Fn() -> Date) -> Result<u64, K::Error> {
        let interval = self.rules.interval_around(day);
        let before = self.run_ending_on(interval.first - 1)?;
        let (earlier, gap) = (before.days.count, u32::from(self.rules.gap));
        // The run's length with the day's own interval, and how far into a gap it then is.
        let (length, missed) = match self.mark_once_signed(day, interval)? {
            Mark::Signed => (earlier + 1, 0),
            // No gap comes before a run's first signed interval, so it counts as used up.
            Mark::Excused if earlier == 0 => (0, gap),
            Mark::Excused => (earlier, before.missed_since),
            Mark::Missed if earlier == 0 || !self.has_day_after(interval, today())? => return Ok(earlier),
            Mark::Missed if before.missed_since >= gap => return Ok(0),
            Mark::Missed => (earlier, before.missed_since + 1),
        };
        // Most check-ins are for today, and have no later days to walk through.
        if self.is_plain() && self.signed.days.span().contains(day + 1) && !self.signed.own_key_has(day + 1) {
            return Ok(length);
        }
        let mut later = self.signed.stored_part(Span { first: interval.last + 1, last: Position::MAX });
        // A pause without an end would otherwise be followed through every period that there is.
        if let Some(excused_until) = self.excuses.dates.last()
            && let horizon = day.max(Position::of(today())) + MAX_DAYS_AHEAD
            && Position::of(excused_until) > horizon
        {
            later.last = later.last.min(horizon.max(self.signed.days.span().last));
        }
        Ok(length + self.continue_run(later, missed)?.days.count)
    }

    /// What `interval` is, with all its days, once `day` is signed.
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
        Ok(match (signed >= goal.days(), kept >= goal.days()) {
            (true, _) => Mark::Signed,
            (_, true) => Mark::Excused,
            _ => Mark::Missed,
        })
    }

    /// Whether a day is signed after `interval`: in the timeline's own key, or up to the end of the next interval that
    /// has not begun.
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
