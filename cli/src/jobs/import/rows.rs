//! Turns the rows of a file into check-ins, and logs each bad row.

use std::io::BufRead;
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow, bail};
use regex::Regex;
use sign_core::calendar::Date;

use super::columns::Columns;
use super::day::DayReader;
use super::records::{Fault, Record, Records};
use super::source::{Source, cannot_read};
use crate::dates::{Days, latest_today, shifted};
use crate::io::escape::quoted;
use crate::io::interrupt;
use crate::io::log::Log;
use crate::io::output::counted;
use crate::io::user_cell::{self, ReadOptions, whole_number};
use crate::keys::{Keys, User};
use crate::options::ImportOptions;
use crate::server::BATCH;

/// A day to sign.
pub struct CheckIn {
    pub line: u64,
    pub user: User,
    pub date: Date,
}

/// The check-ins of a file.
pub struct Rows<'a> {
    records: Records<Box<dyn BufRead>>,
    record: Record,
    /// The user of the current row, and the row's days that are not in a batch yet. A row has several days only with
    /// `--streak-column`.
    pending: Option<(User, Days)>,
    columns: Columns,
    user_reader: user_cell::Reader,
    day_reader: DayReader<'a>,
    /// The range of `--from` and `--to`. Days outside it are skipped, which is not a problem.
    wanted_days: Days,
    /// The days from the timelines' first day to today. A row with a day outside them is a bad row.
    possible_days: Days,
    rows_out_of_range: u64,
    rows_without_streak: u64,
    options: &'a ImportOptions,
    keys: &'a Keys,
    log: &'a Log,
}

impl<'a> Rows<'a> {
    /// Opens the file, and says which columns will be read.
    pub fn open(
        options: &'a ImportOptions,
        day_reader: DayReader<'a>,
        keys: &'a Keys,
        log: &'a Log,
    ) -> Result<Self> {
        let wanted_days = options.range.or(Days::ALL)?;
        let possible_days = Days { last: latest_today(), ..keys.timelines()?.days() };
        let Source { head, text } = Source::open(options, log)?;
        let columns = Columns::find(&head, options)?;
        log.say(columns.describe());
        Ok(Self {
            records: Records::new(text, columns.dialect),
            record: Record::default(),
            pending: None,
            columns,
            user_reader: user_cell::Reader::new(ReadOptions {
                is_raw: options.raw,
                knows_backslashes: options.backslash.is_some(),
                are_ids: keys.names_are_ids(),
            }),
            day_reader,
            wanted_days,
            possible_days,
            rows_out_of_range: 0,
            rows_without_streak: 0,
            options,
            keys,
            log,
        })
    }

    /// The next check-ins, as many as one round trip takes. The batch is empty at the end of the file.
    pub fn next_batch(&mut self) -> Result<Vec<CheckIn>> {
        let mut batch = Vec::with_capacity(BATCH);
        while batch.len() < BATCH {
            if let Some((user, days)) = self.pending.take() {
                if days.first < days.last {
                    self.pending = Some((user.clone(), Days { first: shifted(days.first, 1), ..days }));
                }
                batch.push(CheckIn { line: self.record.first_line, user, date: days.first });
            } else if self.records.read(&mut self.record).with_context(|| cannot_read(self.options))? {
                interrupt::check()?;
                self.pending = self.user_and_days().unwrap_or_else(|problem| {
                    self.log.problem(format_args!("line {}", self.record.first_line), problem);
                    None
                });
            } else {
                break;
            }
        }
        Ok(batch)
    }

    /// The user and the days that the current row signs. Returns `None` for a row that is skipped on purpose, such as
    /// the header or a row that `--where` leaves out.
    fn user_and_days(&mut self) -> Result<Option<(User, Days)>> {
        if self.is_title()? || !self.is_data()? || !self.columns.filter.keeps(&self.record) {
            return Ok(None);
        }
        let (name, length) = (self.user_cell()?, self.streak_cell()?);
        if length == 0 {
            self.rows_without_streak += 1;
            return Ok(None);
        }
        let last = self.day_reader.read(&self.record.cell(self.columns.date))?;
        let first = Date::from_number(last.number() + 1 - length)
            .ok_or_else(|| anyhow!("a streak of {length} days would have begun before 1970"))?;
        let days = Days { first, last }.within(self.wanted_days);
        if days.count() == 0 {
            self.rows_out_of_range += 1;
            return Ok(None);
        }
        if days.first < self.possible_days.first {
            bail!("{} is before --since", days.first);
        }
        // Today's date is read again, since an import from a pipe may run past midnight.
        if days.last > self.possible_days.last && days.last > latest_today() {
            bail!("{} is in the future", days.last);
        }
        let user = self.keys.user(&name)?;
        user.check_id(self.options.id_limit)?;
        Ok(Some((user, days)))
    }

