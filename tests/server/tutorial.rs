//! Runs the tutorial's check-in page, `examples/page/app.py`, and sends it the requests that a browser would.

use std::process::Command;
use std::time::SystemTime;

use crate::support::model::iso;
use crate::support::{Outcome, Server, WebServer, at_once};

/// Some of the clauses that the page sends with every call about user 7.
const HABIT: &str = "SINCE 2026-01-01 TZ Asia/Shanghai LEDGER ledger:7";

/// Prepares Flask's command line for the page, which will store its data in `server`.
fn flask(server: &Server, args: &[&str]) -> Command {
    let mut flask = Command::new("flask");
    flask.args(["--app", concat!(env!("CARGO_MANIFEST_DIR"), "/examples/page/app.py")]).args(args);
    flask.env("REDIS_URL", server.url());
    flask
}

/// The date `days` before today in Shanghai, which is the page's time zone.
fn days_ago(days: i64) -> String {
    let in_shanghai = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs() as i64 + 8 * 3600;
    iso(in_shanghai / 86_400 - days)
}

#[test]
#[ignore = "needs Flask; `make test-examples` runs it"]
fn examples_page_does_all_that_the_tutorial_says() {
    let server = Server::start("sign.guard-rules \"sign:all:*=100000000 sign:*=36600+0\"");
    let app = WebServer::start(|port| flask(&server, &["run", "--port", &port.to_string()]));
    let post = |path: &str, form: &str| app.request(&format!("POST {path}"), form).0;
    let assert_shows = |user: u32, phrases: &[&str]| {
        let (status, page) = app.request(&format!("GET /{user}"), "");
        assert!(status == 200 && phrases.iter().all(|phrase| page.contains(phrase)), "{phrases:?} in {page}");
    };
    let reminders = || Outcome::from(flask(&server, &["remind"]).output().unwrap()).expect(0, &[]).out;
    assert_shows(7, &["0-day streak", ">Check in<", "0 coins"]);
    assert_eq!(reminders(), "");

    // User 7 signed five days ago, three days ago and yesterday. A freeze covers the missed day before yesterday.
    let [five, four, three, one] = [5, 4, 3, 1].map(days_ago);
    server.client().check(&format!(
        "SIGN.CHECKIN sign:7 {five} {HABIT}
         SIGN.CHECKIN sign:7 {three} {HABIT}
         SIGN.FREEZE sign:7 1 {three} {HABIT}
         SIGN.CHECKIN sign:7 {one} WALL sign:all:{} 7 {HABIT}",
        one.replace('-', "")
    ));
    assert_shows(7, &["2-day streak", "class=\"day F\"", "Freezes: 0"]);
    assert_eq!(reminders(), "User 7: check in to keep your streak of 2\n");

    assert_eq!(post("/8/checkin", ""), 302);
    assert_eq!(at_once(&server, 8, |_, _| post("/7/checkin", "")), [302; 8]);
    assert_shows(7, &["3-day streak", ">Checked in<", "10 coins", "User 7: 3</p><p>User 8: 1"]);
    assert_shows(8, &[">Checked in<", "10 coins"]);

    // User 9's seventh check-in reached the server, but its reply was lost. The next click pays for it, once.
    for days in (0..7).rev() {
        let habit = HABIT.replace(":7", ":9");
        server.client().check(&format!(
            "SIGN.CHECKIN sign:9 {} {habit} EARN 7 2 REWARDS 1:every,7:every",
            days_ago(days)
        ));
    }
    assert_shows(9, &[">Check in<", ">0 coins"]);
    assert_eq!([post("/9/checkin", ""), post("/9/checkin", "")], [302, 302]);
    assert_shows(9, &["7-day streak", ">Checked in<", "60 coins", "Freezes: 1"]);
    assert_eq!(reminders(), "");

    let missed = format!("day={four}");
    assert_eq!([post("/7/makeup", &missed), post("/7/card", "")], [409, 302]);
    assert_shows(7, &["cards: 1", &format!("value=\"{four}\"")]);
    assert_eq!(
        [post("/7/makeup", &format!("day={}", days_ago(8))), post("/7/makeup", "day=soon")],
        [409, 400]
    );
    assert_eq!(post("/7/makeup", "day=1969-12-31"), 400);
    assert_eq!([post("/7/makeup", &missed), post("/7/makeup", &missed)], [302, 302]);
    assert_shows(7, &["5-day streak", "class=\"day M\"", "cards: 0", "20 coins", "User 7: 5"]);

    for (order, status, stock) in [("a", 302, 1), ("a", 302, 1), ("", 400, 1), ("b", 302, 2), ("c", 409, 2)] {
        assert_eq!(post("/7/freeze", &format!("order_id={order}")), status);
        assert_shows(7, &[&format!("Freezes: {stock}")]);
    }
    assert_eq!(post("/2492506210/checkin", ""), 404);
}
