//! The rules of a habit, and how the clauses of a call change them.

use std::rc::Rc;

use super::rewards::Reward;
use super::supply::{Earn, Supply};
use crate::calendar::{Date, DateBits, DateList, Schedule, Weekdays};
use crate::formats::claim::Counted;
use crate::timeline::{Excuses, Goal, Per, RunRules, StoredDays};

/// The `<rules>` that one call gives. `None` is a clause that it leaves out.
#[derive(Default)]
pub struct GivenRules {
    /// `GRACE`.
    pub grace: bool,
    /// `REST`.
    pub rest: Option<Weekdays>,
    /// `GAP`.
    pub gap: Option<u16>,
    /// The interval that runs count, or `None` for days. Unlike the other fields, it includes what the call inherits.
    pub per: Option<Per>,
    /// `ATLEAST`, which must be among the [possible days](Per::possible_days) of `per`.
    pub at_least: Option<u8>,
    /// `EXCUSE`.
    pub excused: Option<DateList>,
    /// Whether there is a `SKIP` key.
    pub has_skip: bool,
    /// `EARN`.
    pub earn: Option<Earn>,
    /// `REFILL`.
    pub refill: Option<u16>,
    /// `REWARDS`.
    pub rewards: Option<Vec<Reward>>,
}

impl GivenRules {
    /// Whether `EARN` or `REFILL` is given, and gives any freezes.
    pub fn supplies_freezes(&self) -> bool {
        self.earn.is_some_and(|earn| earn != Earn::NOTHING) || self.refill > Some(0)
    }
}

/// The rules that judge a timeline, with the values that they had on earlier days.
///
/// ```
/// use sign_core::calendar::{Date, Weekdays};
/// use sign_core::habit::{GivenRules, Rules};
///
/// let resting = |days: &[u8]| GivenRules { rest: Weekdays::parse(days).ok(), ..GivenRules::default() };
/// let (mut rules, june) = (Rules::NONE, Date::from_parts(2026, 6, 1).unwrap());
/// rules.apply(resting(b"SAT,SUN"), june);
/// rules.apply(resting(b"NONE"), june);
/// let rest = rules.rest.unwrap();
/// assert_eq!([-1, 0].map(|days| rest.on(june.number() + days).to_string()), ["SAT,SUN", "NONE"]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rules {
    /// `GRACE`.
    pub grace: bool,
    /// `REST`, unless no call has given it.
    pub rest: Option<Schedule<Weekdays>>,
    /// `GAP`, unless no call has given it.
    pub gap: Option<Schedule<u16>>,
    /// `PER` and `WEEKSTART`, with `ATLEAST`. `None` if runs count days.
    pub goal: Option<(Per, Schedule<u8>)>,
    /// Whether it is too late for a habit that counts days to get a goal.
    pub is_unit_fixed: bool,
    /// `EXCUSE`.
    pub excused: DateList,
    /// Whether a call has given `SKIP`.
    pub has_skip: bool,
    /// `EARN` and `REFILL`, unless neither has ever given a freeze.
    pub supply: Option<Rc<Supply>>,
    /// `REWARDS`, unless no call has given it.
    pub rewards: Option<Rc<[Reward]>>,
}

impl Rules {
    /// No rules: runs count days, and every unsigned day is a break.
    pub const NONE: Self = Self::none_but_grace(false);

    /// No rules, except perhaps `GRACE`.
    pub const fn none_but_grace(grace: bool) -> Self {
        Self {
            grace,
            rest: None,
            gap: None,
            goal: None,
            is_unit_fixed: false,
            excused: DateList::EMPTY,
            has_skip: false,
            supply: None,
            rewards: None,
        }
    }

    /// The rules of a call that takes none from a ledger.
    #[inline(always)]
    pub fn of(given: GivenRules) -> Self {
        Self {
            grace: given.grace,
            rest: given.rest.map(Schedule::always),
            gap: given.gap.map(Schedule::always),
            goal: given.per.map(|per| (per, Schedule::always(given.at_least.unwrap_or(1)))),
            is_unit_fixed: false,
            excused: given.excused.unwrap_or_default(),
            has_skip: given.has_skip,
            supply: None,
            rewards: None,
        }
    }

    /// The interval that runs count, or `None` for days.
    pub fn per(&self) -> Option<Per> {
        self.goal.as_ref().map(|goal| goal.0)
    }

    /// The unit that runs count, as the records of claims name it.
    pub fn counted(&self) -> Counted {
        match self.per() {
            None => Counted::Days,
            Some(Per::Week(_)) => Counted::Weeks,
            Some(Per::Month) => Counted::Months,
        }
    }

