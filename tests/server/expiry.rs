//! `EX`: a key must not expire while its user still checks in.

use crate::support::model::{civil, iso, today};
use crate::support::{Client, Server};

const NINETY_DAYS: i64 = 7_776_000;

/// Signs `first`, lets the key's TTL run down to `left` seconds, signs `second`, and gives the TTL in whole days.
fn days_left(client: &mut Client, key: &str, [first, second]: [&str; 2], left: i64, clauses: &str) -> i64 {
    let clauses = format!("EX {NINETY_DAYS} FUTURE {clauses}");
    client.check(&format!(
        "FLUSHALL\nSIGN.ADD {key} {first} {clauses}\nEXPIRE {key} {left}\nSIGN.CHECKIN {key} {second} {clauses}"
    ));
    (client.int(&format!("TTL {key}")) + 3600) / 86_400
}

#[test]
fn a_new_day_renews_a_ttl_that_would_end_before_the_period() {
    let server = Server::start("");
    let (mut client, year) = (server.client(), civil(today()).0);
    let dates = [format!("{year}-01-01"), format!("{year}-01-02")];
    for days in [dates.each_ref().map(String::as_str), ["0", "1"]] {
        for (key, clauses) in [
            ("sign:7".to_owned(), format!("SINCE {year}-01-01")),
            (format!("sign:7:{year}"), String::new()),
            (format!("sign:{year}:7"), "LAYOUT sign:%Y:*".into()),
            (format!("page:{year}"), "ROW 5".into()),
        ] {
            assert_eq!(days_left(&mut client, &key, days, 100, &clauses), 90, "{key} {days:?}");
            assert_eq!(days_left(&mut client, &key, days, 80 * 86_400, &clauses), 90, "{key} {days:?}");
            assert_eq!(days_left(&mut client, &key, days, 2 * NINETY_DAYS, &clauses), 180, "never shorter");
            assert_eq!(days_left(&mut client, &key, [days[0]; 2], 100, &clauses), 0, "no new day");
        }
    }
}

#[test]
fn a_ttl_that_outlasts_the_period_is_left_alone() {
    let server = Server::start("");
    let (mut client, (year, month, _)) = (server.client(), civil(today()));
    let (key, dates) = (format!("s:7:{year}{month:02}"), [1, 2].map(|day| format!("{year}-{month}-{day}")));
    let days = dates.each_ref().map(String::as_str);
    assert_eq!(days_left(&mut client, &key, days, 40 * 86_400, ""), 40);
    assert_eq!(days_left(&mut client, &key, days, 100, ""), 90);
    assert_eq!(days_left(&mut client, "s:7:2020", ["2020-01-01", "2020-01-02"], 100, ""), 0, "it is over");
    assert_eq!(days_left(&mut client, "wall", ["0", "1"], 100, ""), 0, "it has no period");
    client.check("SIGN.ADD kept 1 SINCE 2020-01-01\nSIGN.ADD kept 2 SINCE 2020-01-01 EX 5\nTTL kept => -1");
}

#[test]
fn a_renewal_reaches_replicas() {
    let (primary, replica) = Server::with_replica("");
    let mut client = primary.client();
    client.check(&format!(
        "SIGN.CHECKIN k SINCE 2020-01-01 EX 100
         SIGN.MAKEUP k {} WITHIN 7 SINCE 2020-01-01 LEDGER l EX 5000 => ~added",
        iso(today() - 2)
    ));
    replica.assert_mirrors(&primary);
    assert!(replica.client().int("TTL k") > 4000);
}
