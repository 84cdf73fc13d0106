//! Ranges of days, and the parsers for the dates, periods and time zones of the command line.

use std::fmt::{self, Display};
use std::time::SystemTime;

use anyhow::{Result, anyhow};
use sign_core::Quoted;
use sign_core::calendar::{
    Clock, Date, Period, TimeOfDay, Weekday, WrittenDay, Zone, Zones, date_from_digits, dates_with_year_last,
    zones_abbreviated_as,
};
use sign_core::number::digits;

/// The short names of the months, for the labels of charts.
pub const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// The days from one date to another, both included.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Days {
    pub first: Date,
    pub last: Date,
}

impl Days {
    /// Every date that the module supports, from 1970 to 9999.
    pub const ALL: Self = Self { first: Date::MIN, last: Date::MAX };

    /// The days from 1970 to ten years from today. A job that needs all of a user's keys, or all walls, can look up the
    /// name for each of these days instead of scanning the keyspace.
    pub fn until_ten_years_ahead() -> Self {
        Self { first: Date::MIN, last: shifted(latest_today(), 3653) }
    }

    /// The `count` days that end on `last`. The range is shorter if it would begin before 1970.
    pub fn up_to(last: Date, count: i64) -> Self {
        Self { first: shifted(last, 1 - count), last }
    }

    /// The number of days, which is 0 if `last` is before `first`.
    pub fn count(self) -> usize {
        (self.last.days_since(self.first) + 1).max(0) as usize
    }

    /// Whether `date` is one of the days.
    pub fn contains(self, date: Date) -> bool {
        (self.first..=self.last).contains(&date)
    }

    /// The intersection of the two ranges, which may be empty.
    pub fn within(self, other: Self) -> Self {
        Self { first: self.first.max(other.first), last: self.last.min(other.last) }
    }

    /// Whether the two ranges have a day in common.
    pub fn overlaps(self, other: Self) -> bool {
        self.within(other).count() > 0
    }

    /// Splits the range wherever a new period begins. `period_of` gives the year or the month of a date.
    pub fn split_by(self, period_of: fn(Date) -> Period) -> impl Iterator<Item = Self> {
        let starts = self.iter().filter(move |&date| date == self.first || date == period_of(date).first());
        starts.map(move |start| self.within(period_of(start).into()))
    }

    /// Each date, oldest first.
    pub fn iter(self) -> impl Iterator<Item = Date> + Clone {
        (self.first.number()..=self.last.number()).filter_map(Date::from_number)
    }
}

impl From<Period> for Days {
    fn from(period: Period) -> Self {
        Self { first: period.first(), last: period.last() }
    }
}

impl Display for Days {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.first == self.last { self.first.fmt(f) } else { write!(f, "{} to {}", self.first, self.last) }
    }
}

/// The date that is `days` after `date`, or before it if `days` is negative. The result is clamped to the years 1970 to
/// 9999.
pub fn shifted(date: Date, days: i64) -> Date {
    Date::from_number(date.number() + days).unwrap_or(if days < 0 { Date::MIN } else { Date::MAX })
}

/// The weekday of `date` as a number: 0 for a Monday, up to 6 for a Sunday.
pub fn days_since_monday(date: Date) -> i64 {
    Weekday::MONDAY.days_before(date.number())
}

/// The year that `date` is in.
pub fn year_of(date: Date) -> Period {
    Period::new(date.parts().0, None).expect("every date has a year")
}

/// Today's date on `clock`, by this machine's time.
pub fn today(clock: &Clock) -> Date {
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    clock.date_at(now as i64).unwrap_or(Date::MIN)
}

/// Today's date in the time zone that is furthest ahead. Any later date is in the future for every user.
pub fn latest_today() -> Date {
    today(&Clock::EARLIEST)
}

/// Parses a time zone, as the module's `TZ` clause does.
pub fn parse_zone(text: &str) -> Result<Zone> {
    Zones::default().get(text.as_bytes()).map_err(|_| match zones_abbreviated_as(text.as_bytes()) {
        Some(zones) => anyhow!("the abbreviation may mean {zones}; write the zone's IANA name"),
        None => anyhow!("write the zone as an IANA name such as Asia/Shanghai, or an offset such as +08:00"),
    })
}

/// Parses the time at which a day begins, as the module's `DAYSTART` clause does.
pub fn parse_day_start(text: &str) -> Result<TimeOfDay> {
    TimeOfDay::parse_day_start(text.as_bytes())
        .map_err(|_| anyhow!("write a day start as hh:mm, from 00:00 to 23:59"))
}

/// Parses the value of a date option, such as `2025-03-01`, `2025/3/1` or `20250301`.
pub fn parse_date(text: &str) -> Result<Date> {
    let date = match WrittenDay::parse(text.as_bytes()) {
        Ok(WrittenDay::Date(date)) => Some(date),
        _ => digits(text.as_bytes()).and_then(|number| date_from_digits(number as u64)),
    };
    date.ok_or_else(|| match year_last(text) {
        Some(fault) => anyhow!("{fault}; put the year first"),
        None => anyhow!("write a date that exists, from 1970 on, as in 2025-03-01"),
    })
}

/// The start of an error message for a date with the year last, such as `03/04/2025`, which lists the dates that it may
/// mean. Returns `None` for any other `text`.
pub fn year_last(text: &str) -> Option<String> {
    let readings: Vec<_> = dates_with_year_last(text.as_bytes()).iter().map(Date::to_string).collect();
    let (text, meaning) = (Quoted(text.as_bytes()), readings.join(" or "));
    // The log ignores quoted text when it groups similar messages, so the quotes put messages with one date and with
    // two in the same group.
    (!readings.is_empty()).then(|| format!("{text} has the year last, and may mean '{meaning}'"))
}

/// Parses a year or a month: `2025`, `2025-03`, `2025/3` or `202503`.
pub fn parse_period(text: &str) -> Result<Period> {
    let read = || {
        let (year, rest) = text.as_bytes().split_at_checked(4)?;
        let month = match rest {
            [] => None,
            [b'-' | b'/', month @ ..] | month => Some(digits(month).filter(|_| month.len() <= 2)?),
        };
        Period::new(digits(year)?, month)
    };
    read().ok_or_else(|| anyhow!("write a year or a month, such as 2025 or 2025-03"))
}
