//! Streak rules: the known faults of habit trackers, the time at which a streak ends, and bad input.

use crate::dates::sign;
use crate::support::model::{MONTHS, Shape, YEARS, day, iso};
use crate::support::{Client, Server};

pub const EVERY_KIND_OF_KEY: [Shape; 5] = [
    YEARS,
    MONTHS,
    Shape { clauses: "ROW 77", ..YEARS },
    Shape { clauses: "ROW 77", ..MONTHS },
    Shape { name: "sign:{U}", clauses: "SINCE 2011-01-05" },
];

/// Signs `spans`, then runs `transcript` with `habit` after each of the module's commands. `KEY(date)` is the key of
/// that date, and `ON(date)` that key followed by the date. `FIELD(name)` is the user's field of a ledger.
pub fn on_every_kind_of_key(client: &mut Client, spans: &str, habit: &str, transcript: &str) {
    for shape in EVERY_KIND_OF_KEY {
        client.check("FLUSHALL");
        sign(client, shape, "1", spans);
        let expand = |arg: &str| match arg.strip_suffix(')').and_then(|arg| arg.split_once('(')) {
            Some(("KEY", date)) => shape.key("1", day(date)),
            Some(("ON", date)) => format!("{} {date}", shape.key("1", day(date))),
            Some(("FIELD", name)) if shape.clauses.contains("ROW") => format!("77:{name}"),
            Some(("FIELD", name)) => name.to_owned(),
            _ => arg.to_owned(),
        };
        for (command, reply) in transcript.lines().map(|line| line.trim().split_once(" => ").unwrap()) {
            let call: Vec<_> = command.split(' ').map(expand).collect();
            let clauses =
                if command.starts_with("SIGN.") { format!("{habit} {}", shape.clauses) } else { "".into() };
            client.check(&format!("{} {clauses} => {reply}", call.join(" ")));
        }
    }
}

#[test]
fn weeks_run_on_across_new_year() {
    on_every_kind_of_key(
        &mut Server::start("").client(),
        "2025-12-09 2025-12-21 2025-12-22 2026-01-02",
        "PER WEEK GRACE",
        "SIGN.STREAK ON(2026-01-06) => 4
         SIGN.STREAK ON(2026-01-11) => 4
         SIGN.STREAK ON(2026-01-12) => 0
         SIGN.STREAK ON(2026-01-06) WEEKSTART SUN => 2
         SIGN.RUNS KEY(2026-01-06) FROM 2025-12-09 TO 2026-01-31 => [[2025-12-08, 2025-12-29, 4]]
         SIGN.RUNS KEY(2026-01-06) FROM 2026-01-01 => [[2025-12-29, 2025-12-29, 1]]
         SIGN.RUNS KEY(2026-01-06) FROM 2026-01-03 => []
         SIGN.COUNT KEY(2026-01-06) FROM 2025-12-01 => 4",
    );
}

#[test]
fn three_times_a_week() {
    on_every_kind_of_key(
        &mut Server::start("").client(),
        "2025-12-15..2025-12-17 2025-12-26..2025-12-28 2025-12-30..2026-01-02 2026-01-06",
        "PER WEEK ATLEAST 3 GRACE",
        "SIGN.STATS ON(2026-01-07) => ~streak: 3, streak_start: 2025-12-15,
         SIGN.STATS ON(2026-01-07) => ~progress: 1}
         SIGN.STATS ON(2025-12-31) => ~progress: 2}
         SIGN.STREAK ON(2025-12-31) => 2
         SIGN.CHECKIN ON(2026-01-07) => {added: 1, day: 2026-01-07, streak: 3}
         SIGN.CHECKIN ON(2026-01-08) => {added: 1, day: 2026-01-08, streak: 4}
         SIGN.CHECKIN ON(2026-01-06) => {added: 0, day: 2026-01-06, streak: 4}",
    );
}

