//! Works out a file's dialect from its first lines, and which columns to read.

#[cfg(test)]
mod tests;
mod titles;

use anyhow::{Result, anyhow, bail, ensure};
use regex::bytes::Regex;

use self::titles::{Titles, plain};
use super::filter::Filter;
use super::records::{Dialect, Record, Records};
use crate::io::escape::quoted;
use crate::options::{Backslash, Column, ImportOptions};

const DELIMITERS: [u8; 4] = *b",\t;|";
const HEADER_WITHIN_LINES: u64 = 20;
/// A pattern for the start of JSON: an object with a key, alone or in an array, or an array of arrays or strings.
const START_OF_JSON: &str = r#"^\s*(?:\[?\s*\{\s*"|\[\s*[\["])"#;
const NOT_TEXT: &str = "the file is not text; a workbook must be named .xlsx, and gzipped text .gz, and UTF-16 \
                        without a BOM needs --encoding; save anything else as CSV";

/// The dialect of a file, and the indexes of the columns to read.
pub struct Columns {
    pub dialect: Dialect,
    pub user: usize,
    pub date: usize,
    pub streak: Option<usize>,
    pub filter: Filter,
    /// The header row, or `None` if the file has no header.
    pub header: Option<Record>,
    pub width: usize,
}

impl Columns {
    /// Finds the dialect and the columns from `head`, the start of the text.
    pub fn find(head: &[u8], options: &ImportOptions) -> Result<Self> {
        ensure!(!head.trim_ascii().is_empty(), "the file is empty");
        ensure!(
            !Regex::new(START_OF_JSON)?.is_match(head),
            "the file is JSON Lines or JSON, which is not read; make it CSV, as with jq -r '[.user, .date] | @csv'"
        );
        ensure!(!head.split(|&byte| byte == b'\n').next().is_some_and(|line| line.contains(&0)), NOT_TEXT);
        let rows = first_rows_in_each_dialect(head, options)?;
        let with_titles =
            rows.iter().find_map(|(dialect, row)| Self::by_titles(*dialect, row, options).transpose());
        let without = || rows.iter().find_map(|(dialect, row)| Self::by_position(*dialect, row, options));
        let mut columns = with_titles.transpose()?.or_else(without).ok_or_else(|| not_found(head, &rows))?;
        if columns.user.max(columns.date) >= columns.width {
            bail!("the file has only the columns {}", columns.names(0..columns.width));
        }
        columns.streak = options
            .streak_column
            .as_ref()
            .map(|column| columns.index_of(column, "--streak-column"))
            .transpose()?;
        let indexes: Vec<_> = columns.read().collect();
        if let Some(&at) = indexes.iter().find(|&at| indexes.iter().filter(|&other| other == at).count() > 1)
        {
            bail!(
                "the user, the date and the streak each need their own column, but two of them are in column {}",
                columns.name(at)
            );
        }
        for condition in &options.conditions {
            columns.filter.add(columns.index_of(&condition.column, "--where")?, condition);
        }
        let delimiter = columns.dialect.delimiter;
        let first_rows: Vec<_> =
            rows.iter().filter(|(dialect, _)| dialect.delimiter == delimiter).map(|(_, row)| row).collect();
        if !options.all_rows {
            columns.check_status_is_tested(&first_rows)?;
        }
        // `mysql --batch` quotes nothing, so a quote in its output is part of the text.
        if delimiter == b'\t' && columns.dialect.has_mysql_escapes {
            columns.dialect.has_quotes = first_rows.iter().any(|row| row.is_quoted(columns.date));
        }
        Ok(columns)
    }

    fn new(dialect: Dialect, row: &Record, (user, date): (usize, usize), header: Option<&Record>) -> Self {
        Self {
            dialect,
            user,
            date,
            streak: None,
            filter: Filter::default(),
            header: header.cloned(),
            width: row.width(),
        }
    }