    /// Whether the row is a title line above the header. Fails if such a row looks like a check-in.
    fn is_title(&self) -> Result<bool> {
        let Self { record, columns, .. } = self;
        let is_title = columns.header.as_ref().is_some_and(|header| record.last_line < header.first_line);
        if is_title && self.day_reader.is_a_date(&record.cell(columns.date)) {
            bail!(
                "it is above the header, but looks like a check-in; move it below, or delete it if it is a title"
            );
        }
        Ok(is_title)
    }

    /// Whether the row holds data, and is not a header, an empty row, or the border or footer that a database client
    /// prints around a table. Fails if the row is malformed.
    fn is_data(&self) -> Result<bool> {
        let Self { record, columns, .. } = self;
        static FOOTER: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"^(?:\(\d+ rows?\)|\d+ rows? in set.*)$").expect("a valid pattern"));
        match record.fault {
            Some(Fault::StrayQuote) => bail!("its quotes don't match; check the quotes and --backslash"),
            Some(Fault::TooLong) => bail!("it has over 1 MB"),
            None => {}
        }
        let is_header =
            |header: &Record| record.first_line == header.first_line || record.cells().eq(header.cells());
        let is_blank = record.cells().all(|cell| cell.bytes().all(|byte| b"-+=:".contains(&byte)));
        if is_blank
            || columns.header.as_ref().is_some_and(is_header)
            || (record.width() == 1 && FOOTER.is_match(&record.cell(0)))
        {
            return Ok(false);
        }
        let has_more = (columns.width..record.width()).any(|at| !record.cell(at).is_empty());
        if record.width() <= columns.user.max(columns.date) || has_more {
            bail!("it has {}, not {}", counted(record.width() as u64, "cell"), columns.width);
        }
        if record.last_line > record.first_line && self.has_rows_inside() {
            bail!(
                "quotes join the lines up to line {} into one row, but they look like separate rows, so they are \
                 left out; check the quotes",
                record.last_line
            );
        }
        Ok(true)
    }

    /// Whether a row of several lines looks like several rows that two stray quotes have joined. Such lines could also
    /// be text that a user typed into a cell, so they are reported and not imported.
    fn has_rows_inside(&self) -> bool {
        let delimiter = char::from(self.columns.dialect.delimiter).to_string();
        let text = self.record.cells().collect::<Vec<_>>().join(&delimiter);
        let dated = text.lines().filter(|line| {
            let cells: Vec<_> = line.split(&delimiter).collect();
            cells.len() == self.columns.width && self.day_reader.is_a_date(cells[self.columns.date].trim())
        });
        // One line with a date is expected, since the row has a date of its own.
        dated.count() > 1
    }

    fn user_cell(&mut self) -> Result<Vec<u8>> {
        let Self { record, columns, .. } = self;
        let cell = record.cell(columns.user);
        let name = self.user_reader.name(&cell)?;
        // A program that quotes tab-separated cells quotes either all of them, or only those that need it. Any other
        // quotes are part of the name, as in the output of `mysql --batch`.
        let quotes_every_cell = record.is_quoted(columns.date)
            || columns.header.as_ref().is_some_and(|header| header.is_quoted(columns.user));
        if columns.dialect.delimiter == b'\t'
            && record.is_quoted(columns.user)
            && !quotes_every_cell
            && !cell.contains([',', ';', '"'])
        {
            let name = format!("\"{cell}\"");
            self.log.warn(format_args!(
                "the quotes of {} are taken as part of the name, as mysql --batch means them",
                quoted(&name)
            ));
            return Ok(name.into());
        }
        Ok(name.into_owned())
    }

    /// The number of days that the row signs: its streak cell, or 1 without `--streak-column`.
    fn streak_cell(&self) -> Result<i64> {
        let Some(at) = self.columns.streak else { return Ok(1) };
        let cell = self.record.cell(at);
        whole_number(cell.as_bytes())
            .ok_or_else(|| anyhow!("the streak {} is not a whole number of days", quoted(&cell)))
    }

    /// Logs how many rows were skipped on purpose.
    pub fn log_summary(&self) {
        if self.rows_out_of_range > 0 {
            self.log.say(format_args!("--from and --to left out {}", counted(self.rows_out_of_range, "row")));
        }
        if self.rows_without_streak > 0 {
            self.log.say(format_args!(
                "left out {} with a streak of 0",
                counted(self.rows_without_streak, "row")
            ));
        }
        self.columns.filter.log_summary(self.log);
    }
}
