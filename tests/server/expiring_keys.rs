//! Keys with a TTL. With a ledger their expiry changes nothing, and without one a claim is refused.

use crate::habit::assert_refused;
use crate::support::model::{Day, MONTHS, Shape, day, iso};
use crate::support::{Client, Server, effort, wait_until};

const PAGES: Shape = Shape { clauses: "ROW 77", ..MONTHS };

fn check_in(client: &mut Client, shape: Shape, days: impl IntoIterator<Item = Day>) {
    let call =
        |day| format!("SIGN.CHECKIN {} {} EX 999 LEDGER l {}", shape.key("1", day), iso(day), shape.clauses);
    assert!(client.run_all(days.into_iter().map(call)).iter().all(|reply| reply.contains("added: 1")));
}

#[test]
fn twins_whose_keys_do_and_do_not_expire_get_the_same_replies() {
    let (server, mut rng, mut grants) = (Server::start(""), fastrand::Rng::with_seed(3), 0);
    let mut twins = [server.client(), server.client()];
    twins[1].check("SELECT 1");
    for number in 0..effort(12, 300) {
        twins[0].check("FLUSHALL");
        let (shape, start) = ([MONTHS, PAGES][number % 2], day("2025-01-20"));
        let rules = ["", "REST SAT,SUN", "GAP 1", "PER WEEK ATLEAST 4"][rng.usize(..4)];
        let (diligence, kept_days) = ([85, 97, 100][rng.usize(..3)], [0, 10, 90][rng.usize(..3)]);
        let mut away_until = start;
        for today in start..start + 400 {
            let (date, past) = (iso(today), today - rng.i64(1..25));
            let line = |command: &str, day: Day, args: &str| {
                format!("SIGN.{command} {} {args} LEDGER l {}", shape.key("1", day), shape.clauses)
            };
            let mut calls = vec![line("STREAK", today, &date)];
            if rng.u8(..200) == 0 {
                away_until = today + rng.i64(20..130);
            }
            if today == start || (today >= away_until && rng.u8(..100) < diligence) {
                calls.push(line("CHECKIN", today, &format!("{date} EX 999 GRACE {rules}")));
                calls.extend(
                    ["7 _ EVERY", "5 _", "100 _"]
                        .map(|reward| line("CLAIM", today, &format!("l {}", reward.replace('_', &date)))),
                );
                let (first, last) = MONTHS.period(today);
                calls.push(line(
                    "CLAIM",
                    today,
                    &format!("l 20 BYCOUNT FROM {} TO {}", iso(first), iso(last)),
                ));
                calls.push(line(
                    "MAKEUP",
                    past,
                    &format!("{} WITHIN 30 ON {date} QUOTA 3 EX 999", iso(past)),
                ));
            }
            if !rules.contains("PER") && rng.u8(..15) == 0 {
                calls.push(line("FREEZE", today, &format!("{} {date}", [1, 2, 60][rng.usize(..3)])));
            }
            let [lasting, expiring] = twins.each_mut().map(|twin| twin.run_all(calls.clone()));
            assert_eq!(expiring, lasting, "{calls:#?}");
            assert!(
                today == start || lasting.iter().all(|reply| !reply.starts_with("(error)")),
                "{lasting:?}"
            );
            grants += lasting.iter().skip(1).filter(|reply| *reply == "1").count();

            let old = today - kept_days - 1;
            if MONTHS.period(old).1 == old {
                twins[1].check(&format!("DEL {}", shape.key("1", old)));
                if shape.clauses.contains("ROW") {
                    twins[1].check(&format!("SIGN.ADD {} {} ROW 1", shape.key("1", old), iso(old)));
                }
            }
        }
    }
    assert!(grants > 300, "{grants}");
}

#[test]
fn a_real_ttl_changes_no_streak_in_any_layout() {
    let server = Server::start("");
    let mut client = server.client();
    for shape in crate::rules::EVERY_KIND_OF_KEY {
        client.check("FLUSHALL");
        check_in(&mut client, shape, day("2025-11-20")..=day("2026-01-10"));
        for date in ["2025-11-20", "2025-12-20", "2026-01-10"] {
            client.check(&format!("PEXPIRE {} 1", shape.key("1", day(date))));
        }
        wait_until("the keys expire", || client.run("KEYS sign:*") == "[]");
        let (key, clauses) = (shape.key("1", day("2026-01-10")), shape.clauses);
        client.check(&format!(
            "SIGN.STREAK {key} 2026-01-10 LEDGER l {clauses} => 52\nSIGN.GET {key} 2026-01-10 LEDGER l {clauses} => 1
             SIGN.CHECKIN {key} 2026-01-10 LEDGER l {clauses} => {{added: 0, day: 2026-01-10, streak: 52, freezes: 0}}
             SIGN.DEL {key} 2026-01-10 LEDGER l {clauses} => 0\nEXISTS {key} => 0
             SIGN.CHECKIN {key} 2026-01-11 LEDGER l {clauses} => ~streak: 53
             SIGN.CHECKIN {key} 2026-01-12 LEDGER l {clauses} => ~streak: 54"
        ));
    }
}

