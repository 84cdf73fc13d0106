//! `sign-cli import`: signs the days that a file lists, in constant memory.
//!
//! | File | Job |
//! |---|---|
//! | `source`, `sheet` | Open a text file, a gzip file or a workbook as UTF-8 text |
//! | `records` | Splits the text into rows and cells |
//! | `columns` | Finds the header, and the columns to read |
//! | `filter` | Applies `--where` |
//! | `day` | Turns the date cell of a row into a day |
//! | `rows` | Combines all the above, and yields batches of check-ins |

mod columns;
mod day;
mod filter;
mod records;
mod rows;
mod sheet;
mod source;

use anyhow::Result;
use redis::cmd;
use sign_core::Quoted;
use sign_core::formats::history_page;

use self::day::DayReader;
use self::rows::{CheckIn, Rows};
use crate::io::log::{Log, without_passwords};
use crate::io::output::counted;
use crate::keys::{Keys, Timelines};
use crate::options::{ClockOptions, IdLimit, ImportOptions, Shared};
use crate::server::{ErrorReply, Server};

/// Imports the file, and says how far it got even if it is stopped.
pub fn run(shared: &Shared, options: &ImportOptions, log: &Log) -> Result<()> {
    let keys = Keys::of(&shared.keys)?;
    let days = DayReader::new(options, &shared.clock, Box::new(|| clock_in_force(shared, options, log)))?;
    let mut rows = Rows::open(options, days, &keys, log)?;
    let unit = if options.streak_column.is_some() { "day" } else { "row" };
    if options.dry_run {
        return dry_run(&mut rows, unit, log);
    }
    let server = Server::connect(&shared.server)?;
    let mut signer =
        Signer { server, keys: &keys, id_limit: options.id_limit, log, new: 0, known: 0, new_on_walls: 0 };
    let outcome = signer.sign_all(&mut rows);
    rows.log_summary();
    if outcome.is_ok() || signer.new + signer.known > 0 {
        signer.log_summary(unit);
    }
    outcome
}

/// The clock options, completed with the module's settings. A dry run goes on without those if it can't get them.
///
/// This opens a connection of its own, because the file is parsed while the main connection waits for replies.
fn clock_in_force(shared: &Shared, options: &ImportOptions, log: &Log) -> Result<ClockOptions> {
    if shared.clock.is_complete() {
        return Ok(shared.clock.clone());
    }
    match Server::connect(&shared.server).and_then(|mut server| server.complete_clock(&shared.clock)) {
        Err(error) if options.dry_run => {
            let cause = without_passwords(&format!("{error:#}"));
            log.say(format_args!(
                "this dry run lacks the module's zone and day start, which could not be read: {cause}"
            ));
            Ok(shared.clock.clone())
        }
        outcome => outcome,
    }
}

fn dry_run(rows: &mut Rows, unit: &str, log: &Log) -> Result<()> {
    let mut batch = rows.next_batch()?;
    for CheckIn { line, user, date } in batch.iter().take(3) {
        log.say(format_args!("line {line} is read as the user {} on {date}", Quoted(&user.name)));
    }
    let mut count = 0;
    while !batch.is_empty() {
        count += batch.len() as u64;
        batch = rows.next_batch()?;
    }
    rows.log_summary();
    log.say(format_args!("would import {}; nothing was written", counted(count, unit)));
    Ok(())
}

/// Writes check-ins, and counts them.
struct Signer<'a> {
    server: Server,
    keys: &'a Keys,
    id_limit: IdLimit,
    log: &'a Log,
    new: u64,
    known: u64,
    new_on_walls: u64,
}

