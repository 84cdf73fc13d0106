//! Recognizes days that were unsigned, by comparing the timeline with the days that the ledger has seen.

use super::grants::Grants;
use super::review::{Occasion, Review};
use super::reward::{Kind, Reward};
use crate::calendar::{Date, Period};
use crate::timeline::{MAX_DAYS_AHEAD, OtherKeys, Position, Span, Timeline};

/// What a call signs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signs {
    /// The call is a gift, or its day is signed already.
    Nothing,
    /// A day, or under a goal a week or month, that has not been paid for.
    Anew,
    /// One that has been paid for. Other days were signed while it was missing, so its run may reach a new milestone.
    Again,
    /// A day that only restores the runs that the last call left. Old runs have no debts, so for an old day that is assumed.
    AsBefore,
}

impl Grants {
    pub(super) fn what_is_signed<K: OtherKeys>(
        &self,
        timeline: &mut Timeline<K>,
        occasion: &Occasion,
        review: &Review,
    ) -> Result<Signs, K::Error> {
        let is_seen = self.has_seen(occasion.day);
        let are_runs_as_before = || {
            let recent = &review.with_fact[self.count_older(timeline, &review.with_fact)..];
            recent.iter().map(|run| run.count).sum::<u64>()
                == self.lengths.iter().copied().map(u64::from).sum()
        };
        if occasion.new_run.is_none() {
            return Ok(Signs::Nothing);
        }
        if is_seen && (occasion.day < self.first_recent || are_runs_as_before()) {
            return Ok(Signs::AsBefore);
        }
        let is_paid = match timeline.rules.goal {
            None => is_seen,
            Some(_) => self.has_met_goal_before(timeline, occasion)?,
        };
        Ok(if is_paid { Signs::Again } else { Signs::Anew })
    }

    pub(super) fn has_seen(&self, day: Date) -> bool {
        self.seen.count(day, day) > 0
    }

    /// Whether the week or month of the call's day was paid for meeting the habit's goal, and has lost a day since.
    fn has_met_goal_before<K: OtherKeys>(
        &self,
        timeline: &mut Timeline<K>,
        occasion: &Occasion,
    ) -> Result<bool, K::Error> {
        let (day, rules) = (Position::of(occasion.day), timeline.rules);
        let (interval, is_for_streak) =
            (rules.interval_around(day), |reward: Reward| reward.kind != Kind::Month);
        Ok(self.was_paid(interval, rules.days_needed(day), occasion, is_for_streak)
            && self.has_lost_a_day(timeline, interval)?)
    }

    /// Whether the call's day is the one that earns the monthly `reward`.
    pub(super) fn completes_month<K: OtherKeys>(
        &self,
        timeline: &mut Timeline<K>,
        reward: Reward,
        occasion: &Occasion,
    ) -> Result<bool, K::Error> {
        let (month, needed) = (Span::of(Period::month_of(occasion.day)), reward.length.into());
        Ok(timeline.count(month)? + 1 == needed
            && !self.was_paid(month, needed, occasion, |other| other == reward))
    }

    /// Whether `span` has had `needed` signed days before, and a reward that `is_for_span` may have been granted for them.
    fn was_paid(
        &self,
        span: Span,
        needed: u64,
        occasion: &Occasion,
        is_for_span: impl Fn(Reward) -> bool,
    ) -> bool {
        let (first, last) = span.dates();
        self.seen.count(first, last) >= needed
            && (first < occasion.first_open() || self.log.rewards_within(first, last).any(is_for_span))
    }

    /// Whether the call signs a day that is not recent, in a run that has lost a day to `SIGN.DEL` or a TTL. Only recent
    /// runs have debts, so there is no telling what this one has been paid.
    pub(super) fn is_in_doubt<K: OtherKeys>(
        &self,
        timeline: &mut Timeline<K>,
        occasion: &Occasion,
    ) -> Result<bool, K::Error> {
        let run = occasion.new_run.filter(|_| occasion.day < self.first_recent);
        let Some((first, last)) = run.and_then(|run| run.first().zip(run.last())) else { return Ok(false) };
        // A lost day would be one of the breaks around the run.
        let end = timeline.rules.interval_around(last).last;
        let later = Span { first: end + 1, last: (end + MAX_DAYS_AHEAD).min(Position::of(Date::MAX)) };
        let break_before = timeline.run_ending_on(first - 1)?.broken_at;
        let break_after = timeline.continue_run(later, 0)?.broken_at.unwrap_or(end.min(later.last));
        self.has_lost_a_day(
            timeline,
            Span { first: break_before, last: timeline.rules.interval_around(break_after).last },
        )
    }

    /// Whether a day of `span` was seen signed, and is not signed now.
    fn has_lost_a_day<K: OtherKeys>(&self, timeline: &mut Timeline<K>, span: Span) -> Result<bool, K::Error> {
        let (first, last) = span.dates();
        Ok(self.seen.count(first, last)
            > timeline.count(Span { first: Position::of(first), last: Position::of(last) })?)
    }
}
