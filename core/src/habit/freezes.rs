//! A user's stock of freezes, and the facts that may still change it.

use std::collections::VecDeque;
use std::rc::Rc;

use super::fingerprint::Fingerprint;
use super::nights::Replay;
use super::supply::Supply;
use crate::calendar::Date;
use crate::timeline::{OtherKeys, Timeline};

/// How many days before the latest check-in are still open.
pub const OPEN_DAYS: i64 = 30;

/// The most facts that stay open. It bounds the work of a call for a user who gets gifts, but never checks in.
const MAX_FACTS: usize = 256;

/// Something that happened on an open day, and that the timeline doesn't show.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fact {
    /// This many freezes were added.
    Gift(u32),
    /// Up to this many freezes were taken back. The token is kept while the refund's own gift may still arrive.
    Refund(u32, Option<Fingerprint>),
    /// This earlier day was made up. The nights before the make-up saw it unsigned.
    MakeUp(Date),
}

impl Fact {
    fn change(self, stock: u32) -> u32 {
        match self {
            Self::Gift(count) => stock + count,
            Self::Refund(count, _) => stock.saturating_sub(count),
            Self::MakeUp(_) => stock,
        }
    }
}

/// The state of a user's freezes at the start of one day, and the facts from that day on.
///
/// A ledger stores it for the first open day. A call [replays](Freezes::replay_before) it from there, which moves the
/// day forward and adds the frozen days to the timeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Freezes {
    /// The first day whose night is not replayed yet.
    pub(crate) day: Date,
    /// The stock before any of `facts`. In a stored state, the day's refill and earning are still to come too.
    pub(crate) stock: u32,
    /// The signed days of the streak before `day`, if `EARN` has counted them. They are stored, because a later change to
    /// a final day must not move the days on which freezes were earned, and perhaps spent.
    pub(crate) counted_days: Option<u32>,
    /// The facts with their days, oldest first. Those of one day are in the order in which they count.
    pub(crate) facts: VecDeque<(Date, Fact)>,
    /// What only the current call knows. It is not stored.
    pub(crate) replay: Replay,
}

impl Freezes {
    /// The state of a user who has never had a freeze or a check-in.
    pub const NONE: Self =
        Self { day: Date::MIN, stock: 0, counted_days: None, facts: VecDeque::new(), replay: Replay::NONE };

    /// This state, which must not have been replayed yet, for a habit with `supply`.
    pub fn with_supply(mut self, supply: Option<Rc<Supply>>) -> Self {
        self.replay.supply = supply;
        self
    }

    /// The first day whose night is not replayed yet. In a stored state, it is the first open day.
    pub fn day(&self) -> Date {
        self.day
    }

    /// The day of the latest fact, or [`Freezes::day`] if there is none.
    pub fn last_fact_day(&self) -> Date {
        self.facts.back().map_or(self.day, |fact| fact.0)
    }

    /// The stock after every fact, without replaying further days.
    pub fn stock(&self) -> u32 {
        self.stock_after(self.facts.len())
    }

    /// The stock after the facts of [`Freezes::day`], and before its night.
    pub fn stock_that_day(&self) -> u32 {
        self.stock_after(self.facts_by(self.day))
    }

    pub(super) fn stock_after(&self, facts: usize) -> u32 {
        self.facts.iter().take(facts).fold(self.stock, |stock, (_, fact)| fact.change(stock))
    }

    /// The number of facts on or before `day`, which is where a further fact of that day belongs.
    pub(super) fn facts_by(&self, day: Date) -> usize {
        self.facts.partition_point(|fact| fact.0 <= day)
    }

    /// Notes that the current call checks in for `day`. If that open day was made up, the check-in shows that it was not
    /// missed after all.
    pub fn check_in(&mut self, day: Date) {
        self.replay.signing = Some(day);
        if day >= self.day {
            self.facts.retain(|fact| fact.1 != Fact::MakeUp(day));
        }
    }

    /// Notes that the current call makes up `day`, on the later day `on`.
    pub fn make_up<K: OtherKeys>(
        &mut self,
        timeline: &mut Timeline<K>,
        day: Date,
        on: Date,
    ) -> Result<(), K::Error> {
        self.replay.signing = Some(day);
        if on >= self.day {
            // A day's make-ups come first, the latest first, so that each can extend the streak that the last one left.
            let comes_first = |&(other_on, fact): &(Date, Fact)| {
                other_on < on || (other_on == on && matches!(fact, Fact::MakeUp(other) if other > day))
            };
            self.facts.insert(self.facts.partition_point(comes_first), (on, Fact::MakeUp(day)));
        }
        self.limit_facts(timeline)
    }

    /// Makes the oldest facts final, until no more than [`MAX_FACTS`] are open.
    pub(super) fn limit_facts<K: OtherKeys>(&mut self, timeline: &mut Timeline<K>) -> Result<(), K::Error> {
        while self.facts.len() > MAX_FACTS {
            let day = self.facts[0].0;
            if day < self.last_fact_day() {
                self.replay_before(timeline, day.plus(1))?;
            } else {
                // The day may not be over, so its night must stay open.
                self.replay_before(timeline, day)?;
                self.apply_first_fact();
            }
        }
        Ok(())
    }

    pub(super) fn apply_first_fact(&mut self) {
        self.stock = self.stock_after(1);
        if let Some((_, Fact::MakeUp(_))) = self.facts.pop_front() {
            self.set_streak(None);
        }
    }
}
