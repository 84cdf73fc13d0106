//! The report as one page, with no script and nothing to fetch. The template escapes all that is put into it.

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
    /// The charts, or why there are none.
    retention: Result<(Triangle, LineChart), String>,
    days_active: Vec<Bar>,
    streaks: Vec<Bar>,
}

/// The whole file.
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
    /// How many of the latest cohorts the triangle shows, if not all.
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
