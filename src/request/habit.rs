//! Merges a call's rules and time zone with the habit that its ledger has stored.

use std::borrow::Cow;
use std::rc::Rc;

use sign_core::calendar::{Date, Weekdays};
use sign_core::grammar::Clause;
use sign_core::habit::{Binding, GivenRules, Habit, Moment, Rules, Supply, Travels};

use super::calendar::Calendar;
use super::call::Call;
use super::clock::latest_date;
use super::recalled::Memory;
use crate::error::{Error, Result, error};
use crate::messages;

/// How a call that applies rules uses its ledger.
#[derive(Clone, Copy)]
pub struct LedgerUse {
    /// The first day that is not over: today by the call's clock, or the day of the latest check-in if that is later.
    /// Only earlier days can use up freezes.
    pub today: Date,
    /// Whether the call asks in the habit's own unit. If not, it is another question about the same days, and only its
    /// own rules apply.
    pub is_own_unit: bool,
}

/// The rules for a call with a ledger: the stored ones, as `given` changes them. For a command that stores the habit, this
/// also leaves the new one in `memory`.
pub fn merge<'a>(
    call: &Call<'a>,
    calendar: &Calendar<'a>,
    memory: &'a Memory,
    given: GivenRules,
) -> Result<(&'a Rules, LedgerUse)> {
    let (stored, stores_habit) = (memory.habit.as_deref(), calendar.recalled.role.stores_habit());
    let (latest_check_in, today) = (stored.and_then(|habit| habit.latest_check_in), calendar.clock.today()?);
    let today = today.max(latest_check_in.unwrap_or(today));
    if !stores_habit && given.per != stored.and_then(|habit| habit.rules.per()) {
        return Ok((call.keep(Rules::of(given)), LedgerUse { today, is_own_unit: false }));
    }
    if stored.is_some_and(|habit| habit.rules.has_skip) && !given.has_skip {
        return Err(missing_skip());
    }

    let travels = travels(call, calendar)?;
    let rules = match stored {
        Some(habit) if habit.rules.already_have(&given) => Cow::Borrowed(&habit.rules),
        _ => Cow::Owned(changed_rules(call, calendar, memory, given)?),
    };
    if stores_habit {
        memory.habit_to_store.set(Some(Box::new(Habit {
            binding: binding(call, calendar),
            travels: Travels::clone(&travels),
            day_start: calendar.clock.chosen_day_start(),
            rules: Rules::clone(&rules),
            latest_check_in,
            keys_expire: stored.is_some_and(|habit| habit.keys_expire),
        })));
    }
    let rules = match rules {
        _ if !travels.skipped.is_empty() => call.keep(rules.excusing(&travels.skipped)),
        Cow::Borrowed(rules) => rules,
        Cow::Owned(rules) => call.keep(rules),
    };
    Ok((rules, LedgerUse { today, is_own_unit: true }))
}

/// The stored rules, with those that are `given`.
fn changed_rules(call: &Call, calendar: &Calendar, memory: &Memory, given: GivenRules) -> Result<Rules> {
    // A rule changes on the call's day, but never in the future, and never before the latest check-in.
    let day = moment(call, calendar)?.day.min(latest_date(call.lock));
    let from =
        memory.habit.as_ref().and_then(|habit| habit.latest_check_in).map_or(day, |latest| latest.max(day));
    let mut rules = match &memory.habit {
        Some(habit) => habit.rules.clone(),
        None if memory.has_old_freezes => Rules { is_unit_fixed: true, ..Rules::NONE },
        None => Rules { supply: Some(Rc::new(Supply::new(day, given.earn, given.refill))), ..Rules::NONE },
    };
    if given.per != rules.per() {
        if rules.is_unit_fixed || rules.goal.is_some() {
            return Err(messages::habit::other_unit(rules.per()));
        }
        if rules.rest.take().is_some_and(|rest| rest.constant() != Some(Weekdays::NONE)) {
            return Err(error!(
                "REST is not supported with PER, and the ledger has REST; use another ledger"
            ));
        }
    }
    rules.apply(given, from);
    if rules.goal.is_some() && rules.supply.is_some() {
        return Err(error!(
            "EARN and REFILL are not supported with PER, as a freeze covers a day; use GAP to forgive a week or month"
        ));
    }
    Ok(rules)
}

/// The timeline that the ledger belongs to after this call.
fn binding(call: &Call, calendar: &Calendar) -> Binding {
    let (stored, keys) = (calendar.recalled.habit().map(|habit| &habit.binding), calendar.key_clauses());
    match stored {
        _ if calendar.recalled.is_blank() => Binding::to_whole_name(call.key().bytes()),
        Some(stored) if stored.is_fixed && stored.clauses() == keys && !call.has(Clause::Rebind) => {
            stored.clone()
        }
        _ => Binding::new(call.key().bytes(), keys, stored.is_some_and(|stored| stored.is_fixed)),
    }
}

fn missing_skip() -> Error {
    error!("this habit has SKIP, and its ledger doesn't store that key's name; give SKIP with the key")
}

/// When the call's fact happened. For a make-up, that is when it is made.
fn moment(call: &Call, calendar: &Calendar) -> Result<Moment> {
    calendar.clock.moment(if call.has(Clause::Within) { call.value(Clause::On) } else { call.parts.day })
}

/// The user's time zone and moves after this call.
fn travels<'a>(call: &Call, calendar: &Calendar<'a>) -> Result<Cow<'a, Travels>> {
    let habit = calendar.recalled.habit();
    let mut travels = habit.map_or(Cow::Owned(Travels::default()), |habit| Cow::Borrowed(&habit.travels));
    if let Some(zone) = call.value(Clause::Tz).filter(|zone| travels.may_change_by(zone)) {
        let (moment, latest_check_in) =
            (moment(call, calendar)?, habit.and_then(|habit| habit.latest_check_in));
        travels.to_mut().follow(
            zone,
            moment,
            latest_check_in,
            calendar.clock.day_start(),
            &call.settings.zones,
        );
    }
    Ok(travels)
}
