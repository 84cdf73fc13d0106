//! `<calendar>`: the clauses that say what time it is for the user, and which day each bit of a key stands for.

use sign_core::Offset;
use sign_core::calendar::{Date, WrittenDay};
use sign_core::formats::history_page::Row;
use sign_core::grammar::{Clause, Clauses};
use sign_core::keys::Layout;
use sign_core::timeline::{Scheme, Storage};

use super::call::Call;
use super::clock::CallClock;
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
}

impl<'a> Calendar<'a> {
    /// Parses the clauses.
    #[inline(always)]
    pub fn parse(call: &Call<'a>) -> Result<Self> {
        let clock = CallClock::parse(call)?;
        let storage = if call.has_any(STORAGE) { parse_storage(call)? } else { Scheme::USUAL.storage };
        Ok(Self { clock, scheme: Scheme { storage, alone: call.has(Clause::Alone) } })
    }
}

fn parse_storage<'a>(call: &Call<'a>) -> Result<Storage<'a>> {
    let layout = call.value(Clause::Layout).map(Layout::parse).transpose()?;
    let base = call.number(Clause::Base, 0..=1)?.map(Offset);
    let since = call.value(Clause::Since).map(parse_since).transpose()?;
    if since.is_some() && layout.is_some() {
        return Err(error!("SINCE is for a key without a period, and LAYOUT for one with; keep one"));
    }
    let row = call
        .value(Clause::Row)
        .map(Row::parse)
        .transpose()
        .map_err(|error| messages::bad_number("ROW", &error))?;
    match (row, since) {
        (None, None) => Ok(Storage::KeyPerPeriod { layout, base }),
        (None, Some(since)) => Ok(Storage::KeyForLife { since, base: base.unwrap_or(Offset(0)) }),
        (Some(row), None) if base != Some(Offset(1)) => Ok(Storage::Page { layout, row }),
        (Some(_), _) => {
            Err(error!("a page has a period and starts at offset 0; with ROW, drop SINCE and BASE 1"))
        }
    }
}

/// Parses `SINCE`. It must be a plain date: with `TODAY` or a timestamp, the stored bits would change their meaning
/// with the time or the zone.
fn parse_since(text: &[u8]) -> Result<Date> {
    match WrittenDay::parse(text)? {
        WrittenDay::Date(date) => Ok(date),
        _ => Err(error!("SINCE takes a plain date such as 2026-01-01, not {}", Quoted(text))),
    }
}
