//! Streak rules, runs and calendars: on a year of history, and at their limits.

use crate::cpu::{Case, nanoseconds};
use crate::offsets::{USERS, populated, year_key};
use crate::report::{median, row};
use crate::support::model::{Day, day, days, iso};
use crate::support::{Client, Server};

const OUTAGES: &str = "2025-03-01..2025-03-03,2025-07-10..2025-07-11,2025-11-20..2025-11-24";
/// The last Sunday of the year, so that its week is whole.
const ASKED: &str = "2025-12-28";

/// A streak rule, with a generator of signed offsets whose streak under that rule lasts the whole year.
struct Rule {
    name: &'static str,
    clauses: String,
    signed: fn(&mut fastrand::Rng) -> Vec<Day>,
    least_streak: i64,
}

fn three_to_five_a_week(rng: &mut fastrand::Rng) -> Vec<Day> {
    let week = |monday: Day| {
        let count = rng.usize(3..=5);
        rng.choose_multiple(monday.max(0)..(monday + 7).min(365), count)
    };
    (-2..365).step_by(7).flat_map(week).collect()
}

fn never_missing_twice(rng: &mut fastrand::Rng) -> Vec<Day> {
    let next = |day: &Day| Some(day + 1 + i64::from(rng.u8(..3) == 0)).filter(|&day| day < 365);
    std::iter::successors(Some(0), next).collect()
}

fn all_but_the_outages(_: &mut fastrand::Rng) -> Vec<Day> {
    let (outages, new_year) = (days(&OUTAGES.replace(',', " ")), day("2025-01-01"));
    (0..365).filter(|offset| !outages.contains(&(new_year + offset))).collect()
}

fn bitmap(offsets: &[Day]) -> Vec<u8> {
    let mut bytes = vec![0; 46];
    offsets.iter().for_each(|&offset| bytes[offset as usize / 8] |= 0x80 >> (offset % 8));
    bytes
}

fn streak_under(rule: &Rule, server: &Server, client: &mut Client) {
    let mut rng = fastrand::Rng::with_seed(8);
    let for_life = format!("SIGN.STREAK KEY {ASKED} TZ Asia/Shanghai SINCE 2025-01-01");
    let by_year = format!("SIGN.STREAK KEY {ASKED} TZ Asia/Shanghai");
    let ruled = |call: &str| format!("{call} {}", rule.clauses);
    let calls = [ruled(&for_life), for_life, ruled(&by_year), by_year];
    for key in (0..USERS).map(year_key) {
        client.set(&key, &bitmap(&(rule.signed)(&mut rng)));
        let [life, year] = [0, 2].map(|call| client.int(&calls[call].replace("KEY", &key)));
        assert!(life == year && life >= rule.least_streak, "{}: {life} {year}", rule.name);
    }
    let [life, plain_life, year, plain_year] =
        nanoseconds(calls.map(|call| Case::new(server, |n| call.replace("KEY", &year_key(n)))));
    let what = |key: &str| format!("STREAK, {}, {key}", rule.name);
    row(&what("a key for life"), life, "ns", ("no rule", plain_life));
    row(&what("year keys"), year, "ns", ("no rule", plain_year));
}

pub fn calls() {
    let (server, mut client) = populated();
    let cases = [
        "SIGN.STATS KEY 2025-12-28",
        "SIGN.RUNS KEY LONGEST COUNT 5",
        "SIGN.CALENDAR KEY",
        "SIGN.STATS KEY 2025-12-28 PER WEEK ATLEAST 3 GRACE EXPIRY TZ Asia/Shanghai",
    ];
    let [stats, runs, calendar, card] =
        nanoseconds(cases.map(|call| Case::new(&server, |n| call.replace("KEY", &year_key(n)))));
    row("RUNS LONGEST COUNT 5", runs, "ns", ("STATS", stats));
    row("CALENDAR", calendar, "ns", ("STATS", stats));
    row("STATS PER WEEK ATLEAST 3 GRACE EXPIRY TZ", card, "ns", ("STATS", stats));

    let rules = [
        Rule {
            name: "PER WEEK ATLEAST 3",
            clauses: "PER WEEK ATLEAST 3".into(),
            signed: three_to_five_a_week,
            least_streak: 52,
        },
        Rule { name: "GAP 1", clauses: "GAP 1".into(), signed: never_missing_twice, least_streak: 181 },
        Rule {
            name: "three EXCUSE spans",
            clauses: format!("EXCUSE {OUTAGES}"),
            signed: all_but_the_outages,
            least_streak: 352,
        },
    ];
    rules.iter().for_each(|rule| streak_under(rule, &server, &mut client));
}

