//! The `LEDGER` key: a Hash with a user's freezes, make-ups and cards.
//!
//! No job spends freezes at night. Instead each call *settles* the days since the last write: it works out which of
//! them took a freeze. A write stores the result, and a read throws it away. Both use [`Timeline::settle_before`], so
//! they agree.

use sign_core::calendar::{Date, Day};
use sign_core::formats::history_page::Row;
use sign_core::formats::ledger::{Field, Freezes, Gift, MakeUps};
use sign_core::number;
use sign_core::timeline::{Position, Span, Timeline};

use super::timeline::TimelineKey;
use super::wall::refuse_packed_wall;
use crate::error::{Error, Quoted, Result, error};
use crate::host::{Arg, Change, Key, Keyspace, Kind, Mode, Text, Write};

/// What a read asks for, which decides how far it settles.
#[derive(Clone, Copy)]
pub enum Asked {
    /// The streak on this day. Earlier days count as over, even if they are in the future.
    Day(Position),
    /// The streak on this day, and the freezes left today. So every day that is over is settled.
    Stock(Position),
    /// The runs or the calendar of this span.
    Range(Span),
}

/// Gives `timeline` the frozen days from the request's ledger, if it names one. `timeline` must be that of `key`.
pub fn add_frozen_days(key: &TimelineKey, timeline: &mut Timeline<Keyspace>, asked: Asked) -> Result<()> {
    if key.request.rules.use_freezes()
        && let Some(ledger) = Ledger::open_undeclared(key)?
    {
        ledger.add_frozen_days(key, timeline, asked)?;
    }
    Ok(())
}

/// An open ledger.
pub struct Ledger<'k, 'c> {
    pub hash: Key<'k, 'c>,
    row: Option<Row>,
    today: Date,
    /// The fields that the commit is to set, each with its value.
    changes: Vec<[Text; 2]>,
}

impl<'k, 'c> Ledger<'k, 'c> {
    /// Opens the request's ledger, if it names one, as an undeclared key that is only read.
    pub fn open_undeclared(key: &TimelineKey<'k, 'c>) -> Result<Option<Self>> {
        Self::open_with(key, |name| key.keyspace.open_undeclared(name, Kind::Hash))
    }

    /// Opens the request's ledger for writing, if it names one. The command must declare that key.
    pub fn open(key: &TimelineKey<'k, 'c>) -> Result<Option<Self>> {
        Self::open_with(key, |name| key.keyspace.open(name, Kind::Hash, Mode::Write))
    }

