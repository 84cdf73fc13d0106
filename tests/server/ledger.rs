//! Freezes and make-ups: the known faults of streak apps, money under races, and bad input.

use crate::rules::on_every_kind_of_key;
use crate::support::model::{iso, today};
use crate::support::{Server, at_once};

#[test]
fn a_freeze_that_is_bought_too_late_is_kept() {
    on_every_kind_of_key(
        &mut Server::start("").client(),
        "2026-05-04",
        "LEDGER l",
        "SIGN.FREEZE KEY(2026-05-06) 1 2026-05-06 => {added: 1, freezes: 1}
         SIGN.CHECKIN ON(2026-05-06) => {added: 1, day: 2026-05-06, streak: 1, freezes: 1}
         SIGN.FREEZE KEY(2026-05-06) 0 2026-05-06 => {added: 0, freezes: 1}
         SIGN.CALENDAR KEY(2026-05-06) FROM 2026-05-04 TO 2026-05-06 => S.S",
    );
}

#[test]
fn too_few_freezes_are_spent_all_the_same() {
    on_every_kind_of_key(
        &mut Server::start("").client(),
        "2026-05-04",
        "LEDGER l",
        "SIGN.FREEZE KEY(2026-05-04) 1 2026-05-04 => {added: 1, freezes: 1}
         SIGN.CHECKIN ON(2026-05-07) => {added: 1, day: 2026-05-07, streak: 1, freezes: 0}
         SIGN.STATS ON(2026-05-07) => ~freezes: 0, cards: 0}
         SIGN.CALENDAR KEY(2026-05-07) FROM 2026-05-04 TO 2026-05-07 => SF.S",
    );
}

#[test]
fn a_day_outside_the_window_is_neither_signed_nor_charged() {
    let now = iso(today());
    on_every_kind_of_key(
        &mut Server::start("").client(),
        "2025-12-31",
        "LEDGER l",
        &format!(
            "HSET l FIELD(cards) 1 => 1
             SIGN.MAKEUP KEY({now}) 1999-03-03 WITHIN 7 CARD QUOTA 1 => {{status: window, day: 1999-03-03, streak: nil, quota_left: 1, cards: 1, freezes: 0}}
             SIGN.MAKEUP ON(1999-03-03) WITHIN 7 CARD => ~status: window
             SIGN.MAKEUP ON({now}) WITHIN 7 CARD WALL w 1 WATERMARK 5 RANK b ann => ~status: window
             SIGN.MAKEUP ON(2100-01-01) WITHIN 7 CARD => ~status: window
             SIGN.MAKEUP KEY({now}) 2025-12-31 WITHIN 7 => ~status: window, day: 2025-12-31, streak: 1,
             DBSIZE => 2
             HVALS l => [1]
             SIGN.COUNT KEY({now}) FROM 1999-01-01 TO {now} => 1"
        ),
    );
}

#[test]
fn of_fifty_make_ups_at_once_only_the_quota_is_added() {
    let server = Server::start("");
    for (terms, cards, added, cards_left) in
        [("QUOTA 2 CARD", 5, 2, 3), ("CARD", 5, 5, 0), ("QUOTA 3", 0, 3, 0)]
    {
        server.client().check(&format!("FLUSHALL\nHSET l cards {cards}"));
        let replies = at_once(&server, 50, |index, client| {
            let day = iso(20_500 + index as i64);
            client.run(&format!("SIGN.MAKEUP s:2026 {day} WITHIN 100 ON 2026-05-01 {terms} LEDGER l"))
        });
        assert_eq!(replies.iter().filter(|reply| reply.contains("status: added")).count(), added);
        server.client().check(&format!("HGET l cards => {cards_left}\nBITCOUNT s:2026 => {added}"));
    }
}

/// The value of a numeric field in a reply that is a map.
fn number(reply: &str, field: &str) -> i64 {
    let rest = reply.split_once(&format!("{field}: ")).unwrap_or_else(|| panic!("{reply}")).1;
    rest.split([',', '}']).next().unwrap().parse().unwrap()
}

