//! Formats the report as one HTML page, with no script and no external resource. The template escapes every value.

mod axis;
mod charts;
mod triangle;

use anyhow::Result;
use askama::Template;
use indicatif::HumanCount;

use self::charts::Chart;
use self::triangle::{MOST_COHORTS, Triangle};
use super::digest::{Bar, bars, percent};
use super::numbers::{Cohort, Report};

/// A part of the page, or the sentence to show in its place.
type OrWhyNot<T> = Result<T, String>;

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Page<'a> {
    report: &'a Report,
    new_retention: OrWhyNot<(Triangle, Chart)>,
    lifecycle: OrWhyNot<Chart>,
    retention: OrWhyNot<(Triangle, Chart)>,
    actives: Chart,
    days_active: Vec<Bar>,
    streaks: Vec<Bar>,
}

/// Renders the whole HTML file.
pub fn of(report: &Report) -> Result<String> {
    let retention = |cohorts: &[Cohort]| match report.lack_of_retention(cohorts) {
        Some(why) => Err(why),
        None => Ok((Triangle::of(report, cohorts), Chart::of_retention(report, cohorts))),
    };
    let page = Page {
        report,
        new_retention: retention(&report.new_retention),
        lifecycle: report.lack_of_lifecycle().map_or_else(|| Ok(Chart::of_lifecycle(report)), Err),
        retention: retention(&report.retention),
        actives: Chart::of_actives(report),
        days_active: bars(&report.days_active),
        streaks: bars(&report.streaks),
    };
    Ok(page.render()? + "\n")
}

impl Page<'_> {
    /// The number of cohorts that a retention table shows, or `None` if it shows them all.
    fn cohorts_shown(&self) -> Option<usize> {
        (self.report.units.len() > MOST_COHORTS + 1).then_some(MOST_COHORTS)
    }
}

impl Bar {
    fn users_and_share(&self) -> String {
        format!("{} ({})", HumanCount(self.users), percent(self.share))
    }
}
