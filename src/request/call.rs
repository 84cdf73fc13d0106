//! A call whose arguments fit its command's grammar. Typed requests are parsed from it.

use std::cell::OnceCell;
use std::ops::RangeInclusive;

use sign_core::grammar::{Clause, Clauses, Parts};
use sign_core::habit::Rules;
use sign_core::number;

use crate::config::Settings;
use crate::error::{Result, error};
use crate::host::{Arg, ServerLock};
use crate::messages;

/// A call's arguments, with the settings and the clock. It gives no access to keys.
pub struct Call<'a> {
    /// The command's name, then its arguments.
    pub args: &'a [Arg<'a>],
    /// The positions of the day, the walls and each clause in `args`.
    pub parts: &'a Parts<'a>,
    /// The clauses that the command takes.
    pub supported: Clauses,
    /// The settings when the call began.
    pub settings: &'a Settings,
    /// Needed to read the server's clock.
    pub lock: ServerLock<'a>,
    /// Room for the call's rules. They are large, and a request that only borrows them saves a tenth of a short call's
    /// instructions.
    pub rules: &'a OnceCell<Rules>,
}

impl<'a> Call<'a> {
    /// The first argument, which in most commands is the key.
    pub fn key(&self) -> Arg<'a> {
        self.args[1]
    }

    /// Keeps `rules` for as long as the call lasts. A call has only one set.
    pub(super) fn keep(&self, rules: Rules) -> &'a Rules {
        assert!(self.rules.get().is_none(), "the call has its rules already");
        self.rules.get_or_init(|| rules)
    }

    /// Whether the call has any clause at all.
    pub fn has_clauses(&self) -> bool {
        self.parts.clauses != Clauses::NONE
    }

    /// Whether the clause is given.
    pub fn has(&self, clause: Clause) -> bool {
        self.parts.clauses.contains(clause)
    }

    /// Whether any of the clauses is given.
    pub fn has_any(&self, clauses: Clauses) -> bool {
        self.parts.clauses.among(clauses) != Clauses::NONE
    }

    /// The clause's first value as a server string, which is the form that opening a key needs.
    pub fn arg(&self, clause: Clause) -> Option<Arg<'a>> {
        self.parts.position(clause).map(|at| self.args[at])
    }

    /// The two values of a clause that has two.
    pub fn pair(&self, clause: Clause) -> Option<(Arg<'a>, Arg<'a>)> {
        self.parts.position(clause).map(|at| (self.args[at], self.args[at + 1]))
    }

    /// The clause's first value, as bytes.
    pub fn value(&self, clause: Clause) -> Option<&'a [u8]> {
        self.arg(clause).map(Arg::bytes)
    }

    /// Parses `TOKEN`, which identifies a request so that a retry of it is recognized.
    pub fn token(&self) -> Result<Option<&'a [u8]>> {
        const MAX_BYTES: usize = 256;
        match self.value(Clause::Token) {
            Some(token) if !(1..=MAX_BYTES).contains(&token.len()) => {
                Err(error!("TOKEN must have 1 to {MAX_BYTES} bytes; use a new UUID for each request"))
            }
            token => Ok(token),
        }
    }

    /// Parses `EX`.
    pub fn ttl_seconds(&self) -> Result<Option<u64>> {
        // The limit is about 3,000 years. That is far from an overflow, and refuses a timestamp in milliseconds given
        // by mistake.
        self.number(Clause::Ex, 1..=100_000_000_000)
    }

    /// The clause's first value, as a number in `range`.
    pub fn number(&self, clause: Clause, range: RangeInclusive<u64>) -> Result<Option<u64>> {
        self.arg(clause).map(|arg| whole_number(clause.keyword(), arg, range)).transpose()
    }
}

/// Parses `arg` as a number in `range`. `name` is what the error message calls the argument.
pub fn whole_number(name: &str, arg: Arg, range: RangeInclusive<u64>) -> Result<u64> {
    number::within(arg.bytes(), range).map_err(|error| messages::bad_number(name, &error))
}