#[test]
fn cards_and_freezes_are_conserved_in_any_order_of_calls_and_expiries() {
    let (server, start) = (Server::start(""), 20_100);
    let key = |day: i64| format!("s:{}", &iso(day)[..7]);
    // For each client: the freezes and cards that it gave, and the make-ups that it made in each month.
    let totals = at_once(&server, 8, |index, client| {
        let (mut rng, mut freezes, mut cards, mut months) =
            (fastrand::Rng::with_seed(index as u64), 0, 0, vec![]);
        for step in 0..1500 {
            // The clients disagree about what day it is.
            let now = start + step / 3 + rng.i64(0..4);
            let (past, here) = (now - rng.i64(1..20), format!("{} {}", key(now), iso(now)));
            let gift = |count: i64, step: i64| {
                format!("SIGN.FREEZE {} {count} {} MAX 4 TOKEN {index}-{step} LEDGER l", key(now), iso(now))
            };
            match rng.u8(..40) {
                0..2 => client.check(&format!("SIGN.CHECKIN {here} LEDGER l")),
                2 => freezes += number(&client.run(&gift(rng.i64(0..3), step)), "added"),
                // A purchase and its refund cancel out, whichever comes first.
                3 => {
                    let count = [1, -1][rng.usize(..2)];
                    client.run_all(["MULTI".into(), gift(count, step), gift(-count, step), "EXEC".into()]);
                }
                4 => {
                    client.check("HINCRBY l cards 1");
                    cards += 1;
                }
                5..8 => {
                    let terms = format!("WITHIN 15 ON {} QUOTA 9 CARD LEDGER l", iso(now));
                    let call = format!("SIGN.MAKEUP {} {} {terms}", key(past), iso(past));
                    let added = client
                        .run_all([call.clone(), call])
                        .iter()
                        .filter(|reply| reply.contains("added"))
                        .count();
                    months.extend(std::iter::repeat_n(key(now), added));
                }
                8 if index == 0 => client.check(&format!("DEL {}", key(now - 35))),
                _ => {}
            }
        }
        (freezes, cards, months)
    });
    let (mut client, end) = (server.client(), iso(start + 600));
    client.check(&format!("SIGN.CHECKIN {} {end} LEDGER l", key(start + 600)));
    let stock = number(&client.run(&format!("SIGN.FREEZE {} 0 {end} LEDGER l", key(start + 600))), "freezes");
    // Read the ledger with an empty timeline, so that no signed day hides a frozen one. The late check-in has made all
    // of them final.
    let frozen = client
        .run(&format!("SIGN.CALENDAR none:2025 FROM 2024-01-01 TO {end} LEDGER l REBIND"))
        .matches('F')
        .count();
    assert!(
        frozen > 20 && stock + frozen as i64 == totals.iter().map(|total| total.0).sum::<i64>(),
        "{stock} {frozen}"
    );
    let months: Vec<_> = totals.iter().flat_map(|total| &total.2).collect();
    let sold: i64 = totals.iter().map(|total| total.1).sum();
    assert_eq!(client.int("HGET l cards"), sold - months.len() as i64);
    let most_in_a_month =
        months.iter().map(|month| months.iter().filter(|other| other == &month).count()).max();
    assert_eq!(most_in_a_month, Some(9));
}

#[test]
fn a_gift_is_capped_refunded_and_retried() {
    let server = Server::start("");
    let freeze = |args: &str| format!("SIGN.FREEZE s:2026 {args} LEDGER l");
    for (args, reply) in [
        ("-1 2026-05-04", "{added: 0, freezes: 0}"),
        ("-1 2026-05-04 TOKEN early", "{added: 0, freezes: 0}"),
        ("3 2026-05-04 MAX 2", "{added: 2, freezes: 2}"),
        ("-1 2026-05-04 TOKEN early", "{added: 0, freezes: 2}"),
        ("1 2026-05-04 MAX 1", "{added: 0, freezes: 2}"),
        ("+5000 2026-05-04 TOKEN a", "{added: 998, freezes: 1000}"),
        ("-1 2026-05-04", "{added: -1, freezes: 999}\nSIGN.ADD s:2026 2026-05-04"),
        ("5000 2026-05-07 TOKEN a", "{added: 998, freezes: 997}"),
        ("-9223372036854775808 2026-05-07 TOKEN b", "{added: -997, freezes: 0}"),
        ("-9223372036854775807 2026-05-08 TOKEN b", "{added: -997, freezes: 0}"),
    ] {
        server.client().check(&format!("{} => {reply}", freeze(args)));
    }
}

#[test]
fn a_final_night_is_never_replayed() {
    on_every_kind_of_key(
        &mut Server::start("").client(),
        "2025-12-29 2026-01-02..2026-02-02",
        "LEDGER l",
        "SIGN.FREEZE KEY(2025-12-29) 9 2025-12-29 => ~freezes: 9
         SIGN.ADD ON(2025-12-30) => 1
         SIGN.CHECKIN ON(2026-02-02) EXCUSE 2025-12-31 => ~streak: 34
         SIGN.DEL ON(2025-12-30) => 1
         SIGN.ADD ON(2026-01-01) => 1
         SIGN.FREEZE KEY(2026-02-02) 0 2026-02-02 EXCUSE '' => ~freezes: 8
         SIGN.CALENDAR KEY(2026-01-01) FROM 2025-12-29 TO 2026-01-02 => S..SS
         SIGN.DEL ON(2026-01-01) => 1
         SIGN.CALENDAR KEY(2026-01-01) FROM 2026-01-01 TO 2026-01-01 EXCUSE 2026-01-01 => F
         SIGN.CALENDAR KEY(2026-01-01) FROM 2026-01-01 TO 2026-01-01 PER WEEK => .",
    );
}

