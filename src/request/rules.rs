//! `<rules>`: the clauses that excuse days.

use sign_core::calendar::{self, Weekdays};

use super::call::Call;
use super::clause::Clause;
use crate::error::Result;
use crate::host::Arg;

/// The `<rules>` clauses of one call.
#[derive(Clone, Copy)]
pub struct StreakRules<'a> {
    /// `GRACE`.
    pub grace: bool,
    /// `REST`. A bad list is reported only once the key is open, as programs may rely on `WRONGTYPE` coming first.
    pub rest: Option<Result<Weekdays, calendar::Error<'a>>>,
    /// The key after `SKIP`.
    pub skip: Option<Arg<'a>>,
}

impl<'a> StreakRules<'a> {
    /// Reads the clauses.
    #[inline(always)]
    pub fn parse(call: &Call<'a>) -> Result<Self> {
        Ok(Self {
            grace: call.has(Clause::Grace),
            rest: call.value(Clause::Rest).map(Weekdays::parse),
            skip: call.arg(Clause::Skip),
        })
    }
}
