//! Every question about a timeline, on random histories and under every mix of rules.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;
use sign_core::Offset;
use sign_core::bits::Backend;
use sign_core::calendar::{Date, Day, Schedule};
use sign_core::habit::Freezes;
use sign_core::timeline::{
    Clearing, Excuses, KeyDays, Position, RunOrder, RunRules, Scheme, SignedDays, Span, Timeline, Unit,
};
use sign_model::{History, iso};

use crate::cases::{Case, DatedRules, cases, dated_rules, days_of};
use crate::seeded;
use crate::store::{KeyKind, SINCE, Store, date, set_bit};

/// The model's number for the day at `position`.
fn number(days: &KeyDays, position: Position) -> i64 {
    match days.day(position) {
        Day::Date(date) => date.number(),
        Day::Offset(offset) => offset.0 as i64,
    }
}

/// The count, the first day and the last day of `signed`, in the model's numbers.
fn found(days: &KeyDays, signed: SignedDays) -> (u64, Option<i64>, Option<i64>) {
    let [first, last] = [signed.first(), signed.last()].map(|end| end.map(|end| number(days, end)));
    (signed.count, first, last)
}

fn expected(signed: &[i64]) -> (u64, Option<i64>, Option<i64>) {
    (signed.len() as u64, signed.first().copied(), signed.last().copied())
}

/// Checks the queries about one day, which is given both as the model's number and as the core's position.
fn check_day(
    timeline: &mut Timeline<Store>,
    days: &KeyDays,
    model: &History,
    (day, position): (i64, Position),
) -> Result<(), TestCaseError> {
    let streak = model.streak_and_break(day, timeline.excuses.grace).0;
    prop_assert_eq!(found(days, timeline.streak(position).unwrap().days), expected(&streak));
    prop_assert_eq!(timeline.progress(position), Ok(model.progress(day) as u64));

    let mut checked_in = model.clone();
    checked_in.signed.insert(day);
    let today = Date::from_number(*checked_in.signed.last().unwrap()).unwrap();
    prop_assert_eq!(
        timeline.run_through(position, || today).map(|run| run.count),
        Ok(checked_in.run_around(day).len() as u64)
    );
    Ok(())
}

/// Checks the queries about a range, which is given both as the model's numbers and as the core's span.
fn check_range(
    timeline: &mut Timeline<Store>,
    days: &KeyDays,
    model: &History,
    ((first, last), span): ((i64, i64), Span),
    case: &Case,
) -> Result<(), TestCaseError> {
    let signed: Vec<_> = model.signed.range(first..=last).copied().collect();
    let (longest, summary) = (model.longest_run(first, last), timeline.summary(span).unwrap());
    prop_assert_eq!(found(days, summary.all), expected(&signed));
    prop_assert_eq!(found(days, summary.longest), expected(&longest));
    prop_assert_eq!(timeline.count(span), Ok(signed.len() as u64));
    let longest = longest.len() as u64;
    prop_assert_eq!(timeline.longest_run(span), Ok(longest));
    for length in [1, 30, longest.max(1), longest + 1] {
        prop_assert_eq!(timeline.has_run(span, length), Ok(longest >= length), "a run of {}", length);
    }

    let mut runs: Vec<_> = model.runs(first, last).iter().map(|run| expected(run)).collect();
    runs.retain(|run| run.0 >= case.wanted.min_length);
    match case.wanted.order {
        RunOrder::Oldest => {}
        RunOrder::Newest => runs.reverse(),
        RunOrder::Longest => runs.sort_by_key(|&(length, first, _)| (Reverse(length), first)),
    }
    runs.truncate(case.wanted.count);
    let listed = timeline.runs(span, case.wanted).unwrap();
    let listed =
        listed.iter().map(|run| (run.length, Some(number(days, run.first)), Some(number(days, run.last))));
    prop_assert_eq!(listed.collect::<Vec<_>>(), runs);

    prop_assert_eq!(
        String::from_utf8(timeline.letters(span, [].into_iter()).unwrap()).unwrap(),
        model.letters(first, last)
    );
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
    kind: KeyKind,
    alone: bool,
    rules: &DatedRules,
) -> Result<(), TestCaseError> {
    let (day, range, end) = (SINCE + case.day, (SINCE + case.range.0, SINCE + case.range.1), SINCE + length);
    let mut signed = days_of(&case.signed, SINCE, end);
    let mut skipped = case.skipped.as_ref().map_or(BTreeSet::new(), |runs| days_of(runs, SINCE, end));
    let mut store = Store::default();
    store.sign(kind, "7", signed.iter().copied());
    store.sign(kind.without_pages(), "skip", skipped.iter().copied());

    let (first_day, last_day) = if alone { kind.shape().period(day) } else { (0, i64::MAX) };
    [&mut signed, &mut skipped]
        .into_iter()
        .for_each(|days| days.retain(|day| (first_day..=last_day).contains(day)));
    let model = rules.in_model(case, signed, skipped, end + 1200);

    let scheme = Scheme { alone, ..kind.scheme() };
    let [name, skip_name] = ["7", "skip"].map(|user| kind.shape().key(user, day));
    let days = &scheme.key_days(name.as_bytes(), Unit::Dates).unwrap();
    let skip_days = scheme.skip_key_days(skip_name.as_bytes(), name.as_bytes(), days).unwrap();
    let position = days.position(date(day)).unwrap();
    let span = days.range(Some(date(range.0)), Some(date(range.1))).unwrap();
    let rules = rules.in_core(case);
    let expiry = model.expiry(day, last_day);
    for backend in Backend::available() {
        let skip = case.skipped.as_ref().map(|_| store.days(&skip_name, &skip_days));
        let timeline = &mut Timeline {
            excuses: rules.excuses(skip),
            rules: rules.for_runs(),
            ..store.timeline(&name, days, backend)
        };
        check_day(timeline, days, &model, (day, position))?;
        check_range(timeline, days, &model, (range, span), case)?;
        prop_assert_eq!(timeline.expiry(position, Freezes::NONE).unwrap().lost.map(Date::number), expiry);
        check_new_streaks(timeline, &model, (day, position))?;
    }
    Ok(())
}

