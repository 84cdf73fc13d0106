//! Keeps `REWARDS` and `SIGN.CLAIM` from paying the same thing, when an application moves a reward between them.
//!
//! Both use the records of claims in the ledger. A claim is refused while its reward is listed, so most rewards need a
//! record only once they leave the list.

use sign_core::calendar::{Date, Day, Period};
use sign_core::formats::claim::{self, Counted, Judges, Multiple, RangeGrant, RecurringGrant};
use sign_core::grammar::{Clause, Clauses};
use sign_core::habit::Rules;
use sign_core::habit::rewards::{Grant, Kind, Review, Reward};
use sign_core::timeline::Span;

use super::Ledger;
use crate::error::Result;
use crate::host::Text;
use crate::store::history::Timeline;
use crate::store::timeline::TimelineKey;

impl Ledger<'_, '_> {
    /// Whether the ledger has a record that `reward` was paid.
    pub(super) fn has_claim(&self, reward: Reward, rules: &Rules) -> bool {
        self.hash().has_field(self.claim_field(reward, rules).arg())
    }

    /// Records each of `grants` that is for once in a lifetime, and what the rewards that the call drops from the list have
    /// earned so far. `today` is the latest day that the call knows of.
    pub(super) fn record_claims(
        &mut self,
        key: &TimelineKey,
        timeline: &mut Timeline,
        review: &Review,
        grants: &[Grant],
        today: Date,
    ) -> Result<()> {
        let (rules, judges, token) = (key.request.rules.rules, Judges(Clauses::of(&[Clause::Ledger])), None);
        let stored = key.request.memory.and_then(|memory| memory.habit.as_ref()?.rules.rewards.as_deref());
        let is_dropped =
            |reward: &&Reward| rules.rewards.as_ref().is_some_and(|listed| !listed.contains(reward));
        for &reward in stored.unwrap_or_default().iter().filter(is_dropped) {
            let run = review.latest_run_before().filter(|&(_, length)| length >= reward.length.into());
            let record = match (reward.kind, run) {
                (Kind::Streak, Some((date, _))) => claim::Grant { judges, date, token }.record(),
                (Kind::Every, Some((date, length))) => {
                    RecurringGrant { judges, multiple: Multiple { date, length }, token }.record()
                }
                (Kind::Month, _) => {
                    let (from, to) = (Period::month_of(today).first(), Period::month_of(today).last());
                    let [first, last] = [from, to].map(|date| key.days.position_anywhere(Day::Date(date)));
                    if timeline.count(Span { first, last })? < reward.length.into() {
                        continue;
                    }
                    RangeGrant { from: Some(from), to, token }.record()
                }
                _ => continue,
            };
            self.fields.set_other(self.claim_field(reward, rules), &record);
        }
        for grant in grants.iter().filter(|grant| grant.reward.kind == Kind::Once) {
            let record = claim::Grant { judges, date: today, token }.record();
            self.fields.set_other(self.claim_field(grant.reward, rules), &record);
        }
        Ok(())
    }

    fn claim_field(&self, reward: Reward, rules: &Rules) -> Text {
        let (kind, counted) = match reward.kind {
            Kind::Streak | Kind::Once => (claim::Kind::Streak, rules.counted()),
            Kind::Every => (claim::Kind::Every, rules.counted()),
            Kind::Month => (claim::Kind::ByCount, Counted::Days),
        };
        Text::new(&kind.field(claim::field(self.fields.row, counted, reward.length.into()), None))
    }
}
