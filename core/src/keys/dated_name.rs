//! Finds the date in a wall's name without the help of a layout.

use std::ops::RangeInclusive;

use super::FIRST_YEAR;
use crate::calendar::Date;
use crate::number::{digits, split_digits};

/// The years that are recognized in a name. Any other four-digit number is more likely an ID.
const YEARS: RangeInclusive<i64> = FIRST_YEAR..=2099;
const SEPARATORS: &[u8] = b"-:/._";

/// How much of a date a name gives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Precision {
    /// `2026`.
    Year,
    /// `202603` or `2026-03`.
    Month,
    /// `20260302`, `2026-03-02` or `2026:3:2`.
    Day,
}

/// A name such as `sign:all:20260302`, split at its date.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DatedName<'a> {
    /// The day, or the first day of the month or year.
    pub date: Date,
    /// Whether the name gives a day, a month or a year.
    pub precision: Precision,
    before: &'a [u8],
    after: &'a [u8],
}

impl<'a> DatedName<'a> {
    /// Finds the most precise date in `name`. If several are equally precise, it takes the last.
    pub fn read(name: &'a [u8]) -> Option<Self> {
        let starts_a_number = |&at: &usize| name[at] == b'2' && (at == 0 || !name[at - 1].is_ascii_digit());
        (0..name.len())
            .filter(starts_a_number)
            .filter_map(|at| Self::at(name, at))
            .max_by_key(|name| name.precision)
    }

    /// Parses a date that starts at the index `start` of `name`.
    fn at(name: &'a [u8], start: usize) -> Option<Self> {
        let (before, rest) = name.split_at(start);
        let (number, after) = split_digits(rest);
        let dated = |year: i64, month, day, precision, after| {
            let date = Date::from_parts(year, month, day).filter(|_| YEARS.contains(&year))?;
            Some(Self { date, precision, before, after })
        };
        match (number.len(), digits(number)?) {
            (8, number) => dated(number / 10_000, number / 100 % 100, number % 100, Precision::Day, after),
            (6, number) => dated(number / 100, number % 100, 1, Precision::Month, after),
            (4, year) => {
                let with_month = next_field(after).and_then(|(month, after)| {
                    let with_day = next_field(after)
                        .and_then(|(day, after)| dated(year, month, day, Precision::Day, after));
                    with_day.or_else(|| dated(year, month, 1, Precision::Month, after))
                });
                with_month.or_else(|| dated(year, 1, 1, Precision::Year, after))
            }
            _ => None,
        }
    }

    /// Finds the date as [`DatedName::read`] does, but only if nothing follows it except punctuation and a hash tag.
    pub fn from_suffix(name: &'a [u8]) -> Option<Self> {
        Self::read(name).filter(|name| {
            let tag_at =
                name.after.iter().position(|&byte| byte == b'{').filter(|_| name.after.ends_with(b"}"));
            name.after[..tag_at.unwrap_or(name.after.len())].iter().all(u8::is_ascii_punctuation)
        })
    }

    /// The name without its date: the text before it, its precision, and the text after it. Names that differ only in
    /// their dates have the same family.
    pub fn family(&self) -> (&'a [u8], Precision, &'a [u8]) {
        (self.before, self.precision, self.after)
    }

    /// Whether the name is clearly for a day or month that starts more than `allowed_days` after `day`. A year, or a
    /// month over a year ahead, doesn't count, because it may be the ID of a shop or a campaign.
    pub fn is_later_than(&self, day: Date, allowed_days: i64) -> bool {
        let days = self.date.days_since(day);
        match self.precision {
            Precision::Day => days > allowed_days,
            Precision::Month => days > allowed_days && days <= 366 && !self.may_be_week_of(day),
            Precision::Year => false,
        }
    }

    /// Whether the month number could instead be the number of the week that contains `day`: `202602` may mean the
    /// second week of 2026. Calendars differ by up to a week on where a numbered week starts.
    fn may_be_week_of(&self, day: Date) -> bool {
        let (year, week, _) = self.date.parts();
        let new_year = Date::from_parts(year, 1, 1).expect("the year has a date");
        (-7..14).contains(&(day.days_since(new_year) - (week - 1) * 7))
    }
}

/// Parses a separator and a number of one or two digits. Returns the number and the rest of the text.
fn next_field(text: &[u8]) -> Option<(i64, &[u8])> {
    let (_, rest) = text.split_first().filter(|(first, _)| SEPARATORS.contains(first))?;
    let (number, after) = split_digits(rest);
    Some((digits(number).filter(|_| number.len() <= 2)?, after))
}
