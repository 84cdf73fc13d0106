//! `SIGN.MAXRUN`, `SIGN.HAS30` and `SIGN.STATS` without a range: the user's best streak in the key's period.

use crate::support::model::{MONTHS, Shape, YEARS, civil, day, days, unix_seconds};
use crate::support::{Client, Cluster, Server};

fn setbits(client: &mut Client, shape: Shape, user: &str, spans: &str) {
    let setbit = |day| format!("SETBIT {} {} 1", shape.key(user, day), day - shape.period(day).0);
    client.run_all(days(spans).into_iter().map(setbit));
}

#[test]
fn the_four_commands_need_no_clause_on_keys_that_setbit_wrote() {
    let server = Server::start("");
    let mut client = server.client();
    setbits(&mut client, Shape { name: "sign:U:YMM", clauses: "" }, "1001", "2026-01-01..2026-02-09");
    setbits(&mut client, Shape { name: "sign:U:Y", clauses: "" }, "1001", "2025-12-10..2026-01-09");
    client.check(
        "SIGN.ADD sign:1001:202602 2026-02-10 => 1
         SIGN.STREAK sign:1001:202602 2026-02-10 => 41
         SIGN.MAXRUN sign:1001:202602 => 41\nSIGN.HAS30 sign:1001:202602 => 1
         SIGN.HASRUN sign:1001:202602 41 => 1\nSIGN.HASRUN sign:1001:202602 42 => 0
         SIGN.MAXRUN sign:1001:202601 => 31\nSIGN.MAXRUN sign:1001:202603 => 0
         SIGN.STATS sign:1001:202602 2026-02-20 => ~count: 10, first: 2026-02-01, last: 2026-02-10, maxrun: 41, maxrun_start: 2026-01-01, maxrun_end: 2026-02-10

         SIGN.ADD sign:1001:2026 2026-01-10 => 1
         SIGN.STREAK sign:1001:2026 2026-01-10 => 32
         SIGN.MAXRUN sign:1001:2026 => 32\nSIGN.HAS30 sign:1001:2026 => 1
         SIGN.MAXRUN sign:1001:2025 => 22\nSIGN.HAS30 sign:1001:2025 => 0",
    );
}

#[test]
fn a_range_alone_since_or_an_offset_keeps_to_the_key() {
    let server = Server::start("");
    let mut client = server.client();
    setbits(&mut client, MONTHS, "1", "2026-01-01..2026-02-10");
    for clauses in ["ALONE", "FROM 2026-02-01", "TO 2026-02-28", "FROM 0", "SINCE 2026-02-01", "ALONE GAP 1"]
    {
        client.check(&format!("SIGN.MAXRUN sign:{{1}}:202602 {clauses} => 10"));
    }
    client.check(
        "SIGN.STATS sign:{1}:202602 9 => ~maxrun: 10,\nSIGN.STATS sign:{1}:202602 LAST => ~maxrun: 10,",
    );
}

#[test]
fn a_name_or_a_value_that_may_be_something_else_stands_alone() {
    let server = Server::start("");
    let mut client = server.client();
    // The module goes by the latest date on Earth, that of UTC+14, where the year turns 14 hours before UTC's.
    let next_year = civil((unix_seconds() + 14 * 3600) / 86_400).0 + 1;
    let mut maxrun_after_a_full_year = |prefix: &str, year: i64, clauses: &str| {
        let last_day = day(&format!("{year}-01-01")) - day(&format!("{}-01-01", year - 1)) - 1;
        client.check(&format!(
            "FLUSHALL\nSETBIT {prefix}:{} {last_day} 1\nSETBIT {prefix}:{year} 0 1",
            year - 1
        ));
        client.int(&format!("SIGN.MAXRUN {prefix}:{year} {clauses}"))
    };
    for (prefix, year) in [("sign:7", 2000), ("sign:ann", 2026), ("{ann}", 2026), ("sign:7", next_year)] {
        assert_eq!(maxrun_after_a_full_year(prefix, year, ""), 2, "{prefix}:{year}");
    }
    for (prefix, year) in [("sign", 2026), ("sign:7", 1999), ("sign:7", next_year + 1)] {
        assert_eq!(maxrun_after_a_full_year(prefix, year, ""), 1, "{prefix}:{year}");
        assert_eq!(maxrun_after_a_full_year(prefix, year, "LAYOUT *:%Y"), 2, "{prefix}:{year}");
    }
    client.check(
        "SETBIT sign:202601 30 1\nSETBIT sign:202602 0 1\nSIGN.MAXRUN sign:202602 => 1
         SETBIT s:7:202601 30 1\nSETBIT s:7:202602 0 1\nSIGN.MAXRUN s:7:202602 => 2
         SIGN.MAXRUN s:7:202602 LAYOUT x:%Y => !ERR finds no period
         SETBIT s:7:202602 28 1\nSIGN.MAXRUN s:7:202602 => !ERR give BASE 1
         BITFIELD s:7:202602 SET u3 29 7\nSIGN.MAXRUN s:7:202602 => 4
         BITFIELD s:7:202602 SET u9 28 0\nSIGN.MAXRUN s:7:202602 => 1",
    );
}