/// The server's own time for `call`, which leaves out sending the reply.
fn server_milliseconds(client: &mut Client, call: &str) -> f64 {
    let command = call.split(' ').next().unwrap().to_lowercase();
    let mut once = |_| {
        client.check("COPY alternating scratch REPLACE\nCONFIG RESETSTAT");
        client.check(call);
        client.command_stat(&command, "usec") as f64 / 1e3
    };
    median((0..11).map(&mut once).collect())
}

/// The slowest calls that the limits allow.
pub fn limits() {
    const BYTES: usize = 3_000_000 / 8;
    let server = Server::start("");
    let mut client = server.client();
    client.set("alternating", &vec![0x55; BYTES]);
    // A gap of 62 days, the longest inside a 64-bit word, takes the most steps.
    client.set("long_gaps", &[0x80, 0, 0, 0, 0, 0, 0, 1].repeat(BYTES / 8));
    let mut random = vec![0; BYTES];
    fastrand::Rng::with_seed(9).fill(&mut random);
    client.set("random", &random);
    for month in (1970..2070).flat_map(|year| (1..=12).map(move |month| format!("{year}{month:02}"))) {
        ["m", "skip"].iter().for_each(|user| client.set(&format!("{user}:{month}"), &[0x55; 4]));
    }
    let spans: Vec<_> = (0..256).map(|n| format!("{}..{}", iso(n * 300), iso(n * 300 + 100))).collect();
    let (all_dates, excuse) = ("SINCE 1970-01-01", format!("EXCUSE {}", spans.join(",")));

    let days = (
        "DAYS, 100,000",
        server_milliseconds(&mut client, &format!("SIGN.DAYS alternating TO 199999 {all_dates}")),
    );
    for (what, call) in [
        (
            "RUNS REV COUNT 100000, of 1.5 million",
            format!("SIGN.RUNS alternating REV COUNT 100000 {all_dates}"),
        ),
        (
            "RUNS LONGEST COUNT 100000, random bits",
            format!("SIGN.RUNS random LONGEST COUNT 100000 {all_dates}"),
        ),
        ("RUNS REV COUNT 1, of 1.5 million", format!("SIGN.RUNS alternating REV COUNT 1 {all_dates}")),
        ("STATS GAP 62, all dates", format!("SIGN.STATS long_gaps 9999-12-31 GAP 62 {all_dates} {excuse}")),
        (
            "STATS PER MONTH GAP 1, all dates",
            format!(
                "SIGN.STATS random 9999-12-31 PER MONTH GAP 1 EXPIRY SKIP long_gaps {all_dates} {excuse}"
            ),
        ),
        (
            "STATS PER WEEK, 1,200 months and a SKIP key for each",
            format!(
                "SIGN.STATS m:206912 2069-12-31 FROM 1970-01-01 BASE 0 PER WEEK EXPIRY SKIP skip:206912 {excuse}"
            ),
        ),
        ("CALENDAR of 100,000 days", format!("SIGN.CALENDAR random TO 99999 {all_dates} {excuse}")),
        ("CLEAR of 3 million days", "SIGN.CLEAR scratch FROM 0".into()),
    ] {
        row(what, server_milliseconds(&mut client, &call), "ms", days);
    }
}
