//! Ranges of days, and the dates and zones of the command line.

use std::fmt::{self, Display};
use std::time::SystemTime;

use anyhow::{Result, anyhow};
use sign_core::Quoted;
use sign_core::calendar::{
    Clock, Date, Period, TimeOfDay, Weekday, WrittenDay, Zone, Zones, readings_with_year_last, spelled_date,
    zones_abbreviated_as,
};
use sign_core::number::digits;

/// The months' names, as charts label them.
pub const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// The days from one date to another, both included.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Days {
    pub first: Date,
    pub last: Date,
}

impl Days {
    /// Every date that there is.
    pub const ALL: Self = Self { first: Date::MIN, last: Date::MAX };

    /// Every date that a key can be expected for, to try them all in place of a scan.
    pub fn until_ten_years_ahead() -> Self {
        Self { first: Date::MIN, last: shifted(latest_today(), 3653) }
    }

    /// `count` days up to `last`, or as many as there have been since 1970.
    pub fn up_to(last: Date, count: i64) -> Self {
        Self { first: shifted(last, 1 - count), last }
    }

    /// The number of days; 0 if the range runs backwards.
    pub fn count(self) -> usize {
        (self.last.days_since(self.first) + 1).max(0) as usize
    }

    /// Whether `date` is one of the days.
    pub fn contains(self, date: Date) -> bool {
        (self.first..=self.last).contains(&date)
    }

    /// The days that both have, which may be none.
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

/// The date so many `days` later, or the nearest that there is.
pub fn shifted(date: Date, days: i64) -> Date {
    Date::from_number(date.number() + days).unwrap_or(if days < 0 { Date::MIN } else { Date::MAX })
}

/// 0 for a Monday, up to 6 for a Sunday.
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

/// The latest date that has begun anywhere. After it lies the future.
pub fn latest_today() -> Date {
    today(&Clock::EARLIEST)
}

/// Reads a zone as the `TZ` clause does.
pub fn parse_zone(text: &str) -> Result<Zone> {
    Zones::default().get(text.as_bytes()).map_err(|_| match zones_abbreviated_as(text.as_bytes()) {
        Some(zones) => anyhow!("the abbreviation may mean {zones}; write the zone's IANA name"),
        None => anyhow!("write the zone as an IANA name such as Asia/Shanghai, or an offset such as +08:00"),
    })
}

/// Reads a time as the `DAYSTART` clause does.
pub fn parse_day_start(text: &str) -> Result<TimeOfDay> {
    TimeOfDay::parse_day_start(text.as_bytes())
        .map_err(|_| anyhow!("write a day start as hh:mm, from 00:00 to 23:59"))
}

/// Reads the date of an option.
pub fn parse_date(text: &str) -> Result<Date> {
    let date = match WrittenDay::parse(text.as_bytes()) {
        Ok(WrittenDay::Date(date)) => Some(date),
        _ => digits(text.as_bytes()).and_then(|number| spelled_date(number as u64)),
    };
    date.ok_or_else(|| match year_last(text) {
        Some(fault) => anyhow!("{fault}; put the year first"),
        None => anyhow!("write a date that exists, from 1970 on, as in 2025-03-01"),
    })
}

/// What is wrong with a date such as `03/04/2025`, if `text` is one.
pub fn year_last(text: &str) -> Option<String> {
    let readings: Vec<_> = readings_with_year_last(text.as_bytes()).iter().map(Date::to_string).collect();
    let (text, meaning) = (Quoted(text.as_bytes()), readings.join(" or "));
    // In quotes, one reading and two make the same kind of message.
    (!readings.is_empty()).then(|| format!("{text} has the year last, and may mean '{meaning}'"))
}

/// Reads `2025`, `2025-03`, `2025/3` or `202503`.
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