/// Checks `began_after`. No key has expired here, so a streak is new exactly if its break comes after the day or
/// interval of the grant.
fn check_new_streaks(
    timeline: &mut Timeline<Store>,
    model: &History,
    (day, position): (i64, Position),
) -> Result<(), TestCaseError> {
    let (streak, broken_at) =
        (timeline.streak(position).unwrap(), model.streak_and_break(day, timeline.excuses.grace).1);
    let granted = model.runs(SINCE, day).concat();
    for &grant in granted.iter().rev().skip(streak.days.count.saturating_sub(1) as usize).take(2) {
        let is_new = timeline.began_after(streak, Date::from_number(grant).unwrap());
        prop_assert!(streak.days.count == 0 || is_new == Ok(broken_at > grant), "a grant on {}", iso(grant));
    }
    Ok(())
}

/// A history length, in days, that fills several blocks of 2,048 days.
const LONG: i64 = 11_000;

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn by_dates_in_every_kind_of_key(
        case in cases(800),
        kind in select(&KeyKind::ALL[..]),
        alone in proptest::bool::weighted(0.2),
        rules in dated_rules(800),
    ) {
        check_by_dates(&case, 800, kind, alone, &rules)?;
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn by_dates_over_thirty_years_in_one_key(case in cases(LONG), rules in dated_rules(LONG)) {
        check_by_dates(&case, LONG, KeyKind::ForLifeFromBit1, false, &rules)?;
    }

    #[test]
    fn by_offsets_in_long_values(case in cases(LONG)) {
        let excused = case.skipped.as_ref().map_or(BTreeSet::new(), |runs| days_of(runs, 0, LONG));
        let model = History { signed: days_of(&case.signed, 0, LONG), excused, gap: case.gap.into(), ..History::default() };
        let mut store = Store::default();
        for (name, days) in [("signed", &model.signed), ("skip", &model.excused)] {
            days.iter().for_each(|&day| set_bit(store.values.entry(name.into()).or_default(), day as usize));
        }
        let (days, offset) = (&KeyDays::OFFSETS, |day: i64| Day::Offset(Offset(day as u64)));
        let span = days.range(Some(offset(case.range.0)), Some(offset(case.range.1))).unwrap();
        for backend in Backend::available() {
            let skip = case.skipped.as_ref().map(|_| store.days("skip", days));
            let timeline = &mut Timeline {
                excuses: Excuses { grace: case.grace, skip, ..Excuses::default() },
                rules: RunRules { goal: None, gap: &Schedule::always(case.gap) },
                ..store.timeline("signed", days, backend)
            };
            check_day(timeline, days, &model, (case.day, days.position(offset(case.day)).unwrap()))?;
            check_range(timeline, days, &model, (case.range, span), &case)?;
        }
        let last_signed = store.values.get("signed").and_then(|value| days.last_signed(value));
        prop_assert_eq!(last_signed.map(|day| number(days, day)), model.signed.last().copied());
    }

    #[test]
    fn clearing_unsigns_the_range_and_nothing_else(case in cases(400), kind in select(&KeyKind::ALL[..])) {
        let (name, period) = (kind.shape().key("7", SINCE + case.day), kind.shape().period(SINCE + case.day));
        let [first, last] = [case.range.0, case.range.1].map(|end| (SINCE + end).clamp(period.0, period.1));
        let signed = days_of(&case.signed, SINCE, SINCE + 400);
        let mut store = Store::default();
        store.sign(kind, "7", signed.iter().copied());
        let days = kind.scheme().key_days(name.as_bytes(), Unit::Dates).unwrap();
        let span = days.range_to_write(Some(date(first)), Some(date(last))).unwrap();

        let mut value = store.values.remove(&name).unwrap_or_default();
        let (before, cleared) = (value.clone(), signed.range(first..=last));
        let clearing = Clearing::of(&days, &value, span, Backend::best()).unwrap();
        prop_assert_eq!(clearing.as_ref().map_or(0, |clearing| clearing.days), cleared.clone().count() as u64);
        if let Some(Clearing { at, bytes, .. }) = clearing {
            prop_assert!(bytes[0] != value[at] && bytes.last() != value.get(at + bytes.len() - 1));
            value[at..][..bytes.len()].copy_from_slice(&bytes);
        }
        for &day in cleared {
            let bit = days.place_to_sign(date(day)).unwrap().1.0 as usize;
            prop_assert_eq!(value[bit / 8] << (bit % 8) >> 7, 0);
            set_bit(&mut value, bit);
        }
        prop_assert!(value == before);
    }
}