#[test]
fn a_day_that_was_signed_is_never_charged_for() {
    let server = Server::start("");
    let mut client = server.client();
    check_in(&mut client, MONTHS, [day("2025-12-15"), day("2026-03-30"), day("2026-04-02")]);
    let terms = "WITHIN 200 ON 2026-04-02 QUOTA 5 LEDGER l";
    client.check(&format!(
        "DEL sign:{{1}}:202512 sign:{{1}}:202603
         SIGN.MAKEUP sign:{{1}}:202603 2026-03-30 {terms} => ~status: signed
         SIGN.MAKEUP sign:{{1}}:202512 2025-12-15 {terms} => ~status: window
         SIGN.MAKEUP sign:{{1}}:202512 2025-12-20 {terms} => ~status: window
         SIGN.MAKEUP sign:{{1}}:202602 2026-02-15 {terms} => ~status: added
         SIGN.MAKEUP sign:{{1}}:202603 2026-03-31 {terms} => {{status: added, day: 2026-03-31, streak: 2, quota_left: 3, cards: 0, freezes: 0}}
         SIGN.MAKEUP sign:{{1}}:202603 2026-03-30 {terms} => ~status: signed
         SIGN.CLAIM sign:{{1}}:202604 l 9 BYCOUNT FROM 2025-12-01 TO 2026-04-30 => !ERR may have expired"
    ));
}

#[test]
fn a_day_that_is_unsigned_in_its_key_stays_unsigned() {
    let server = Server::start("");
    let mut client = server.client();
    check_in(&mut client, MONTHS, day("2026-01-30")..=day("2026-03-01"));
    client.check(
        "SIGN.DEL sign:{1}:202603 2026-03-01\nSIGN.STREAK sign:{1}:202603 2026-03-01 LEDGER l => 0
         SIGN.CLEAR sign:{1}:202601 FROM 2026-01-01\nSIGN.CHECKIN sign:{1}:202603 2026-03-01 LEDGER l => ~streak: 29
         SIGN.DEL sign:{1}:202602 2026-02-10\nSIGN.CHECKIN sign:{1}:202603 2026-03-02 LEDGER l => ~streak: 20
         DEL sign:{1}:202602\nSIGN.STREAK sign:{1}:202603 2026-03-02 LEDGER l => 20",
    );
}

#[test]
fn a_row_that_was_cleared_is_told_from_a_page_that_was_created_again() {
    let server = Server::start("");
    let mut client = server.client();
    let (may, june, row) = ("sign:{1}:202605", "sign:{1}:202606", "ROW 77 LEDGER l");
    let created_again = |page: &str, date: &str| {
        format!("DEL {page}\nDEBUG SLEEP 0.002\nSIGN.ADD {page} {date} ROW 1 EX 999")
    };
    for (event, streak) in [
        (format!("SIGN.CLEAR {may} FROM 2026-05-01 {row}"), 1),
        (format!("SIGN.DEL {june} 2026-06-01 {row}"), 0),
        (created_again(may, "2026-05-01"), 3),
        (created_again(june, "2026-06-01"), 3),
    ] {
        client.check(&format!("FLUSHALL\nSIGN.ADD {may} 2026-05-01 ROW 1 EX 999\nDEBUG SLEEP 0.002\nSIGN.ADD {june} 2026-06-01 ROW 1 EX 999"));
        check_in(&mut client, PAGES, day("2026-05-30")..=day("2026-06-01"));
        client.check(&format!(
            "{event}\nSIGN.STREAK {june} 2026-06-01 {row} => {streak}\nSIGN.CHECKIN {june} 2026-06-02 {row}
             SIGN.STREAK {june} 2026-06-02 {row} => {}",
            streak + 1
        ));
    }
}

