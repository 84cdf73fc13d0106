//! Formats the report as text for a terminal.

use std::fmt::Write;

use anyhow::Result;
use comfy_table::{Cell, CellAlignment, Color, Table};
use console::style;
use indicatif::HumanCount;

use super::digest::{Bar, Scale, bars, percent};
use super::numbers::{Cohort, Lifecycle, Report};
use crate::dates::Days;
use crate::io::escape::printable;
use crate::io::output::{counted, table};

/// The most rows in the table of actives. A longer range lists only every second day, every third day, and so on.
const MOST_DAYS: usize = 31;
/// The most columns of later units in the retention table, so that it fits in 100 characters.
const MOST_LATER_UNITS: usize = 11;
const BAR_WIDTH: f64 = 30.0;
/// The characters of the lifecycle's bars, for the new, returning, resurrected and dormant users.
const STAGE_BLOCKS: [&str; 4] = ["█", "▓", "▒", "░"];
/// The shades of the retention table, from light to dark. Each has a character for output without colour, then a
/// background and a foreground from the 256-colour palette.
const SHADES: [(char, u8, u8); 5] =
    [(' ', 195, 16), ('░', 153, 16), ('▒', 75, 16), ('▓', 26, 231), ('█', 19, 231)];

/// Formats the headlines, followed by a table for each section.
pub fn of(report: &Report) -> Result<String> {
    let mut text = format!(
        "{}\n\n",
        style(format!("{}, {}", printable(report.walls.as_bytes()), report.range())).bold()
    );
    report.segment().iter().try_for_each(|sentence| writeln!(text, "{sentence}\n"))?;
    for headline in report.headlines() {
        writeln!(text, "{:>12} {}", headline.number, headline.caption)?;
    }
    writeln!(text, "\n{}", report.notes().join("\n"))?;

    let (by, step) = (report.by, report.days.len().div_ceil(MOST_DAYS));
    let definition = format!("of each {by}'s new users, the share who were active 1, 2… {by}s later");
    text += &section("Retention of new users", &definition, &retention(report, &report.new_retention));

    let definition = format!("each {by}'s users, and the dormant: those of the {by} before who stayed away");
    let table =
        report.lack_of_lifecycle().map_or_else(|| lifecycle(report).trim_fmt(), |why| format!(" {why}"));
    text += &section("Lifecycle", &definition, &table);

    let definition = format!("the same share of each {by}'s users, new or not");
    text += &section("Retention of all active users", &definition, &retention(report, &report.retention));

    let which_days =
        if step > 1 { format!(", every {}", counted(step as u64, "day")) } else { String::new() };
    let definition = format!("users on that day, and in the 7 and 30 days up to it{which_days}");
    text += &section("Actives", &definition, &actives(report, step).trim_fmt());

    let definition = "users by their number of days in the range";
    text += &section("Days active", definition, &histogram("Active on", &report.days_active).trim_fmt());
    let definition = format!("users by their run of days up to {}, within the range", report.to);
    Ok(text + &section("Streaks", &definition, &histogram("Streak", &report.streaks).trim_fmt()))
}

fn section(title: &str, definition: &str, table: &str) -> String {
    format!("\n{}: {definition}\n{table}\n", style(title).bold())
}

fn actives(report: &Report, step: usize) -> Table {
    let mut table = table(["Date", "1 day", "7 days", "30 days"]);
    for day in report.days.iter().rev().step_by(step).rev() {
        let counts = [day.active, day.active_7, day.active_30].map(|users| HumanCount(users).to_string());
        table.add_row([dated(report, Days::up_to(day.date, 1))].into_iter().chain(counts));
    }
    table
}

/// The first date of `days`, marked if they have gaps.
fn dated(report: &Report, days: Days) -> String {
    format!("{}{}", days.first, report.gaps(days).mark())
}

