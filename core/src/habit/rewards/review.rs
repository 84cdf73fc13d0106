//! Finds a user's recent runs, both with a call's fact and without it.

use std::mem::replace;

use crate::calendar::{Date, DateBits};
use crate::habit::{Freezes, OPEN_DAYS};
use crate::timeline::{Goal, OtherKeys, Position, SignedDays, Span, Timeline};

/// A check-in, a make-up or a gift, which may earn rewards.
#[derive(Clone, Copy)]
pub struct Occasion {
    /// The day that is signed, or the day of the gift.
    pub day: Date,
    /// The result of [`Timeline::run_through`] for `day`, if the call signs it and it is not signed yet.
    pub new_run: Option<SignedDays>,
    /// The day of the latest check-in, this call included.
    pub latest_check_in: Option<Date>,
    /// The latest date that has begun in any time zone.
    pub today: Date,
}

impl Occasion {
    /// The first day that is not final.
    pub(super) fn first_open(&self) -> Date {
        self.latest_check_in.map_or(Date::MIN, |latest| latest.plus(-OPEN_DAYS))
    }
}

/// The whole of each run that reaches into some days, oldest first.
pub struct Review {
    /// The days. They go on to the last that may be signed.
    pub(super) span: Span,
    pub(super) with_fact: Vec<SignedDays>,
    pub(super) without_fact: Vec<SignedDays>,
}

impl Review {
    /// Reviews the runs from the day `first` on.
    ///
    /// If the habit has freezes, `freezes` and the frozen days of `timeline` must include the fact, and `stored` gives
    /// both as the ledger had them before the call. `stored_goal` is the goal that it had.
    pub fn new<'a, K: OtherKeys>(
        timeline: &mut Timeline<'a, K>,
        first: Date,
        occasion: &Occasion,
        freezes: Option<&mut Freezes>,
        stored: impl FnOnce() -> (DateBits, Freezes),
        stored_goal: Option<Goal<'a>>,
    ) -> Result<Self, K::Error> {
        let (day, mut new_run) = (Position::of(occasion.day), occasion.new_run);
        let known = [Some(occasion.today), occasion.latest_check_in].into_iter().flatten().map(Position::of);
        let last =
            known.chain(new_run.and_then(SignedDays::last)).fold(timeline.signed.days.span().last, Ord::max);
        let span =
            Span { first: timeline.rules.interval_around(Position::of(first)).first.max(Position(0)), last };

        let mut without_fact = timeline.runs_reaching(span)?;
        let last_signed = without_fact.last().and_then(|run| run.last());
        let mut with_fact = match (freezes, last_signed) {
            // A late fact may have moved freezes, and so have joined or split later runs.
            (Some(freezes), Some(last_signed)) if last_signed > day => {
                freezes.replay_before(timeline, last_signed.date())?;
                let runs = timeline.runs_reaching(span)?;
                new_run = new_run.map(|_| timeline.run_through(day, || occasion.today)).transpose()?;

                let (stored_frozen, mut stored_freezes) = stored();
                let frozen = replace(&mut timeline.excuses.frozen, stored_frozen);
                stored_freezes.replay_before(timeline, last_signed.date())?;
                without_fact = timeline.runs_reaching(span)?;
                timeline.excuses.frozen = frozen;
                runs
            }
            // Another `ATLEAST` may have made the current week or month meet its goal, or fall short again.
            (None, _) if stored_goal.is_some() && stored_goal != timeline.rules.goal => {
                let goal = replace(&mut timeline.rules.goal, stored_goal);
                let stored_runs = timeline.runs_reaching(span)?;
                timeline.rules.goal = goal;
                replace(&mut without_fact, stored_runs)
            }
            _ => without_fact.clone(),
        };
        // The day's bit is not set until the call commits, so its run takes the place of that run's parts.
        if let Some(new_run) = new_run.filter(|run| run.count > 0) {
            let start = with_fact.partition_point(|run| run.last() < new_run.first());
            let end = with_fact.partition_point(|run| run.first() <= new_run.last());
            with_fact.drain(start..end);
            with_fact.insert(start, new_run);
        }
        Ok(Self { span, with_fact, without_fact })
    }
}
