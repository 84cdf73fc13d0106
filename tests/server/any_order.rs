//! Shuffles, repeats and delays the facts of random histories, and compares the outcome with that of a nightly job that
//! got each fact on time.

use fastrand::Rng;

use crate::stories::{App, DAYS, MOST_LATE, Story, shape_number};
use crate::support::model::{Per, day, iso};
use crate::support::{Server, effort};

#[test]
fn the_order_of_arrival_changes_no_calendar_streak_or_stock() {
    let (server, replica) = Server::with_replica("");
    let (mut rng, first, mut frozen) = (Rng::with_seed(29), day("2025-10-10"), 0);
    let last = first + DAYS - 1;
    for number in 0..effort(140, 5000) {
        let (story, expires) = (Story::random(&mut rng, first, true), number % 3 == 0);
        let mut app = App::start(&server, &story, shape_number(number), expires);
        for (day, fact) in story.arrivals(&mut rng) {
            app.send(day, fact, &mut rng);
        }

        let Story { account, .. } = story;
        let streak = account.history.streak(last);
        // Where keys expire, only the days that the streak or a late fact can depend on are kept.
        let from =
            if expires { (last - MOST_LATE).min(*streak.first().unwrap_or(&last)).max(first) } else { first };
        app.call(
            "CALENDAR",
            last,
            &format!("FROM {} TO {}", iso(from), iso(last)),
            &account.letters(from, last),
        );
        for day in (from + 31..last).step_by(7).filter(|_| !expires).chain([last]) {
            app.call("STREAK", day, &iso(day), &account.history.streak(day).len().to_string());
        }
        if account.history.per == Per::Day {
            app.call(
                "FREEZE",
                last,
                &format!("0 {}", iso(last)),
                &format!("~added: 0, freezes: {},", account.stock),
            );
        }
        frozen += account.frozen.len();
        replica.assert_mirrors(&server);
    }
    assert!(frozen > 500, "{frozen}");
}