#[test]
fn a_late_check_in_joins_no_weeks_that_it_should_not() {
    let server = Server::start("");
    on_every_kind_of_key(
        &mut server.client(),
        "2025-12-22..2025-12-24 2025-12-29 2026-01-05..2026-01-07",
        "PER WEEK ATLEAST 3",
        "SIGN.CHECKIN ON(2025-12-30) RANK board ann => {added: 1, day: 2025-12-30, streak: 0}
         ZSCORE board ann => 0
         SIGN.MAXRUN KEY(2026-01-07) FROM 2025-12-01 => 1
         SIGN.CHECKIN ON(2025-12-30) GAP 1 => ~streak: 2
         SIGN.CHECKIN ON(2025-12-30) EXCUSE 2026-01-04 => ~streak: 2
         SIGN.CHECKIN ON(2026-01-01) RANK board ann => ~streak: 3
         ZSCORE board ann => 3",
    );
    // A later signed day makes the week a missed one, even if it is far off, in a key that no run leads to.
    on_every_kind_of_key(
        &mut server.client(),
        "2024-12-16..2024-12-18 2026-02-02",
        "PER WEEK ATLEAST 3",
        "SIGN.CHECKIN ON(2024-12-23) => ~streak: 0
         SIGN.DEL ON(2026-02-02) => 1
         SIGN.CHECKIN ON(2024-12-23) => ~streak: 1",
    );
}

#[test]
fn never_miss_twice() {
    on_every_kind_of_key(
        &mut Server::start("").client(),
        "2026-04-01 2026-04-02 2026-04-04 2026-04-06 2026-04-07",
        "GAP 1 GRACE",
        "SIGN.STREAK ON(2026-04-07) => 5
         SIGN.STREAK ON(2026-04-09) => 5
         SIGN.STREAK ON(2026-04-10) => 0
         SIGN.STREAK ON(2026-04-10) EXCUSE 2026-04-09 => 5
         SIGN.STREAK ON(2026-04-11) EXCUSE 2026-04-09 => 0
         SIGN.MAXRUN KEY(2026-04-10) => 5",
    );
}

#[test]
fn an_outage_breaks_no_streak() {
    on_every_kind_of_key(
        &mut Server::start("").client(),
        "2026-03-01..2026-03-05 2026-03-08",
        "",
        "SIGN.STREAK ON(2026-03-08) EXCUSE 2026-03-06..2026-03-07 => 6
         SIGN.STREAK ON(2026-03-08) EXCUSE '2026/3/7,\t2026.03.06..2026.03.06,' => 6
         SIGN.STREAK ON(2026-03-08) EXCUSE '' => 1
         SIGN.MAXRUN KEY(2026-03-08) EXCUSE 2026-03-06..2026-03-07 => 6
         SIGN.CALENDAR KEY(2026-03-08) FROM 2026-02-27 TO 2026-03-09 EXCUSE 2026-03-05..2026-03-07 GRACE => ..SSSSSEES.
         SIGN.CHECKIN ON(2026-03-09) EXCUSE 2026-03-06..9999-12-31 => ~streak: 7
         SIGN.STATS ON(2026-03-09) EXPIRY EXCUSE 2026-03-06..9999-12-31 => ~expires_at: nil",
    );
}

#[test]
fn a_reward_under_a_rule_is_paid_once_for_each_run() {
    let server = Server::start("");
    on_every_kind_of_key(
        &mut server.client(),
        "2025-12-30 2026-01-01 2026-01-03 2026-01-06 2026-01-08",
        "GAP 1",
        "SIGN.CLAIM KEY(2026-01-01) c 2 2026-01-01 => 1
         SIGN.CLAIM KEY(2026-01-03) c 2 2026-01-04 => 0
         SIGN.CLAIM KEY(2026-01-06) c 2 2026-01-06 => nil
         SIGN.CLAIM KEY(2026-01-08) c 2 2026-01-08 => 1",
    );
    on_every_kind_of_key(
        &mut server.client(),
        "2025-12-28 2025-12-29 2026-01-05 2026-01-19 2026-01-26",
        "GRACE",
        "SIGN.CLAIM KEY(2025-12-29) c 2 2025-12-29 => 1
         SIGN.CLAIM KEY(2025-12-29) c 2 2025-12-29 PER WEEK => 1
         SIGN.CLAIM KEY(2026-01-12) c 2 2026-01-12 PER WEEK => 0
         SIGN.CLAIM KEY(2026-01-12) c 2 2026-01-12 PER MONTH => 1
         SIGN.CLAIM KEY(2026-01-26) c 2 2026-01-26 PER WEEK GAP 1 => 0
         SIGN.CLAIM KEY(2026-01-26) c 2 2026-01-26 PER WEEK => 1
         HVALS c => [1:2025-12-29, 1:2026-01-26, 1:2026-01-01]",
    );
    server.client().check("HKEYS c => [2, week:2, month:2]");
}

