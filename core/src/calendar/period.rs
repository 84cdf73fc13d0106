//! The year or month that one key holds.

use jiff::civil;

use super::Date;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub(super) year: i16,
    /// None for a whole year.
    pub(super) month: Option<i8>,
    first: Date,
    days: i16,
}

impl Period {
    #[inline]
    pub fn new(year: i64, month: Option<i64>) -> Option<Self> {
        let first = civil::Date::new(year.try_into().ok()?, month.unwrap_or(1).try_into().ok()?, 1).ok()?;
        Some(Self {
            year: first.year(),
            month: month.map(|_| first.month()),
            first: Date::from_civil(first)?,
            days: if month.is_some() { first.days_in_month().into() } else { first.days_in_year() },
        })
    }

    /// The period of the same kind that holds `date`.
    pub fn around(self, date: Date) -> Self {
        let date = date.civil();
        Self::new(date.year().into(), self.month.map(|_| date.month().into()))
            .expect("every date has a period")
    }

    #[inline]
    pub fn first(self) -> Date {
        self.first
    }

    #[inline]
    pub fn days(self) -> i64 {
        self.days.into()
    }

    pub fn contains(self, date: Date) -> bool {
        (0..self.days()).contains(&(date.number() - self.first.number()))
    }
}