    /// Takes over the rules that a call gives. A rule that is new applies to all history. One that has another value
    /// changes from the day `from`, and a new `EARN` or `REFILL` counts from that day too. If there is a goal already,
    /// `given` must have its interval.
    pub fn apply(&mut self, given: GivenRules, from: Date) {
        if given.supplies_freezes() && self.supply.is_none() {
            self.supply = Some(Rc::new(Supply::new(from, None, None)));
        }
        if let Some(supply) = &mut self.supply {
            Rc::make_mut(supply).change(from, given.earn, given.refill);
        }
        // A clause that is ended on the day on which it was added leaves nothing to store.
        self.supply.take_if(|supply| !supply.ever_earns() && !supply.ever_refills());
        self.grace |= given.grace;
        self.has_skip |= given.has_skip;
        set(&mut self.rest, given.rest, from);
        set(&mut self.gap, given.gap, from);
        match (&mut self.goal, given.at_least) {
            (Some((_, needed)), Some(days)) => needed.change(from, days),
            (Some(_), None) => {}
            (None, days) => self.goal = given.per.map(|per| (per, Schedule::always(days.unwrap_or(1)))),
        }
        if let Some(excused) = given.excused {
            self.excused = excused;
        }
        self.rewards = given.rewards.map(Rc::from).or(self.rewards.take());
    }

    /// Makes the `EARN` and `REFILL` that a ledger began with count from `day`, if no fact is earlier and it is not
    /// before `first_open`.
    pub fn start_supply_by(&mut self, day: Date, first_open: Date) {
        let Some(supply) = &mut self.supply else { return };
        let start = match supply.start {
            // Once the start is final, any earlier date will do, and the earliest takes the least room.
            start if start < first_open => Date::MIN,
            start if day < first_open => start,
            start => start.min(day),
        };
        if start != supply.start {
            Rc::make_mut(supply).start = start;
        }
    }

    /// Whether `given` only repeats these rules, so that [`Rules::apply`] can be skipped.
    pub fn already_have(&self, given: &GivenRules) -> bool {
        given.per == self.per()
            && (self.grace || !given.grace)
            && (self.has_skip || !given.has_skip)
            && is_always(self.rest.as_ref(), given.rest)
            && is_always(self.gap.as_ref(), given.gap)
            && is_always(self.goal.as_ref().map(|goal| &goal.1), given.at_least)
            && given.excused.as_ref().is_none_or(|excused| *excused == self.excused)
            && (given.rewards.is_none() || given.rewards.as_deref() == self.rewards.as_deref())
            && self.supply.as_ref().map_or(!given.supplies_freezes(), |supply| {
                given.earn.is_none_or(|earn| earn == supply.earn.latest())
                    && given.refill.is_none_or(|refill| refill == supply.refill.latest())
            })
    }

    /// These rules with `dates` excused too.
    pub fn excusing(&self, dates: &DateList) -> Self {
        Self { excused: DateList::of([self.excused.spans(), dates.spans()].concat()), ..self.clone() }
    }

    /// The goal and the gap, for a timeline.
    #[inline(always)]
    pub fn for_runs(&self) -> RunRules<'_> {
        RunRules {
            goal: self.goal.as_ref().map(|(per, days)| Goal { per: *per, days }),
            gap: self.gap.as_ref().unwrap_or(RunRules::PLAIN.gap),
        }
    }

    /// The excused days, for a timeline. It has no frozen days yet.
    #[inline(always)]
    pub fn excuses<'a>(&'a self, skip: Option<StoredDays<'a>>) -> Excuses<'a> {
        let rest = self.rest.as_ref().unwrap_or(const { &Schedule::always(Weekdays::NONE) });
        Excuses { grace: self.grace, rest, dates: &self.excused, skip, frozen: DateBits::EMPTY }
    }
}

fn set<T: Copy + PartialEq>(rule: &mut Option<Schedule<T>>, value: Option<T>, from: Date) {
    match (&mut *rule, value) {
        (Some(schedule), Some(value)) => schedule.change(from, value),
        (None, Some(value)) => *rule = Some(Schedule::always(value)),
        (_, None) => {}
    }
}

/// Whether `value` is left out, or is what `rule` has on every day.
fn is_always<T: Copy + PartialEq>(rule: Option<&Schedule<T>>, value: Option<T>) -> bool {
    value.is_none() || rule.and_then(Schedule::constant) == value
}
