//! Compares freezes whose facts arrive in any order, and are replayed only now and then, with a model that gets each fact
//! on time and runs a job every night.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use sign_core::bits::Backend;
use sign_core::calendar::Date;
use sign_core::habit::{Freezes, Gift, Tokens};
use sign_core::timeline::{Timeline, Unit};
use sign_model::{Account, Per};

use crate::cases::{Case, Change, DatedRules, cases, dated_rules, days_of};
use crate::seeded;
use crate::store::{KeyKind, SINCE, Store, date};

#[derive(Clone, Copy, Debug)]
enum Fact {
    /// Gives this many freezes, or takes them back.
    Gift(i64),
    /// Makes up the day this many days before, if it is unsigned.
    MakeUp(i64),
}

/// Random facts in their order of arrival, each with its day, counted from the start of the history.
fn facts(days: i64) -> impl Strategy<Value = Vec<(i64, Fact)>> {
    let gift = select(vec![-3, -1, 0, 1, 1, 2, 5, 63, 64, 65]).prop_map(Fact::Gift);
    vec((9..days, prop_oneof![gift, (1..9i64).prop_map(Fact::MakeUp)]), 1..15)
}

/// Runs the model up to `end`. Returns it with the facts that had an effect, which leaves out make-ups of signed days.
fn on_time(mut account: Account, facts: &[(i64, Fact)], end: i64) -> (Account, Vec<(i64, Fact)>) {
    let mut refused = BTreeSet::new();
    for today in SINCE..end {
        for (at, (_, fact)) in facts.iter().enumerate().filter(|(_, fact)| SINCE + fact.0 == today) {
            match *fact {
                Fact::Gift(count) => _ = account.give(count, 1000),
                Fact::MakeUp(back) if account.make_up(today - back, today, 9, None, false) == "added" => {}
                Fact::MakeUp(_) => _ = refused.insert(at),
            }
        }
        account.end_day(today);
    }
    let effective = facts.iter().enumerate().filter(|(at, _)| !refused.contains(at)).map(|(_, fact)| *fact);
    (account, effective.collect())
}

fn check(
    case: &Case,
    rules: DatedRules,
    kind: KeyKind,
    facts: &[(i64, Fact)],
    days: i64,
) -> Result<(), TestCaseError> {
    let changes =
        rules.changes.into_iter().filter(|change| !matches!(change.1, Change::AtLeast(_))).collect();
    let (rules, end) = (DatedRules { per: Per::Day, changes, ..rules }, SINCE + days);
    let skipped = case.skipped.as_ref().map_or(BTreeSet::new(), |runs| days_of(runs, SINCE, end));
    let history = rules.in_model(case, days_of(&case.signed, SINCE, end), skipped.clone(), end + 1);
    let (account, facts) = on_time(Account { history, ..Account::default() }, facts, end);
    let mut store = Store::default();
    store.sign(kind, "7", account.history.signed.iter().copied());
    store.sign(kind.without_pages(), "skip", skipped);

    let [name, skip_name] = ["7", "skip"].map(|user| kind.shape().key(user, SINCE + case.day));
    let days = &kind.scheme().key_days(name.as_bytes(), Unit::Dates).unwrap();
    let skip_days = kind.scheme().skip_key_days(skip_name.as_bytes(), name.as_bytes(), days).unwrap();
    let rules = rules.in_core(&Case { grace: false, ..case.clone() });
    let timeline = &mut Timeline {
        excuses: rules.excuses(Some(store.days(&skip_name, &skip_days))),
        rules: rules.for_runs(),
        ..store.timeline(&name, days, Backend::best())
    };

    let (mut freezes, after_start) = (Freezes::NONE, |days| Date::from_number(SINCE + days).unwrap());
    for (day, fact) in facts {
        match fact {
            Fact::Gift(count) => {
                let gift = Gift { count, most: Gift::MAX_STOCK, day: after_start(day), token: None };
                let change = freezes.give(timeline, &mut Tokens::default(), gift, None).unwrap().unwrap();
                prop_assert!(change == count || (count..=0).contains(&change));
            }
            Fact::MakeUp(back) => {
                freezes.make_up(timeline, after_start(day - back), after_start(day)).unwrap()
            }
        }
    }
    // Replaying in several steps must give the same as in one.
    for day in [case.range.0, case.range.1, end - SINCE] {
        freezes.replay_before(timeline, after_start(day)).unwrap();
    }

    prop_assert_eq!(i64::from(freezes.stock()), account.stock);
    let span = days.range(Some(date(SINCE)), Some(date(end))).unwrap();
    let made_up = account.make_ups.iter().map(|made| after_start(made.0 - SINCE));
    let letters = timeline.letters(span, made_up).unwrap();
    prop_assert_eq!(String::from_utf8(letters).unwrap(), account.letters(SINCE, end));
    prop_assert_eq!(timeline.longest_run(span), Ok(account.history.longest_run(SINCE, end).len() as u64));
    let streak = timeline.streak(days.position(date(SINCE + case.day)).unwrap()).unwrap();
    prop_assert_eq!(streak.days.count, account.history.streak(SINCE + case.day).len() as u64);
    Ok(())
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn facts_in_any_order_give_what_a_nightly_job_would(
        case in cases(300), rules in dated_rules(300), kind in select(&KeyKind::ALL[..]), facts in facts(300),
    ) {
        check(&case, rules, kind, &facts, 300)?;
    }
}

proptest! {
    #![proptest_config(seeded(15))]

    #[test]
    fn frozen_days_count_in_a_key_that_is_read_in_blocks(
        case in cases(5000), rules in dated_rules(5000), facts in facts(5000),
    ) {
        check(&Case { gap: 0, ..case }, rules, KeyKind::ForLifeFromBit1, &facts, 5000)?;
    }
}
