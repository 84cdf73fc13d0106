//! Records a check-in, a make-up or a gift in the ledger, together with the call's habit.
//!
//! Each first stores the fact, and then replays the open nights for its reply. Only the final nights are stored.

use sign_core::calendar::Date;
use sign_core::habit::{Copies, Freezes, Gift, Habit, OPEN_DAYS, Rules, Tokens};
use sign_core::ledger::Field;
use sign_core::timeline::Span;

use super::Ledger;
use crate::error::Result;
use crate::request::latest_date;
use crate::store::history::{History, Timeline};
use crate::store::signing::Signing;
use crate::store::timeline::TimelineKey;

/// A user's freezes and habit, once a write has replayed the open days.
pub struct Replayed {
    /// The state after the latest known fact. `None` if the habit has a goal, and so no freezes.
    pub freezes: Option<Freezes>,
    /// The stock for the reply.
    pub stock: u32,
    /// The habit as the write leaves it.
    pub habit: Box<Habit>,
}

impl Replayed {
    /// Replays `freezes` up to `day`, or to the latest day on which the ledger knows of a fact. The stock is that on the
    /// day of the latest check-in.
    ///
    /// A write takes its caller's word for what day it is, and not the server's clock, so a history can be replayed.
    fn up_to(
        day: Date,
        mut freezes: Option<Freezes>,
        timeline: &mut Timeline,
        habit: Box<Habit>,
    ) -> Result<Self> {
        let mut stock = 0;
        if let Some(freezes) = &mut freezes {
            freezes.replay_into(timeline, habit.latest_check_in.unwrap_or(day))?;
            stock = freezes.stock_that_day();
            freezes.replay_into(timeline, day.max(freezes.last_fact_day()))?;
        }
        Ok(Self { freezes, stock, habit })
    }
}

impl Ledger<'_, '_> {
    /// Records the check-in of `signing`, and gives `timeline` its frozen days. With `may_be_future`, the day may not
    /// have begun, and then it makes no earlier day final.
    pub fn check_in(
        &mut self,
        signing: &Signing,
        history: &History,
        timeline: &mut Timeline,
        may_be_future: bool,
    ) -> Result<Replayed> {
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

        habit.rules.start_supply_by(latest, self.freezes.day());
        let mut freezes = self.lend_freezes_if_daily(timeline, &habit.rules);
        if let Some(freezes) = &mut freezes {
            freezes.check_in(day);
            // The first write to a ledger of version 1 may lack rules that the next one brings, so it leaves all open.
            if is_latest && !key.request.memory.is_some_and(|memory| memory.has_old_freezes) {
                freezes.replay_before(timeline, latest.plus(-OPEN_DAYS))?;
            }
        }
        self.store_signing(&mut habit, freezes.as_ref(), signing, history, timeline)?;
        Replayed::up_to(day, freezes, timeline, habit)
    }

    /// Records that the day of `signing` is made up `on` a later day, unless it is signed already. Also gives `timeline`
    /// its frozen days.
    pub fn make_up(
        &mut self,
        signing: &Signing,
        history: &History,
        timeline: &mut Timeline,
        on: Date,
    ) -> Result<Replayed> {
        let mut habit = habit_to_store(&signing.timeline);
        habit.rules.start_supply_by(on, self.freezes.day());
        let mut freezes = self.lend_freezes_if_daily(timeline, &habit.rules);
        if let Some(freezes) = freezes.as_mut().filter(|_| signing.is_new()) {
            freezes.make_up(timeline, signing.date(), on)?;
        }
        self.store_signing(&mut habit, freezes.as_ref(), signing, history, timeline)?;
        Replayed::up_to(on, freezes, timeline, habit)
    }

    /// Gives `timeline` its frozen days, for a write `on` this day that is declined. The ledger must not be written then.
    pub fn decline(&mut self, key: &TimelineKey, timeline: &mut Timeline, on: Date) -> Result<Replayed> {
        let habit = habit_to_store(key);
        let freezes = self.lend_freezes_if_daily(timeline, &habit.rules);
        Replayed::up_to(on, freezes, timeline, habit)
    }

    /// Records `gift`. Returns the change that it made to the stock on its day, and the freezes with the stock after
    /// every known fact.
    pub fn give(
        &mut self,
        key: &TimelineKey,
        timeline: &mut Timeline,
        gift: Gift,
    ) -> Result<(i64, Replayed)> {
        let mut habit = habit_to_store(key);
        // A user who checks in and gets freezes counts days, and a later `PER` would take the freezes away.
        habit.rules.is_unit_fixed |= habit.latest_check_in.is_some();
        let stored = gift.token.map_or(Ok(None), |_| self.fields.read(Field::Gift, Tokens::parse))?;
        let (record, mut tokens) =
            stored.map_or((None, Tokens::default()), |(record, tokens)| (Some(record), tokens));

        if gift.count != 0 {
            habit.rules.start_supply_by(gift.day, self.freezes.day());
        }
        let mut freezes = self.lend_freezes(timeline, &habit.rules);
        let added = freezes.give(timeline, &mut tokens, gift, habit.latest_check_in)??;
        self.store_main_record(&habit, Some(&freezes), timeline);
        // After `REBIND` the copies may have changed.
        if let Some(copied) = key.request.memory.and_then(|memory| memory.copied.as_ref()) {
            self.store_copies(&copied.copies)?;
        }
        if gift.token.is_some() {
            self.fields.set(Field::Gift, record, &tokens.record());
        }
        let replayed = Replayed::up_to(gift.day, Some(freezes), timeline, habit)?;
        Ok((added, Replayed { stock: replayed.freezes.as_ref().map_or(0, Freezes::stock), ..replayed }))
    }

    /// With a goal no day is frozen, and the stored freezes are left as they are.
    fn lend_freezes_if_daily(&mut self, timeline: &mut Timeline, rules: &Rules) -> Option<Freezes> {
        rules.goal.is_none().then(|| self.lend_freezes(timeline, rules))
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
        let old = match self.days_record.take() {
            None => self.fields.read(Field::Days, Copies::parse)?.map(|(record, _)| record),
            read => read,
        };
        self.fields.set(Field::Days, old, &copies.record());
        Ok(())
    }

    /// Stores `habit` with `freezes` and the frozen days of `timeline`, or without `freezes` with the ledger's own.
    fn store_main_record(&mut self, habit: &Habit, freezes: Option<&Freezes>, timeline: &Timeline) {
        let (frozen, freezes) =
            freezes.map_or((&self.frozen, &self.freezes), |freezes| (&timeline.excuses.frozen, freezes));
        self.new_main_record = Some(self.written.record(self.stored_main_record(), frozen, freezes, habit));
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