#[test]
fn a_week_that_has_half_expired_is_no_break() {
    let server = Server::start("");
    let mut client = server.client();
    // The week of January 26 ends on February 1.
    sign(&mut client, MONTHS, "1", "2026-01-27 2026-02-03 2026-02-17");
    client.check(
        "SIGN.CLAIM sign:{1}:202601 c 1 2026-01-27 PER WEEK => 1\nHSET c week:1 1:2026-01-19\nDEL sign:{1}:202601
         SIGN.CLAIM sign:{1}:202602 c 1 2026-02-03 PER WEEK => 0
         SIGN.CLAIM sign:{1}:202602 c 1 2026-02-17 PER WEEK => 1",
    );
}

#[test]
fn the_streak_ends_at_expires_at_and_not_a_second_before() {
    let server = Server::start("");
    let mut client = server.client();
    // Each clock changes on that date: at 02:00, at midnight, by half an hour, or by a whole day.
    let changes = [
        ("America/New_York", "2025-03-09"),
        ("America/New_York", "2025-11-02"),
        ("America/Santiago", "2024-09-08"),
        ("America/Santiago", "2024-04-07"),
        ("Australia/Lord_Howe", "2025-04-06"),
        ("Australia/Lord_Howe", "2025-10-05"),
        ("Pacific/Apia", "2011-12-30"),
        ("GMT+8", "2025-06-01"),
    ];
    let rules = ["", "GAP 1", "REST SAT", "PER WEEK WEEKSTART SUN", "PER MONTH"];
    for ((zone, change), rules) in changes.into_iter().flat_map(|change| rules.map(|rules| (change, rules))) {
        for (day_start, days_before) in ["00:00", "00:30", "01:30", "01:45", "02:15", "23:30"]
            .iter()
            .flat_map(|start| [1, 2, 3, 4, 10, 40].map(|days_before| (start, days_before)))
        {
            let habit = format!("SINCE 2011-01-01 TZ {zone} DAYSTART {day_start} {rules} GRACE");
            let signed = iso(day(change) - days_before);
            client.check(&format!("DEL k\nSIGN.ADD k {signed} {habit} => 1"));
            let card = client.run(&format!("SIGN.STATS k {signed} EXPIRY {habit}"));
            let time: i64 = card.split_once("due_at: ").unwrap().1.trim_end_matches('}').parse().unwrap();
            client.check(&format!(
                "SIGN.STATS k {signed} EXPIRY {habit} => ~expires_at: {time},\nSIGN.STREAK k @{} {habit} => 1\nSIGN.STREAK k @{time} {habit} => 0
                 SIGN.STATS k @{time} EXPIRY {habit} => ~expires_at: nil",
                time - 1
            ));
        }
    }
}

