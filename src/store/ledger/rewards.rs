//! Grants the habit's `REWARDS`, once a write has recorded its fact.

use sign_core::calendar::Date;
use sign_core::formats::claim::{self, Judges};
use sign_core::grammar::{Clause, Clauses};
use sign_core::habit::rewards::{Grant, Grants, Kind, Occasion, Review, Reward};
use sign_core::ledger::{Field, MainRecord};
use sign_core::timeline::SignedDays;

use super::Ledger;
use super::facts::Replayed;
use super::fields::Record;
use crate::error::Result;
use crate::host::{Reply, Text};
use crate::request::latest_date;
use crate::store::history::Timeline;
use crate::store::timeline::TimelineKey;

/// The grants for one call's day.
pub struct Granted {
    now: Vec<Grant>,
    earlier: Vec<Grant>,
}

impl Granted {
    /// The fields that a reply gains.
    pub fn fields(self) -> [(&'static str, Reply); 2] {
        let list = |grants: Vec<Grant>| {
            Reply::Array(grants.iter().map(|grant| Reply::Bytes(grant.text())).collect())
        };
        [("rewards", list(self.now)), ("earlier_rewards", list(self.earlier))]
    }
}

impl Ledger<'_, '_> {
    /// Records the grants that the call's fact of `day` earns. `new_run` is the run through that day, if the call signs
    /// it. Returns `None` if the habit has no `REWARDS`.
    pub fn grant<'t>(
        &mut self,
        key: &'t TimelineKey,
        timeline: &mut Timeline<'t>,
        replayed: &mut Replayed,
        day: Date,
        new_run: Option<SignedDays>,
    ) -> Result<Option<Granted>> {
        let rules = key.request.rules.rules;
        let Some(rewards) = &rules.rewards else { return Ok(None) };
        let occasion = self.occasion(replayed, day, new_run);
        let mut grants = self.stored_grants()?;
        let (needs_archive, mut archive_record) = (grants.needs_archive(&occasion), None);
        if needs_archive
            && let Some((record, archive)) = self.fields.read(Field::Seen, Grants::parse_archive)?
        {
            grants.add_archive(&archive);
            archive_record = Some(record);
        }

        let stored = || {
            let record = self.main_record.as_ref().and_then(|record| MainRecord::parse(record.bytes()));
            let MainRecord { frozen, freezes, .. } = record.unwrap_or(MainRecord::NONE);
            (frozen, freezes.with_supply(rules.supply.clone()))
        };
        let first = grants.first_to_review(&occasion);
        let stored_goal = key.request.memory.and_then(|memory| memory.habit.as_ref()?.rules.for_runs().goal);
        let review = Review::new(timeline, first, &occasion, replayed.freezes.as_mut(), stored, stored_goal)?;
        // A reward for once in a lifetime has the record that `SIGN.CLAIM ... ONCE` keeps, so each respects the other.
        let row = self.fields.row;
        let claim_field =
            |reward: Reward| Text::new(claim::field(row, rules.counted(), reward.length.into()).as_bytes());
        let is_claimed = |reward| self.fields.hash.has_field(claim_field(reward).arg());
        let earlier = grants.made_for(&occasion, rewards);
        let now = grants.settle(timeline, rewards, &occasion, &review, is_claimed)?;

        for grant in now.iter().filter(|grant| grant.reward.kind == Kind::Once) {
            let judges = Judges(Clauses::of(&[Clause::Ledger]));
            let date = replayed.latest_check_in.map_or(day, |latest| latest.max(day));
            self.fields
                .set_other(claim_field(grant.reward), &claim::Grant { judges, date, token: None }.record());
        }
        let record = self.new_main_record.take().expect("the call has recorded its fact");
        self.new_main_record = Some(self.written.with_grants(record, &grants));
        if needs_archive && let Some(archive) = grants.archive_record() {
            self.fields.set(Field::Seen, archive_record, &archive);
        }
        Ok(Some(Granted { now, earlier }))
    }

    /// The grants that earlier calls made for `day`, for a write that is declined.
    pub fn grant_nothing(
        &self,
        key: &TimelineKey,
        replayed: &Replayed,
        day: Date,
    ) -> Result<Option<Granted>> {
        let Some(rewards) = &key.request.rules.rules.rewards else { return Ok(None) };
        let earlier = self.stored_grants()?.made_for(&self.occasion(replayed, day, None), rewards);
        Ok(Some(Granted { now: Vec::new(), earlier }))
    }

    fn stored_grants(&self) -> Result<Grants> {
        let record = self.main_record.as_ref().map_or(&[][..], Record::bytes);
        self.written.grants(record).ok_or_else(|| self.fields.foreign(Field::Freezes, record))
    }

    fn occasion(&self, replayed: &Replayed, day: Date, new_run: Option<SignedDays>) -> Occasion {
        Occasion {
            day,
            new_run,
            latest_check_in: replayed.latest_check_in,
            today: latest_date(self.hash().lock()),
        }
    }
}
