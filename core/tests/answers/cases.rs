//! Random users, rules and questions. A failure shrinks to few and short runs.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use sign_core::timeline::{RunOrder, RunsWanted};
use sign_model::{Per, WEEKDAYS};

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
    (rest, excused, per).prop_map(|(rest, excused, per)| DatedRules {
        rest: if per == Per::Day { rest } else { Vec::new() },
        excused,
        per,
    })
}