#[test]
fn expiry_looks_1100_days_ahead_and_ends_with_a_key_that_stands_alone() {
    let (signed, server) = (day("2026-01-01"), Server::start(""));
    let paused_for =
        |days: i64| format!("SIGN.STATS ON(2026-01-01) EXPIRY EXCUSE 2026-01-02..{}", iso(signed + days));
    let transcript = format!(
        "{} => ~expires_at: {}\n{} => ~expires_at: nil",
        paused_for(1098),
        (signed + 1100) * 86_400,
        paused_for(1099)
    );
    on_every_kind_of_key(&mut server.client(), "2026-01-01", "", &transcript);
    server.client().check(&format!(
        "SIGN.ADD k:2025 2025-12-31\nSIGN.STATS k:2025 2025-12-31 EXPIRY ALONE => ~expires_at: {}
         SIGN.ADD k:9999 9999-12-31 FUTURE\nSIGN.STATS k:9999 9999-12-31 EXPIRY PER MONTH => ~expires_at: nil",
        signed * 86_400
    ));
}

#[test]
fn the_first_and_last_weeks_of_the_calendar() {
    Server::start("").client().check(
        "SIGN.CHECKIN k:1970 1970-01-02 PER WEEK => ~streak: 1
         SIGN.CHECKIN k:1970 1970-01-03 PER MONTH ATLEAST 3 => ~streak: 0
         SIGN.RUNS k:1970 PER WEEK => [[1970-01-01, 1970-01-01, 1]]
         SIGN.STATS k:1970 1970-01-01 PER WEEK GRACE GAP 5 => ~streak: 0
         SIGN.CLAIM k:1970 c 1 1970-01-04 PER WEEK => 1\nSIGN.CLAIM k:1970 c 1 1970-01-04 PER WEEK => 0
         SIGN.CHECKIN k:9999 9999-12-26 FUTURE PER WEEK => ~streak: 1
         SIGN.CHECKIN k:9999 9999-12-31 FUTURE PER WEEK ATLEAST 2 EXCUSE 9999-12-30 => ~streak: 0
         SIGN.CHECKIN k:9999 9999-12-25 FUTURE PER WEEK ATLEAST 2 => ~streak: 1
         SIGN.CHECKIN k:9999 9999-12-31 FUTURE PER WEEK ATLEAST 2 => ~streak: 1
         SIGN.RUNS k:9999 PER WEEK => [[9999-12-20, 9999-12-27, 2]]",
    );
}

#[test]
fn a_bad_rule_says_what_to_write_and_changes_nothing() {
    let server = Server::start("");
    let mut client = server.client();
    let list = |items: i64| (0..items).map(|item| iso(20_000 + 2 * item)).collect::<Vec<_>>().join(",");
    let too_long = format!("EXCUSE {}", list(257));
    for (clauses, error) in [
        ("PER WEEK ATLEAST 8", "with PER WEEK, ATLEAST must be a number of days from 1 to 7"),
        ("PER MONTH ATLEAST 29", "from 1 to 28"),
        ("PER WEEK ATLEAST 0", "from 1 to 7"),
        ("ATLEAST 3", "add PER WEEK or PER MONTH"),
        ("PER YEAR", "PER takes DAY, WEEK or MONTH"),
        ("WEEKSTART SUN", "without PER WEEK"),
        ("PER MONTH WEEKSTART SUN", "without PER WEEK"),
        ("PER WEEK WEEKSTART 0", "as in MON or SUN"),
        ("PER WEEK REST SUN", "not supported with PER"),
        ("REST 6", "as in SAT,SUN"),
        ("GAP 367", "from 0 to 366"),
        ("GAP -1", "from 0 to 366"),
        ("EXCUSE 2026-03-03..2026-03-01", "ends before it starts; write 2026-03-01..2026-03-03"),
        ("EXCUSE 2026-03-01..", "9999-12-31 for never"),
        ("EXCUSE 2026-03-01~2026-03-03", "as in 2026-03-01..2026-03-03,2026-05-01"),
        ("EXCUSE 2026-03-01 2026-03-03", "joined by commas"),
        ("EXCUSE 2026-03-01 EXCUSE 2026-03-03", "join the lists with a comma"),
        ("PER WEEK 3", "put ATLEAST before"),
        ("EXCUSE TODAY", "plain dates"),
        ("EXCUSE 20260301", "plain dates"),
        ("EXCUSE 2026-02-30", "does not exist"),
        ("EXCUSE 03/04/2026", "2026-03-04 or 2026-04-03"),
        (&too_long, "256 dates and spans at most"),
    ] {
        for call in
            ["ADD k:2026 2026-01-01", "CHECKIN k:2026 2026-01-01", "STREAK k:2026 2026-01-01", "COUNT k:2026"]
        {
            client.check(&format!("SIGN.{call} {clauses} => !ERR {error}"));
        }
    }
    client.check(&format!(
        "SIGN.MAXRUN k:2026 EXCUSE {} => 0
         SIGN.STREAK k 5 PER WEEK => !ERR PER needs dates
         SIGN.CHECKIN k 5 EXCUSE '' => !ERR EXCUSE needs dates
         SIGN.MAXRUN k:2026 FROM 1 PER MONTH => !ERR PER needs dates
         SIGN.STATS k LAST EXPIRY => !ERR EXPIRY needs dates
         SIGN.STREAK k:2026 2026-01-01 EXPIRY => !ERR only by SIGN.STATS
         DBSIZE => 0",
        list(256)
    ));
}

