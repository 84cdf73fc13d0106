//! Formats the report as text for a terminal.

use std::fmt::Write;

use anyhow::Result;
use comfy_table::{Cell, CellAlignment, Color, Table};
use console::style;
use indicatif::HumanCount;

use super::digest::{Scale, bars, percent};
use super::numbers::Report;
use crate::io::escape::printable;
use crate::io::output::{counted, table};

/// The most rows in the table of actives. A longer range lists only every second day, every third day, and so on.
const MOST_DAYS: usize = 31;
/// The most columns of later units in the retention table, so that it fits in 100 characters.
const MOST_LATER_UNITS: usize = 11;
const BAR_WIDTH: f64 = 30.0;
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
    for headline in report.headlines() {
        writeln!(text, "{:>12} {}", headline.number.to_string(), headline.caption)?;
    }
    let (by, step) = (report.by, report.days.len().div_ceil(MOST_DAYS));
    let which_days =
        if step > 1 { format!(", every {}", counted(step as u64, "day")) } else { String::new() };
    let definition = format!("users on that day, and in the 7 and 30 days up to it{which_days}");
    text += &section("Actives", &definition, &actives(report, step).trim_fmt());

    let definition = format!("of each {by}'s users, the share who were active 1, 2… {by}s later");
    let table =
        report.lack_of_retention().map_or_else(|| triangle(report).trim_fmt(), |why| format!(" {why}"));
    text += &section("Retention", &definition, &table);
    if report.retention.len() > MOST_LATER_UNITS + 1 {
        writeln!(text, " Later {by}s are in --format html and --format json.")?;
    }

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
        table.add_row([day.date.to_string()].into_iter().chain(counts));
    }
    table
}

/// The retention table. It is a triangle, since each later cohort has one later unit fewer.
fn triangle(report: &Report) -> Table {
    let later_units = (1..report.retention.len()).take(MOST_LATER_UNITS).map(|later| format!("+{later} "));
    let mut table = table([format!("The {} from", report.by), "Users".into()].into_iter().chain(later_units));
    let scale = Scale::of(&report.retention);
    let shaded = |share: f64| {
        let (shade, background, foreground) =
            SHADES[(scale.shade(share) * (SHADES.len() - 1) as f64).round() as usize];
        let cell =
            Cell::new(format!("{}{}", percent(share), if console::colors_enabled() { ' ' } else { shade }));
        cell.bg(Color::AnsiValue(background)).fg(Color::AnsiValue(foreground))
    };
    for cohort in &report.retention {
        let labels = [Cell::new(cohort.start), Cell::new(HumanCount(cohort.size()))];
        table.add_row(
            labels.into_iter().chain(cohort.shares().take(MOST_LATER_UNITS).map(shaded)).collect::<Vec<_>>(),
        );
    }
    table.column_iter_mut().skip(2).for_each(|column| _ = column.set_padding((1, 0)));
    table
}

fn histogram(title: &str, users_by_days: &[u64]) -> Table {
    let mut table = table([title, "Users", "Share", ""]);
    for bar in bars(users_by_days) {
        let drawn = Cell::new("▇".repeat((bar.length * BAR_WIDTH).ceil() as usize));
        let drawn = drawn.set_alignment(CellAlignment::Left).fg(Color::AnsiValue(33));
        table.add_row([
            Cell::new(bar.label),
            Cell::new(HumanCount(bar.users)),
            Cell::new(percent(bar.share)),
            drawn,
        ]);
    }
    table
}
