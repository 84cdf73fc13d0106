//! Opens a call's ledger, and reads what it remembers of the call's timeline.

use std::cell::Cell;

use sign_core::grammar::Clause;
use sign_core::habit::{Copies, Habit};
use sign_core::keys::PeriodName;
use sign_core::ledger::Field;

use super::Ledger;
use crate::error::Result;
use crate::host::{Arg, Key, Keyspace, Kind, Mode, require_distinct};
use crate::messages;
use crate::request::{Call, Copied, Memory, Recalled, Role, latest_date, parse_row};

/// An open ledger with what it remembers. They are apart because a request borrows the second, while a write consumes
/// the first.
type Opened<'k, 'c> = (Option<Ledger<'k, 'c>>, Recalled);

/// Opens the ledger that `LEDGER` names, if the call has that clause. A command that stores the habit must declare the
/// key. For any other it is an undeclared key.
#[inline(always)]
pub fn open<'k, 'c>(call: &Call<'c>, keyspace: &'k Keyspace<'c>, role: Role) -> Result<Opened<'k, 'c>> {
    match call.arg(Clause::Ledger) {
        Some(name) => open_named(call, keyspace, role, name),
        None => Ok((None, Recalled { role, memory: None })),
    }
}

/// Opens the ledger in a command whose grammar requires `LEDGER`.
pub fn open_required<'k, 'c>(
    call: &Call<'c>,
    keyspace: &'k Keyspace<'c>,
    role: Role,
) -> Result<(Ledger<'k, 'c>, Recalled)> {
    let (ledger, recalled) = open(call, keyspace, role)?;
    Ok((ledger.expect("the grammar requires LEDGER"), recalled))
}

/// Reads what the call's ledger remembers, and closes it again. This is all that a command needs if it ignores rules.
#[inline(always)]
pub fn recall<'c>(call: &Call<'c>, keyspace: &Keyspace<'c>, role: Role) -> Result<Recalled> {
    match call.arg(Clause::Ledger) {
        Some(name) => Ok(open_named(call, keyspace, role, name)?.1),
        None => Ok(Recalled { role, memory: None }),
    }
}

/// Opens the ledger of a claim. Without `LEDGER` that is the Hash `claims`, if it is this timeline's ledger.
pub fn open_for_claim<'k, 'c>(
    call: &Call<'c>,
    keyspace: &'k Keyspace<'c>,
    role: Role,
    claims: Arg<'c>,
) -> Result<Opened<'k, 'c>> {
    match call.arg(Clause::Ledger) {
        Some(name) if name.bytes() != claims.bytes() => open_named(call, keyspace, role, name),
        _ => read(call, keyspace, role, keyspace.open(claims, Kind::Hash, Mode::Write)?),
    }
}

fn open_named<'k, 'c>(
    call: &Call<'c>,
    keyspace: &'k Keyspace<'c>,
    role: Role,
    name: Arg<'c>,
) -> Result<Opened<'k, 'c>> {
    let hash = if role.stores_habit() {
        require_distinct([Some(call.key()), Some(name)])?;
        keyspace.open(name, Kind::Hash, Mode::Write)?
    } else if role.applies_rules() {
        keyspace.open_undeclared(name, Kind::Hash)?
    } else if let Some(hash) = keyspace.open_undeclared_if_fits(name, Kind::Hash)? {
        hash
    } else {
        // A key of another type or hash slot can't be this timeline's ledger.
        return Ok((None, Recalled { role, memory: None }));
    };
    read(call, keyspace, role, hash)
}

#[inline(always)]
fn read<'k, 'c>(
    call: &Call<'c>,
    keyspace: &Keyspace<'c>,
    role: Role,
    hash: Key<'k, 'c>,
) -> Result<Opened<'k, 'c>> {
    let (mut ledger, habit) = Ledger::read(hash, parse_row(call)?)?;
    let (name, is_named) = (call.key().bytes(), call.has(Clause::Ledger));
    let is_own = match &habit {
        Some(habit) => habit.binding.is_for(name, call.value(Clause::Layout)),
        None => is_named || ledger.main_record.is_some(),
    };
    if !is_own && !call.has(Clause::Rebind) {
        return match is_named && role.applies_rules() {
            true => Err(messages::habit::other_timeline(name, ledger.hash().name())),
            false => Ok((None, Recalled { role, memory: None })),
        };
    }

    // With `REBIND`, a command that ignores rules may be about a `SKIP` key, which must not get the timeline's days.
    let uses_copies = role != Role::Clears && (is_own || role.applies_rules());
    let mut copied = None;
    if uses_copies
        && habit.as_deref().is_some_and(Habit::keeps_copies)
        && let Some((record, mut copies)) = ledger.fields.read(Field::Days, Copies::parse)?
    {
        if let Some(Habit { keys_expire: true, latest_check_in: Some(latest), .. }) =
            habit.as_deref().filter(|_| !is_own)
        {
            copies.follow_to_new_keys(*latest);
        }
        ledger.days_record = Some(record);
        copied = Some(Box::new(Copied { copies, restored: Default::default() }));
    }
    let has_old_freezes = habit.is_none() && ledger.main_record.is_some();
    let is_blank = !role.signs() && !has_old_freezes && is_blank(call, keyspace, habit.as_deref());
    let memory = Memory { habit, has_old_freezes, copied, is_blank, habit_to_store: Cell::new(None) };
    Ok((Some(ledger), Recalled { role, memory: Some(memory) }))
}

/// Whether the call's key is missing, and neither its name, the call nor the habit says which days it would hold.
fn is_blank<'c>(call: &Call<'c>, keyspace: &Keyspace<'c>, habit: Option<&Habit>) -> bool {
    let (key, today) = (call.key().bytes(), latest_date(call.lock));
    // A number is a user's ID if it would be a year in the far future, as in `sign:4242`. So is one that the ledger is
    // named for too, as in `sign:1999` and `ledger:1999`, unless the key has another place for the user.
    let is_users_id = |name: PeriodName| {
        name.period.first() > today.plus(366)
            || (name.is_number_in(call.value(Clause::Ledger).unwrap_or_default())
                && PeriodName::of_user(key, today).is_none())
    };
    habit.is_none_or(|habit| !habit.binding.is_fixed && !habit.binding.clauses().has_since_or_layout())
        && ![Clause::Since, Clause::Layout, Clause::Row].into_iter().any(|clause| call.has(clause))
        && PeriodName::from_suffix(key).is_none_or(is_users_id)
        && keyspace.open_string_or_hash(call.key(), Mode::Peek).is_ok_and(|key| !key.exists())
}
