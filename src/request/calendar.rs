//! `<calendar>`: the clauses that say what time it is for the user, and which day each bit of a key stands for.

use sign_core::Offset;
use sign_core::calendar::{Date, WrittenDay};
use sign_core::formats::history_page::Row;
use sign_core::grammar::{Clause, Clauses};
use sign_core::habit::KeyClauses;
use sign_core::keys::{Layout, PeriodName};
use sign_core::timeline::{Scheme, Storage};

use super::call::Call;
use super::clock::{CallClock, latest_date};
use super::recalled::Recalled;
use crate::error::{Quoted, Result, error};
use crate::messages;

/// The clauses that say what a key's bits mean.
pub const STORAGE: Clauses = Clauses::of(&[Clause::Layout, Clause::Base, Clause::Since, Clause::Row]);

/// The `<calendar>` clauses of one call.
pub struct Calendar<'a> {
    /// The time zone and day start that turn `TODAY` or a timestamp into a date.
    pub clock: CallClock<'a>,
    /// How the application stores its timelines.
    pub scheme: Scheme<'a>,
    /// What the call's ledger remembers.
    pub recalled: &'a Recalled,
}

impl<'a> Calendar<'a> {
    /// Parses the clauses. Those that the call leaves out are taken from the habit in `recalled`.
    #[inline(always)]
    pub fn parse(call: &Call<'a>, recalled: &'a Recalled) -> Result<Self> {
        let clock = CallClock::parse(call, recalled.habit())?;
        let storage = match call.has_any(STORAGE) || recalled.memory.is_some() {
            true => parse_storage(call, recalled, &clock)?,
            false => Scheme::USUAL.storage,
        };
        Ok(Self { clock, scheme: Scheme { storage, alone: call.has(Clause::Alone) }, recalled })
    }

    /// The clauses that describe the keys, for a ledger to store.
    pub fn key_clauses(&self) -> KeyClauses<'a> {
        match self.scheme.storage {
            Storage::KeyPerPeriod { layout, base } => KeyClauses { since: None, base, layout },
            Storage::KeyForLife { since, base } => KeyClauses {
                since: Some(since),
                base: Some(base).filter(|&base| base != Offset(0)),
                layout: None,
            },
            Storage::Page { layout, .. } => KeyClauses { layout, ..KeyClauses::default() },
        }
    }
}

/// Parses `ROW`.
pub fn parse_row(call: &Call) -> Result<Option<Row>> {
    call.value(Clause::Row).map(Row::parse).transpose().map_err(|error| messages::bad_number("ROW", &error))
}

fn parse_storage<'a>(call: &Call<'a>, recalled: &'a Recalled, clock: &CallClock) -> Result<Storage<'a>> {
    let given = KeyClauses {
        layout: call.value(Clause::Layout).map(Layout::parse).transpose()?,
        base: call.number(Clause::Base, 0..=1)?.map(Offset),
        since: call.value(Clause::Since).map(parse_since).transpose()?,
    };
    if given.since.is_some() && given.layout.is_some() {
        return Err(error!("SINCE is for a key without a period, and LAYOUT for one with; keep one"));
    }
    let KeyClauses { since, base, layout } = match recalled.habit() {
        Some(habit) if call.has(Clause::Rebind) => {
            habit.binding.rebind(call.key().bytes(), given, ends_in_period(call))?
        }
        Some(habit) => habit.binding.complete(call.key().bytes(), given)?,
        None => given,
    };
    let storage = match (parse_row(call)?, since) {
        // The key is missing, so any first day will do.
        _ if recalled.is_blank() => Storage::KeyForLife { since: clock.today()?, base: Offset(0) },
        (None, None) => Storage::KeyPerPeriod { layout, base },
        (None, Some(since)) => Storage::KeyForLife { since, base: base.unwrap_or(Offset(0)) },
        (Some(row), None) if base != Some(Offset(1)) => Storage::Page { layout, row },
        (Some(_), _) => {
            return Err(error!(
                "a page has a period and starts at offset 0; with ROW, drop SINCE and BASE 1"
            ));
        }
    };
    Ok(storage)
}

/// Whether the call's key ends in a period. A number that is in the ledger's name too is taken for the user's ID.
fn ends_in_period(call: &Call) -> bool {
    let ledger = call.value(Clause::Ledger).unwrap_or_default();
    PeriodName::from_suffix_beside(call.key().bytes(), ledger, latest_date(call.lock)).is_some()
}

/// Parses `SINCE`. It must be a plain date: with `TODAY` or a timestamp, the stored bits would change their meaning
/// with the time or the zone.
fn parse_since(text: &[u8]) -> Result<Date> {
    match WrittenDay::parse(text)? {
        WrittenDay::Date(date) => Ok(date),
        _ => Err(error!("SINCE takes a plain date such as 2026-01-01, not {}", Quoted(text))),
    }
}
