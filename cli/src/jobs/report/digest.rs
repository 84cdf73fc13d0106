//! Derives the headlines, shares and histogram bars that both the text and the HTML page show.

use indicatif::HumanCount;

use super::numbers::{Cohort, Report};
use crate::dates::Days;
use crate::io::output::counted;
use crate::options::Unit;

/// The lowest number of days in each bar of a histogram. The bars get wider, so that even twenty years need only a few.
const BAR_STARTS: [usize; 16] = [1, 2, 3, 4, 5, 7, 14, 21, 30, 60, 90, 180, 365, 730, 1825, 3650];
const LONGER_RANGE: &str = "Give an earlier --from, or a shorter --by.";

/// One of the key figures at the top of the report.
pub struct Headline {
    /// It ends with `*` if a note says why it may be off.
    pub number: String,
    pub caption: String,
}

/// One bar of a histogram.
pub struct Bar {
    pub label: String,
    pub users: u64,
    /// The bar's share of all the users in the histogram, from 0 to 1.
    pub share: f64,
    /// The bar's length relative to the longest bar, from 0 to 1.
    pub length: f64,
}

impl Report {
    /// The key figures at the top of the report.
    pub(super) fn headlines(&self) -> [Headline; 6] {
        let count = |users: u64| HumanCount(users).to_string();
        let sum_of_days: u64 = self.days.iter().map(|day| day.active).sum();
        let new = (!self.units.is_empty()).then(|| count(self.lifecycle.iter().map(|unit| unit.new).sum()));
        let whole = if self.by == Unit::Day { "" } else { "whole " };
        let whole_units = counted(self.units.len() as u64, &format!("{whole}{}", self.by));
        let back_next = self.average_retention(&self.new_retention).get(1).map(|&share| percent(share));

        let headline = |number: Option<String>, caption: String, is_doubtful: bool| Headline {
            number: number.map_or("–".into(), |number| number + if is_doubtful { "*" } else { "" }),
            caption,
        };
        let of_last_days = |days: usize, users: u64, caption: &str| {
            headline(Some(count(users)), caption.into(), self.gaps(Days::up_to(self.to, days as i64)).any())
        };
        let has_wrong_new =
            self.lacks_old_users() || self.units.iter().any(|&unit| self.gaps(unit).days_without_wall > 0);
        let days = self.days.len();
        [
            headline(new, format!("new in {whole_units}"), has_wrong_new || self.is_last_unit_unfinished()),
            headline(back_next, format!("of new users came back the next {}", self.by), has_wrong_new),
            of_last_days(
                days,
                self.days_active.iter().sum(),
                &format!("active in {}", counted(days as u64, "day")),
            ),
            of_last_days(days, (sum_of_days as f64 / days as f64).round() as u64, "active on an average day"),
            of_last_days(1, self.streaks.iter().sum(), "active on the last day"),
            of_last_days(2, self.at_risk, "at risk: active the day before the last, but not on it"),
        ]
    }

    /// The share of the users of `cohorts` who came back 0, 1, 2 and so on units later, among those who have had that
    /// many later units. It ends where there are no such users. A unit that is not over would lower it, and is left out.
    pub(super) fn average_retention(&self, cohorts: &[Cohort]) -> Vec<f64> {
        let finished = self.units.len() - usize::from(self.is_last_unit_unfinished());
        let average = |later: usize| {
            let old_enough = &cohorts[..finished - later];
            let users: u64 = old_enough.iter().map(Cohort::size).sum();
            (users > 0).then(|| share(old_enough.iter().map(|cohort| cohort.retained[later]).sum(), users))
        };
        (0..finished).map_while(average).collect()
    }

    /// The sentence to show in place of the table of `cohorts`, if it would have no cell.
    pub(super) fn lack_of_retention(&self, cohorts: &[Cohort]) -> Option<String> {
        match cohorts {
            [] | [_] => Some(format!(
                "Retention needs two whole {}s, and the range has fewer. {LONGER_RANGE}",
                self.by
            )),
            [earlier @ .., _] => earlier
                .iter()
                .all(|cohort| cohort.size() == 0)
                .then(|| format!("There are no such users before the last {}.", self.by)),
        }
    }

    /// The sentence to show in place of the lifecycle, if the range is too short for it.
    pub(super) fn lack_of_lifecycle(&self) -> Option<String> {
        self.units.is_empty().then(|| {
            format!("The lifecycle needs a whole {}, and the range has none. {LONGER_RANGE}", self.by)
        })
    }
}

impl Cohort {
    /// The number of users in the cohort.
    pub(super) fn size(&self) -> u64 {
        self.retained[0]
    }

    /// The share of the cohort that came back 1, 2 and so on units later. An empty cohort has no shares.
    pub(super) fn shares(&self) -> impl Iterator<Item = f64> {
        self.retained[1..].iter().filter(|_| self.size() > 0).map(|&users| share(users, self.size()))
    }
}

/// The shares that get the lightest and the darkest shade in the retention table. They are multiples of 10%, so that
/// small differences don't look like a trend.
#[derive(Clone, Copy)]
pub struct Scale {
    pub lightest: f64,
    pub darkest: f64,
}

impl Scale {
    /// The narrowest scale that covers every share in `cohorts`.
    pub(super) fn of(cohorts: &[Cohort]) -> Self {
        let tenths = || cohorts.iter().flat_map(Cohort::shares).map(|share| share * 10.0);
        let darkest = tenths().fold(1.0, f64::max).ceil();
        Self { lightest: tenths().fold(darkest - 1.0, f64::min).floor() / 10.0, darkest: darkest / 10.0 }
    }

    /// The darkness of the shade for `share`, from 0 to 1.
    pub fn shade(self, share: f64) -> f64 {
        ((share - self.lightest) / (self.darkest - self.lightest)).clamp(0.0, 1.0)
    }
}

/// Groups a histogram into bars, up to the last bar that has users. `users_by_days` has the numbers of users with
/// exactly 1, 2 and so on days.
pub fn bars(users_by_days: &[u64]) -> Vec<Bar> {
    let most_days = users_by_days.iter().rposition(|&users| users > 0).map_or(1, |at| at + 1);
    let ends = BAR_STARTS[1..].iter().map(|next| next - 1).chain([usize::MAX]);
    let spans = BAR_STARTS.into_iter().zip(ends).take_while(|&(start, _)| start <= most_days);
    let sums: Vec<_> = spans
        .map(|(start, end)| {
            let end = end.min(users_by_days.len());
            let label =
                if start == end { counted(start as u64, "day") } else { format!("{start}–{end} days") };
            (label, users_by_days[start - 1..end].iter().sum::<u64>())
        })
        .collect();
    let (all, most) = (users_by_days.iter().sum(), sums.iter().map(|(_, users)| *users).max().unwrap_or(0));
    sums.into_iter()
        .map(|(label, users)| Bar { label, users, share: share(users, all), length: share(users, most) })
        .collect()
}

fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// Formats a share as a percentage, such as `42%`. Only an exact 0 or 1 is shown as `0%` or `100%`.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        percent if percent > 0.0 && percent < 1.0 => "<1%".into(),
        percent if percent > 99.0 && percent < 100.0 => "99%".into(),
        percent => format!("{percent:.0}%"),
    }
}
