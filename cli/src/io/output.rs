//! Writes results to standard output, as JSON, CSV or tables.

use std::borrow::Cow;
use std::io::{self, IsTerminal, StdoutLock, Write};

use anyhow::Result;
use comfy_table::{CellAlignment, Table, presets};
use indicatif::HumanCount;
use serde::Serialize;

use crate::io::escape::{controls_terminal, printable};
use crate::io::log::Log;
use crate::io::user_cell;
use crate::options::CellOptions;

/// Prints `text` as it is. Unlike `print!`, it doesn't panic if the pipe is closed.
pub fn print(text: &str) -> Result<()> {
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// Prints one JSON document.
pub fn print_json(document: &impl Serialize) -> Result<()> {
    let mut text = String::new();
    // `serde_json` escapes only ASCII control characters. The other characters that could control a terminal occur only
    // inside strings, where a `\u` escape means the same.
    for character in serde_json::to_string_pretty(document)?.chars().chain(['\n']) {
        if character != '\n' && controls_terminal(character) {
            text += &format!("\\u{:04x}", u32::from(character));
        } else {
            text.push(character);
        }
    }
    print(&text)
}

/// A writer of CSV rows to standard output.
pub struct Rows {
    csv: csv::Writer<StdoutLock<'static>>,
    /// Escapes users' names for spreadsheets. It is `None` with `--raw`.
    users: Option<user_cell::Writer>,
    is_terminal: bool,
}

impl Rows {
    /// Starts the CSV by writing `header`.
    pub fn new(header: &[&str], cells: CellOptions, log: &Log) -> Result<Self> {
        let is_terminal = io::stdout().is_terminal();
        if is_terminal {
            log.hide_progress();
        }
        let csv = csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(io::stdout().lock());
        let mut rows = Self { csv, users: (!cells.raw).then(user_cell::Writer::default), is_terminal };
        rows.write(header)?;
        Ok(rows)
    }

    /// The cell for a user's `name`. Even with `--raw`, a name is escaped if it goes to a terminal.
    pub fn cell_for<'n>(&mut self, name: &'n [u8]) -> Cow<'n, [u8]> {
        match &mut self.users {
            Some(users) => users.cell(name),
            None if self.is_terminal => printable(name).into_bytes().into(),
            None => name.into(),
        }
    }

    /// Writes a row. An I/O error is returned as such, so that `main` can recognise a closed pipe.
    pub fn write(&mut self, cells: &[impl AsRef<[u8]>]) -> Result<()> {
        self.csv.write_record(cells).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error.into(),
            other => anyhow::anyhow!("can't write a row: {other:?}"),
        })
    }

    pub fn flush(&mut self) -> Result<()> {
        Ok(self.csv.flush()?)
    }
}

/// An empty table without borders. Every column but the first is aligned to the right, for numbers.
pub fn table<Title: ToString>(header: impl IntoIterator<Item = Title>) -> Table {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header.into_iter().map(|title| title.to_string()));
    table.column_iter_mut().skip(1).for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    if console::colors_enabled() {
        table.enforce_styling();
    } else {
        table.force_no_tty();
    }
    table
}

/// `number` with the singular or plural of `thing`, as in `1 day` or `1,200 days`.
pub fn counted(number: u64, thing: &str) -> String {
    format!("{} {thing}{}", HumanCount(number), if number == 1 { "" } else { "s" })
}
