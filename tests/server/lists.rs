//! `SIGN.RUNS` and `SIGN.CALENDAR`: their defaults, limits and errors. `timelines.rs` checks their answers.

use crate::dates::on_both_layouts;
use crate::support::Server;
use crate::support::model::{iso, today};

#[test]
fn runs_come_as_dates_or_offsets_and_a_hundred_by_default() {
    let server = Server::start("");
    let mut client = server.client();
    on_both_layouts(
        &mut client,
        "2025-01-02..2025-01-03 2025-01-06 2025-01-08..2025-01-09",
        "SIGN.RUNS KEY(2025-01-01) MIN 2 => [[2025-01-02, 2025-01-03, 2], [2025-01-08, 2025-01-09, 2]]
         SIGN.RUNS KEY(2025-01-01) OFFSETS LONGEST => [[1, 2, 2], [7, 8, 2], [5, 5, 1]]
         SIGN.RUNS KEY(2025-01-01) OFFSETS REST SAT,SUN COUNT 1 => [[1, 5, 3]]
         SIGN.RUNS KEY(2025-01-01) OFFSETS GAP 1 REV FROM 2 => [[5, 8, 3], [2, 2, 1]]
         SIGN.RUNS KEY(2025-01-01) FROM 2 TO 5 => [[2025-01-03, 2025-01-03, 1], [2025-01-06, 2025-01-06, 1]]
         SIGN.RUNS KEY(2025-01-01) OFFSETS FROM 2024-12-31 => !ERR drop OFFSETS
         SIGN.RUNS KEY(2025-01-01) OFFSETS PER WEEK => !ERR not supported with PER
         SIGN.RUNS KEY(2025-01-01) REV LONGEST => !ERR keep one
         SIGN.RUNS KEY(2025-01-01) MIN 0 => !ERR from 1
         SIGN.RUNS KEY(2025-01-01) COUNT 100001 => !ERR from 1 to 100000
         SIGN.RUNS nothing:2025 => []",
    );
    client.set("alternating", &[0x55; 25_001]);
    assert_eq!(client.list("SIGN.RUNS alternating OFFSETS").len(), 100);
    assert_eq!(client.list("SIGN.RUNS alternating OFFSETS COUNT 100000").len(), 100_000);
}

#[test]
fn a_calendar_covers_the_period_or_the_days_up_to_today() {
    let server = Server::start("");
    let (mut client, today) = (server.client(), today());
    let (since, tomorrow) = (format!("SINCE {}", iso(today - 3)), iso(today + 1));
    client.check(&format!(
        "SIGN.ADD m:202602 2026-02-01\nSIGN.CALENDAR m:202602 REST SUN => S......E......E......E......
         SIGN.CALENDAR m:202602 FROM 0 TO 2 => S..
         SIGN.ADD life YESTERDAY {since}\nSIGN.CALENDAR life {since} GRACE => ..S.
         SIGN.CALENDAR life {since} FROM {} TO {tomorrow} EXCUSE {tomorrow} => ...S.E
         SIGN.CALENDAR life {since} FROM {tomorrow} => !ERR give TO
         SIGN.CALENDAR life SINCE 1970-01-01 TO 100000 => !ERR 100001 days, and a calendar 100000 at most
         SIGN.CALENDAR life => !ERR give LAYOUT, SINCE",
        iso(today - 4)
    ));
    assert_eq!(client.run(&format!("SIGN.CALENDAR life SINCE {tomorrow}")), "");
    assert_eq!(client.run("SIGN.CALENDAR none:2024"), ".".repeat(366));
    assert_eq!(client.run("SIGN.CALENDAR life SINCE 1970-01-01 TO 99999").len(), 100_000);
}
