//! Random users, rules and questions. A failure shrinks to few and short runs.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use sign_core::calendar::{Date, DateList, Weekday, Weekdays};
use sign_core::habit::{GivenRules, Rules};
use sign_core::timeline::{self, RunOrder, RunsWanted};
use sign_model::{History, Per, WEEKDAYS, iso, weekday};

use crate::store::SINCE;

/// A history as pairs of numbers: a count of unsigned days, then a count of signed days.
pub type Runs = Vec<(i64, i64)>;

/// Random histories at several scales, with runs of up to `longest` days, so that days, weeks and whole periods are
/// missed.
fn runs(longest: i64) -> impl Strategy<Value = Runs> {
    let scale = select(vec![(2, 3), (2, 12), (5, 2), (12, 3), (4, 70), (70, 70), (2, longest)]);
    scale.prop_flat_map(move |(gap, run): (i64, i64)| {
        vec((1..=gap, 1..=run), 0..(5 * longest / (gap + run)).max(6) as usize)
    })
}

/// The signed days of `runs`, laid out from `first` and cut at `last`. The first gap is one day shorter, so that
/// `first` itself can be signed.
pub fn days_of(runs: &Runs, first: i64, last: i64) -> BTreeSet<i64> {
    let (mut days, mut at) = (BTreeSet::new(), first - 1);
    for (gap, run) in runs {
        days.extend((at + gap..at + gap + run).filter(|&day| day <= last));
        at += gap + run;
    }
    days
}

/// A user's history, and the queries to run on it. `day` and `range` count from the first day of the history.
#[derive(Clone, Debug)]
pub struct Case {
    pub signed: Runs,
    pub skipped: Option<Runs>,
    pub grace: bool,
    pub gap: u16,
    pub day: i64,
    pub range: (i64, i64),
    pub wanted: RunsWanted,
}

pub fn cases(days: i64) -> impl Strategy<Value = Case> {
    let gap = prop_oneof![4 => Just(0), 3 => 1..=3u16, 1 => select(vec![9, 40, 62, 63, 64, 65, 366])];
    let order = select(vec![RunOrder::Oldest, RunOrder::Newest, RunOrder::Longest]);
    let wanted = (select(vec![1, 1, 2, 5, 70]), order, select(vec![1, 2, 5, 1000]))
        .prop_map(|(min_length, order, count)| RunsWanted { min_length, order, count });
    let user = (runs(days / 2), option::of(runs(days / 2)), any::<bool>(), gap);
    (user, 0..days, 0..days, 0..days, wanted).prop_map(
        |((signed, skipped, grace, gap), day, one, other, wanted)| Case {
            signed,
            skipped,
            grace,
            gap,
            day,
            range: (one.min(other), one.max(other)),
            wanted,
        },
    )
}

/// The rules that need dates.
#[derive(Clone, Debug)]
pub struct DatedRules {
    pub rest: Vec<&'static str>,
    /// Spans of excused days: the first day, counted from the start of the history, and the number of further days.
    /// They may overlap, and are unsorted.
    pub excused: Vec<(i64, i64)>,
    pub per: Per,
    /// The changes of rules, each with its day, counted from the start of the history. They are in ascending order.
    pub changes: Vec<(i64, Change)>,
}

/// A rule's new value.
#[derive(Clone, Debug)]
pub enum Change {
    Rest(Vec<&'static str>),
    Gap(u16),
    AtLeast(u8),
}

impl DatedRules {
    fn excused_spans(&self) -> impl Iterator<Item = RangeInclusive<i64>> {
        self.excused.iter().map(|(first, more)| SINCE + first..=SINCE + first + more)
    }

    /// The rules as the core has them, after a call for each change.
    pub fn in_core(&self, case: &Case) -> Rules {
        let (per, at_least) = match self.per {
            Per::Day => (None, None),
            Per::Week(first, days) => {
                (Weekday::parse(first.as_bytes()).map(timeline::Per::Week), Some(days as u8))
            }
            Per::Month(days) => (Some(timeline::Per::Month), Some(days as u8)),
        };
        let weekdays =
            |names: &[&str]| Some(Weekdays::parse(names.join(",").as_bytes()).unwrap_or(Weekdays::NONE));
        let list: Vec<_> = self
            .excused_spans()
            .map(|span| format!("{}..{}", iso(*span.start()), iso(*span.end())))
            .collect();
        let excused = Some(DateList::parse(list.join(",").as_bytes()).unwrap());
        let none = || GivenRules { grace: case.grace, per, ..GivenRules::default() };
        let mut rules = Rules::NONE;
        rules.apply(
            GivenRules { rest: weekdays(&self.rest), gap: Some(case.gap), at_least, excused, ..none() },
            Date::MIN,
        );
        for (day, change) in &self.changes {
            let given = match change {
                Change::Rest(names) => GivenRules { rest: weekdays(names), ..none() },
                Change::Gap(gap) => GivenRules { gap: Some(*gap), ..none() },
                Change::AtLeast(days) => GivenRules { at_least: Some(*days), ..none() },
            };
            rules.apply(given, Date::from_number(SINCE + day).unwrap());
        }
        rules
    }

    /// The model of a history under these rules, which is right up to the day `end`.
    pub fn in_model(&self, case: &Case, signed: BTreeSet<i64>, skipped: BTreeSet<i64>, end: i64) -> History {
        let mut model =
            History { signed, excused: skipped, per: self.per, gap: case.gap.into(), ..History::default() };
        model.excused.extend(self.excused_spans().flatten());
        let mut rest = &self.rest;
        for day in SINCE - 31..end {
            for (_, change) in self.changes.iter().filter(|change| SINCE + change.0 == day) {
                match change {
                    Change::Rest(names) => rest = names,
                    Change::Gap(gap) => model.later_gaps.push((day, (*gap).into())),
                    Change::AtLeast(days) => model.later_goals.push((day, (*days).into())),
                }
            }
            model.excused.extend(rest.contains(&weekday(day)).then_some(day));
        }
        model
    }
}

pub fn dated_rules(days: i64) -> impl Strategy<Value = DatedRules> {
    let rest = prop_oneof![2 => Just(Vec::new()), 1 => subsequence(&WEEKDAYS[..], 1..=6)];
    let span = (-40..days + 40, prop_oneof![3 => 0..4i64, 1 => 0..200i64]);
    let excused = prop_oneof![Just(Vec::new()), vec(span, 0..30)];
    let per = prop_oneof![
        3 => Just(Per::Day),
        2 => (select(&WEEKDAYS[..]), 1..=7usize).prop_map(|(first, days)| Per::Week(first, days)),
        1 => (1..=28usize).prop_map(Per::Month),
    ];
    let change = prop_oneof![
        subsequence(&WEEKDAYS[..], 0..=6).prop_map(Change::Rest),
        select(vec![0, 0, 1, 2, 3, 9, 70]).prop_map(Change::Gap),
        (1..=7u8).prop_map(Change::AtLeast),
    ];
    let changes = prop_oneof![2 => Just(Vec::new()), 1 => vec((0..days, change.clone()), 1..8), 1 => vec((0..days, change), 60)];
    (rest, excused, per, changes).prop_map(|(rest, excused, per, mut changes)| {
        changes.retain(|(_, change)| match change {
            Change::Rest(_) => per == Per::Day,
            Change::Gap(_) => true,
            Change::AtLeast(_) => per != Per::Day,
        });
        changes.sort_by_key(|change| change.0);
        DatedRules { rest: if per == Per::Day { rest } else { Vec::new() }, excused, per, changes }
    })
}
