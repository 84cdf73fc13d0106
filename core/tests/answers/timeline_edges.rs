//! What a timeline reads and what it refuses, in the cases that random histories don't reach.

use sign_core::Offset;
use sign_core::bits::Backend;
use sign_core::calendar::Schedule;
use sign_core::calendar::{Date, Day, Weekday};
use sign_core::timeline::{
    Error, Goal, KeyDays, MAX_PERIODS, Per, RunOrder, RunRules, RunsWanted, Scheme, Timeline, Unit,
    WrongValue,
};
use sign_model::{day, days};

use crate::store::KeyKind::{self, *};
use crate::store::{SINCE, Store, date};

fn on(text: &str) -> Date {
    Date::from_number(day(text)).unwrap()
}

fn stored(kind: KeyKind, spans: &str) -> Store {
    let mut store = Store::default();
    store.sign(kind, "7", days(spans));
    store
}

fn by_dates(kind: KeyKind, name: &str) -> KeyDays<'_> {
    kind.scheme().key_days(name.as_bytes(), Unit::Dates).unwrap()
}

/// The streak on `today`, and whether it began after the day of a `grant`.
fn streak_after(store: &Store, kind: KeyKind, today: &str, grant: &str) -> Result<(u64, bool), String> {
    let name = kind.shape().key("7", day(today));
    let days = by_dates(kind, &name);
    let mut timeline = store.timeline(&name, &days, Backend::PORTABLE);
    let streak = timeline.streak(days.position(date(day(today))).unwrap())?;
    Ok((streak.days.count, timeline.began_after(streak, on(grant))?))
}

fn streak(store: &Store, kind: KeyKind, today: &str) -> Result<u64, String> {
    Ok(streak_after(store, kind, today, today)?.0)
}

#[test]
fn another_period_is_read_once_and_only_if_the_streak_reaches_it() {
    let store = stored(Months, "2025-11-30..2026-01-02 2026-01-04..2026-01-05");
    assert_eq!((streak(&store, Months, "2026-01-05"), store.reads.take()), (Ok(2), Vec::new()));
    assert_eq!(streak(&store, Months, "2026-01-02"), Ok(34));
    assert_eq!(store.reads.take(), ["sign:{7}:202512", "sign:{7}:202511"]);
}

#[test]
fn a_week_in_two_periods_makes_neither_be_read_twice() {
    let (store, days) = (stored(Months, "2025-10-20..2026-01-02"), by_dates(Months, "sign:{7}:202601"));
    let goal = Goal { per: Per::Week(Weekday::MONDAY), days: &Schedule::always(5) };
    let rules = RunRules { goal: Some(goal), ..RunRules::PLAIN };
    let mut timeline = Timeline { rules, ..store.timeline("sign:{7}:202601", &days, Backend::PORTABLE) };
    timeline.excuses.grace = true;
    assert_eq!(timeline.streak(days.position(date(day("2026-01-02"))).unwrap()).unwrap().days.count, 11);
    assert_eq!(store.reads.take(), ["sign:{7}:202512", "sign:{7}:202511", "sign:{7}:202510"]);
}

#[test]
fn a_run_through_several_words_takes_one_place_among_the_longest() {
    let (store, days) =
        (stored(Years, "2025-01-05..2025-10-01 2025-12-24"), by_dates(Years, "sign:{7}:2025"));
    let wanted = RunsWanted { min_length: 1, order: RunOrder::Longest, count: 2 };
    let runs = store.timeline("sign:{7}:2025", &days, Backend::best()).runs(days.span(), wanted).unwrap();
    assert_eq!(runs.iter().map(|run| run.length).collect::<Vec<_>>(), [270, 1]);
}

#[test]
fn a_period_that_cannot_be_read_is_an_error_and_never_a_shorter_streak() {
    let mut store = stored(Months, "2025-12-30..2026-01-02");
    store.forbidden = Some("sign:{7}:202512");
    assert_eq!(streak(&store, Months, "2026-01-02").unwrap_err(), "sign:{7}:202512 is forbidden");
    store.forbidden = None;
    store.values.insert("sign:{7}:202512".into(), vec![0xff; 14_000]);
    assert!(streak(&store, Months, "2026-01-02").unwrap_err().contains("HistoryPage"));
}

#[test]
fn from_october_an_earlier_month_counts_padded_or_not() {
    let mut store = stored(UnpaddedMonthsFromBit1, "2025-09-30..2025-10-01");
    // The 29th, at bit 29.
    store.values.insert("sign:7:2025:09".into(), vec![0, 0, 0, 0x04]);
    assert_eq!(streak(&store, UnpaddedMonthsFromBit1, "2025-10-01"), Ok(3));
}

