//! `sign-cli report`: counts active users, retention, days active and streaks from the walls of a range of days.
//!
//! | File | Holds |
//! |---|---|
//! | `numbers` | The report's numbers, which are also its JSON |
//! | `questions` | The cohort questions that give those numbers |
//! | `on_server`, `fetched` | The two ways to answer them: in the module, or in the tool with the module's code |
//! | `digest` | The headlines, shares and histogram bars that both the text and the page show |
//! | `text`, `html`, `charts` | The report for a terminal, and as a page |

mod charts;
mod digest;
mod fetched;
mod html;
mod numbers;
mod on_server;
mod questions;
mod text;

use std::collections::BTreeSet;

use anyhow::{Context, Result, bail};
use sign_core::calendar::{Date, Period};

use self::numbers::{MONTH, Report};
use self::on_server::OnServer;
use crate::dates::{Days, days_since_monday};
use crate::io::escape::quoted;
use crate::io::log::Log;
use crate::io::output::{self, counted};
use crate::keys::Walls;
use crate::options::{ReportFormat, ReportOptions, Shared, Unit, usage};
use crate::server::Server;

/// The most rows of retention, since the table grows with their square. This is three years by day, or twenty by week.
const MOST_UNITS: usize = 1100;
/// The most dates or ranges that a warning about missing walls lists.
const MOST_GAPS_NAMED: usize = 40;

/// Counts each bucket, and prints the sums.
pub fn run(shared: &Shared, options: &ReportOptions, log: &Log) -> Result<()> {
    let pattern = shared.keys.walls.as_deref().ok_or_else(Walls::not_given)?;
    let walls = Walls::parse(pattern)?;
    let mut server = Server::connect(&shared.server)?;
    let last = server.last_day(&options.range, &shared.clock)?;
    let days = options.range.or(Days::up_to(last, MONTH))?;
    let units = whole_units(days, options.by);
    if units.len() > MOST_UNITS {
        return Err(usage!(
            "the range has over {MOST_UNITS} rows of retention; shorten it, or give a longer unit to --by"
        ));
    }

    let mut report = Report::empty(pattern, days, options.by, units);
    let mut buckets = Vec::new();
    for bucket in walls.buckets(report.days_read(), &mut server, log)? {
        let dates = bucket.existing(report.days_read(), &mut server)?;
        buckets.push((bucket, dates));
    }
    let existing: BTreeSet<_> = buckets.iter().flat_map(|(_, dates)| dates).copied().collect();
    if existing.range(days.first..).next().is_none() {
        bail!("no day from {days} has a wall named like {}; check --walls, --from and --to", quoted(pattern));
    }
    report.note_missing_walls(&existing, log);

    // No user is in two buckets, so their numbers add up.
    let progress = log.progress("counting", Some(0));
    for (bucket, dates) in &buckets {
        let mut on_server = OnServer { walls: bucket, server: &mut server };
        let counted = match on_server.obstacle(&report) {
            None => questions::add_answers(&mut report, &mut on_server, &progress),
            Some(why) => {
                log.warn(format_args!("{why}, so the walls are fetched and counted here, which is slower"));
                fetched::add_to(&mut report, bucket, dates, &mut server, &progress)
            }
        };
        counted.context("can't count the walls")?;
    }
    log.end_progress();
    match options.format {
        ReportFormat::Json => output::print_json(&report),
        ReportFormat::Text => output::print(&text::of(&report)?),
        ReportFormat::Html => output::print(&html::of(&report)?),
    }
}

impl Report {
    /// Warns of the days that have no wall, and lists those within the range in the report.
    fn note_missing_walls(&mut self, existing: &BTreeSet<Date>, log: &Log) {
        let missing = self.days_read().iter().filter(|date| !existing.contains(date));
        let (before, within): (Vec<_>, Vec<_>) = missing.partition(|&date| date < self.from);
        if !within.is_empty() {
            log.warn(format_args!(
                "{} without a wall, taken as empty: {}",
                counted(within.len() as u64, "day"),
                listed(&within)
            ));
        }
        if !before.is_empty() {
            log.warn(format_args!(
                "the first 7-day and 30-day actives look back to days without a wall: {}",
                listed(&before)
            ));
        }
        self.missing = within.iter().map(Date::to_string).collect();
    }
}

/// The calendar days, weeks or months that lie wholly in `days`.
fn whole_units(days: Days, unit: Unit) -> Vec<Days> {
    let starting_on = |date: Date| match unit {
        Unit::Day => Some(Days { first: date, last: date }),
        Unit::Week => Date::from_number(date.number() + 6)
            .filter(|_| days_since_monday(date) == 0)
            .map(|last| Days { first: date, last }),
        Unit::Month => Some(Days::from(Period::month_of(date))).filter(|month| month.first == date),
    };
    days.iter().filter_map(starting_on).filter(|unit| unit.last <= days.last).collect()
}

/// Formats `dates` as a list. Four or more consecutive dates are written as a range.
fn listed(dates: &[Date]) -> String {
    let as_text = |gap: &[Date]| match *gap {
        [first, _, _, .., last] => vec![Days { first, last }.to_string()],
        _ => gap.iter().map(Date::to_string).collect(),
    };
    let gaps: Vec<_> = dates.chunk_by(|one, next| next.days_since(*one) == 1).flat_map(as_text).collect();
    match gaps.split_at_checked(MOST_GAPS_NAMED) {
        Some((named, rest @ [_, ..])) => format!("{} and {} more", named.join(", "), rest.len()),
        _ => gaps.join(", "),
    }
}
