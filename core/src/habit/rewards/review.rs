//! Finds a user's recent runs, both with a call's fact and without it.

use std::ops::RangeInclusive;

use crate::calendar::Date;
use crate::habit::{Freezes, OPEN_DAYS};
use crate::timeline::{MAX_DAYS_AHEAD, OtherKeys, Position, SignedDays, Span, Timeline};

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
    /// Reviews the runs that reach into `days`, or into the later days of the timeline's own key.
    ///
    /// `timeline` and `freezes` must include the fact, and the nights up to the last signed day are replayed on them.
    /// `without_fact` gives both as the ledger had them before the call. It is needed only if the fact is late, or
    /// `changes_rules`.
    pub fn new<'a, K: OtherKeys, L: OtherKeys<Error = K::Error> + 'a>(
        timeline: &mut Timeline<K>,
        freezes: Option<&mut Freezes>,
        days: RangeInclusive<Date>,
        occasion: &Occasion,
        changes_rules: bool,
        without_fact: impl FnOnce() -> (Timeline<'a, L>, Freezes),
    ) -> Result<Self, K::Error> {
        let (day, mut new_run) = (Position::of(occasion.day), occasion.new_run);
        let first = timeline.rules.interval_around(Position::of(*days.start())).first.max(Position(0));
        let last = Position::of(*days.end()).max(timeline.signed.days.span().last);
        let covering = |run: Option<SignedDays>| Span {
            first,
            last: run.and_then(SignedDays::last).unwrap_or(last).max(last),
        };
        let mut with_fact = timeline.runs_reaching(covering(new_run))?;

        // A late fact may have moved freezes, and so have joined or split later runs.
        let horizon = day.max(Position::of(occasion.today)) + MAX_DAYS_AHEAD;
        let last_signed =
            with_fact.last().and_then(|run| run.last()).map_or(day, |last| last.clamp(day, horizon));
        let without_fact = if changes_rules || (freezes.is_some() && last_signed > day) {
            let (mut earlier_timeline, mut earlier_freezes) = without_fact();
            if let Some(freezes) = freezes {
                freezes.replay_before(timeline, last_signed.date())?;
                earlier_freezes.replay_before(&mut earlier_timeline, last_signed.date())?;
                new_run = new_run.map(|_| timeline.run_through(day, || occasion.today)).transpose()?;
                with_fact = timeline.runs_reaching(covering(new_run))?;
            }
            earlier_timeline.runs_reaching(covering(new_run))?
        } else {
            with_fact.clone()
        };

        // The day's bit is not set until the call commits, so its run takes the place of that run's parts.
        if let Some(new_run) = new_run.filter(|run| run.count > 0) {
            let start = with_fact.partition_point(|run| run.last() < new_run.first());
            let end = with_fact.partition_point(|run| run.first() <= new_run.last());
            with_fact.drain(start..end);
            with_fact.insert(start, new_run);
        }
        Ok(Self { span: covering(new_run), with_fact, without_fact })
    }

    /// The last signed day and the length of the latest run before the call, if there was one. Under a goal, the day is
    /// the first of a week or month.
    pub fn latest_run_before(&self) -> Option<(Date, u64)> {
        let run = self.without_fact.last()?;
        Some((Date::MIN.plus(run.last()?.0), run.count))
    }
}