    /// The columns, if `row` is a header. It is one if it has a title for the user and for the date, except where an
    /// option gives that column by number.
    fn by_titles(dialect: Dialect, row: &Record, options: &ImportOptions) -> Result<Option<Self>> {
        if let (Some(Column::At(_)), Some(Column::At(_))) = (&options.user_column, &options.date_column) {
            return Ok(None);
        }
        let user = find_column(row, options.user_column.as_ref(), titles::USER)?;
        let usual_dates = if options.streak_column.is_some() { titles::LAST_DAY } else { titles::DATE };
        let date = find_column(row, options.date_column.as_ref(), usual_dates)?;
        let Some((user, date)) = user.zip(date) else { return Ok(None) };
        // Two people may share a name, so an ID beside it may be the real user.
        let is_a_name = options.user_column.is_none() && ["name", "姓名"].contains(&&*plain(&row.cell(user)));
        if let Some(id) = row.cells().position(|title| is_a_name && ["id", "编号"].contains(&&*plain(&title)))
        {
            return Err(ambiguous_columns(row, [id, user]));
        }
        Ok(Some(Self::new(dialect, row, (user, date), Some(row))))
    }

    /// The columns by position: those that the options give by number, or else the first two of a row that has no other
    /// cell except a streak.
    fn by_position(dialect: Dialect, row: &Record, options: &ImportOptions) -> Option<Self> {
        match (&options.user_column, &options.date_column) {
            (&Some(Column::At(user)), &Some(Column::At(date))) if user.max(date) < row.width() => {
                let is_header = !row.cell(date).contains(|character: char| character.is_ascii_digit());
                Some(Self::new(dialect, row, (user, date), is_header.then_some(row)))
            }
            // A tab or a semicolon in the first cell means that the comma is not the delimiter, but the decimal mark in
            // a time such as `10:00:00,123`.
            (None, None)
                if row.width() == 2 + usize::from(matches!(options.streak_column, Some(Column::At(2))))
                    && looks_like_a_date(&row.cell(1))
                    && !row.cell(0).contains(['\t', ';']) =>
            {
                Some(Self::new(dialect, row, (0, 1), None))
            }
            _ => None,
        }
    }

    /// The index of `column`. `option` is the name of the option that gave it, for the error message.
    fn index_of(&self, column: &Column, option: &str) -> Result<usize> {
        let at = match (column, &self.header) {
            (&Column::At(at), _) => Some(at).filter(|&at| at < self.width),
            (Column::Named(_), Some(header)) => find_column(header, Some(column), &[])?,
            (Column::Named(_), None) => None,
        };
        at.ok_or_else(|| {
            anyhow!("{option} names no column of the file, which has {}", self.names(0..self.width))
        })
    }

    /// The indexes of the user's column, the date's column and any streak column.
    fn read(&self) -> impl Iterator<Item = usize> {
        [self.user, self.date].into_iter().chain(self.streak)
    }

    /// Fails if a column such as `status` may mark some rows as absences, and no `--where` tests that column.
    fn check_status_is_tested(&self, first_rows: &[&Record]) -> Result<()> {
        let is_status = |&at: &usize| {
            self.header.as_ref().is_some_and(|header| titles::is_status(&header.cell(at)))
                || first_rows.iter().any(|row| titles::is_value_of_a_status(&row.cell(at)))
        };
        let is_ignored = |&at: &usize| self.is_ignored(at);
        if let Some(at) = (0..self.width).filter(is_ignored).find(is_status) {
            bail!(
                "the column {} may mark rows that are not check-ins; test it, as with --where status=Present or --where \
                 'status!=Absent', or give --all-rows if it doesn't",
                self.name(at)
            );
        }
        Ok(())
    }

    fn is_ignored(&self, at: usize) -> bool {
        self.read().chain(self.filter.columns()).all(|used| used != at)
    }

    /// A column's title, or its number if it has none.
    pub fn name(&self, at: usize) -> String {
        let title = self.header.as_ref().map(|header| header.cell(at)).filter(|title| !title.is_empty());
        title.map_or_else(|| (at + 1).to_string(), |title| quoted(&title).to_string())
    }

    fn names(&self, indexes: impl Iterator<Item = usize>) -> String {
        indexes.map(|at| self.name(at)).collect::<Vec<_>>().join(", ")
    }