#[test]
fn a_streak_is_new_only_after_a_break_that_a_key_still_shows() {
    for kind in [Months, MonthPages] {
        let mut store = stored(kind, "2025-01-30..2025-01-31 2025-06-01..2025-06-02");
        assert_eq!(streak_after(&store, kind, "2025-06-02", "2025-01-31"), Ok((2, true)));
        assert_eq!(streak_after(&store, kind, "2025-06-02", "2025-06-01"), Ok((2, false)));
        // A break must come after the day of the grant. That day itself doesn't count, even if it has since been
        // unsigned.
        assert_eq!(streak_after(&store, kind, "2025-01-31", "2025-01-29"), Ok((2, false)));
        // January has expired, and other users' check-ins have recreated its page.
        store.values.remove("sign:{7}:202501");
        store.values.extend((kind == MonthPages).then(|| ("sign:{7}:202501".into(), vec![0; 14_000])));
        assert_eq!(streak_after(&store, kind, "2025-06-02", "2025-01-31"), Ok((2, false)), "{kind:?}");
    }
}

#[test]
fn a_question_reads_a_limited_number_of_periods() {
    let (store, days) = (Store::default(), by_dates(Months, "sign:197001"));
    let count_to = |last: &str| {
        let span = days.range(None, Some(Day::Date(on(last)))).unwrap();
        store.timeline("sign:197001", &days, Backend::PORTABLE).count(span)
    };
    assert_eq!((count_to("2069-12-31"), store.reads.take().len()), (Ok(0), MAX_PERIODS - 1));
    assert_eq!(count_to("2070-01-01").unwrap_err(), "TooManyPeriods");
}

#[test]
fn a_day_is_signed_only_where_the_key_can_hold_it() {
    let bit = |days: &KeyDays<'static>, day: Day| days.place_to_sign(day).map(|(_, bit)| bit);
    let february = by_dates(Months, "sign:202402");
    assert_eq!(bit(&february, Day::Date(on("2024-02-29"))), Ok(Offset(28)));
    assert!(matches!(bit(&february, Day::Date(on("2024-03-01"))), Err(Error::OutsidePeriod(..))));

    let for_life = by_dates(ForLifeFromBit1, "sign:7");
    assert_eq!(bit(&for_life, date(SINCE)), Ok(Offset(1)));
    let too_early = Error::BeforeFirstDay { date: on("2019-12-07"), first: on("2019-12-08") };
    assert_eq!(bit(&for_life, date(SINCE - 1)), Err(too_early));

    let row = MonthPages.scheme().key_days(b"page:202402", Unit::Offsets).unwrap();
    assert_eq!(bit(&row, Day::Offset(Offset(28))), Ok(Offset(2507 * 32 + 28)));
    assert_eq!(
        bit(&row, Day::Offset(Offset(29))),
        Err(Error::PastLastDay { offset: Offset(29), last: Offset(28) })
    );
}

#[test]
fn an_open_end_is_that_of_the_key_and_offsets_are_cut_to_it() {
    let days = by_dates(UnpaddedMonthsFromBit1, "sign:2025:2");
    let ends = |from, to| days.range(from, to).map(|span| [span.first, span.last].map(|end| days.day(end)));
    let (first, last) = (Day::Date(on("2025-02-01")), Day::Date(on("2025-02-28")));
    assert_eq!(ends(None, None), Ok([first, last]));
    assert_eq!(ends(Some(Day::Offset(Offset(0))), Some(Day::Offset(Offset(99)))), Ok([first, last]));
    assert_eq!(ends(None, Some(Day::Offset(Offset(1)))), Ok([first, first]));
    assert_eq!(
        ends(Some(Day::Date(on("2025-03-05"))), None),
        Err(Error::Backwards(on("2025-03-05"), on("2025-02-28")))
    );
}

#[test]
fn a_value_of_another_format_is_refused() {
    let (plain, page) = (by_dates(Months, "sign:202501"), by_dates(MonthPages, "page:202501"));
    assert_eq!((plain.check(&[0; 4]), page.check(&[0; 14_000])), (Ok(()), Ok(())));
    assert_eq!(plain.check(&[0; 14_000]), Err(WrongValue::HistoryPage));
    assert_eq!(page.check(&[0; 4]), Err(WrongValue::NoHistoryPage { bytes: 4, page_bytes: 14_000 }));
    let mut lite_page = b"SIGNLIT\x09".to_vec();
    lite_page.resize(16_016, 0);
    for days in [plain, page, KeyDays::OFFSETS] {
        assert_eq!(days.check(&lite_page), Err(WrongValue::LitePage));
    }
}

#[test]
fn a_skip_key_must_be_about_the_same_days() {
    let error = |alone, unit, skip_name: &'static str| {
        let scheme = Scheme { alone, ..Years.scheme() };
        let own = scheme.key_days(b"sign:2025", unit).unwrap();
        scheme.skip_key_days(skip_name.as_bytes(), b"sign:2025", &own).err()
    };
    assert_eq!(error(false, Unit::Offsets, "skip:2024"), Some(Error::SkipKeyMisaligned));
    assert_eq!(error(true, Unit::Dates, "skip:2024"), Some(Error::SkipKeyDisjoint));
    assert!(matches!(error(false, Unit::Dates, "skip"), Some(Error::Name(_))));
    assert_eq!((error(false, Unit::Dates, "skip:2024"), error(false, Unit::Offsets, "skip")), (None, None));
}