    fn open_with(
        key: &TimelineKey<'k, 'c>,
        open: impl FnOnce(Arg<'c>) -> Result<Key<'k, 'c>>,
    ) -> Result<Option<Self>> {
        let Some(clause) = key.request.rules.ledger else { return Ok(None) };
        Ok(Some(Self {
            hash: open(clause.key)?,
            row: key.days.row(),
            today: clause.today,
            changes: Vec::new(),
        }))
    }

    /// Opens the ledger for writing, in a command whose grammar requires `LEDGER`.
    pub fn open_required(key: &TimelineKey<'k, 'c>) -> Result<Self> {
        Ok(Self::open(key)?.expect("the grammar requires LEDGER"))
    }

    /// Today's position in the timeline of `key`. It is the first day that is not over.
    pub fn today(&self, key: &TimelineKey) -> Position {
        key.days.position_anywhere(Day::Date(self.today))
    }

    /// Loads the freezes into `timeline` for a read, and settles as far as `asked` needs. `timeline` must be that of
    /// `key`.
    pub fn add_frozen_days(
        &self,
        key: &TimelineKey,
        timeline: &mut Timeline<Keyspace>,
        asked: Asked,
    ) -> Result<()> {
        let today = self.today(key);
        self.load_freezes(timeline)?;
        timeline.settle_before(match asked {
            Asked::Day(day) => today.clamp(day, day + 1),
            Asked::Stock(day) => today.max(day),
            Asked::Range(span) => today.min(span.last + 1),
        })
    }

    /// Loads the freezes into `timeline` for a write, and settles the days before `day`.
    ///
    /// Returns the new value of the freezes field if it has changed. A user who never had a freeze has no such field,
    /// and gets none.
    pub fn settle(&self, timeline: &mut Timeline<Keyspace>, day: Position) -> Result<Option<Vec<u8>>> {
        let stored = self.load_freezes(timeline)?;
        let (stock, first_unsettled) =
            (timeline.excuses.freezes.stock(), timeline.excuses.freezes.first_unsettled());
        timeline.settle_before(day)?;
        let freezes = &timeline.excuses.freezes;
        Ok(match stored {
            Some(_) if freezes.stock() != stock => Some(freezes.record()),
            Some(stored) if freezes.first_unsettled() != first_unsettled => {
                Some(freezes.record_like(stored.arg().bytes()))
            }
            _ => None,
        })
    }

    /// Parses the stored freezes into `timeline`, and returns the field's value. With `PER` there are no freezes, so
    /// the field isn't read.
    fn load_freezes(&self, timeline: &mut Timeline<Keyspace>) -> Result<Option<Text>> {
        let stored = if timeline.rules.goal.is_none() { self.value_of(Field::Freezes)? } else { None };
        if let Some(record) = stored.as_ref().map(|stored| stored.arg().bytes()) {
            timeline.excuses.freezes =
                Freezes::parse(record).ok_or_else(|| self.foreign(Field::Freezes, record))?;
        }
        Ok(stored)
    }

    /// The user's make-ups.
    pub fn make_ups(&self) -> Result<MakeUps> {
        Ok(self.read(Field::MakeUps, MakeUps::parse)?.unwrap_or_default())
    }

    /// The user's make-up cards. The application may have taken them below 0.
    pub fn cards(&self) -> Result<i64> {
        Ok(self.read(Field::Cards, number::canonical)?.unwrap_or(0))
    }

    /// How many freezes the last `SIGN.FREEZE` added, if that call had the same `token`.
    pub fn added_by(&self, token: &[u8]) -> Result<Option<i64>> {
        let parse =
            |record: &[u8]| Gift::parse(record).map(|gift| (gift.token == token).then_some(gift.added));
        Ok(self.read(Field::Gift, parse)?.flatten())
    }

    /// Records a new value for `field`. It is stored only if the result of [`Ledger::plan`] is committed.
    pub fn set(&mut self, field: Field, value: &[u8]) {
        self.changes.push([self.name_of(field), Text::new(value)]);
    }

    /// Plans the write of the fields that were set, if there are any.
    pub fn plan(self) -> Option<Write<'c>> {
        (!self.changes.is_empty()).then(|| self.hash.plan(Change::HSet(self.changes)))
    }

    fn name_of(&self, field: Field) -> Text {
        match self.row {
            None => Text::new(field.name().as_bytes()),
            Some(row) => Text::new(field.name_in_row(row).as_bytes()),
        }
    }

    fn value_of(&self, field: Field) -> Result<Option<Text>> {
        let value = self.hash.exists().then(|| self.hash.field(self.name_of(field).arg())).flatten();
        // A Hash that has the field is no packed wall, so this second look-up is needed only if the field is missing.
        if value.is_none() {
            refuse_packed_wall(&self.hash)?;
        }
        Ok(value)
    }

    /// Parses the value of `field`. Returns `None` if the field is missing.
    fn read<T>(&self, field: Field, parse: impl FnOnce(&[u8]) -> Option<T>) -> Result<Option<T>> {
        let Some(value) = self.value_of(field)? else { return Ok(None) };
        parse(value.arg().bytes()).map(Some).ok_or_else(|| self.foreign(field, value.arg().bytes()))
    }

    fn foreign(&self, field: Field, value: &[u8]) -> Error {
        let way_out = match field {
            Field::Cards => "which is not an integer; change it only with HINCRBY",
            Field::Freezes | Field::Gift => {
                "which is not a record that this version can read; restore it, and give freezes only with SIGN.FREEZE"
            }
            Field::MakeUps => {
                "which is not a record that this version can read; restore it, or give the ledger its own Hash"
            }
        };
        let name = self.name_of(field);
        let (name, hash, value) = (Quoted(name.arg().bytes()), Quoted(self.hash.name()), Quoted(value));
        error!("field {name} of the ledger {hash} holds {value}, {way_out}")
    }
}