#[test]
fn without_a_ttl_a_month_that_has_no_key_can_be_made_up() {
    Server::start("").client().check(
        "SIGN.CHECKIN s:202603 2026-03-10 LEDGER l\nSIGN.CHECKIN s:202607 2026-07-10 LEDGER l
         SIGN.MAKEUP s:202602 2026-02-20 WITHIN 365 ON 2026-07-10 LEDGER l => ~status: added",
    );
}

#[test]
fn the_copy_is_dropped_once_its_streak_has_ended_and_is_final() {
    let server = Server::start("");
    let mut client = server.client();
    check_in(&mut client, MONTHS, (day("2025-01-01")..day("2026-01-01")).filter(|day| day % 20 != 0));
    client.eval("for _, key in ipairs(redis.call('KEYS', 'sign:*')) do redis.call('DEL', key) end");
    client.check("SIGN.COUNT sign:{1}:202512 FROM 2025-01-01 TO 2025-09-30 LEDGER l => 0\nOBJECT ENCODING l => listpack");
}

#[test]
fn days_that_have_expired_follow_a_timeline_to_a_key_for_life() {
    let server = Server::start("");
    let mut client = server.client();
    for rebind in ["CHECKIN life 2026-02-01", "FREEZE life 0 2026-02-01"] {
        client.check("FLUSHALL");
        check_in(&mut client, MONTHS, day("2026-01-01")..=day("2026-02-01"));
        client.check(&format!(
            "DEL sign:{{1}}:202601\nSETBIT life 31 1\nSIGN.{rebind} LEDGER l SINCE 2026-01-01 REBIND
             SIGN.CHECKIN life 2026-02-02 LEDGER l => ~streak: 33\nSIGN.CHECKIN life 2026-02-03 LEDGER l => ~streak: 34"
        ));
    }
}

#[test]
fn a_claim_is_refused_if_a_key_that_it_reads_has_a_ttl_and_no_ledger_copies_it() {
    let server = Server::start("");
    let mut client = server.client();
    for (key, claim) in [
        ("s:202602", "1 2026-02-01"),
        ("s:202601", "1 2026-02-01"),
        ("s:202601", "1 2026-02-01 EVERY LEDGER gifts"),
        ("s:202601", "1 2026-02-01 PER WEEK LEDGER l"),
        ("s:202601", "1 BYCOUNT FROM 2026-01-01 TO 2026-02-28"),
        ("off:202601", "1 2026-02-01 SKIP off:202602"),
    ] {
        client.check(&format!(
            "FLUSHALL\nSIGN.CHECKIN s:202601 2026-01-31 LEDGER l\nSIGN.CHECKIN s:202602 2026-02-01 LEDGER l
             SIGN.ADD off:202601 2026-01-05\nSIGN.FREEZE s:202602 1 2026-02-01 LEDGER gifts\nEXPIRE {key} 999"
        ));
        assert_refused(&mut client, &format!("SIGN.CLAIM s:202602 c {claim} => !ERR '{key}' has a TTL"));
        client.check(
            "SIGN.CLAIM s:202602 c 2 2026-02-01 LEDGER l => 1\nSIGN.CLAIM s:202602 l 2 2026-02-01 => 1",
        );
    }
}

#[test]
fn a_claim_that_lacks_a_rule_of_the_last_grant_is_refused() {
    let server = Server::start("");
    let mut client = server.client();
    for (rule, dropped) in [
        ("LEDGER l", "LEDGER none"),
        ("REST SAT", "REST NONE"),
        ("GAP 1", "GAP 0"),
        ("SKIP off:2026", "SKIP none:2026"),
        ("EXCUSE 2026-05-02", "EXCUSE ''"),
    ] {
        for kind in ["", "EVERY"] {
            let (claim, keyword) =
                (format!("SIGN.CLAIM s:2026 c 1 2026-05-01 {kind}"), rule.split(' ').next().unwrap());
            client.check(&format!("FLUSHALL\nSIGN.ADD s:2026 2026-05-01\n{claim} {rule} TOKEN a => 1"));
            assert_refused(&mut client, &format!("{claim} => !ERR last granted with {keyword},"));
            client.check(&format!("{claim} TOKEN a => 2\n{claim} {dropped} => 0"));
            if keyword != "LEDGER" && keyword != "SKIP" {
                client
                    .check(&format!("SIGN.CHECKIN s:2026 2026-05-01 LEDGER l {rule}\n{claim} LEDGER l => 0"));
            }
        }
    }
}
