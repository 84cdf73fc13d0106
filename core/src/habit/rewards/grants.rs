//! What a ledger remembers about rewards, and how it decides on a call's grants.

use std::ops::RangeInclusive;

use super::debts::{Change, Debts};
use super::log::Log;
use super::review::{Occasion, Review};
use super::reward::{Grant, Kind, Reward};
use crate::bits::first_bits;
use crate::calendar::{Date, DateBits, Period};
use crate::habit::{Copies, OPEN_DAYS};
use crate::timeline::{MAX_DAYS_AHEAD, OtherKeys, Position, SignedDays, Span, Timeline};

/// How many days before the latest check-in are recent. Once they are too many, the oldest are archived in one step, so
/// that most check-ins neither read nor write the archive. A ledger's copies cover them all.
const RECENT_DAYS: RangeInclusive<i64> = OPEN_DAYS + 10..=Copies::LEAST_DAYS;

/// How far back to look for an earlier streak that has already earned a reward for once in a lifetime: ten years.
const LIFETIME_DAYS: i64 = 3653;

/// What a ledger remembers in order to pay each reward exactly once.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grants {
    /// The first recent day.
    pub(crate) first_recent: Date,
    /// The length of each run with a recent day, as the last call left them.
    pub(crate) lengths: Vec<u32>,
    /// The days that any call has seen signed. Those that are not recent are stored apart, in the *archive*, and are here
    /// only after [`Grants::add_archive`].
    pub(crate) seen: DateBits,
    pub(crate) log: Log,
    pub(crate) debts: Debts,
}

impl Grants {
    /// The state before a ledger's first call with `REWARDS`.
    pub const NONE: Self = Self {
        first_recent: Date::MAX,
        lengths: Vec::new(),
        seen: DateBits::EMPTY,
        log: Log(Vec::new()),
        debts: Debts(Vec::new()),
    };

    /// Whether [`Grants::settle`] needs the archive, which must then be stored again too.
    pub fn needs_archive(&self, occasion: &Occasion) -> bool {
        // The day's week or month may begin up to 30 days earlier.
        occasion.day.plus(-30) < self.first_recent || self.first_recent_after(occasion) != self.first_recent
    }

    /// The days for which [`Grants::settle`] needs a [`Review`].
    pub fn days_to_review(&self, occasion: &Occasion) -> RangeInclusive<Date> {
        let last_seen = self.seen.ends().map_or(Date::MIN, |(_, last)| Date::MIN.plus(last));
        let first = self.first_recent.min(self.first_recent_after(occasion)).min(occasion.day);
        first..=occasion.today.max(last_seen)
    }

    /// The first day that is recent before the call.
    pub fn first_recent(&self) -> Date {
        self.first_recent
    }

    /// The first day that is recent after the call. Until the first check-in no day is final, so it only moves back.
    fn first_recent_after(&self, occasion: &Occasion) -> Date {
        let latest = occasion.latest_check_in.unwrap_or(occasion.day.min(occasion.today));
        match latest.days_since(self.first_recent) {
            days if RECENT_DAYS.contains(&days) => self.first_recent,
            days if days > *RECENT_DAYS.end() && occasion.latest_check_in.is_none() => self.first_recent,
            _ => latest.plus(-RECENT_DAYS.start()),
        }
    }

    /// The grants that calls have made for the day of `occasion`, unless it is final.
    pub fn made_for(&self, occasion: &Occasion, rewards: &[Reward]) -> Vec<Grant> {
        if occasion.day < occasion.first_open() {
            Vec::new()
        } else {
            self.log.grants_for(occasion.day, rewards)
        }
    }

    /// Records and returns the grants of `rewards` that `occasion` earns. `is_claimed` tells whether the ledger has
    /// another record that a reward for once in a lifetime was paid.
    pub fn settle<K: OtherKeys>(
        &mut self,
        timeline: &mut Timeline<K>,
        rewards: &[Reward],
        occasion: &Occasion,
        review: &Review,
        is_claimed: impl Fn(Reward) -> bool,
    ) -> Result<Vec<Grant>, K::Error> {
        let were_days_added = self.see_signed_days(timeline, occasion, review)?;
        let (signs, is_day_seen) =
            (occasion.new_run.is_some(), self.seen.count(occasion.day, occasion.day) > 0);
        let after = lengths_of(&review.with_fact);
        // Signing a day again may only restore the runs that the last call left. Old runs have no debts, so for an old
        // day that is assumed.
        let is_restoring = signs
            && is_day_seen
            && (occasion.day < self.first_recent || {
                let recent = &after[self.count_older(timeline, &review.with_fact)..];
                Change { before: &self.lengths, after: recent }.growth(1) == 0
            });
        let without_fact = if is_restoring { &review.with_fact } else { &review.without_fact };
        let before = self.catch_up(timeline, without_fact, rewards, were_days_added);
        let change = Change { before: &before, after: &after };
        let signs_again = signs
            && !is_restoring
            && match timeline.rules.goal {
                None => is_day_seen,
                Some(_) => self.has_met_goal_before(timeline, occasion)?,
            };
        let is_in_doubt = self.is_in_doubt(timeline, occasion)?;

        // The log has forgotten the grants for a final day that was signed, so their text could be repeated.
        let is_forgotten = is_day_seen && occasion.day < occasion.first_open();
        let grant_day = occasion.latest_check_in.filter(|_| is_forgotten).unwrap_or(occasion.day);
        let mut grants = Vec::new();
        for &reward in rewards {
            let count = match reward.kind {
                Kind::Month => {
                    u32::from(signs && !is_restoring && self.completes_month(timeline, reward, occasion)?)
                }
                _ if is_in_doubt && reward.length > 1 => 0,
                Kind::Once => u32::from(
                    change.gain(reward) > 0
                        && !is_claimed(reward)
                        && !has_earlier_run(timeline, review, reward)?,
                ),
                _ if signs_again && reward.length == 1 => {
                    self.debts.note(reward, change);
                    0
                }
                Kind::Streak | Kind::Every => self.debts.settle(reward, change, signs_again),
            };
            grants.extend(self.log.add(reward, grant_day, count));
        }

        if signs {
            self.seen.add_word(occasion.day.number(), first_bits(1));
        }
        self.log.forget_before(occasion.first_open(), &self.seen);
        self.first_recent = self.first_recent_after(occasion);
        self.lengths = after;
        self.lengths.drain(..self.count_older(timeline, &review.with_fact));
        Ok(grants)
    }