    /// A line for the log that says which columns are read and which are ignored.
    pub fn describe(&self) -> String {
        let mut text = format!(
            "columns: the user is {}, and the date is {}",
            self.name(self.user),
            self.name(self.date)
        );
        for (label, names) in [
            ("the streak is", self.names(self.streak.into_iter())),
            ("--where reads", self.names(self.filter.columns())),
            ("ignored:", self.names((0..self.width).filter(|&at| self.is_ignored(at)))),
        ] {
            if !names.is_empty() {
                text += &format!("; {label} {names}");
            }
        }
        match &self.header {
            Some(header) if header.first_line > 1 => {
                format!(
                    "{text}; the header is line {}, and the lines above it are skipped",
                    header.first_line
                )
            }
            _ => text,
        }
    }
}

/// Splits the first lines with each possible delimiter, and returns the rows that have at least two cells, in the order
/// of their lines.
fn first_rows_in_each_dialect(head: &[u8], options: &ImportOptions) -> Result<Vec<(Dialect, Record)>> {
    let line_end = if head.contains(&b'\n') || !head.contains(&b'\r') { b'\n' } else { b'\r' };
    let has_mysql_escapes = options.backslash == Some(Backslash::Mysql);
    let mut rows = Vec::new();
    for delimiter in DELIMITERS {
        let dialect = Dialect { delimiter, line_end, has_quotes: true, has_mysql_escapes };
        let (mut records, mut row) = (Records::new(head, dialect), Record::default());
        while records.read(&mut row)? && row.first_line <= HEADER_WITHIN_LINES {
            if row.fault.is_none() && row.cells().filter(|cell| !cell.is_empty()).count() > 1 {
                rows.push((dialect, row.clone()));
            }
        }
    }
    rows.sort_by_key(|(_, row)| row.first_line);
    Ok(rows)
}

/// The index of the column that is `given`, or else of the one with a `usual` title in `header`. Fails if two columns
/// match.
fn find_column(header: &Record, given: Option<&Column>, usual: Titles) -> Result<Option<usize>> {
    let titles: Vec<_> = header.cells().map(|title| plain(&title)).collect();
    let indexes_among =
        |wanted: &[&str]| (0..titles.len()).filter(|&at| wanted.contains(&&*titles[at])).collect();
    let indexes: Vec<_> = match given {
        Some(&Column::At(at)) => return Ok(Some(at)),
        Some(Column::Named(title)) => indexes_among(&[&plain(title)]),
        None => usual
            .iter()
            .map(|wanted| indexes_among(wanted))
            .find(|indexes: &Vec<_>| !indexes.is_empty())
            .unwrap_or_default(),
    };
    if let [one, other, ..] = indexes[..] {
        return Err(ambiguous_columns(header, [one, other]));
    }
    Ok(indexes.first().copied())
}

fn ambiguous_columns(header: &Record, indexes: [usize; 2]) -> anyhow::Error {
    let [one, other] = indexes.map(|at| quoted(&header.cell(at)).to_string());
    anyhow!(
        "can't choose between the columns {one} and {other}; give --user-column or --date-column, by name or number"
    )
}

/// Whether `cell` has enough digits to be a date. Even `1/3/25` has four.
fn looks_like_a_date(cell: &str) -> bool {
    cell.len() >= 5 && cell.bytes().filter(u8::is_ascii_digit).count() >= 4
}

fn not_found(head: &[u8], rows: &[(Dialect, Record)]) -> anyhow::Error {
    if head.contains(&0) {
        return anyhow!(NOT_TEXT);
    }
    let advice = "give --user-column and --date-column, by name or number, --streak-column if a row counts several days, \
                  and --encoding if the file is not UTF-8";
    match rows.iter().rev().max_by_key(|(_, row)| row.width()) {
        Some((_, row)) => {
            let cells: Vec<_> = row.cells().take(12).map(|cell| quoted(&cell).to_string()).collect();
            anyhow!("can't find the user and date columns among {}; {advice}", cells.join(", "))
        }
        None => anyhow!(
            "can't find the user and date columns, as no commas, tabs, semicolons or bars divide the lines; {advice}"
        ),
    }
}
