//! Splits text into rows and cells.
//!
//! `csv-core` does the splitting. The `csv` crate on top of it accepts a stray quote, which can silently swallow
//! thousands of rows, and it doesn't report which cells were quoted. So this file feeds the parser itself, a cell at a
//! time, and parses the lines after a stray quote again.

use std::borrow::Cow;
use std::collections::VecDeque;
use std::io::{BufRead, Read};
use std::mem;
use std::ops::Range;

use anyhow::Result;
use csv_core::{ReadFieldResult, ReaderBuilder, Terminator};

/// The most bytes in a row. It bounds the memory that an unclosed quote can take.
const MAX_ROW_BYTES: usize = 1 << 20;

/// Placeholders for the characters that MySQL has escaped with a backslash, so that the parser doesn't take them for
/// delimiters, quotes or line ends.
const HIDDEN_DELIMITER: u8 = 0x1c;
const HIDDEN_QUOTE: u8 = 0x1d;
const CONTROL_CHARACTER: u8 = 0x01;

/// The syntax of a file: its delimiter, line ends, quotes and escapes.
#[derive(Clone, Copy)]
pub struct Dialect {
    pub delimiter: u8,
    /// `\n`, or `\r` in a file from an old Mac.
    pub line_end: u8,
    pub has_quotes: bool,
    pub has_mysql_escapes: bool,
}

/// One row of a file. The same value is reused for each row, to avoid allocations.
#[derive(Default, Clone)]
pub struct Record {
    /// The number of the row's first line, from 1. It differs from `last_line` if a quoted cell has a line break.
    pub first_line: u64,
    pub last_line: u64,
    /// Why the row can't be split into cells, if it can't. Such a row covers only its first line.
    pub fault: Option<Fault>,
    text: Vec<u8>,
    cells: Vec<Cell>,
}

/// Why a line can't be split into cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// A quote is never closed, or text follows a closing quote.
    StrayQuote,
    TooLong,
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

    /// The cell at index `at`, without the whitespace around it. It is empty past the row's end. Invalid UTF-8 becomes
    /// U+FFFD.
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

    /// Whether the cell at index `at` is in quotes in the file.
    pub fn is_quoted(&self, at: usize) -> bool {
        self.cells.get(at).is_some_and(|cell| cell.is_quoted)
    }
}

/// A reader of the rows of a text.
pub struct Records<Source> {
    source: Source,
    dialect: Dialect,
    parser: csv_core::Reader,
    /// The lines of the current row, each ending in `\n` unless MySQL has escaped that.
    raw: Vec<u8>,
    /// The current row's lines after its first, as the source has them.
    later_lines: Vec<u8>,
    /// Lines that were read as part of a cell with a stray quote. They are parsed again, before the rest of the source.
    returned_lines: VecDeque<u8>,
    lines_read: u64,
}

impl<Source: BufRead> Records<Source> {
    pub fn new(source: Source, dialect: Dialect) -> Self {
        let mut parser = ReaderBuilder::new();
        parser.delimiter(dialect.delimiter).quoting(dialect.has_quotes).terminator(Terminator::Any(b'\n'));
        Self {
            source,
            dialect,
            parser: parser.build(),
            raw: Vec::new(),
            later_lines: Vec::new(),
            returned_lines: VecDeque::new(),
            lines_read: 0,
        }
    }

    /// Reads the next row that is not blank into `record`. Returns false at the end of the text.
    pub fn read(&mut self, record: &mut Record) -> Result<bool> {
        self.raw.clear();
        while self.raw.trim_ascii().is_empty() && !self.is_too_long() {
            self.raw.clear();
            if !self.append_line()? {
                return Ok(false);
            }
        }
        self.later_lines.clear();
        (record.first_line, record.fault) = (self.lines_read, self.is_too_long().then_some(Fault::TooLong));
        record.cells.clear();
        let mut at = 0;
        while record.fault.is_none() && self.read_cell(&mut at, record)? {}
        if record.fault.is_some() {
            self.parser.reset();
            self.returned_lines.extend(mem::take(&mut self.later_lines));
            self.lines_read = record.first_line;
        }
        record.last_line = self.lines_read;
        if self.dialect.has_mysql_escapes {
            record.text.iter_mut().for_each(|byte| *byte = self.revealed(*byte));
        }
        Ok(true)
    }

