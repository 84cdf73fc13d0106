//! The model of the ledger: one user of an app that spends freezes in a nightly job.

use std::collections::BTreeSet;

use crate::{Day, History, Per, civil};

/// A user's days, with their freezes and make-ups.
#[derive(Clone, Debug, Default)]
pub struct Account {
    /// The user's days. The excused days include the frozen days.
    pub history: History,
    /// The freezes that are not spent.
    pub stock: i64,
    /// The days on which a freeze was spent.
    pub frozen: BTreeSet<Day>,
    /// Each made-up day, with the day on which it was made up.
    pub make_ups: Vec<(Day, Day)>,
    /// The make-up cards.
    pub cards: i64,
    /// The days of a streak that earn a freeze, and the stock at which none is earned.
    pub earn: Option<(usize, i64)>,
    /// The stock that each month begins with at least.
    pub refill: i64,
    /// The day of the latest check-in.
    pub latest_check_in: Option<Day>,
    /// The stock before the night of that day, once the day has ended.
    pub stock_that_evening: Option<i64>,
}

impl Account {
    /// Runs the nightly job at the end of `day`.
    pub fn end_day(&mut self, day: Day) {
        if self.latest_check_in == Some(day) {
            self.stock_that_evening = Some(self.stock);
        }
        let history = &mut self.history;
        if self.stock > 0
            && history.per == Per::Day
            && !history.signed.contains(&day)
            && history.streak(day).is_empty()
            && !history.streak(day - 1).is_empty()
        {
            self.stock -= 1;
            self.frozen.insert(day);
            history.excused.insert(day);
        }
        if civil(day + 1).2 == 1 {
            self.stock = self.stock.max(self.refill);
        }
    }

    /// Sets the monthly refill. A new value raises the stock at once.
    pub fn set_refill(&mut self, refill: i64) {
        if refill != self.refill {
            (self.refill, self.stock) = (refill, self.stock.max(refill));
        }
    }

    /// Signs `today`, which may earn a freeze. Returns whether it was unsigned.
    pub fn check_in(&mut self, today: Day) -> bool {
        let is_new = !self.history.signed.contains(&today);
        (self.latest_check_in, self.stock_that_evening) = (Some(today), None);
        self.sign(today, today);
        is_new
    }

    /// The stock on the day of the latest check-in, after that day's gifts.
    pub fn stock_at_latest_check_in(&self) -> i64 {
        self.stock_that_evening.unwrap_or(self.stock)
    }

    /// Signs `day`. If it is then in the streak up to `end`, it earns a freeze for each multiple that this adds to the runs.
    fn sign(&mut self, day: Day, end: Day) {
        let Some((every, most)) = self.earn else {
            self.history.signed.insert(day);
            return;
        };
        let first = self.history.signed.first().map_or(day, |&first| first.min(day));
        let multiples = |history: &History| {
            history.runs(first, end).iter().map(|run| run.len() / every).sum::<usize>() as i64
        };
        let before = multiples(&self.history);
        self.history.signed.insert(day);
        if self.history.streak(end).contains(&day) {
            self.give(multiples(&self.history) - before, most);
        }
    }

    /// The account as it will be once `days` have ended too, if the user does nothing more.
    pub fn after(&self, days: std::ops::Range<Day>) -> Self {
        let mut later = self.clone();
        days.for_each(|day| later.end_day(day));
        later
    }

    /// Gives freezes or takes them back, one at a time, and returns the change in the stock.
    pub fn give(&mut self, freezes: i64, most: i64) -> i64 {
        let before = self.stock;
        for _ in 0..freezes.abs() {
            if freezes > 0 && self.stock < most {
                self.stock += 1;
            } else if freezes < 0 && self.stock > 0 {
                self.stock -= 1;
            }
        }
        self.stock - before
    }

    /// What is left of `quota` in the month of `today`.
    pub fn quota_left(&self, quota: usize, today: Day) -> usize {
        let month = |day| (civil(day).0, civil(day).1);
        quota.saturating_sub(self.make_ups.iter().filter(|made| month(made.1) == month(today)).count())
    }

    /// Makes up `day` if that is allowed, and gives the status.
    pub fn make_up(
        &mut self,
        day: Day,
        today: Day,
        within: i64,
        quota: Option<usize>,
        by_card: bool,
    ) -> &'static str {
        if !(today - within..today).contains(&day) {
            "window"
        } else if self.history.signed.contains(&day) {
            "signed"
        } else if quota.is_some_and(|quota| self.quota_left(quota, today) == 0) {
            "quota"
        } else if by_card && self.cards <= 0 {
            "cards"
        } else {
            self.sign(day, today - 1);
            self.make_ups.push((day, today));
            self.cards -= i64::from(by_card);
            "added"
        }
    }

    /// What `SIGN.CALENDAR` gives.
    pub fn letters(&self, first: Day, last: Day) -> String {
        let letter = |(day, plain)| match plain {
            'S' if self.make_ups.iter().any(|made| made.0 == day) => 'M',
            'E' if self.frozen.contains(&day) => 'F',
            plain => plain,
        };
        (first..).zip(self.history.letters(first, last).chars()).map(letter).collect()
    }
}