#[test]
fn rules_that_read_every_day_stop_at_the_limit_of_days() {
    let server = Server::start("");
    let mut client = server.client();
    client.set("long", &vec![0x55; 375_001]);
    client.check(
        "SIGN.MAXRUN long GAP 1 TO 2999999 => 1500000
         SIGN.STREAK long 2999999 GAP 1 => 1500000
         SIGN.RUNS long OFFSETS FROM 8 REV COUNT 1 => [[3000007, 3000007, 1]]
         SIGN.MAXRUN long GAP 1 => !ERR more than 3000000 days
         SIGN.STREAK long LAST GAP 1 => !ERR more than 3000000 days
         SIGN.CHECKIN long 0 GAP 1 => !ERR more than 3000000 days
         SIGN.RUNS long OFFSETS => !ERR more than 3000000 days
         SIGN.CLEAR long FROM 0 => !ERR more than 3000000 days
         SIGN.MAXRUN long GAP 0 => 1
         BITCOUNT long => 1500004
         SIGN.CLEAR long FROM 8 => 1500000",
    );
}

#[test]
fn a_skip_key_that_could_excuse_nothing_is_refused() {
    let server = Server::start("");
    let mut client = server.client();
    for call in
        ["STREAK sign:7 2026-03-09 SINCE 2025-01-01", "STREAK s:7:2026 2026-03-09", "MAXRUN k", "ADD k 1"]
    {
        client.check(&format!(
            "SIGN.{call} SKIP SAT,SUN => !ERR REST\nSIGN.{call} SKIP sunday => !ERR REST
             SIGN.{call} SKIP 2026-03-07..2026-03-08 => !ERR EXCUSE\nSIGN.{call} SKIP today => !ERR EXCUSE"
        ));
    }
    client.check(
        "DBSIZE => 0\nSIGN.ADD holidays:2026 2026-03-08
         SIGN.CHECKIN sign:7 2026-03-09 SINCE 2025-01-01 SKIP holidays:2026 => !ERR period from 2026-01-01 to 2026-12-31
         SIGN.MAXRUN sign:7 SINCE 2026-01-01 SKIP off:7:202603 => !ERR period from 2026-03-01 to 2026-03-31
         SIGN.STREAK sign:7 2027-01-02 SINCE 2026-01-01 SKIP holidays:2026 => !ERR period from 2026-01-01
         SIGN.ADD sign:7 2026-03-07 SINCE 2026-01-01\nRENAME holidays:2026 holidays
         SIGN.CHECKIN sign:7 2026-03-09 SINCE 2026-01-01 SKIP holidays => ~streak: 2
         SIGN.ADD off:2026 2026-03-08 SINCE 2025-01-01\nSIGN.ADD sign:{2026} 2026-03-07 SINCE 2025-01-01
         SIGN.CHECKIN sign:{2026} 2026-03-09 SINCE 2025-01-01 SKIP off:2026 => ~streak: 2",
    );
}
