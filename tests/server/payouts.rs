//! The grants of `REWARDS` for random histories, against what the model's runs earn.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::stories::{App, Fact, REWARDS, Story, shape_number};
use crate::support::model::{Day, History, Per, day, iso, random_days};
use crate::support::{Server, effort};

/// The grants that the facts of `story` earn in date order.
fn grants_on_time(story: &Story) -> Vec<String> {
    let rewards: Vec<_> = REWARDS.split(',').collect();
    let (mut grants, mut latest) = (Vec::<String>::new(), 0);
    let (mut before, mut owed) = (&vec![0_usize; rewards.len()], vec![0; rewards.len()]);
    for ((today, fact), after) in story.facts.iter().zip(&story.earnings) {
        latest = if matches!(fact, Fact::CheckIn) { *today } else { latest };
        let date = iso(if let Fact::MakeUp(missed) = fact { *missed } else { latest });
        for (at, reward) in rewards.iter().enumerate() {
            // A higher goal can undo the current week. What that had earned then counts against the next grant.
            if matches!(fact, Fact::Rule(_)) {
                owed[at] += before[at].saturating_sub(after[at]);
            }
            let gain = if matches!(fact, Fact::Add) { 0 } else { after[at].saturating_sub(before[at]) };
            for _ in owed[at]..gain {
                let text = format!("{reward}@{date}");
                let number = grants.iter().filter(|grant| grant.starts_with(&text)).count() + 1;
                grants.push(if number == 1 { text } else { format!("{text}#{number}") });
            }
            owed[at] = owed[at].saturating_sub(gain);
        }
        before = after;
    }
    grants
}

/// Checks that `paid` has all that `history` earns, and nothing twice.
#[track_caller]
fn assert_fair(paid: &[String], history: &History) {
    assert_eq!(paid.iter().collect::<BTreeSet<_>>().len(), paid.len(), "{paid:?}");
    for (reward, earned) in REWARDS.split(',').zip(history.earnings(REWARDS)) {
        let times = paid.iter().filter(|grant| grant.starts_with(&format!("{reward}@"))).count();
        let most = match reward.split_once(':') {
            Some((n, "every")) if history.later_goals.is_empty() => {
                history.earnings("1:every")[0] / n.parse::<usize>().unwrap()
            }
            Some((_, "once")) => 1,
            Some((_, "month")) => earned,
            _ => history.signed.len(),
        };
        assert!((earned..=most).contains(&times), "{reward}: {times} is not in {earned}..={most}: {paid:?}");
    }
}

#[test]
fn in_date_order_the_grants_are_the_models() {
    let (server, mut rng) = (Server::start(""), Rng::with_seed(30));
    for number in 0..effort(100, 3000) {
        let story = Story::random(&mut rng, day("2025-10-10"), number % 2 == 0);
        if story.facts.iter().any(|fact| matches!(fact.1, Fact::Add))
            && !story.account.history.later_goals.is_empty()
        {
            continue;
        }
        // A streak that `SIGN.ADD` has completed leaves no record, so `once` can't allow for it after its keys expire.
        let mut app = App::start(&server, &story, shape_number(number), number % 4 == 1);
        story.facts.iter().for_each(|(day, fact)| app.send(*day, fact.clone(), &mut rng));
        assert_eq!(app.paid, grants_on_time(&story), "story {number}");
    }
}

#[test]
fn late_and_repeated_facts_lose_no_grant_and_pay_none_twice() {
    let (server, mut rng) = (Server::start(""), Rng::with_seed(31));
    for number in 0..effort(140, 5000) {
        let story = Story::random(&mut rng, day("2025-10-10"), false);
        let mut app = App::start(&server, &story, shape_number(number), number % 3 == 0);
        for (day, fact) in story.arrivals(&mut rng) {
            app.send(day, fact, &mut rng);
        }
        assert_fair(&app.paid, &story.account.history);
    }
}

#[test]
fn a_year_of_check_ins_in_any_order_is_paid_exactly_though_days_are_undone_and_signed_again() {
    let (server, mut rng, first) = (Server::start(""), Rng::with_seed(32), day("2025-03-10"));
    for number in 0..effort(40, 1000) {
        let per = [Per::Week("SUN", 3), Per::Month(12)].get(rng.usize(..4)).copied().unwrap_or_default();
        let mut days: Vec<Day> = random_days(&mut rng, first, first + 365).into_iter().collect();
        let history = History {
            per,
            gap: rng.usize(..2),
            signed: days.iter().copied().collect(),
            ..History::default()
        };
        rng.shuffle(&mut days);
        let story = Story::of_check_ins(history, &days);
        let mut app = App::start(&server, &story, shape_number(number), false);
        for (sent, &day) in days.iter().enumerate() {
            app.send(day, Fact::CheckIn, &mut rng);
            let (again, paid) = (days[rng.usize(..=sent)], app.paid.len());
            if rng.bool() {
                app.call("DEL", again, &iso(again), "1");
            }
            app.send(again, Fact::CheckIn, &mut rng);
            assert_eq!(app.paid[paid..], [""; 0]);
        }
        assert_fair(&app.paid, &story.account.history);
        let chests = app.paid.iter().filter(|grant| grant.starts_with("7:every")).count();
        assert_eq!([chests], story.account.history.earnings("7:every")[..]);
    }
}

#[test]
fn days_that_stay_undone_never_pay_more_than_was_signed() {
    let (server, mut rng, first) = (Server::start(""), Rng::with_seed(33), day("2025-03-10"));
    for number in 0..effort(60, 2000) {
        let mut days: Vec<Day> = random_days(&mut rng, first, first + 150).into_iter().collect();
        days.sort_by_cached_key(|day| day + if rng.u8(..5) == 0 { rng.i64(0..90) } else { 0 });
        let mut app =
            App::start(&server, &Story::of_check_ins(History::default(), &days), shape_number(number), false);
        for (sent, &day) in days.iter().enumerate() {
            app.send(day, Fact::CheckIn, &mut rng);
            let earlier = days[sent.saturating_sub(rng.usize(..[3, 100][number % 2]))];
            match rng.u8(..8) {
                0 => app.call("DEL", earlier, &iso(earlier), "~"),
                1 => app.send(earlier, Fact::CheckIn, &mut rng),
                _ => {}
            }
            let times = |reward: &str| app.paid.iter().filter(|grant| grant.starts_with(reward)).count();
            assert_eq!(times("1:every@"), sent + 1, "story {number}");
            assert!(
                times("3:every@") <= (sent + 1) / 3 && times("7:every@") <= (sent + 1) / 7,
                "{number}: {:?}",
                app.paid
            );
            assert!(times("4:once@") <= 1 && times("3:month@") <= 6);
        }
        assert_eq!(app.paid.iter().collect::<BTreeSet<_>>().len(), app.paid.len());
    }
}