#[test]
fn the_bit_past_any_periods_last_day_is_noticed() {
    let server = Server::start("");
    for (period, bit) in [(202602, 28), (202402, 29), (202604, 30), (202601, 31), (2026, 365), (2024, 366)] {
        server.client().check(&format!(
            "SETBIT s:7:{period} {} 1\nSIGN.MAXRUN s:7:{period} => 1
             SETBIT s:7:{period} {bit} 1\nSIGN.HAS30 s:7:{period} => !ERR give BASE 1\nSIGN.MAXRUN s:7:{period} BASE 1 => 2",
            bit - 1
        ));
    }
}

#[test]
fn the_card_never_shows_a_streak_above_its_maxrun() {
    let server = Server::start("");
    let mut client = server.client();
    setbits(&mut client, MONTHS, "1", "2026-01-01..2026-01-31");
    client.check(
        "SIGN.STATS sign:{1}:202602 2026-02-01 GRACE => ~streak: 31, streak_start: 2026-01-01, count: 0, first: nil, last: nil, maxrun: 31,
         SIGN.STATS sign:{1}:202602 2026-02-02 GRACE => ~maxrun: 0,
         SIGN.MAXRUN sign:{1}:202602 GRACE => 0",
    );
}

#[test]
fn a_freeze_carries_the_run_into_the_period() {
    let server = Server::start("");
    let mut client = server.client();
    setbits(&mut client, MONTHS, "1", "2026-01-01..2026-01-30");
    client.check(
        "SIGN.FREEZE sign:{1}:202601 2 2026-01-30 LEDGER l\nSIGN.ADD sign:{1}:202602 2026-02-02
         SIGN.MAXRUN sign:{1}:202602 => 1\nSIGN.MAXRUN sign:{1}:202602 LEDGER l => 31",
    );
}

#[test]
fn earlier_periods_are_read_under_the_rules_of_streak() {
    let server = Server::start("");
    setbits(&mut server.client(), YEARS, "1", "2025-12-31..2026-01-02 2026-03-01..2026-03-05");
    setbits(&mut server.client(), YEARS, "2", "2025-12-31 2026-01-02");
    server.user("this-year", "+@all ~sign:*:2026").check(
        "SIGN.MAXRUN sign:{1}:2026 => !NOPERM 'sign:{1}:2025'\nSIGN.HAS30 sign:{1}:2026 => !NOPERM
         SIGN.STATS sign:{1}:2026 2026-03-05 => !NOPERM
         SIGN.HASRUN sign:{1}:2026 5 => 1\nSIGN.MAXRUN sign:{1}:2026 ALONE => 5\nSIGN.MAXRUN sign:{2}:2026 => 1",
    );
    let cluster = Cluster::of(1, 0, "");
    let mut client = cluster.nodes[0].client();
    setbits(&mut client, YEARS, "1", "2025-12-31..2026-01-02");
    client.check(
        "SIGN.MAXRUN sign:{1}:2026 => 3\nSETBIT sign:1:2026 5 1\nSIGN.MAXRUN sign:1:2026 => !CROSSSLOT or give ALONE
         SIGN.HAS30 sign:1:2026 => !CROSSSLOT\nSIGN.MAXRUN sign:1:2026 ALONE => 1\nSIGN.MAXRUN sign:2026 => 0",
    );
}
