//! Records a check-in, a make-up or a gift in the ledger, together with the call's habit.
//!
//! Each first stores the fact, and then replays the open nights for its reply. Only the final nights are stored.

use sign_core::calendar::Date;
use sign_core::habit::{Copies, Freezes, Gift, Habit, OPEN_DAYS, Tokens};
use sign_core::ledger::Field;
use sign_core::timeline::Span;

use super::Ledger;
use super::fields::Record;
use crate::error::Result;
use crate::request::latest_date;
use crate::store::history::{History, Timeline};
use crate::store::signing::Signing;
use crate::store::timeline::TimelineKey;

impl Ledger<'_, '_> {
    /// Records the check-in of `signing`, and gives `timeline` its frozen days. With `may_be_future`, the day may not
    /// have begun, and then it makes no earlier day final.
    pub fn check_in(
        &mut self,
        signing: &Signing,
        history: &History,
        timeline: &mut Timeline,
        may_be_future: bool,
    ) -> Result<()> {
        let (key, day) = (&signing.timeline, signing.date());
        let (mut habit, today) =
            (habit_to_store(key), key.request.rules.ledger.expect("the call has a ledger").today);
        let latest = if may_be_future { day.min(today) } else { day };
        let is_latest = Some(latest) > habit.latest_check_in;
        if is_latest && habit.latest_check_in.is_some() {
            habit.fix();
        }
        habit.latest_check_in = habit.latest_check_in.max(Some(latest));
        habit.travels.forget_move_before(latest.plus(-OPEN_DAYS));

        let mut freezes = self.lend_freezes_if_daily(timeline);
        if let Some(freezes) = &mut freezes {
            freezes.check_in(day);
            // The first write to a ledger of version 1 may lack rules that the next one brings, so it leaves all open.
            if is_latest && !key.request.memory.is_some_and(|memory| memory.has_old_freezes) {
                freezes.replay_before(timeline, latest.plus(-OPEN_DAYS))?;
            }
        }
        self.store_signing(&mut habit, freezes.as_ref(), signing, history, timeline)?;
        freezes.map_or(Ok(()), |mut freezes| replay_for_reply(&mut freezes, timeline, &habit, day))
    }

    /// Records that the day of `signing` is made up `on` a later day, unless it is signed already. Also gives `timeline`
    /// its frozen days.
    pub fn make_up(
        &mut self,
        signing: &Signing,
        history: &History,
        timeline: &mut Timeline,
        on: Date,
    ) -> Result<()> {
        let mut habit = habit_to_store(&signing.timeline);
        let mut freezes = self.lend_freezes_if_daily(timeline);
        if let Some(freezes) = freezes.as_mut().filter(|_| signing.is_new()) {
            freezes.make_up(timeline, signing.date(), on)?;
        }
        self.store_signing(&mut habit, freezes.as_ref(), signing, history, timeline)?;
        freezes.map_or(Ok(()), |mut freezes| replay_for_reply(&mut freezes, timeline, &habit, on))
    }

    /// Records `gift`. Returns the change that it made to the stock on its day, and the stock after every known fact.
    pub fn give(&mut self, key: &TimelineKey, timeline: &mut Timeline, gift: Gift) -> Result<(i64, u32)> {
        let mut habit = habit_to_store(key);
        // A user who checks in and gets freezes counts days, and a later `PER` would take the freezes away.
        habit.rules.is_unit_fixed |= habit.latest_check_in.is_some();
        let stored = gift.token.map_or(Ok(None), |_| self.fields.read(Field::Gift, Tokens::parse))?;
        let (record, mut tokens) =
            stored.map_or((None, Tokens::default()), |(record, tokens)| (Some(record), tokens));

        let mut freezes = self.lend_freezes(timeline);
        let added = freezes.give(timeline, &mut tokens, gift, habit.latest_check_in)??;
        self.store_main_record(&habit, Some(&freezes), timeline);
        // After `REBIND` the copies may have changed.
        if let Some(copied) = key.request.memory.and_then(|memory| memory.copied.as_ref()) {
            self.store_copies(&copied.copies)?;
        }
        if gift.token.is_some() {
            self.fields.set(Field::Gift, record.as_ref(), &tokens.record());
        }
        replay_for_reply(&mut freezes, timeline, &habit, gift.day)?;
        Ok((added, freezes.stock()))
    }

