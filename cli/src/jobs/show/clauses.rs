//! The clauses with which `show` asks the module: those after `--`, those that follow from the options, and the habit in
//! the user's ledger.

use anyhow::{Context, Result};
use redis::{Cmd, cmd};
use sign_core::formats::history_page::Row;
use sign_core::ledger::Field;

use crate::keys::{Timelines, User};
use crate::options::ClockOptions;
use crate::server::Server;

/// The arguments after `--`, and the habit of the ledger that they name.
pub struct Clauses<'a> {
    given: &'a [String],
    /// The reply of `SIGN.INSPECT`. The module applies the habit by itself, but the tool needs it to name the key, to know
    /// today's date, and to label the card.
    stored: Vec<String>,
}

impl<'a> Clauses<'a> {
    /// Takes the `given` arguments. If they have `LEDGER`, reads its habit for the user in `row`.
    pub fn read(given: &'a [String], row: Option<Row>, server: &mut Server) -> Result<Self> {
        let mut clauses = Self { given, stored: Vec::new() };
        if let Some(ledger) = value_in(given, "LEDGER")
            && server.query(cmd("HEXISTS").arg(ledger).arg(Field::Freezes.name_of_piece(row, 0)))?
        {
            let row = row.map(|row| ("ROW", row.number()));
            clauses.stored =
                server.query(cmd("SIGN.INSPECT").arg(ledger).arg(row)).context("the ledger is unreadable")?;
        }
        Ok(clauses)
    }

    /// The value of a clause that is given, or else stored.
    pub fn value(&self, keyword: &str) -> Option<&str> {
        value_in(self.given, keyword).or(value_in(&self.stored, keyword))
    }

    /// Whether a clause is given or stored.
    pub fn has(&self, keyword: &str) -> bool {
        position_in(self.given, keyword).or(position_in(&self.stored, keyword)).is_some()
    }

    /// The time zone and the day start that the module will use, so that the tool and the module agree on today's date.
    /// A clause overrides an option.
    pub fn clock(&self, options: &ClockOptions) -> ClockOptions {
        ClockOptions {
            tz: self.value("TZ").map(String::from).or(options.tz.clone()),
            day_start: self.value("DAYSTART").map(String::from).or(options.day_start.clone()),
        }
    }

    /// Appends the given clauses to `call`, and those that follow from the options.
    pub fn add_to(&self, call: &mut Cmd, timelines: &Timelines, user: &User, clock: &ClockOptions) {
        let clock = [("TZ", clock.tz.clone()), ("DAYSTART", clock.day_start.clone())];
        let clock = clock.into_iter().filter_map(|(keyword, value)| Some((keyword, value?.into())));
        // The module refuses a clause that is given twice, and takes one that differs from the ledger's for a change.
        for (keyword, value) in timelines.clauses(user).chain(clock).filter(|(keyword, _)| !self.has(keyword))
        {
            call.arg(keyword).arg(&*value);
        }
        // `EXPIRY` is dropped, because the call of `SIGN.STATS` has it already and `SIGN.CALENDAR` would refuse it.
        let mut given = self.given.to_vec();
        if let Some(at) = position_in(&given, "EXPIRY") {
            given.remove(at);
        }
        call.arg(given);
    }
}

fn position_in(words: &[String], keyword: &str) -> Option<usize> {
    words.iter().position(|word| word.eq_ignore_ascii_case(keyword))
}

fn value_in<'w>(words: &'w [String], keyword: &str) -> Option<&'w str> {
    words.get(position_in(words, keyword)? + 1).map(String::as_str)
}