#[test]
fn a_future_check_in_spends_no_freeze_after_yesterday() {
    let [yesterday, later, far] = [-1, 3, 60].map(|days| iso(today() + days));
    let (before, habit) = (iso(today() - 2), "SINCE 2020-01-01 LEDGER l");
    Server::start("").client().check(&format!(
        "SIGN.ADD s {before} {habit}\nSIGN.FREEZE s 9 {before} {habit}
         SIGN.CHECKIN s {later} {habit} => !ERR in the future
         SIGN.FREEZE s 1 {later} {habit} => !ERR in the future
         SIGN.MAKEUP s {yesterday} WITHIN 7 ON {later} {habit} => !ERR ON is the user's today
         SIGN.CHECKIN s {later} FUTURE {habit} => ~streak: 2
         SIGN.CHECKIN s {far} FUTURE {habit}
         SIGN.CALENDAR s FROM {before} TO {later} {habit} => SF...S
         SIGN.STATS s {habit} => ~freezes: 8
         SIGN.STATS s {later} {habit} => ~freezes: 5
         SIGN.CHECKIN s {habit}\nSIGN.STATS s {later} {habit} => ~freezes: 6"
    ));
}

#[test]
fn a_make_up_completes_the_wall_and_the_board_and_is_charged_once() {
    let server = Server::start("");
    let call = "SIGN.MAKEUP s:2026 2026-01-31 WITHIN 3 ON 2026-02-01 QUOTA 1 CARD LEDGER l";
    let boards = "WALL w 7 WATERMARK 9 RANK b ann BYCOUNT FROM 2026-01-01 TO 2026-01-31";
    server.client().check(&format!(
        "{call} {boards} => {{status: cards, day: 2026-01-31, streak: nil, quota_left: 1, cards: 0, freezes: 0}}\nDBSIZE => 0
         HSET l cards -1\n{call} => ~status: cards\nHSET l cards 2
         {call} EX 500 => {{status: added, day: 2026-01-31, streak: 1, quota_left: 0, cards: 1, freezes: 0}}
         TTL l => -1\nPERSIST s:2026 => 1\nSIGN.ADD s:2026 2026-02-01
         {call} {boards} => {{status: signed, day: 2026-01-31, streak: 2, quota_left: 0, cards: 1, freezes: 0}}
         GETBIT w 7 => 1\nZSCORE b ann => 1\nHMGET l cards makeups => [1, 1:393w+B:1]
         SIGN.MAKEUP s:2026 2026-01-30 WITHIN 3 ON 2026-01-31 QUOTA 1 LEDGER l => ~status: added
         SIGN.MAKEUP s:2026 2026-01-29 WITHIN 3 ON 2026-02-01 QUOTA 1 LEDGER l => ~status: quota
         SIGN.DEL s:2026 2026-01-31\n{call} => ~status: quota"
    ));
}

#[test]
fn a_repeat_writes_nothing() {
    let server = Server::start("");
    let mut client = server.client();
    client.check(
        "SIGN.CHECKIN s:2026 2026-05-01 LEDGER l\nSIGN.CHECKIN s:2026 2026-05-03 LEDGER l
         SIGN.STATS s:2026 2026-05-03 LEDGER l => ~freezes: 0, cards: 0}
         SIGN.FREEZE s:2026 2 2026-05-03 TOKEN a LEDGER l\nWATCH l s:2026",
    );
    let changes = client.stat("rdb_changes_since_last_save");
    client.check(
        "SIGN.FREEZE s:2026 2 2026-05-03 TOKEN a LEDGER l\nSIGN.CHECKIN s:2026 2026-05-03 LEDGER l
         SIGN.CHECKIN s:2026 2026-05-01 LEDGER l\nSIGN.STATS s:2026 2026-05-20 EXPIRY LEDGER l
         SIGN.MAKEUP s:2026 2026-05-03 WITHIN 7 ON 2026-05-09 LEDGER l => ~status: signed
         SIGN.MAKEUP s:2026 2026-05-05 WITHIN 7 ON 2026-05-09 CARD LEDGER l => ~status: cards
         SIGN.CLAIM s:2026 l 9 2026-05-09 LEDGER l => nil\nMULTI\nPING\nEXEC => [PONG]",
    );
    assert_eq!(client.stat("rdb_changes_since_last_save"), changes);
}

