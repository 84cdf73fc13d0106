//! Formats the report as one HTML page, with no script and no external resource. The template escapes every value.

use anyhow::Result;
use askama::Template;
use indicatif::HumanCount;

use super::charts::{LineChart, MOST_COHORTS, Triangle};
use super::digest::{Bar, bars, percent};
use super::numbers::Report;
use crate::io::output::counted;

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Page<'a> {
    report: &'a Report,
    actives: LineChart,
    /// The two charts of retention, or the sentence to show if the range is too short for them.
    retention: Result<(Triangle, LineChart), String>,
    days_active: Vec<Bar>,
    streaks: Vec<Bar>,
}

/// Renders the whole HTML file.
pub fn of(report: &Report) -> Result<String> {
    let page = Page {
        report,
        actives: LineChart::of_actives(&report.days),
        retention: report
            .lack_of_retention()
            .map_or_else(|| Ok((Triangle::of(report), LineChart::of_retention(report))), Err),
        days_active: bars(&report.days_active),
        streaks: bars(&report.streaks),
    };
    Ok(page.render()? + "\n")
}

impl Page<'_> {
    /// The number of cohorts that the retention table shows, or `None` if it shows them all.
    fn cohorts_shown(&self) -> Option<usize> {
        (self.report.retention.len() > MOST_COHORTS + 1).then_some(MOST_COHORTS)
    }

    fn days_without_wall(&self) -> Option<String> {
        Some(self.report.missing.len() as u64).filter(|&days| days > 0).map(|days| counted(days, "day"))
    }
}

impl Bar {
    fn users_and_share(&self) -> String {
        format!("{} ({})", HumanCount(self.users), percent(self.share))
    }
}