    /// Adds the days of the archive to those that have been seen.
    pub fn add_archive(&mut self, archive: &DateBits) {
        archive.words().for_each(|(first, days)| self.seen.add_word(first, days));
    }

    /// Notes the days that are signed, however they were signed. With the archive, that includes all of the oldest run.
    /// Returns whether any is new, and so was signed by another command.
    fn see_signed_days<K: OtherKeys>(
        &mut self,
        timeline: &mut Timeline<K>,
        occasion: &Occasion,
        review: &Review,
    ) -> Result<bool, K::Error> {
        let first = match self.needs_archive(occasion) {
            true => review.with_fact.iter().filter_map(|run| run.first()).fold(review.span.first, Ord::min),
            false => Position::of(self.first_recent),
        };
        let span = timeline.signed.stored_part(Span { first, last: review.span.last });
        let mut is_any_new = false;
        timeline.each_period_until(span, |period| {
            for word in period.words() {
                let new_days = word.signed & !self.seen.word_at(word.first.0);
                self.seen.add_word(word.first.0, new_days);
                is_any_new |= new_days != 0;
            }
            false
        })?;
        Ok(is_any_new)
    }

    /// The number of `runs` that have no recent day. They come first.
    fn count_older<K>(&self, timeline: &Timeline<K>, runs: &[SignedDays]) -> usize {
        let first_recent = timeline.rules.interval_around(Position::of(self.first_recent)).first;
        runs.partition_point(|run| run.last() < Some(first_recent))
    }

    /// Accounts for what other commands have changed since the last call, given the `runs` without this call's fact.
    /// Returns the lengths from which the call's earnings count.
    ///
    /// Signing or unsigning days pays nothing, and neither does a new rule. But a day that was added to the `SKIP` key is a
    /// fact, and this call is the first that can pay for it.
    fn catch_up<K>(
        &mut self,
        timeline: &Timeline<K>,
        runs: &[SignedDays],
        rewards: &[Reward],
        were_days_added: bool,
    ) -> Vec<u32> {
        let (mut lengths, older) = (lengths_of(runs), self.count_older(timeline, runs));
        let since_last_call = Change { before: &self.lengths, after: &lengths[older..] };
        if timeline.excuses.skip.is_some() && !were_days_added && since_last_call.growth(1) == 0 {
            lengths.truncate(older);
            lengths.extend_from_slice(&self.lengths);
        } else if since_last_call.before != since_last_call.after {
            for &reward in rewards.iter().filter(|reward| matches!(reward.kind, Kind::Streak | Kind::Every)) {
                self.debts.note(reward, since_last_call);
            }
        }
        lengths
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
        Ok(rules.goal.is_some()
            && self.was_paid(interval, rules.days_needed(day), occasion, is_for_streak)
            && self.has_lost_a_day(timeline, interval)?)
    }

    /// Whether the call's day is the one that earns the monthly `reward`.
    fn completes_month<K: OtherKeys>(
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
    fn is_in_doubt<K: OtherKeys>(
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

fn lengths_of(runs: &[SignedDays]) -> Vec<u32> {
    runs.iter().map(|run| run.count as u32).collect()
}

/// Whether a run before those of `review` is long enough for `reward`.
fn has_earlier_run<K: OtherKeys>(
    timeline: &mut Timeline<K>,
    review: &Review,
    reward: Reward,
) -> Result<bool, K::Error> {
    let first = (review.span.first - LIFETIME_DAYS).max(timeline.signed.days.whole_timeline().first);
    let earlier = Span { first, last: review.span.first - 1 };
    Ok(!earlier.is_empty() && timeline.has_run(earlier, reward.length.into())?)
}
