//! Every question about a timeline, on random histories.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use sign_core::Offset;
use sign_core::bits::Backend;
use sign_core::calendar::{Day, Weekdays};
use sign_core::timeline::{Excuses, KeyDays, Position, Scheme, SignedDays, Span, Timeline, Unit};
use sign_model::{History, WEEKDAYS, weekday};

use crate::seeded;
use crate::store::{Keeping, SINCE, Store, date, set_bit};

/// Pairs of a gap and a run, in days. A failure shrinks to few and short ones.
type Runs = Vec<(i64, i64)>;

/// At one of several scales, up to `longest`, so that both days and whole periods are missed.
fn runs(longest: i64) -> impl Strategy<Value = Runs> {
    let scale = select(vec![(2, 3), (2, 12), (4, 70), (70, 70), (2, longest)]);
    scale.prop_flat_map(move |(gap, run): (i64, i64)| {
        vec((1..=gap, 1..=run), 0..(3 * longest / (gap + run)).max(6) as usize)
    })
}

/// The days of `runs` from `first` to `last`. The first gap has one day less, so `first` itself may be among them.
fn days_of(runs: &Runs, first: i64, last: i64) -> BTreeSet<i64> {
    let (mut days, mut at) = (BTreeSet::new(), first - 1);
    for (gap, run) in runs {
        days.extend((at + gap..at + gap + run).filter(|&day| day <= last));
        at += gap + run;
    }
    days
}

/// A user, and what is asked. `day` and `range` count from the first day of the history.
#[derive(Clone, Debug)]
struct Case {
    signed: Runs,
    skipped: Option<Runs>,
    grace: bool,
    day: i64,
    range: (i64, i64),
}

fn cases(days: i64) -> impl Strategy<Value = Case> {
    let skipped = option::of(runs(days / 2));
    (runs(days / 2), skipped, any::<bool>(), 0..days, 0..days, 0..days).prop_map(
        |(signed, skipped, grace, day, one, other)| Case {
            signed,
            skipped,
            grace,
            day,
            range: (one.min(other), one.max(other)),
        },
    )
}

fn rest_days() -> impl Strategy<Value = Vec<&'static str>> {
    prop_oneof![Just(Vec::new()), subsequence(&WEEKDAYS[..], 1..=6)]
}

/// A day of the core as the model numbers it.
fn number(days: &KeyDays, position: Position) -> i64 {
    match days.day(position) {
        Day::Date(date) => date.number(),
        Day::Offset(offset) => offset.0 as i64,
    }
}

/// What is asked, both as the model and as the core have it.
struct Asked {
    day: (i64, Position),
    range: ((i64, i64), Span),
}

fn check_answers(
    timeline: &mut Timeline<Store>,
    days: &KeyDays,
    model: &History,
    asked: &Asked,
) -> Result<(), TestCaseError> {
    let found = |signed: SignedDays| {
        let [first, last] = [signed.first(), signed.last()].map(|end| end.map(|end| number(days, end)));
        (signed.count, first, last)
    };
    let expected = |signed: &[i64]| (signed.len() as u64, signed.first().copied(), signed.last().copied());
    let Asked { day: (day, position), range: ((first, last), span) } = *asked;

    let mut on_the_day = model.clone();
    on_the_day.excused.extend(timeline.excuses.grace.then_some(day));
    prop_assert_eq!(found(timeline.streak(position).unwrap().days), expected(&on_the_day.streak(day)));
    on_the_day.signed.insert(day);
    prop_assert_eq!(timeline.run_through(position), Ok(on_the_day.run_around(day).len() as u64));

    let signed: Vec<_> = model.signed.range(first..=last).copied().collect();
    let (longest, summary) = (model.longest_run(first, last), timeline.summary(span).unwrap());
    prop_assert_eq!(found(summary.all), expected(&signed));
    prop_assert_eq!(found(summary.longest), expected(&longest));
    prop_assert_eq!(timeline.count(span), Ok(signed.len() as u64));
    let longest = longest.len() as u64;
    prop_assert_eq!(timeline.longest_run(span), Ok(longest));
    for length in [1, 30, longest.max(1), longest + 1] {
        prop_assert_eq!(timeline.has_run(span, length), Ok(longest >= length), "a run of {}", length);
    }

    if let Some(too_few) = signed.len().checked_sub(1) {
        prop_assert_eq!(timeline.signed_days(span, too_few), Ok(None));
    }
    let listed = timeline.signed_days(span, signed.len()).unwrap().unwrap();
    prop_assert_eq!(listed.into_iter().map(|day| number(days, day)).collect::<Vec<_>>(), signed);
    Ok(())
}

