//! The year or month that one key holds.

use jiff::civil;

use super::Date;

/// A calendar year or month.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    pub(crate) year: i16,
    /// The month, from 1 to 12, or `None` for a whole year.
    pub(crate) month: Option<i8>,
    first: Date,
    days: i16,
}

impl Period {
    /// The given `month` of `year`, or the whole year if `month` is `None`. Returns `None` for an invalid month, or a
    /// year outside 1970 to 9999.
    #[inline(always)]
    pub fn new(year: i64, month: Option<i64>) -> Option<Self> {
        let first = civil::Date::new(year.try_into().ok()?, month.unwrap_or(1).try_into().ok()?, 1).ok()?;
        Some(Self {
            year: first.year(),
            month: month.map(|_| first.month()),
            first: Date::from_civil(first)?,
            days: if month.is_some() { first.days_in_month().into() } else { first.days_in_year() },
        })
    }

    /// The year that contains `date` if this period is a year, and otherwise the month that contains it.
    pub fn around(self, date: Date) -> Self {
        let date = date.civil();
        Self::new(date.year().into(), self.month.map(|_| date.month().into()))
            .expect("every date has a period")
    }

    /// The month that holds `date`.
    pub fn month_of(date: Date) -> Self {
        let (year, month, _) = date.parts();
        Self::new(year, Some(month)).expect("every date has a month")
    }

    /// The period's first day.
    pub fn first(self) -> Date {
        self.first
    }

    /// The period's last day.
    pub fn last(self) -> Date {
        Date::from_number(self.first.number() + self.days() - 1)
            .expect("the last period ends on the last date")
    }

    /// The number of days in the period.
    pub fn days(self) -> i64 {
        self.days.into()
    }

    /// Whether `date` lies in the period.
    pub fn contains(self, date: Date) -> bool {
        (0..self.days()).contains(&date.days_since(self.first))
    }
}
