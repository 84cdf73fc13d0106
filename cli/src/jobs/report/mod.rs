//! `sign-cli report`: counts retention, the lifecycle, active users and streaks from the walls of a range of days.
//!
//! | File | Holds |
//! |---|---|
//! | `numbers`, `units` | The report's numbers, which are also its JSON, and the weeks or months that they are counted by |
//! | `buckets` | The keys that the report reads |
//! | `queries` | The cohort queries that give the numbers |
//! | `on_server`, `fetched` | The two ways to answer them: in the module, or in the tool with the module's code |
//! | `digest`, `notes` | The headlines, shares, bars and remarks that both the text and the page show |
//! | `text`, `csv`, `html` | The report for a terminal, for a spreadsheet, and as a page with charts |

mod buckets;
mod csv;
mod digest;
mod fetched;
mod html;
mod notes;
mod numbers;
mod on_server;
mod queries;
mod text;
mod units;

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};

use self::buckets::Bucket;
use self::numbers::{MONTH, Report};
use crate::dates::{Days, latest_today, shifted};
use crate::io::escape::quoted;
use crate::io::log::Log;
use crate::io::output;
use crate::keys::Walls;
use crate::options::{ClockOptions, RangeOptions, ReportFormat, ReportOptions, Shared, usage};
use crate::server::Server;

/// The most rows of retention, since the table grows with their square. This is three years by day, or twenty by week.
const MOST_UNITS: usize = 1100;

/// Counts each bucket, and prints the sums.
pub fn run(shared: &Shared, options: &ReportOptions, log: &Log) -> Result<()> {
    let pattern = shared.keys.walls.as_deref().ok_or_else(Walls::not_given)?;
    let walls = Walls::parse(pattern)?;
    if options.table.is_some() && options.format != ReportFormat::Csv {
        return Err(usage!("--table needs --format csv; the other formats have every table"));
    }
    let mut server = Server::connect(&shared.server)?;
    let (days, is_unfinished) = days_that_have_begun(&options.range, &shared.clock, &mut server, log)?;
    if options.by.within(days).len() > MOST_UNITS {
        return Err(usage!(
            "the range has over {MOST_UNITS} rows of retention; shorten it, or give a longer unit to --by"
        ));
    }
    let mut buckets = Bucket::all(&walls, days.last, options, &mut server, log)?;
    let existing: BTreeSet<_> = buckets.iter().flat_map(|bucket| &bucket.dates).copied().collect();
    if existing.range(days.first..).next().is_none() {
        bail!("no day from {days} has a wall named like {}; check --walls, --from and --to", quoted(pattern));
    }
    let other_keys = buckets::find_keys(&buckets, options, &mut server, log)?;

    let mut report = Report::empty(pattern, options, days, is_unfinished, existing);
    report.walls_expire = buckets::do_walls_expire(&buckets, &mut server)?;
    buckets.retain(|bucket| bucket.has_segment(&other_keys));
    count(&mut report, &buckets, &mut server, log).context("can't count the walls")?;
    report.warnings().iter().for_each(|warning| log.warn(warning));
    match options.format {
        ReportFormat::Json => output::print_json(&report),
        ReportFormat::Text => output::print(&text::of(&report)?),
        ReportFormat::Html => output::print(&html::of(&report)?),
        ReportFormat::Csv => csv::print(&report, options.table.expect("the command line requires it"), log),
    }
}

/// The days of `range` up to today, and whether they end with today.
fn days_that_have_begun(
    range: &RangeOptions,
    clock: &ClockOptions,
    server: &mut Server,
    log: &Log,
) -> Result<(Days, bool)> {
    // An older day is over in every zone, so the server need not be asked for its clock, which an ACL may forbid.
    if let Some(last) = range.to.filter(|&last| last < shifted(latest_today(), -2)) {
        return Ok((range.or(Days::up_to(last, MONTH))?, false));
    }
    let today = server.today(clock)?;
    if range.to > Some(today) {
        log.warn(format_args!(
            "the days after {today} have not happened, and are left out; if they have, give --tz"
        ));
    }
    let last = range.to.unwrap_or(today).min(today);
    Ok((RangeOptions { to: Some(last), ..*range }.or(Days::up_to(last, MONTH))?, last == today))
}

fn count(report: &mut Report, buckets: &[Bucket], server: &mut Server, log: &Log) -> Result<()> {
    let progress = log.progress("counting", Some(0));
    for bucket in buckets {
        let queries = queries::of(report, bucket);
        match on_server::obstacle(&queries, server) {
            None => on_server::add_to(report, &queries, server, &progress)?,
            Some(why) => {
                log.warn(format_args!("{why}, so the walls are fetched and counted here, which is slower"));
                fetched::add_to(report, &queries, server, &progress)?
            }
        }
    }
    log.end_progress();
    Ok(())
}