/// The table of `cohorts`, and below it the curve of their average.
fn retention(report: &Report, cohorts: &[Cohort]) -> String {
    if let Some(why) = report.lack_of_retention(cohorts) {
        return format!(" {why}");
    }
    let mut curve = table([report.by.later(), "Average", ""]);
    for (later, &share) in report.average_retention(cohorts).iter().enumerate().skip(1).take(MOST_LATER_UNITS)
    {
        curve.add_row([Cell::new(format!("+{later}")), Cell::new(percent(share)), bar(share)]);
    }
    let mut text = triangle(report, cohorts).trim_fmt();
    if !curve.is_empty() {
        text = format!("{text}\n\n{}", curve.trim_fmt());
    }
    if cohorts.len() > MOST_LATER_UNITS + 1 {
        text = format!("{text}\n Later {}s are in the other formats.", report.by);
    }
    text
}

/// A retention table. It is a triangle, since each later cohort has one later unit fewer.
fn triangle(report: &Report, cohorts: &[Cohort]) -> Table {
    let later_units = (1..cohorts.len()).take(MOST_LATER_UNITS).map(|later| format!("+{later} "));
    let mut table = table([report.by.starts().to_owned(), "Users".into()].into_iter().chain(later_units));
    let scale = Scale::of(cohorts);
    let shaded = |(share, &unit): (f64, &Days)| {
        let (shade, background, foreground) =
            SHADES[(scale.shade(share) * (SHADES.len() - 1) as f64).round() as usize];
        let shade = if console::colors_enabled() { ' ' } else { shade };
        let cell = Cell::new(format!("{}{}{shade}", report.gaps(unit).mark(), percent(share)));
        cell.bg(Color::AnsiValue(background)).fg(Color::AnsiValue(foreground))
    };
    for (row, cohort) in cohorts.iter().enumerate() {
        let labels = [Cell::new(dated(report, report.units[row])), Cell::new(HumanCount(cohort.size()))];
        let cells = cohort.shares().zip(&report.units[row + 1..]).take(MOST_LATER_UNITS).map(shaded);
        table.add_row(labels.into_iter().chain(cells).collect::<Vec<_>>());
    }
    table.column_iter_mut().skip(2).for_each(|column| _ = column.set_padding((1, 0)));
    table
}

/// The lifecycle, with stacked bars: the dormant users go left from a line, and the active ones right.
fn lifecycle(report: &Report) -> Table {
    let titles = Lifecycle::STAGES.iter().zip(STAGE_BLOCKS).map(|(stage, block)| format!("{block} {stage}"));
    let mut table = table([report.by.starts().to_owned()].into_iter().chain(titles).chain([String::new()]));
    let most = |users: fn(&Lifecycle) -> u64| report.lifecycle.iter().map(users).max().unwrap_or(0);
    let most_dormant = most(|unit| unit.dormant);
    let users_in_block = (most_dormant + most(Lifecycle::active)).max(1) as f64 / BAR_WIDTH;
    let width = |users: u64| (users as f64 / users_in_block).round() as usize;
    for (unit, &days) in report.lifecycle.iter().zip(&report.units) {
        let [new, returning, resurrected, dormant] =
            std::array::from_fn(|stage| STAGE_BLOCKS[stage].repeat(width(unit.stages()[stage])));
        let bars = format!("{dormant:>0$}|{new}{returning}{resurrected}", width(most_dormant));
        let mut cells = vec![Cell::new(format!("{}{}", unit.start, report.gaps_of_lifecycle(days).mark()))];
        cells.extend(unit.stages().map(|users| Cell::new(HumanCount(users))));
        cells.push(Cell::new(bars).set_alignment(CellAlignment::Left));
        table.add_row(cells);
    }
    table
}

fn histogram(title: &str, users_by_days: &[u64]) -> Table {
    let mut table = table([title, "Users", "Share", ""]);
    for Bar { label, users, share, length } in bars(users_by_days) {
        table.add_row([
            Cell::new(label),
            Cell::new(HumanCount(users)),
            Cell::new(percent(share)),
            bar(length),
        ]);
    }
    table
}

/// A bar whose `length` is from 0 to 1.
fn bar(length: f64) -> Cell {
    let drawn = Cell::new("▇".repeat((length * BAR_WIDTH).ceil() as usize));
    drawn.set_alignment(CellAlignment::Left).fg(Color::AnsiValue(33))
}