    /// Adds the cell that starts at `raw[*at]` to `record`, and moves `at` past it. Returns false if the row has no
    /// further cell.
    fn read_cell(&mut self, at: &mut usize, record: &mut Record) -> Result<bool> {
        *at += self.raw[*at..].iter().take_while(|&&byte| byte == b' ').count();
        let (raw_start, text_start) = (*at, record.cells.last().map_or(0, |cell| cell.text.end));
        let is_quoted = self.dialect.has_quotes && self.raw.get(raw_start) == Some(&b'"');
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
            // Among the lines that are parsed again, only the last may start a cell of several lines. Otherwise each of
            // them could swallow all the others again, which would take quadratic time.
            if !self.returned_lines.is_empty() || !self.append_line()? || self.is_too_long() {
                record.fault = Some(Fault::StrayQuote);
                return Ok(false);
            }
        };
        if is_quoted && !is_quotation_of(&record.text[text_start..text_end], &self.raw[raw_start..*at - 1]) {
            record.fault = Some(Fault::StrayQuote);
        }
        record.cells.push(Cell { text: text_start..text_end, is_quoted });
        Ok(!is_last)
    }

    fn is_too_long(&self) -> bool {
        self.raw.len() > MAX_ROW_BYTES
    }

    /// Appends the next line to `raw`, cut short if it is too long. Returns false at the end of the text.
    fn append_line(&mut self) -> Result<bool> {
        let (start, line_end) = (self.raw.len(), self.dialect.line_end);
        let mut source = (&mut self.returned_lines).chain(&mut self.source);
        let length = source.by_ref().take(MAX_ROW_BYTES as u64).read_until(line_end, &mut self.raw)?;
        if length == 0 {
            return Ok(false);
        }
        self.lines_read += 1;
        let is_cut = length == MAX_ROW_BYTES && self.raw.last() != Some(&line_end);
        if is_cut {
            source.skip_until(line_end)?;
            self.raw.push(line_end);
        }
        if start > 0 {
            self.later_lines.extend(&self.raw[start..]);
        }
        if is_cut {
            return Ok(true);
        }
        let line_break = self.raw[start..].iter().rev().take_while(|byte| b"\r\n".contains(byte)).count();
        self.raw.truncate(self.raw.len() - line_break);
        self.raw.push(b'\n');
        if self.dialect.has_mysql_escapes && self.raw[start..].contains(&b'\\') {
            let line = self.raw.split_off(start);
            self.append_with_escapes_hidden(&line);
        }
        Ok(true)
    }

    /// Appends `line` to `raw` with MySQL's backslash escapes decoded. An escaped delimiter, quote or control character
    /// becomes a placeholder, and `\N` becomes nothing.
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

    /// The delimiter or the quote that a placeholder stands for, or else `byte` itself.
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

#[cfg(test)]
mod tests {
    use super::*;

    /// Each row of `text`, as the number of its first line followed by its cells or its fault.
    fn rows_of(text: &str) -> Vec<String> {
        let dialect =
            Dialect { delimiter: b',', line_end: b'\n', has_quotes: true, has_mysql_escapes: false };
        let (mut records, mut record, mut rows) =
            (Records::new(text.as_bytes(), dialect), Record::default(), Vec::new());
        while records.read(&mut record).unwrap() {
            let cells = || record.cells().collect::<Vec<_>>().join("|");
            let content = record.fault.map_or_else(cells, |fault| format!("{fault:?}"));
            rows.push(format!("{} {content}", record.first_line));
        }
        rows
    }

    #[test]
    fn a_stray_quote_costs_its_own_line_and_quoted_cells_still_span_lines() {
        assert_eq!(rows_of("\"a,1\nb,2\r\n\nc,3"), ["1 StrayQuote", "2 b|2", "4 c|3"]);
        assert_eq!(rows_of("a,\"1\nb,2\nc,\"3\n4\"\nd,5\n"), ["1 StrayQuote", "2 b|2", "3 c|3\n4", "5 d|5"]);
        assert_eq!(rows_of("\"a\",\"1\n\"b\",\"2\"\n\"c\"x,3\n"), ["1 StrayQuote", "2 b|2", "3 StrayQuote"]);
    }

    #[test]
    fn a_line_that_is_too_long_is_one_fault() {
        let long = "x".repeat(3 * MAX_ROW_BYTES);
        assert_eq!(
            rows_of(&format!("{long}\n\"a\n{long}\nb,2")),
            ["1 TooLong", "2 StrayQuote", "3 TooLong", "4 b|2"]
        );
    }

    /// This test would take hours if each line searched all the later lines for its closing quote.
    #[test]
    fn lines_that_each_open_a_quote_are_read_in_linear_time() {
        let rows = rows_of(&"x\",\"\n".repeat(400_000));
        assert!(rows.len() == 400_000 && rows.iter().all(|row| row.ends_with("StrayQuote")));
    }
}
