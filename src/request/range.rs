//! `<range>`: `FROM` and `TO`.

use sign_core::calendar::{AskedDay, Date, Day};
use sign_core::grammar::Clause;
use sign_core::timeline::Unit;

use super::call::Call;
use super::clock::{CallClock, given_day};
use crate::error::{Result, error};

/// The ends of a range, either of which may be left out. If both are given, they are both dates or both offsets, and in
/// order.
#[derive(Clone, Copy)]
pub struct Range {
    /// The first day.
    pub from: Option<AskedDay>,
    /// The last day.
    pub to: Option<AskedDay>,
}

impl Range {
    /// Parses `FROM` and `TO`.
    pub fn parse(call: &Call, clock: &CallClock) -> Result<Self> {
        let end = |clause| call.value(clause).map(|text| clock.day(Some(text))).transpose();
        let range = Self { from: end(Clause::From)?, to: end(Clause::To)? };
        if let (Some(from), Some(to)) = (range.from, range.to) {
            if Unit::of(from) != Unit::of(to) {
                return Err(error!("FROM and TO must be both dates or both offsets"));
            }
            let is_backwards = match (given_day(from)?, given_day(to)?) {
                (Day::Offset(from), Day::Offset(to)) => from > to,
                _ => from.date() > to.date(),
            };
            if is_backwards {
                return Err(error!("FROM is after TO; swap them"));
            }
        }
        Ok(range)
    }

    /// Parses `FROM` and `TO` for a command in which they belong to `BYCOUNT`. Returns `None` if `BYCOUNT` isn't given.
    pub fn parse_for_count(call: &Call, clock: &CallClock) -> Result<Option<Self>> {
        match call.has(Clause::ByCount) {
            true => Self::parse(call, clock).map(Some),
            false if call.has(Clause::From) || call.has(Clause::To) => Err(error!(
                "syntax error: here FROM and TO have no effect without BYCOUNT; add that, or leave them out"
            )),
            false => Ok(None),
        }
    }

    /// The first and last date, if both ends are given as dates.
    pub fn dates(self) -> Option<(Date, Date)> {
        self.from?.date().zip(self.to?.date())
    }

    /// Whether the ends are dates or offsets. `None` if neither end is given.
    pub fn unit(self) -> Option<Unit> {
        self.from.or(self.to).map(Unit::of)
    }
}
