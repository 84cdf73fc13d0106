//! One call of a command, as its handler sees it.

use std::ops::RangeInclusive;

use sign_core::{lite, number};

use super::clause::Clause;
use super::grammar::Parsed;
use crate::config::Settings;
use crate::error::Result;
use crate::host::{Arg, Key, Keyspace, Kind, Mode};

pub struct Call<'a> {
    pub ctx: &'a Keyspace<'a>,
    /// The command's name, then its arguments.
    pub args: &'a [Arg<'a>],
    pub parsed: Parsed<'a>,
    pub settings: &'a Settings,
}

impl<'a> Call<'a> {
    /// Opens the first argument as a String.
    #[inline(always)]
    pub fn open(&self, mode: Mode) -> Result<Key<'a, 'a>> {
        self.ctx.open(self.args[1], Kind::String, mode)
    }

    /// Opens a wall, or a timeline that is read without its calendar.
    #[inline(always)]
    pub fn open_bitmap(&self, name: Arg<'a>, mode: Mode) -> Result<Key<'a, 'a>> {
        let key = self.ctx.open(name, Kind::String, mode)?;
        lite::refuse_as_bitmap(key.bytes(), || name.bytes())?;
        Ok(key)
    }

    #[inline]
    pub fn has(&self, clause: Clause) -> bool {
        self.parsed.has(clause)
    }

    /// The clause's first value.
    #[inline]
    pub fn arg(&self, clause: Clause) -> Option<Arg<'a>> {
        self.parsed.position(clause).map(|at| self.args[at])
    }

    /// The two values of a clause that has two.
    #[inline]
    pub fn pair(&self, clause: Clause) -> Option<(Arg<'a>, Arg<'a>)> {
        self.parsed.position(clause).map(|at| (self.args[at], self.args[at + 1]))
    }

    #[inline]
    pub fn value(&self, clause: Clause) -> Option<&'a [u8]> {
        self.arg(clause).map(Arg::bytes)
    }

    #[inline]
    pub fn number(&self, clause: Clause, range: RangeInclusive<i64>) -> Result<Option<i64>> {
        self.value(clause).map(|text| number::within(clause.keyword(), text, range)).transpose()
    }
}
