//! Grants the habit's `REWARDS`, once a write has recorded its fact.

use sign_core::calendar::Date;
use sign_core::habit::rewards::{Grant, Grants, Occasion, Review};
use sign_core::ledger::{Field, MainRecord};
use sign_core::timeline::SignedDays;

use super::Ledger;
use super::facts::Replayed;
use crate::error::Result;
use crate::host::Reply;
use crate::request::latest_date;
use crate::store::history::{History, Timeline};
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
    pub fn grant(
        &mut self,
        history: &History,
        timeline: &mut Timeline,
        replayed: &mut Replayed,
        day: Date,
        new_run: Option<SignedDays>,
    ) -> Result<Option<Granted>> {
        let key = history.own;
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

        let review = self.review(history, timeline, replayed, &grants, &occasion)?;
        let earlier = grants.made_for(&occasion, rewards);
        let now =
            grants.settle(timeline, rewards, &occasion, &review, |reward| self.has_claim(reward, rules))?;

        self.record_claims(
            key,
            timeline,
            &review,
            &now,
            occasion.latest_check_in.map_or(day, |latest| latest.max(day)),
        )?;
        let record = self.new_main_record.take().expect("the call has recorded its fact");
        self.new_main_record = Some(self.written.with_grants(record, &grants));
        if needs_archive && let Some(archive) = grants.archive_record() {
            self.fields.set(Field::Seen, archive_record, &archive);
        }
        Ok(Some(Granted { now, earlier }))
    }

    /// The recent runs, in `timeline` and as they were before this call.
    fn review(
        &self,
        history: &History,
        timeline: &mut Timeline,
        replayed: &mut Replayed,
        grants: &Grants,
        occasion: &Occasion,
    ) -> Result<Review> {
        let rules = history.own.request.rules.rules;
        let habit = history.own.request.memory.and_then(|memory| memory.habit.as_deref());
        // Newly excused days are facts, if they are recent. And another `ATLEAST` may make the current week meet its goal.
        let old_excused = habit.filter(|habit| habit.rules.excused != rules.excused).map(|habit| {
            let stored = habit.rules.excusing(&habit.travels.skipped).excused;
            rules.excused.replaced_from(grants.first_recent(), &stored)
        });
        let old_excused = old_excused.as_ref().unwrap_or(&rules.excused);
        let old_goal = habit.and_then(|habit| habit.rules.for_runs().goal).or(timeline.rules.goal);
        let changes_rules = *old_excused != rules.excused || old_goal != timeline.rules.goal;

        let without_fact = || {
            let record = MainRecord::parse(self.stored_main_record());
            let (MainRecord { frozen, freezes, .. }, mut timeline) =
                (record.unwrap_or(MainRecord::NONE), history.timeline());
            (timeline.excuses.dates, timeline.rules.goal) = (old_excused, old_goal);
            if old_goal.is_none() {
                timeline.excuses.frozen = frozen;
            }
            (timeline, freezes.with_supply(habit.map_or(rules, |habit| &habit.rules).supply.clone()))
        };
        let days = grants.days_to_review(occasion);
        Review::new(timeline, replayed.freezes.as_mut(), days, occasion, changes_rules, without_fact)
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
        let record = self.stored_main_record();
        self.written.grants(record).ok_or_else(|| self.fields.foreign(Field::Freezes, record))
    }

    fn occasion(&self, replayed: &Replayed, day: Date, new_run: Option<SignedDays>) -> Occasion {
        Occasion {
            day,
            new_run,
            latest_check_in: replayed.habit.latest_check_in,
            today: latest_date(self.hash().lock()),
        }
    }
}