#[test]
fn a_foreign_or_damaged_field_is_an_error_and_never_a_zero() {
    let server = Server::start("");
    let mut client = server.client();
    let (make_up, freeze) =
        ("MAKEUP s:2026 2026-05-02 WITHIN 7 ON 2026-05-03", "FREEZE s:2026 1 2026-05-03 TOKEN a");
    let (stats, calendar) = ("STATS s:2026 2026-05-03", "CALENDAR s:2026");
    let others = [
        "STREAK s:2026 2026-05-03",
        "CHECKIN s:2026 2026-05-03",
        "CLAIM s:2026 l 1 2026-05-03",
        "RUNS s:2026",
    ];
    for (field, values, calls) in [
        (
            "freezes",
            ["2::AA:Aabcdef", "3::AA:Aabcdef$", "1:1:395m:2026-05-0"],
            [&[make_up, freeze, stats, calendar][..], &others].concat(),
        ),
        ("makeups", ["''", "2:395m:1", "1:395m"], vec![make_up, calendar]),
        ("days", ["30", "2:AA:A:A", "3:AA:A:A$"], vec![others[1]]),
        ("gift", ["yes", "3:abcdef$", "2:abcdef"], vec![freeze]),
        ("cards", ["1.5", "''", "99999999999999999999"], vec![make_up, stats]),
    ] {
        for (value, call) in values.iter().flat_map(|value| calls.iter().map(move |call| (value, call))) {
            client.check(&format!("FLUSHALL\nHSET l {field} {value}"));
            let digest = client.run("DEBUG DIGEST");
            client.check(&format!(
                "SIGN.{call} LEDGER l => !ERR field '{field}' of the ledger 'l'\nDEBUG DIGEST => {digest}"
            ));
        }
    }
}

#[test]
fn bad_input_says_what_to_write_and_changes_nothing() {
    let (freeze, make_up) = ("SIGN.FREEZE s:2026", "SIGN.MAKEUP s:2026 2026-05-02 LEDGER l");
    Server::start("").client().check(&format!(
        "{freeze} 1 2026-05-03 => !ERR needs LEDGER ledger
         {freeze} 2026-05-03 LEDGER l => !ERR n must be a whole number of freezes
         {freeze} LEDGER l => !ERR missing before LEDGER; expected key n [day] LEDGER ledger [
         SIGN.MAKEUP s:2026 WITHIN 7 LEDGER l => !ERR missing before WITHIN; expected key day WITHIN days LEDGER
         {freeze} 1 5 LEDGER l => !ERR needs a date
         {freeze} 1 2025-05-03 LEDGER l => !ERR outside the period
         {freeze} 1 2026-05-03 MAX 1001 LEDGER l => !ERR from 0 to 1000
         {freeze} 1 2026-05-03 TOKEN '' LEDGER l => !ERR 1 to 256 bytes
         {freeze} 1 2026-05-03 PER WEEK LEDGER l => !ERR not supported with PER
         {freeze} 1 2026-05-03 ALONE LEDGER l => !ERR not supported with ALONE
         {freeze} 1 2026-05-03 LEDGER s:2026 => !ERR two purposes
         {freeze} 1 2026-05-03 SKIP l:2026 LEDGER l:2026 => !ERR two purposes
         {make_up} => !ERR needs WITHIN days
         SIGN.MAKEUP s:2026 2026-05-02 WITHIN 7 => !ERR needs LEDGER
         SIGN.MAKEUP s:2026 5 WITHIN 7 LEDGER l => !ERR needs a date
         SIGN.MAKEUP s:2026 2025-12-31 WITHIN 7 ON 2026-01-01 LEDGER l => !ERR use its own key, 's:2025'
         {make_up} WITHIN -1 => !ERR WITHIN must be a whole number
         {make_up} WITHIN 7 ON 5 => !ERR ON needs a date
         {make_up} WITHIN 7 QUOTA two => !ERR QUOTA must be a whole number
         {make_up} WITHIN 7 WALL w ann WATERMARK 5 => !ERR the WALL id
         {make_up} WITHIN 7 ON 2026-05-03 WALL w 999999999 WATERMARK 5 => !SPARSE
         {make_up} WITHIN 7 ON 2026-05-03 RANK l ann => !ERR two purposes
         {make_up} WITHIN 7 ON 2026-05-03 RANK b ann FROM 2026-05-01 => !ERR without BYCOUNT
         SIGN.CHECKIN s:2026 2026-05-03 WALL l 1 WATERMARK 5 LEDGER l => !ERR two purposes
         SIGN.CHECKIN s 5 LEDGER l => !ERR LEDGER needs dates
         SIGN.MAXRUN s:2026 FROM 5 LEDGER l => !ERR LEDGER needs dates
         SIGN.STREAK s:2026 2026-05-03 ALONE LEDGER l => !ERR not supported with ALONE
         DBSIZE => 0"
    ));
}
