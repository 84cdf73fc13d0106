//! Converts a sheet of an `.xlsx` workbook to CSV with one line for each row, so that the rest of the import handles
//! only text.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};

use anyhow::{Context, Result, bail, ensure};
use calamine::{DataRef, Reader, SheetType, SheetVisible, Xlsx};
use zip::ZipArchive;

use crate::io::escape::quoted;
use crate::io::interrupt;

/// The most bytes that a workbook may unpack to, and the most bytes of CSV from one sheet. The workbook's strings and
/// the CSV are both held in memory.
const MAX_BYTES: u64 = 256 << 20;
const TOO_LARGE: &str = "it has over 256 MB once unpacked; save the sheet as CSV, which may have any size";
const NOT_A_WORKBOOK: &str = "it is not an .xlsx workbook, or it is damaged or has a password";

/// The lowest number that may have lost digits. A spreadsheet keeps 15 digits of a number, and replaces the rest with
/// zeros.
const FIRST_ROUNDED_NUMBER: f64 = 1e15;

type Workbook = Xlsx<BufReader<File>>;

/// Converts the sheet called `name` to CSV. Without a name, the workbook must have exactly one visible sheet with
/// cells.
pub fn as_csv(file: File, name: Option<&str>) -> Result<Vec<u8>> {
    check_unpacked_size(&file)?;
    let mut workbook = Xlsx::new(BufReader::new(file)).context(NOT_A_WORKBOOK)?;
    let name = chosen_sheet(&mut workbook, name)?;
    // Every row is padded to the widest, as when a spreadsheet saves CSV, because the import rejects a row that is
    // wider than the header.
    let last_column = last_column(&mut workbook, &name)?;
    let mut table = Table { csv: Vec::new(), position: (0, 0), last_column };
    let mut cells = workbook.worksheet_cells_reader(&name)?;
    while let Some((cell, style)) = cells.next_cell_with_style_id()? {
        interrupt::check()?;
        if *cell.get_value() != DataRef::Empty {
            let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
            table.add(
                cell.get_position(),
                &text_of(cell.get_value(), format.map_or("", |format| &format.format_code)),
            )?;
        }
    }
    if !table.csv.is_empty() {
        table.add_separators(b',', last_column - table.position.1)?;
    }
    Ok(table.csv)
}

/// Fails if the workbook unpacks to more than [`MAX_BYTES`]. It really unpacks the archive and discards the bytes,
/// since the sizes that an archive declares may be false.
fn check_unpacked_size(file: &File) -> Result<()> {
    let (mut archive, mut size) = (ZipArchive::new(file).context(NOT_A_WORKBOOK)?, 0);
    for index in 0..archive.len() {
        let part = archive.by_index(index).context(NOT_A_WORKBOOK)?;
        size += io::copy(&mut part.take(MAX_BYTES + 1), &mut io::sink()).context(NOT_A_WORKBOOK)?;
        ensure!(size <= MAX_BYTES, TOO_LARGE);
    }
    Ok(())
}

fn chosen_sheet(workbook: &mut Workbook, name: Option<&str>) -> Result<String> {
    let sheets = workbook.sheets_metadata().to_vec();
    let mut with_cells = Vec::new();
    for sheet in sheets.into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        if name == Some(&sheet.name) {
            return Ok(sheet.name);
        }
        if sheet.visible == SheetVisible::Visible && has_cells(workbook, &sheet.name)? {
            with_cells.push(sheet.name);
        }
    }
    let names: Vec<_> = with_cells.iter().map(|name| quoted(name).to_string()).collect();
    match (with_cells.len(), name) {
        (0, _) => bail!("no visible sheet has any cell"),
        (1, None) => Ok(with_cells.remove(0)),
        _ => bail!("give --sheet with one of its sheets: {}", names.join(", ")),
    }
}

fn has_cells(workbook: &mut Workbook, sheet: &str) -> Result<bool> {
    let mut cells = workbook.worksheet_cells_reader(sheet)?;
    while let Some(cell) = cells.next_cell()? {
        if *cell.get_value() != DataRef::Empty {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The index of the last column that has a value. Fails if a formula was saved without its result.
fn last_column(workbook: &mut Workbook, sheet: &str) -> Result<u32> {
    let (mut cells, mut last) = (workbook.worksheet_cells_reader(sheet)?, 0);
    while let Some(cell) = cells.next_cell_with_formula()? {
        interrupt::check()?;
        let (row, column) = cell.pos;
        if cell.value != DataRef::Empty {
            last = last.max(column);
        } else if cell.formula.is_some() {
            bail!(
                "a formula in row {} has no result; open it in a spreadsheet, and save it again",
                u64::from(row) + 1
            );
        }
    }
    Ok(last)
}

/// The text for a cell's `value`. `format` is the cell's number format.
fn text_of(value: &DataRef, format: &str) -> String {
    match value {
        DataRef::DateTime(time) => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let date = format!("{year}-{month:02}-{day:02}");
            let is_plain_date = (hour, minute, second) == (0, 0, 0) && !format.contains(':');
            if is_plain_date { date } else { format!("{date} {hour:02}:{minute:02}:{second:02}") }
        }
        // A number that may have lost digits is written as `1.2E+15`, which the import refuses as a user.
        DataRef::Float(number) if *number >= FIRST_ROUNDED_NUMBER => format!("{number:E}").replace('E', "E+"),
        // The format 000 shows 7 as 007, and that is the user's number.
        DataRef::Float(number) if format.len() < 32 && format.bytes().all(|byte| byte == b'0') => {
            format!("{number:0width$}", width = format.len())
        }
        DataRef::Float(number) => number.to_string(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Bool(is_true) => is_true.to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => text.clone(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::Empty => String::new(),
    }
}

/// CSV that is written a cell at a time.
struct Table {
    csv: Vec<u8>,
    /// The row and the column of the last cell that was written, counted from 0.
    position: (u32, u32),
    last_column: u32,
}

impl Table {
    fn add(&mut self, (row, column): (u32, u32), text: &str) -> Result<()> {
        ensure!(self.csv.is_empty() || (row, column) > self.position, "its cells are out of order");
        if row > self.position.0 {
            self.add_separators(b',', self.last_column - self.position.1)?;
            self.add_separators(b'\n', row - self.position.0)?;
            self.position = (row, 0);
        }
        self.add_separators(b',', column - self.position.1)?;
        self.position = (row, column);
        // A vertical tab replaces each line break in a cell, so that line numbers in messages are the sheet's row numbers.
        Ok(write!(self.csv, "\"{}\"", text.replace('"', "\"\"").replace(['\r', '\n'], "\x0b"))?)
    }

    fn add_separators(&mut self, separator: u8, count: u32) -> Result<()> {
        let size = self.csv.len() + count as usize;
        ensure!(size as u64 <= MAX_BYTES, TOO_LARGE);
        self.csv.resize(size, separator);
        Ok(())
    }
}
