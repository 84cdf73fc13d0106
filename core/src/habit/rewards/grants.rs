//! What a ledger remembers about rewards, and how it decides on a call's grants.

use std::ops::RangeInclusive;

use super::debts::{Change, Debts};
use super::log::Log;
use super::review::{Occasion, Review};
use super::reward::{Grant, Kind, Reward};
use super::undone::Signs;
use crate::bits::first_bits;
use crate::calendar::{Date, DateBits};
use crate::habit::{Copies, OPEN_DAYS};
use crate::timeline::{OtherKeys, Position, SignedDays, Span, Timeline};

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
        let signs = self.what_is_signed(timeline, occasion, review)?;
        let without_fact = if signs == Signs::AsBefore { &review.with_fact } else { &review.without_fact };
        let before = self.catch_up(timeline, without_fact, rewards, were_days_added);
        let after = lengths_of(&review.with_fact);
        let change = Change { before: &before, after: &after };
        let is_in_doubt = self.is_in_doubt(timeline, occasion)?;

        // The log has forgotten the grants for a final day that was signed, so their text could be repeated.
        let is_forgotten = occasion.day < occasion.first_open() && self.has_seen(occasion.day);
        let grant_day = occasion.latest_check_in.filter(|_| is_forgotten).unwrap_or(occasion.day);
        let mut grants = Vec::new();
        for &reward in rewards {
            let count = match reward.kind {
                Kind::Month if matches!(signs, Signs::Nothing | Signs::AsBefore) => 0,
                Kind::Month => self.completes_month(timeline, reward, occasion)?.into(),
                _ if is_in_doubt && reward.length > 1 => 0,
                Kind::Once => u32::from(
                    change.gain(reward) > 0
                        && !is_claimed(reward)
                        && !has_earlier_run(timeline, review, reward)?,
                ),
                _ if signs == Signs::Again && reward.length == 1 => {
                    self.debts.note(reward, change);
                    0
                }
                Kind::Streak | Kind::Every => self.debts.settle(reward, change, signs == Signs::Again),
            };
            grants.extend(self.log.add(reward, grant_day, count));
        }

        if signs != Signs::Nothing {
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
    pub(super) fn count_older<K>(&self, timeline: &Timeline<K>, runs: &[SignedDays]) -> usize {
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
