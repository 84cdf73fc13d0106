//! Standard output: JSON, CSV, tables and numbers for people.

use std::borrow::Cow;
use std::io::{self, IsTerminal, StdoutLock, Write};

use anyhow::Result;
use comfy_table::{CellAlignment, Table, presets};
use indicatif::HumanCount;
use serde::Serialize;
use sign_core::Quoted;

use crate::log::Log;

/// Prints `text` as it is. Unlike `print!`, it doesn't panic if the pipe is closed.
pub fn print(text: &str) -> Result<()> {
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// Prints one JSON document.
pub fn print_json(document: &impl Serialize) -> Result<()> {
    print(&(serde_json::to_string_pretty(document)? + "\n"))
}

/// CSV on standard output.
pub struct Rows(csv::Writer<StdoutLock<'static>>);

impl Rows {
    /// Starts with the `header`.
    pub fn new(header: &[&str], log: &Log) -> Result<Self> {
        if io::stdout().is_terminal() {
            log.hide_progress();
        }
        let mut rows =
            Self(csv::WriterBuilder::new().buffer_capacity(1 << 16).from_writer(io::stdout().lock()));
        rows.write(header)?;
        Ok(rows)
    }

    /// Adds a row.
    pub fn write(&mut self, cells: &[impl AsRef<[u8]>]) -> Result<()> {
        self.0.write_record(cells).map_err(|error| match error.into_kind() {
            csv::ErrorKind::Io(error) => error.into(),
            other => anyhow::anyhow!("can't write a row: {other:?}"),
        })
    }

    /// Writes out the rows so far.
    pub fn flush(&mut self) -> Result<()> {
        Ok(self.0.flush()?)
    }
}

/// A user's cell. A database needs the name as it is, but a spreadsheet would run one that starts like a formula.
pub fn cell_for<'n>(name: &'n [u8], is_for_spreadsheet: bool, log: &Log) -> Cow<'n, [u8]> {
    let is_formula = name.trim_ascii_start().first().is_some_and(|first| b"=+-@".contains(first));
    if is_formula && is_for_spreadsheet {
        return [b"'", name].concat().into();
    }
    if is_formula {
        log.warn(format_args!(
            "a spreadsheet would run the user {} as a formula; give --spreadsheet before you open this in one",
            Quoted(name)
        ));
    }
    name.into()
}

/// A table without borders. All columns but the first are aligned for numbers.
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

/// `1 day` or `1,200 days`.
pub fn counted(number: u64, thing: &str) -> String {
    format!("{} {thing}{}", HumanCount(number), if number == 1 { "" } else { "s" })
}

/// A key's name or a user, whole, with nothing in it that could steer a terminal.
pub fn printable(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_control() { text.extend(character.escape_debug()) } else { text.push(character) }
        }
        text += &chunk.invalid().escape_ascii().to_string();
    }
    text
}
