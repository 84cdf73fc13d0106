//! Splits text into rows and cells.
//!
//! `csv-core` does the splitting. The `csv` crate on top of it forgives a stray quote, which can swallow thousands of
//! rows in silence, and doesn't tell which cells were quoted. So the parser is fed here, a cell at a time.

use std::borrow::Cow;
use std::io::{BufRead, Read};
use std::ops::Range;

use anyhow::{Result, ensure};
use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};

/// No row is longer. It bounds the memory that a quote which is never closed can take.
const MAX_ROW_BYTES: usize = 1 << 20;

/// Stand-ins for what MySQL has escaped, which the parser must not see.
const HIDDEN_DELIMITER: u8 = 0x1c;
const HIDDEN_QUOTE: u8 = 0x1d;
const CONTROL_CHARACTER: u8 = 0x01;

/// How a file is written.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    /// `\n`, or `\r` in a file from an old Mac.
    pub line_end: u8,
    pub has_quotes: bool,
    pub has_mysql_escapes: bool,
}

/// One row. It is used again for the next, to spare allocations.
#[derive(Default, Clone)]
pub struct Record {
    /// From 1. They differ if a quoted cell has a line break.
    pub first_line: u64,
    pub last_line: u64,
    /// Whether a quote is never closed, or text follows one that is.
    pub has_stray_quote: bool,
    text: Vec<u8>,
    cells: Vec<Cell>,
}

#[derive(Clone)]
struct Cell {
    text: Range<usize>,
    is_quoted: bool,
}

impl Record {
    /// The number of cells.
    pub fn width(&self) -> usize {
        self.cells.len()
    }

    /// A cell without the space around it; empty past the row's end. Bytes that are not UTF-8 become U+FFFD.
    pub fn cell(&self, at: usize) -> Cow<'_, str> {
        let bytes = self.cells.get(at).map_or(&[][..], |cell| &self.text[cell.text.clone()]);
        match String::from_utf8_lossy(bytes) {
            Cow::Borrowed(text) => text.trim().into(),
            Cow::Owned(text) => text.trim().to_owned().into(),
        }
    }

    /// Each cell, as [`Record::cell`] gives it.
    pub fn cells(&self) -> impl Iterator<Item = Cow<'_, str>> {
        (0..self.width()).map(|at| self.cell(at))
    }

    /// Whether the file has that cell in quotes.
    pub fn is_quoted(&self, at: usize) -> bool {
        self.cells.get(at).is_some_and(|cell| cell.is_quoted)
    }
}

/// The rows of a text.
pub struct Records<Source> {
    source: Source,
    dialect: Dialect,
    parser: csv_core::Reader,
    /// The lines of the current row, each ending in `\n` unless MySQL has escaped that.
    raw: Vec<u8>,
    lines_read: u64,
}

impl<Source: BufRead> Records<Source> {
    /// Starts at line 1.
    pub fn new(source: Source, dialect: Dialect) -> Self {
        let mut parser = ReaderBuilder::new();
        parser.delimiter(dialect.delimiter).quoting(dialect.has_quotes).terminator(Terminator::Any(b'\n'));
        Self { source, dialect, parser: parser.build(), raw: Vec::new(), lines_read: 0 }
    }

    /// Puts the next row that is not blank into `record`. False at the end.
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        self.raw.clear();
        while self.raw.trim_ascii().is_empty() {
            self.raw.clear();
            if !self.append_line()? {
                return Ok(false);
            }
        }
        (record.first_line, record.has_stray_quote) = (self.lines_read, false);
        record.cells.clear();
        let mut at = 0;
        while self.read_cell(&mut at, record)? {}
        record.last_line = self.lines_read;
        if self.dialect.has_mysql_escapes {
            record.text.iter_mut().for_each(|byte| *byte = self.revealed(*byte));
        }
        Ok(true)
    }

    /// Adds the cell that starts `at` a place in `raw`, and moves past it. False after a row's last cell.
    fn read_cell(&mut self, at: &mut usize, record: &mut Record) -> Result<bool> {
        *at += self.raw[*at..].iter().take_while(|&&byte| byte == b' ').count();
        let (raw_start, text_start) = (*at, record.cells.last().map_or(0, |cell| cell.text.end));
        let is_quoted = self.dialect.has_quotes && self.raw[raw_start] == b'"';
        let mut text_end = text_start;
        let is_last = loop {
            // A row's text is never longer than its lines.
            record.text.resize(self.raw.len(), 0);
            let (result, read, written) =
                self.parser.read_field(&self.raw[*at..], &mut record.text[text_end..]);
            (*at, text_end) = (*at + read, text_end + written);
            if let ReadFieldResult::Field { record_end } = result {
                break record_end;
            }
            if self.raw.len() > MAX_ROW_BYTES || !self.append_line()? {
                self.parser.reset();
                record.has_stray_quote = true;
                break true;
            }
        };
        if is_quoted {
            record.has_stray_quote |=
                !is_quotation_of(&record.text[text_start..text_end], &self.raw[raw_start..*at - 1]);
        }
        record.cells.push(Cell { text: text_start..text_end, is_quoted });
        Ok(!is_last)
    }

    /// False at the end of the text.
    fn append_line(&mut self) -> Result<bool> {
        let start = self.raw.len();
        let mut source = self.source.by_ref().take(MAX_ROW_BYTES as u64);
        let length = source.read_until(self.dialect.line_end, &mut self.raw)?;
        if length == 0 {
            return Ok(false);
        }
        self.lines_read += 1;
        ensure!(
            length < MAX_ROW_BYTES,
            "line {} has over 1 MB, so this is no table of check-ins",
            self.lines_read
        );
        let line_break = self.raw[start..].iter().rev().take_while(|byte| b"\r\n".contains(byte)).count();
        self.raw.truncate(self.raw.len() - line_break);
        self.raw.push(b'\n');
        if self.dialect.has_mysql_escapes && self.raw[start..].contains(&b'\\') {
            let line = self.raw.split_off(start);
            self.append_with_escapes_hidden(&line);
        }
        Ok(true)
    }

    fn append_with_escapes_hidden(&mut self, line: &[u8]) {
        let mut bytes = line.iter().copied();
        while let Some(byte) = bytes.next() {
            let meant = match (byte == b'\\').then(|| bytes.next()).flatten() {
                None => Some(byte),
                Some(b'N') => None,
                Some(b'0' | b'b' | b'n' | b'r' | b't' | b'Z' | b'\n' | b'\t') => Some(CONTROL_CHARACTER),
                Some(b'"') => Some(HIDDEN_QUOTE),
                Some(escaped) if escaped == self.dialect.delimiter => Some(HIDDEN_DELIMITER),
                escaped => escaped,
            };
            self.raw.extend(meant);
        }
    }

    fn revealed(&self, byte: u8) -> u8 {
        match byte {
            HIDDEN_DELIMITER => self.dialect.delimiter,
            HIDDEN_QUOTE => b'"',
            byte => byte,
        }
    }
}

/// Whether `raw` is `text` in quotes, with each quote inside doubled. Spaces may follow both.
fn is_quotation_of(text: &[u8], raw: &[u8]) -> bool {
    let inner_quotes = text.iter().filter(|&&byte| byte == b'"').count();
    raw.len() == text.len() + inner_quotes + 2 && raw.trim_ascii_end().ends_with(b"\"")
}
