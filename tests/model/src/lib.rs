//! The right answers, worked out a day at a time from sets of days. It shares no code with the product.
#![deny(missing_docs)]

mod account;
mod history;
mod rewards;
pub mod walls;

use std::collections::BTreeSet;
use std::sync::LazyLock;
use std::time::SystemTime;

pub use account::Account;
pub use history::{History, Per};

/// Days since 1970-01-01.
pub type Day = i64;

/// The year, month and day of the month.
pub fn civil(day: Day) -> (i64, i64, i64) {
    static DATES: LazyLock<Vec<(i64, i64, i64)>> = LazyLock::new(|| {
        let length = |year: i64, month: i64| match month {
            2 if year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) => 29,
            2 => 28,
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        };
        let months = (1970..2200).flat_map(|year| (1..=12).map(move |month| (year, month)));
        months
            .flat_map(|(year, month)| (1..=length(year, month)).map(move |day| (year, month, day)))
            .collect()
    });
    DATES[day as usize]
}

/// Formats a day as `YYYY-MM-DD`.
pub fn iso(day: Day) -> String {
    let (year, month, day) = civil(day);
    format!("{year}-{month:02}-{day:02}")
}

/// Parses a date such as `2026-01-05`.
pub fn day(text: &str) -> Day {
    let parts: Vec<i64> = text.split('-').map(|part| part.parse().unwrap()).collect();
    ((parts[0] - 1970) * 365..).find(|&day| civil(day) == (parts[0], parts[1], parts[2])).unwrap()
}

/// Parses a list of dates and inclusive ranges, such as `2026-01-01..2026-01-05 2026-02-01`.
pub fn days(spans: &str) -> Vec<Day> {
    let span = |text: &str| {
        text.split_once("..").map_or_else(|| day(text)..=day(text), |(first, last)| day(first)..=day(last))
    };
    spans.split_whitespace().flat_map(span).collect()
}

/// The current Unix time.
pub fn unix_seconds() -> i64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64
}

/// Today in UTC. Just before midnight this waits for the next day, so that the date doesn't change during a test.
pub fn today() -> Day {
    while unix_seconds() % 86_400 > 86_400 - 30 {
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    unix_seconds() / 86_400
}

/// The names of the weekdays, as `REST` takes them.
pub const WEEKDAYS: [&str; 7] = ["MON", "TUE", "WED", "THU", "FRI", "SAT", "SUN"];

/// The weekday of `day`, as one of [`WEEKDAYS`].
pub fn weekday(day: Day) -> &'static str {
    WEEKDAYS[(day as usize + 3) % 7]
}

/// A way to keep days in keys. In `name`, `U` is the user, `Y` the year, `MM` the month and `M` the unpadded month.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The pattern of the keys' names.
    pub name: &'static str,
    /// The clauses that a call needs to read such keys.
    pub clauses: &'static str,
}

/// A key for each year.
pub const YEARS: Shape = Shape { name: "sign:{U}:Y", clauses: "" };
/// A key for each month.
pub const MONTHS: Shape = Shape { name: "sign:{U}:YMM", clauses: "" };

impl Shape {
    /// The name of the key that holds `day`.
    pub fn key(self, user: &str, day: Day) -> String {
        let (year, month, _) = civil(day);
        let name = self.name.replace('Y', &year.to_string()).replace("MM", &format!("{month:02}"));
        name.replace('M', &month.to_string()).replace('U', user)
    }

    /// The first and last days that the key of `day` holds.
    pub fn period(self, day: Day) -> (Day, Day) {
        if let Some((_, since)) = self.clauses.split_once("SINCE ") {
            return (self::day(since), 30_000);
        }
        let period = |day| (civil(day).0, self.name.contains('M').then_some(civil(day).1));
        let same = |other: &Day| period(*other) == period(day);
        ((0..=day).rev().take_while(same).last().unwrap(), (day..).take_while(same).last().unwrap())
    }
}

/// Random signed days with runs and gaps of every size, from `first` to `last`.
pub fn random_days(rng: &mut fastrand::Rng, first: Day, last: Day) -> BTreeSet<Day> {
    let (longest_run, longest_gap) = ([2, 9, 45, 500][rng.usize(..4)], [1, 3, 70][rng.usize(..3)]);
    let (mut days, mut at) = (BTreeSet::new(), first + rng.i64(0..3));
    while at <= last {
        let end = (at + rng.i64(1..=longest_run)).min(last + 1);
        days.extend(at..end);
        at = end + rng.i64(1..=longest_gap);
    }
    days
}