impl Signer<'_> {
    fn sign_all(&mut self, rows: &mut Rows) -> Result<()> {
        let mut batch = rows.next_batch()?;
        while !batch.is_empty() {
            self.assign_ids(&mut batch)?;
            let mut next = Ok(Vec::new());
            let signed = self.sign_timelines(batch, || next = rows.next_batch())?;
            self.sign_walls(&signed)?;
            batch = next?;
        }
        Ok(())
    }

    fn assign_ids(&mut self, batch: &mut Vec<CheckIn>) -> Result<()> {
        let Some(ids) = &self.keys.ids else { return Ok(()) };
        ids.assign(batch.iter_mut().map(|row| &mut row.user), &mut self.server)?;
        batch.retain(|row| {
            row.user.check_id(self.id_limit).inspect_err(|problem| self.refuse(row, problem)).is_ok()
        });
        Ok(())
    }

    /// Signs each row's day on its timeline, and runs `meanwhile` while the server works. Returns the rows that the
    /// server accepted, since only those may go on a wall.
    fn sign_timelines(&mut self, batch: Vec<CheckIn>, meanwhile: impl FnOnce()) -> Result<Vec<CheckIn>> {
        let timelines = self.keys.timelines()?;
        let calls: Vec<_> = batch.iter().map(|row| timelines.call("SIGN.ADD", &row.user, row.date)).collect();
        let (mut signed, mut refused) = (Vec::with_capacity(batch.len()), Vec::new());
        for (row, reply) in batch.into_iter().zip(self.server.run_batch::<bool>(&calls, meanwhile)?) {
            match reply {
                Ok(true) => self.new += 1,
                Ok(false) => self.known += 1,
                Err(refusal) => {
                    refused.push((row, refusal));
                    continue;
                }
            }
            signed.push(row);
        }
        self.report_refused(refused, timelines)?;
        Ok(signed)
    }

    /// Logs the rows that `SIGN.ADD` refused. If a row's key has the size of a history page, the advice is `--pages`, since
    /// the module's own advice names a clause that the tool doesn't take.
    fn report_refused(&mut self, refused: Vec<(CheckIn, ErrorReply)>, timelines: &Timelines) -> Result<()> {
        let may_be_page = |refusal: &ErrorReply| refusal.code == "ERR" && !timelines.are_pages();
        let key_of = |row: &CheckIn| timelines.name(&row.user, row.date);
        let suspects = refused.iter().filter(|(_, refusal)| may_be_page(refusal));
        let calls = suspects.map(|(row, _)| cmd("STRLEN").arg(key_of(row)).take());
        // Even if this fails, as it does after Ctrl-C, the rows are logged before the job ends.
        let sizes = self.server.pipeline::<usize>(calls);
        let mut each_size = sizes.iter().flatten();
        for (row, refusal) in &refused {
            if may_be_page(refusal)
                && matches!(each_size.next(), Some(&Ok(size)) if history_page::is_page_size(size))
            {
                let key = Quoted(&key_of(row)).to_string();
                self.refuse(row, format_args!("the key {key} has the size of a history page; give --pages"));
            } else {
                self.refuse(row, refusal);
            }
        }
        sizes.map(drop)
    }

    fn sign_walls(&mut self, batch: &[CheckIn]) -> Result<()> {
        let Some(walls) = &self.keys.walls else { return Ok(()) };
        let calls = batch.iter().map(|row| walls.call_to_add(&row.user, row.date, self.id_limit));
        for (row, reply) in batch.iter().zip(self.server.pipeline::<u64>(calls)?) {
            match reply {
                Ok(added) => self.new_on_walls += added,
                Err(refusal) => self.refuse(
                    row,
                    format_args!("the day was signed on the timeline, but not on the wall: {refusal}"),
                ),
            }
        }
        Ok(())
    }

    fn refuse(&self, row: &CheckIn, problem: impl std::fmt::Display) {
        self.log.problem(format_args!("line {}", row.line), problem);
    }

    fn log_summary(&self, unit: &str) {
        self.log.say(format_args!("imported {} new {unit}s; {} were there already", self.new, self.known));
        if self.keys.walls.is_some() {
            self.log.say(format_args!("set {} on the walls", counted(self.new_on_walls, "new bit")));
        }
    }
}

/// Parses `arguments` as the options of `sign-cli import`.
#[cfg(test)]
fn parsed_options(arguments: &[&str]) -> (ClockOptions, ImportOptions) {
    use crate::options::{CommandLine, Job};
    match clap::Parser::parse_from([&["sign-cli", "import", "-"], arguments].concat()) {
        CommandLine { shared, job: Job::Import(options) } => (shared.clock, options),
        _ => unreachable!("the job is an import"),
    }
}
