//! Compares freezes that are settled only now and then with a model that settles them every night.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use sign_core::bits::Backend;
use sign_core::calendar::{DateList, Weekdays};
use sign_core::formats::ledger::{Freezes, MakeUps};
use sign_core::timeline::{Excuses, RunRules, Timeline, Unit};
use sign_model::{Account, History, iso, weekday};

use crate::cases::{Case, DatedRules, cases, dated_rules, days_of};
use crate::seeded;
use crate::store::{KeyKind, SINCE, Store, date};

/// Random gifts of freezes. Each is the number of days since the previous gift, and the freezes that it adds or takes
/// back.
fn gifts(days: i64) -> impl Strategy<Value = Vec<(i64, i64)>> {
    vec((0..days / 4, select(vec![-3, 0, 1, 2, 5, 63, 64, 65, 1000])), 1..5)
}

fn check(
    case: &Case,
    rules: &DatedRules,
    kind: KeyKind,
    gifts: &[(i64, i64)],
    days: i64,
) -> Result<(), TestCaseError> {
    let end = SINCE + days;
    let signed = days_of(&case.signed, SINCE, end);
    let skipped = case.skipped.as_ref().map_or(BTreeSet::new(), |runs| days_of(runs, SINCE, end));
    let mut store = Store::default();
    store.sign(kind, "7", signed.iter().copied());
    store.sign(kind.without_pages(), "skip", skipped.iter().copied());

    let resting = (SINCE - 31..=end).filter(|&day| rules.rest.contains(&weekday(day)));
    let spans = rules.excused.iter().map(|(first, more)| SINCE + first..=SINCE + first + more);
    let excused = resting.chain(skipped).chain(spans.clone().flatten()).collect();
    let history = History { signed, excused, gap: case.gap.into(), ..History::default() };
    let mut account = Account { history, ..Account::default() };

    let [name, skip_name] = ["7", "skip"].map(|user| kind.shape().key(user, SINCE + case.day));
    let days = &kind.scheme().key_days(name.as_bytes(), Unit::Dates).unwrap();
    let skip_days = kind.scheme().skip_key_days(skip_name.as_bytes(), name.as_bytes(), days).unwrap();
    let list: Vec<_> = spans.map(|span| format!("{}..{}", iso(*span.start()), iso(*span.end()))).collect();
    let mut timeline = Timeline {
        excuses: Excuses {
            rest: Weekdays::parse(rules.rest.join(",").as_bytes()).unwrap_or(Weekdays::NONE),
            dates: &DateList::parse(list.join(",").as_bytes()).unwrap(),
            skip: Some(store.days(&skip_name, &skip_days)),
            ..Excuses::default()
        },
        rules: RunRules { goal: None, gap: case.gap },
        ..store.timeline(&name, days, Backend::best())
    };

    let mut today = SINCE;
    for &(later, wanted) in gifts.iter().chain(&[(end, 0)]) {
        let next = end.min(today + later);
        (account, today) = (account.after(today..next), next);
        timeline.settle_before(days.position_anywhere(date(today))).unwrap();
        let freezes = &mut timeline.excuses.freezes;
        prop_assert_eq!(freezes.add(wanted, 1000), account.give(wanted, 1000));
        prop_assert_eq!(i64::from(freezes.stock()), account.stock);
        *freezes = Freezes::parse(&freezes.record()).unwrap();
    }
    let span = days.range(Some(date(SINCE)), Some(date(end))).unwrap();
    let letters = timeline.letters(span, &MakeUps::default()).unwrap();
    prop_assert_eq!(String::from_utf8(letters).unwrap(), account.letters(SINCE, end));
    prop_assert_eq!(timeline.longest_run(span), Ok(account.history.longest_run(SINCE, end).len() as u64));
    let streak = timeline.streak(days.position(date(SINCE + case.day)).unwrap()).unwrap();
    prop_assert_eq!(streak.days.count, account.history.streak(SINCE + case.day).len() as u64);
    Ok(())
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn settling_late_gives_what_a_nightly_job_would(
        case in cases(600), rules in dated_rules(600), kind in select(&KeyKind::ALL[..]), gifts in gifts(600),
    ) {
        check(&case, &rules, kind, &gifts, 600)?;
    }
}

proptest! {
    #![proptest_config(seeded(15))]

    #[test]
    fn frozen_days_count_in_a_key_that_is_read_in_blocks(
        case in cases(5000), rules in dated_rules(5000), gifts in gifts(5000),
    ) {
        check(&Case { gap: 0, ..case }, &rules, KeyKind::ForLifeFromBit1, &gifts, 5000)?;
    }
}
