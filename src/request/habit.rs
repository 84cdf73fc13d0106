//! Merges a call's rules and time zone with the habit that its ledger has stored.

use sign_core::calendar::{Clock, Date, DateList, Weekdays};
use sign_core::grammar::{Clause, Clauses};
use sign_core::habit::{Binding, GivenRules, Habit, Moment, Move, Rules};

use super::calendar::Calendar;
use super::call::Call;
use super::clock::latest_date;
use super::recalled::Memory;
use crate::error::{Error, Result, error};
use crate::messages;

/// The rules whose earlier values a habit keeps.
const SCHEDULED: Clauses = Clauses::of(&[Clause::Rest, Clause::Gap, Clause::AtLeast]);

/// How a call that applies rules uses its ledger.
pub struct LedgerUse {
    /// The first day that is not over: today by the call's clock, or the day of the latest check-in if that is later.
    /// Only earlier days can use up freezes.
    pub today: Date,
    /// Whether the call asks in the habit's own unit. If not, it is another question about the same days, and only its
    /// own rules apply.
    pub is_own_unit: bool,
    /// The habit to store, if the command writes its ledger.
    pub habit: Option<Box<Habit>>,
}

/// The rules for a call with a ledger: the stored ones, as `given` changes them.
pub fn merge(
    call: &Call,
    calendar: &Calendar,
    memory: &Memory,
    given: GivenRules,
) -> Result<(Rules, LedgerUse)> {
    let (stored, stores_habit) = (memory.habit.as_ref(), calendar.recalled.role.stores_habit());
    let (latest_check_in, today) = (stored.and_then(|habit| habit.latest_check_in), calendar.clock.today()?);
    let today = today.max(latest_check_in.unwrap_or(today));
    let mut rules = match stored {
        Some(habit) => habit.rules.clone(),
        None => Rules { is_unit_fixed: memory.has_old_freezes, ..Rules::NONE },
    };

    if given.per != rules.per() {
        if !stores_habit {
            let mut own_rules = Rules::NONE;
            own_rules.apply(given, Date::MIN);
            return Ok((own_rules, LedgerUse { today, is_own_unit: false, habit: None }));
        }
        if rules.is_unit_fixed || rules.goal.is_some() {
            return Err(messages::habit::other_unit(rules.per()));
        }
        if rules.rest.take().is_some_and(|rest| rest.constant() != Some(Weekdays::NONE)) {
            return Err(error!(
                "REST is not supported with PER, and the ledger has REST; use another ledger"
            ));
        }
    }
    if rules.has_skip && !given.has_skip {
        return Err(missing_skip());
    }
    // A rule changes on the call's day, but never in the future, and never for a day before the latest check-in.
    let from = match stored {
        Some(_) if call.has_any(SCHEDULED) => moment(call, calendar)?.day.min(latest_date(call.lock)),
        _ => Date::MIN,
    };
    rules.apply(given, from.max(latest_check_in.unwrap_or(from)));
    let zone = follow_move(call, calendar, &mut rules)?;

    let habit = stores_habit.then(|| {
        Box::new(Habit {
            binding: Binding::new(
                call.key().bytes(),
                calendar.keys,
                stored.is_some_and(|habit| habit.binding.is_fixed),
            ),
            zone: zone.map(Box::from),
            day_start: calendar.clock.chosen_day_start(),
            rules: rules.clone(),
            latest_check_in,
            keys_expire: stored.is_some_and(|habit| habit.keys_expire),
        })
    });
    rules.excuse_travel();
    Ok((rules, LedgerUse { today, is_own_unit: true, habit }))
}

fn missing_skip() -> Error {
    error!("this habit has SKIP, and its ledger doesn't store that key's name; give SKIP with the key")
}

/// When the call's fact happened. For a make-up, that is when it is made.
fn moment(call: &Call, calendar: &Calendar) -> Result<Moment> {
    calendar.clock.moment(if call.has(Clause::Within) { call.value(Clause::On) } else { call.parts.day })
}

/// Returns the user's time zone after this call. If the user has moved, also excuses the dates that the move skipped.
fn follow_move<'a>(call: &Call<'a>, calendar: &Calendar<'a>, rules: &mut Rules) -> Result<Option<&'a [u8]>> {
    let stored = calendar.recalled.habit();
    let (old, new) = match (stored.and_then(|habit| habit.zone.as_deref()), call.value(Clause::Tz)) {
        (Some(old), Some(new)) if old != new => (old, new),
        (old, new) => return Ok(new.or(old)),
    };
    // A name that a later zone database has dropped must not keep the user from moving on.
    let Ok(zone) = call.settings.zones.get(old) else { return Ok(Some(new)) };
    let old_clock = Clock { zone, day_start: calendar.clock.day_start() };
    let latest_check_in = stored.and_then(|habit| habit.latest_check_in);
    let Some(Move { skipped }) = Move::from(&old_clock, moment(call, calendar)?, latest_check_in) else {
        return Ok(Some(old));
    };
    rules.travelled = DateList::of([rules.travelled.spans(), skipped.as_slice()].concat());
    Ok(Some(new))
}