/// Checks a history of `length` days from [`SINCE`] on.
fn check_by_dates(
    case: &Case,
    length: i64,
    keeping: Keeping,
    alone: bool,
    rest: &[&str],
) -> Result<(), TestCaseError> {
    let (day, range, end) = (SINCE + case.day, (SINCE + case.range.0, SINCE + case.range.1), SINCE + length);
    let signed = days_of(&case.signed, SINCE, end);
    let skipped = case.skipped.as_ref().map_or(BTreeSet::new(), |runs| days_of(runs, SINCE, end));
    let mut store = Store::default();
    store.sign(keeping, "7", signed.iter().copied());
    store.sign(keeping.without_pages(), "skip", skipped.iter().copied());

    let resting = (SINCE - 7..end + 7).filter(|&day| rest.contains(&weekday(day)));
    let mut model = History { signed, excused: resting.chain(skipped).collect() };
    if alone {
        let (first, last) = keeping.shape().period(day);
        model.signed.retain(|day| (first..=last).contains(day));
    }

    let scheme = Scheme { alone, ..keeping.scheme() };
    let [name, skip_name] = ["7", "skip"].map(|user| keeping.shape().key(user, day));
    let days = scheme.key_days(name.as_bytes(), Unit::Dates).unwrap();
    let skip_days = scheme.skip_key_days(skip_name.as_bytes(), name.as_bytes(), &days).unwrap();
    let span = days.range(Some(date(range.0)), Some(date(range.1))).unwrap();
    let asked = Asked { day: (day, days.position(date(day)).unwrap()), range: (range, span) };
    let rest =
        if rest.is_empty() { Weekdays::NONE } else { Weekdays::parse(rest.join(",").as_bytes()).unwrap() };
    for backend in Backend::available() {
        let skip = case.skipped.as_ref().map(|_| store.days(&skip_name, &skip_days));
        let excuses = Excuses { grace: case.grace, rest, skip };
        check_answers(
            &mut Timeline { excuses, ..store.timeline(&name, &days, backend) },
            &days,
            &model,
            &asked,
        )?;
    }
    Ok(())
}

/// Long enough for several blocks of words, which shorter histories never fill.
const LONG: i64 = 11_000;

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn by_dates_in_every_kind_of_key(
        case in cases(800),
        keeping in select(&Keeping::ALL[..]),
        alone in proptest::bool::weighted(0.2),
        rest in rest_days(),
    ) {
        check_by_dates(&case, 800, keeping, alone, &rest)?;
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn by_dates_over_thirty_years_in_one_key(case in cases(LONG), rest in rest_days()) {
        check_by_dates(&case, LONG, Keeping::ForLifeFromBit1, false, &rest)?;
    }

    #[test]
    fn by_offsets_in_long_values(case in cases(LONG)) {
        let excused = case.skipped.as_ref().map_or(BTreeSet::new(), |runs| days_of(runs, 0, LONG));
        let (model, mut store) = (History { signed: days_of(&case.signed, 0, LONG), excused }, Store::default());
        for (name, days) in [("signed", &model.signed), ("skip", &model.excused)] {
            days.iter().for_each(|&day| set_bit(store.values.entry(name.into()).or_default(), day as usize));
        }
        let (days, offset) = (&KeyDays::OFFSETS, |day: i64| Day::Offset(Offset(day as u64)));
        let span = days.range(Some(offset(case.range.0)), Some(offset(case.range.1))).unwrap();
        let asked = Asked { day: (case.day, days.position(offset(case.day)).unwrap()), range: (case.range, span) };
        for backend in Backend::available() {
            let skip = case.skipped.as_ref().map(|_| store.days("skip", days));
            let excuses = Excuses { grace: case.grace, rest: Weekdays::NONE, skip };
            check_answers(&mut Timeline { excuses, ..store.timeline("signed", days, backend) }, days, &model, &asked)?;
        }
        let last_signed = store.values.get("signed").and_then(|value| days.last_signed(value));
        prop_assert_eq!(last_signed.map(|day| number(days, day)), model.signed.last().copied());
    }
}
