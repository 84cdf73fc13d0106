//! The freezes that a user gets without a gift: `EARN` and `REFILL`.
//!
//! Nothing is recorded when they are given. They follow from the days, so each replay of the nights adds them again.

use crate::calendar::{Date, Period, Schedule};

/// `EARN`: one freeze at each `every`th day of a streak, while the stock is under `most`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Earn {
    /// The number of days for each freeze. It is 0 only in [`Earn::NOTHING`].
    pub every: u16,
    /// The stock at which no more is earned.
    pub most: u16,
}

impl Earn {
    /// `EARN 0 0`.
    pub const NOTHING: Self = Self { every: 0, most: 0 };
    /// The highest `every`: the days of a century.
    pub const MAX_DAYS: u16 = 36_600;

    /// The freezes that a streak of `length` days earns in all, if the stock is never full.
    pub(super) fn by_streak(self, length: u32) -> u32 {
        length.checked_div(self.every.into()).unwrap_or(0)
    }

    /// What `stock` becomes when `count` freezes are earned.
    pub(super) fn raise(self, stock: u32, count: u32) -> u32 {
        stock.max((stock + count).min(self.most.into()))
    }
}

/// A habit's `EARN` and `REFILL`, with the values that they had on earlier days.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Supply {
    /// The day of the ledger's earliest fact. Neither clause gives anything before it.
    pub(crate) start: Date,
    /// `EARN`.
    pub earn: Schedule<Earn>,
    /// `REFILL`.
    pub refill: Schedule<u16>,
}

impl Supply {
    /// A supply that has these values from the day `start`.
    pub fn new(start: Date, earn: Option<Earn>, refill: Option<u16>) -> Self {
        let (earn, refill) = (earn.unwrap_or(Earn::NOTHING), refill.unwrap_or(0));
        Self { start, earn: Schedule::always(earn), refill: Schedule::always(refill) }
    }

    /// Makes each value that is given hold from the day `from`.
    pub(super) fn change(&mut self, from: Date, earn: Option<Earn>, refill: Option<u16>) {
        earn.into_iter().for_each(|earn| self.earn.change(from, earn));
        refill.into_iter().for_each(|refill| self.refill.change(from, refill));
    }

    /// Whether `EARN` gives anything on any day.
    pub fn ever_earns(&self) -> bool {
        self.earn.constant() != Some(Earn::NOTHING)
    }

    /// Whether `REFILL` gives anything on any day.
    pub fn ever_refills(&self) -> bool {
        self.refill.constant() != Some(0)
    }

    pub(super) fn earn_on(&self, day: Date) -> Earn {
        if day < self.start { Earn::NOTHING } else { self.earn.on(day.number()) }
    }

    /// The number to which the stock is raised as `day` begins. It is 0 on most days.
    pub(super) fn refill_on(&self, day: Date) -> u32 {
        let refill = self.refill.on(day.number());
        let is_due = || day == self.start || self.refill.changes_on(day) || day.parts().2 == 1;
        if refill > 0 && day >= self.start && is_due() { refill.into() } else { 0 }
    }

    /// The first day after `day` that may have a refill, or another `EARN`.
    pub(super) fn next_event_after(&self, day: Date) -> Option<Date> {
        if day < self.start {
            return Some(self.start);
        }
        let next_month = (self.refill.on(day.number()) > 0).then(|| Period::month_of(day).last().plus(1));
        [next_month, self.earn.next_change_after(day), self.refill.next_change_after(day)]
            .into_iter()
            .flatten()
            .min()
    }
}
