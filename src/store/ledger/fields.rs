//! Reads and writes the fields of a ledger. A long record is spread over several.

use std::mem::take;

use sign_core::formats::history_page::Row;
use sign_core::ledger::{Field, pieces};

use crate::error::{Error, Quoted, Result, error};
use crate::host::{Change, Key, Text, Write};

/// The stored bytes of one record.
pub struct Record {
    first_piece: Text,
    /// All the pieces together. It is empty if there is only one.
    joined: Vec<u8>,
    /// The names of the pieces' fields, which a write can use again.
    names: [Option<Text>; pieces::MOST],
}

impl Record {
    pub fn bytes(&self) -> &[u8] {
        if self.joined.is_empty() { self.first_piece.as_ref() } else { &self.joined }
    }

    /// The name and the value of each piece's field. Inlined, its tests would run for a missing record too, and valgrind
    /// would report them.
    #[inline(never)]
    fn take_names_with_pieces(&mut self) -> ([Option<Text>; pieces::MOST], [Option<&[u8]>; pieces::MOST]) {
        let mut values = [None; pieces::MOST];
        values.iter_mut().zip(pieces::of(&self.joined)).for_each(|(value, piece)| *value = Some(piece));
        values[0] = Some(self.first_piece.as_ref());
        (take(&mut self.names), values)
    }
}

/// One user's fields of an open ledger.
pub struct Fields<'k, 'c> {
    pub hash: Key<'k, 'c>,
    /// The user's row, if the users of a history page share the Hash.
    pub row: Option<Row>,
    /// The fields that the commit is to set, each with its value.
    changes: Vec<[Text; 2]>,
}

impl<'k, 'c> Fields<'k, 'c> {
    pub fn new(hash: Key<'k, 'c>, row: Option<Row>) -> Self {
        Self { hash, row, changes: Vec::new() }
    }

    pub fn has(&self, field: Field) -> bool {
        self.hash.has_field(self.name_of(field, 0).arg())
    }

    /// Reads and parses the record in `field`. Returns `None` if the field is missing.
    #[inline(always)]
    pub fn read<T>(
        &self,
        field: Field,
        parse: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Result<Option<(Record, T)>> {
        let Some(record) = self.record(field) else { return Ok(None) };
        match parse(record.bytes()) {
            Some(parsed) => Ok(Some((record, parsed))),
            None => Err(self.foreign(field, record.bytes())),
        }
    }

    fn record(&self, field: Field) -> Option<Record> {
        let mut names = [const { None }; pieces::MOST];
        let mut piece = |index: usize| self.hash.field(names[index].insert(self.name_of(field, index)).arg());
        let (first_piece, mut joined) = (self.hash.exists().then(|| piece(0))??, Vec::new());
        if first_piece.as_ref().len() == pieces::BYTES {
            joined.reserve(pieces::MOST * pieces::BYTES);
            joined.extend_from_slice(first_piece.as_ref());
            for index in 1..pieces::MOST {
                joined.extend_from_slice(piece(index).as_ref().map_or(&[], Text::as_ref));
                if joined.len() != (index + 1) * pieces::BYTES {
                    break;
                }
            }
        }
        Some(Record { first_piece, joined, names })
    }

    /// Replaces the record `old` in `field` with `new`. Only the pieces that differ are written, and only if the result of
    /// [`Fields::plan`] is committed. A piece that is no longer needed is left empty.
    pub fn set(&mut self, field: Field, mut old: Option<Record>, new: &[u8]) {
        let (names, old_pieces) = old.as_mut().map(Record::take_names_with_pieces).unwrap_or_default();
        let mut new_pieces = pieces::of(new);
        for (index, (name, old)) in names.into_iter().zip(old_pieces).enumerate() {
            let new = new_pieces.next();
            if let Some(new) = new.or(old.map(|_| &[][..])).filter(|&new| Some(new) != old) {
                self.changes.push([name.unwrap_or_else(|| self.name_of(field, index)), Text::new(new)]);
            }
        }
    }

    /// Sets the field `name`, which is not one of the ledger's own, to a value that is never cut into pieces.
    pub fn set_other(&mut self, name: Text, value: &[u8]) {
        self.changes.push([name, Text::new(value)]);
    }

    /// Plans the write of the fields that were set, if there are any.
    pub fn plan(self) -> Option<Write<'c>> {
        (!self.changes.is_empty()).then(|| self.hash.plan(Change::HSet(self.changes)))
    }

    fn name_of(&self, field: Field, piece: usize) -> Text {
        match self.row {
            None => Text::new(field.name_without_row(piece).as_bytes()),
            Some(_) => Text::new(&field.name_of_piece(self.row, piece)),
        }
    }

    /// The error for a `field` that holds a malformed `value`.
    pub fn foreign(&self, field: Field, value: &[u8]) -> Error {
        let way_out = match field {
            Field::Cards => "which is not an integer; change it only with HINCRBY",
            Field::Freezes | Field::Gift => {
                "which is not a record that this version can read; restore it, and give freezes only with SIGN.FREEZE"
            }
            Field::MakeUps | Field::Days | Field::Seen => {
                "which is not a record that this version can read; restore it, or give the ledger its own Hash"
            }
        };
        let name = self.name_of(field, 0);
        let (name, hash, value) = (Quoted(name.as_ref()), Quoted(self.hash.name()), Quoted(value));
        error!("field {name} of the ledger {hash} holds {value}, {way_out}")
    }
}
