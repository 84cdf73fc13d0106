//! Plans to clear the user's bits on the walls. The user's timelines are used to confirm that the ID and the walls are
//! the right ones.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, ensure};
use sign_core::UserId;
use sign_core::calendar::Date;
use sign_core::number::digits;

use super::plan::Plan;
use super::timelines::History;
use crate::dates::Days;
use crate::keys::{User, Walls};
use crate::server::BATCH;

/// How closely the walls must agree with the user's timelines.
pub enum Agreement<'a> {
    /// The walls and the user's timeline must agree on every day, because the user's name is only assumed to be their
    /// ID.
    OnEveryDay(&'a History),
    /// The walls and the user's timeline must agree on at least one day. The ID comes from the ID map, but the walls
    /// may be those of another bucket.
    OnSomeDay(&'a History),
    Unchecked,
}

impl Plan<'_> {
    /// Plans to clear the user's bit on each wall that has it.
    pub(super) fn add_walls(&mut self, walls: &Walls, agreement: Agreement) -> Result<()> {
        let existing: BTreeSet<_> =
            walls.existing(Days::until_ten_years_ahead(), &mut self.server)?.into_iter().collect();
        // A typo in `--walls` must stop the erasure, because the user's bits can't be found once the ID is deleted from
        // the map.
        ensure!(!existing.is_empty(), "no key matches the pattern of the walls; check --walls");
        let calls = existing.iter().map(|&date| walls.call("SIGN.GET", &self.user, date));
        let is_on: Vec<bool> = self.server.query_all(calls).context("can't read a wall")?;
        let dates: BTreeSet<_> =
            existing.iter().zip(is_on).filter_map(|(&date, is_on)| is_on.then_some(date)).collect();
        self.check_allowed(dates.iter().copied())?;
        self.check_no_other_padding(
            walls.names_with_other_padding(Days::until_ten_years_ahead()),
            "--walls",
        )?;
        match agreement {
            Agreement::OnEveryDay(history) => self.check_agreement(walls, &existing, &dates, history)?,
            Agreement::OnSomeDay(history) => ensure!(
                !dates.is_empty() || history.signed.is_disjoint(&existing),
                "the user signed days that have walls, but is on none of those walls; check --walls, or give \
                 --no-walls if the user really is on no wall"
            ),
            Agreement::Unchecked => {}
        }
        for date in dates {
            let description = format!("clear the ID {}", self.user.dense_id().0);
            self.add(&mut walls.call("SIGN.DEL", &self.user, date), &walls.name(date), description);
        }
        Ok(())
    }

    /// Fails if the user's bits on the walls differ from their timelines. This catches a forgotten `--ids` where names
    /// are numbers: the bit at the user's number then belongs to another user.
    fn check_agreement(
        &mut self,
        walls: &Walls,
        existing: &BTreeSet<Date>,
        on_walls: &BTreeSet<Date>,
        history: &History,
    ) -> Result<()> {
        let id = self.user.dense_id().0;
        let contradiction = |date: &Date| {
            anyhow!(
                "the user's timeline and bit {id} of the walls differ on {date}, so that bit may be another user's; give \
                 --ids if SIGN.ID maps the names, or check --base, or give --no-ids if {id} is the user's dense ID"
            )
        };
        let has_key = |date: &&Date| history.periods.iter().any(|days| days.contains(**date));
        let differs = |date: &&Date| on_walls.contains(date) != history.signed.contains(date);
        if let Some(date) = existing.iter().filter(has_key).find(differs) {
            return Err(contradiction(date));
        }
        // A day may be on a wall and have no timeline, because the key has expired or an interrupted run deleted it.
        // Other users' timelines must then show that names are IDs.
        match on_walls.iter().find(|date| !has_key(date)) {
            Some(date) if !self.names_of_a_sample_are_ids(walls, existing)? => Err(contradiction(date)),
            _ => Ok(()),
        }
    }

    /// Whether a sample of timelines shows that names are IDs: some of their signed days have walls, and each of those
    /// walls has the bit at the user's number.
    fn names_of_a_sample_are_ids(&mut self, walls: &Walls, existing: &BTreeSet<Date>) -> Result<bool> {
        let mut calls = Vec::new();
        for timeline in self.sample_of_timelines(self.keys.timelines()?)? {
            let Some(id) = digits(&timeline.user.name) else { return Ok(false) };
            let (user, dates) = (User::numbered(UserId(id as u64)), timeline.signed(Days::ALL));
            let dates = dates.filter(|date| existing.contains(date)).take(BATCH);
            calls.extend(dates.map(|date| walls.call("SIGN.GET", &user, date)));
        }
        let bits = self.server.pipeline::<bool>(calls)?;
        Ok(!bits.is_empty() && bits.iter().all(|bit| matches!(bit, Ok(true))))
    }
}
