//! The `LEDGER` key: a Hash with a user's habit, freezes, make-ups, cards and grants.
//!
//! A handler opens it first of all, because the stored habit supplies the clauses that the call leaves out.
//!
//! No job spends freezes at night. The ledger stores the facts of the recent, *open* days, and each call replays their
//! nights. So a fact that arrives late has the effect that it would have had on time.
//!
//! | File | Job |
//! |---|---|
//! | `recall` | Opens the ledger, and decides whether it is this timeline's |
//! | `fields` | Reads and writes the records in the Hash |
//! | `facts` | Records a check-in, a make-up or a gift |
//! | `rewards` | Grants what such a fact has earned |
//! | `claims` | Shares the records of `SIGN.CLAIM`, so that no reward is paid by both |

mod claims;
mod facts;
mod fields;
mod recall;
mod rewards;

use std::mem::{replace, take};

use sign_core::calendar::DateBits;
use sign_core::formats::history_page::Row;
use sign_core::habit::{Freezes, Habit, Rules};
use sign_core::ledger::{Field, MainRecord, MakeUps, WrittenParts};
use sign_core::number;
use sign_core::timeline::{Position, Span};

pub use self::facts::Replayed;
use self::fields::{Fields, Record};
pub use self::recall::{open, open_for_claim, open_required, recall};
pub use self::rewards::Granted;
use super::history::Timeline;
use super::timeline::TimelineKey;
use super::wall::refuse_packed_wall;
use crate::error::Result;
use crate::host::{Key, Write};

/// What a read asks for, which decides how many nights it replays.
#[derive(Clone, Copy)]
pub enum Asked {
    /// The streak on this day. Earlier days count as over, even if they are in the future.
    Day(Position),
    /// The streak on this day, and the freezes left today. So every day that is over is replayed.
    Stock(Position),
    /// The runs or the calendar of this span.
    Range(Span),
}

/// Gives `timeline` the frozen days from `ledger`, if there is one. `timeline` must be that of `key`. Returns the freezes
/// as they are after the nights that `asked` needs.
#[inline(always)]
pub fn add_frozen_days(
    ledger: Option<&mut Ledger>,
    key: &TimelineKey,
    timeline: &mut Timeline,
    asked: Asked,
) -> Result<Freezes> {
    let (Some(ledger), Some(today)) = (ledger, key.request.rules.freezes_until()) else {
        return Ok(Freezes::NONE);
    };
    let end = match asked {
        Asked::Day(day) => today.clamp(key.date(day), key.date(day).plus(1)),
        Asked::Stock(day) => today.max(key.date(day)),
        Asked::Range(span) => today.min(key.date(span.last).plus(1)),
    };
    let mut freezes = ledger.lend_freezes(timeline, key.request.rules.rules);
    match asked {
        Asked::Stock(_) => freezes.replay_into(timeline, end)?,
        Asked::Day(_) | Asked::Range(_) => freezes.replay_before(timeline, end)?,
    }
    Ok(freezes)
}

/// An open ledger.
pub struct Ledger<'k, 'c> {
    fields: Fields<'k, 'c>,
    /// The stored `freezes` field, and the three parts of it that are not the habit.
    main_record: Option<Record>,
    frozen: DateBits,
    freezes: Freezes,
    written: WrittenParts,
    /// The value that the `freezes` field is to have, once a write has recorded its fact.
    new_main_record: Option<Vec<u8>>,
    /// The stored `days` field, if it has been read.
    days_record: Option<Record>,
}

impl<'k, 'c> Ledger<'k, 'c> {
    /// Reads the main record of the user in `row` from `hash`. Also returns the habit, if the record has one.
    #[inline(always)]
    pub fn read(hash: Key<'k, 'c>, row: Option<Row>) -> Result<(Self, Option<Box<Habit>>)> {
        let fields = Fields::new(hash, row);
        let (main_record, MainRecord { frozen, freezes, habit, written }) =
            match fields.read(Field::Freezes, MainRecord::parse)? {
                Some((record, parsed)) => (Some(record), parsed),
                None => {
                    refuse_packed_wall(&fields.hash)?;
                    (None, MainRecord::NONE)
                }
            };
        Ok((
            Self { fields, main_record, frozen, freezes, written, new_main_record: None, days_record: None },
            habit,
        ))
    }

    /// The open Hash.
    pub fn hash(&self) -> &Key<'k, 'c> {
        &self.fields.hash
    }

    /// Whether the user has any field of a ledger.
    pub fn has_fields(&self) -> bool {
        self.main_record.is_some()
            || [Field::Cards, Field::MakeUps, Field::Gift].into_iter().any(|field| self.fields.has(field))
    }

    /// The value of the `freezes` field before this call. It is empty if the field is missing.
    fn stored_main_record(&self) -> &[u8] {
        self.main_record.as_ref().map_or(&[], Record::bytes)
    }

    /// Moves the final frozen days into `timeline`, and returns the freezes to replay from there under `rules`.
    fn lend_freezes(&mut self, timeline: &mut Timeline, rules: &Rules) -> Freezes {
        timeline.excuses.frozen = take(&mut self.frozen);
        replace(&mut self.freezes, Freezes::NONE).with_supply(rules.supply.clone())
    }

    /// The user's make-ups.
    pub fn make_ups(&self) -> Result<MakeUps> {
        Ok(self
            .fields
            .read(Field::MakeUps, MakeUps::parse)?
            .map(|(_, make_ups)| make_ups)
            .unwrap_or_default())
    }

    /// The user's make-up cards. The application may have taken them below 0.
    pub fn cards(&self) -> Result<i64> {
        Ok(self.fields.read(Field::Cards, number::canonical)?.map_or(0, |(_, cards)| cards))
    }

    /// Replaces the user's make-ups, whose record only ever grows.
    pub fn set_make_ups(&mut self, make_ups: &MakeUps) {
        self.fields.set(Field::MakeUps, None, &make_ups.record());
    }

    /// Replaces the number of make-up cards.
    pub fn set_cards(&mut self, cards: i64) {
        self.fields.set(Field::Cards, None, cards.to_string().as_bytes());
    }

    /// Plans the write of all that has changed, if anything has.
    pub fn plan(mut self) -> Option<Write<'c>> {
        if let Some(record) = &self.new_main_record {
            self.fields.set(Field::Freezes, self.main_record, record);
        }
        self.fields.plan()
    }
}