    /// With a goal no day is frozen, and the stored freezes are left as they are.
    fn lend_freezes_if_daily(&mut self, timeline: &mut Timeline) -> Option<Freezes> {
        timeline.rules.goal.is_none().then(|| self.lend_freezes(timeline))
    }

    /// Stores the habit, the freezes and the copies of a call that signs.
    fn store_signing(
        &mut self,
        habit: &mut Habit,
        freezes: Option<&Freezes>,
        signing: &Signing,
        history: &History,
        timeline: &mut Timeline,
    ) -> Result<()> {
        let memory = signing.timeline.request.memory.expect("the call has a ledger");
        // The user's first check-in decides what a missing clause means. If the user has signed before, this call may come
        // from a service that relies on a habit that isn't stored yet. The check-in of a second day then decides.
        if !habit.binding.is_fixed && !memory.has_old_freezes && !has_signed_before(signing, timeline)? {
            habit.fix();
        }
        let expiry = history.last_expiry().max(signing.new_expiry());
        habit.keys_expire |= expiry.is_some();
        if let Some(latest) = habit.latest_check_in.filter(|_| habit.keeps_copies()) {
            let first = freezes.map_or(latest, Freezes::day).min(latest.plus(-Copies::LEAST_DAYS));
            let last = latest.max(signing.date().min(latest_date(self.hash().lock())));
            let mut copies = Copies::renewed(
                memory.copied.as_ref().map(|copied| &copied.copies),
                timeline,
                signing.date(),
                first..=last,
            )?;
            copies.note_expiry(expiry);
            habit.keys_expire |= copies.has_expired_days();
            self.store_copies(&copies)?;
        }
        self.store_main_record(habit, freezes, timeline);
        Ok(())
    }

    fn store_copies(&mut self, copies: &Copies) -> Result<()> {
        // Before the first copy, make sure that the field doesn't hold something else.
        if self.days_record.is_none() {
            self.days_record = self.fields.read(Field::Days, Copies::parse)?.map(|(record, _)| record);
        }
        self.fields.set(Field::Days, self.days_record.as_ref(), &copies.record());
        Ok(())
    }

    /// Stores `habit` with `freezes` and the frozen days of `timeline`, or without `freezes` with the ledger's own.
    fn store_main_record(&mut self, habit: &Habit, freezes: Option<&Freezes>, timeline: &Timeline) {
        let (frozen, freezes) =
            freezes.map_or((&self.frozen, &self.freezes), |freezes| (&timeline.excuses.frozen, freezes));
        let old = self.main_record.as_ref();
        let record = self.written.record(old.map_or(&[], Record::bytes), frozen, freezes, habit);
        self.fields.set(Field::Freezes, old, &record);
    }
}

/// Whether the day of `signing` is signed already, or an earlier one that is recent or in the same key.
fn has_signed_before(signing: &Signing, timeline: &mut Timeline) -> Result<bool> {
    let first = signing.timeline.days.span().first.min(signing.day - Copies::LEAST_DAYS);
    Ok(timeline.count(Span { first, last: signing.day })? > 0)
}

fn habit_to_store(key: &TimelineKey) -> Box<Habit> {
    key.request
        .memory
        .and_then(|memory| memory.habit_to_store.take())
        .expect("the command stores the habit, once")
}

/// Replays the nights before `day`, or before the latest day on which the ledger knows of a fact.
///
/// A write takes its caller's word for what day it is, and not the server's clock, so a history can be replayed.
fn replay_for_reply(freezes: &mut Freezes, timeline: &mut Timeline, habit: &Habit, day: Date) -> Result<()> {
    let end = day.max(freezes.last_fact_day()).max(habit.latest_check_in.unwrap_or(day));
    freezes.replay_before(timeline, end)
}
