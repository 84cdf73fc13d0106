//! Facts that arrive late or twice: check-ins, gifts, refunds, make-ups and excused days.

use crate::rules::on_every_kind_of_key;
use crate::support::Server;
use crate::support::model::{day, iso};

/// Sends `facts` about May 2026 in order, and checks the calendar from May 1, the streak on its last day and the stock.
fn assert_outcome(facts: &[&str], calendar: &str, streak: u32, stock: u32) {
    let last = iso(day("2026-04-30") + calendar.len() as i64);
    let outcome = format!(
        "SIGN.CALENDAR KEY({last}) FROM 2026-05-01 TO {last} => {calendar}
         SIGN.STREAK ON({last}) => {streak}
         SIGN.FREEZE KEY({last}) 0 {last} => {{added: 0, freezes: {stock}}}"
    );
    let call = |fact: &&str| match fact.split_once(' ') {
        Some((command, args)) => {
            format!("SIGN.{command} KEY(2026-05-01) {} => ~\n", args.replace('@', "2026-05-0"))
        }
        None => format!("SIGN.CHECKIN ON(2026-05-0{fact}) => ~\n"),
    };
    let transcript = facts.iter().map(call).collect::<String>() + &outcome;
    on_every_kind_of_key(&mut Server::start("").client(), "", "LEDGER l", &transcript);
}

#[test]
fn a_late_check_in_frees_its_freeze_for_another_day() {
    assert_outcome(&["FREEZE 1 @1", "1", "2", "5", "3"], "SSSFS", 4, 0);
}

#[test]
fn a_late_check_in_returns_its_freeze_however_it_is_signed() {
    assert_outcome(&["FREEZE 1 @1", "1", "3", "2"], "SSS", 3, 1);
    assert_outcome(&["FREEZE 1 @1", "1", "3", "ADD @2"], "SSS", 3, 1);
    assert_outcome(&["FREEZE 1 @1", "1", "2", "3", "DEL @2"], "SFS", 2, 0);
}

#[test]
fn a_backdated_gift_restores_a_streak() {
    assert_outcome(&["1", "4", "FREEZE 2 @2"], "SFFS", 2, 0);
}

#[test]
fn a_late_excuse_returns_its_freeze() {
    assert_outcome(&["FREEZE 1 @1", "1", "3", "CHECKIN @3 EXCUSE @2"], "SES", 2, 1);
}

#[test]
fn all_orders_of_three_check_ins_and_a_purchase_give_one_streak() {
    let facts = ["FREEZE 1 @1 TOKEN a", "1", "2", "4"];
    for number in 0..24 {
        let mut left = facts.to_vec();
        let order = [number / 6, number % 6 / 2, number % 2, 0].map(|at| left.remove(at));
        assert_outcome(&order, "SSFS", 3, 0);
    }
}

#[test]
fn a_make_up_returns_no_freeze_and_changes_no_earlier_night() {
    let make_up = "MAKEUP @2 WITHIN 7 ON @4";
    assert_outcome(&["FREEZE 1 @1", "1", "3", make_up], "SMS", 3, 0);
    assert_outcome(&[make_up, "3", "1", "FREEZE 1 @1"], "SMS", 3, 0);
    // There was no streak on the night of May 3, as May 2 was not made up yet.
    assert_outcome(&[make_up, "FREEZE 1 @1", "4"], ".M.S", 1, 1);
    // The check-in shows that the day was never missed.
    assert_outcome(&["FREEZE 1 @1", "1", "3", make_up, "2"], "SMS", 3, 1);
}

#[test]
fn a_refund_takes_what_is_left_on_its_day() {
    assert_outcome(&["1", "FREEZE -2 @3", "5", "FREEZE 2 @1"], "SF..S", 1, 0);
    assert_outcome(&["1", "FREEZE -1 @2", "FREEZE 1 @2", "3"], "SFS", 2, 0);
    assert_outcome(&["1", "FREEZE 1 @2", "FREEZE -1 @2", "3"], "S.S", 1, 0);
}

#[test]
fn a_gift_that_arrives_after_its_refund_comes_just_before_it() {
    for gift in ["FREEZE 1 @2 TOKEN a", "FREEZE 1 @3 TOKEN a"] {
        assert_outcome(&["1", "FREEZE -1 @2 TOKEN a", gift, "3"], "S.S", 1, 0);
    }
    assert_outcome(&["1", "FREEZE -1 @3 TOKEN a", "FREEZE 1 @2 TOKEN a", "3"], "SFS", 2, 0);
    assert_outcome(&["FREEZE 2 @1", "FREEZE -1 @2 TOKEN a", "FREEZE 1 @2 MAX 2 TOKEN a"], "..", 0, 2);
    // The refund is final by the time of its gift, and has taken another freeze.
    let late = [
        "FREEZE 2 2026-01-01",
        "FREEZE -1 2026-01-01 TOKEN a",
        "CHECKIN 2026-05-01",
        "FREEZE 1 2026-05-01 TOKEN a",
    ];
    let lines = late.map(|call| format!("SIGN.{} LEDGER l\n", call.replacen(' ', " s:2026 ", 1)));
    Server::start("")
        .client()
        .check(&(lines.concat() + "SIGN.FREEZE s:2026 0 2026-05-01 LEDGER l => ~freezes: 2"));
}

#[test]
fn a_gift_is_decided_by_the_stock_on_its_day_and_never_changes() {
    Server::start("").client().check(
        "SIGN.FREEZE s:2026 2 2026-05-05 MAX 2 TOKEN a LEDGER l => {added: 2, freezes: 2}
         SIGN.FREEZE s:2026 3 2026-05-01 MAX 2 TOKEN b LEDGER l => {added: 2, freezes: 4}
         SIGN.FREEZE s:2026 2 2026-05-05 MAX 2 TOKEN a LEDGER l => {added: 2, freezes: 4}
         SIGN.FREEZE s:2026 1 2026-05-03 MAX 2 TOKEN c LEDGER l => {added: 0, freezes: 4}
         SIGN.FREEZE s:2026 -1 2026-05-06 TOKEN c LEDGER l => {added: 0, freezes: 4}
         SIGN.FREEZE s:2026 -3 2026-05-06 TOKEN b LEDGER l => {added: -2, freezes: 2}",
    );
}

#[test]
fn days_are_open_for_thirty_days_and_then_final() {
    for (latest, returned, gift_covers) in [("2026-01-31", 1, "F"), ("2026-02-01", 0, ".")] {
        on_every_kind_of_key(
            &mut Server::start("").client(),
            "2025-12-31 2026-01-02..2026-02-02",
            "LEDGER l",
            &format!(
                "SIGN.FREEZE KEY(2025-12-31) 1 2025-12-31 => ~added: 1
                 SIGN.CHECKIN ON({latest}) => ~added: 0
                 SIGN.CHECKIN ON(2026-01-01) => ~added: 1
                 SIGN.FREEZE KEY({latest}) 0 {latest} => {{added: 0, freezes: {returned}}}
                 FLUSHALL => OK
                 SIGN.CHECKIN ON(2025-12-31) => ~added: 1
                 SIGN.CHECKIN ON({latest}) => ~added: 1
                 SIGN.FREEZE KEY(2026-01-01) 1 2026-01-01 => {{added: 1, freezes: {}}}
                 SIGN.CALENDAR KEY(2026-01-01) FROM 2026-01-01 TO 2026-01-01 => {gift_covers}",
                1 - returned
            ),
        );
    }
}

#[test]
fn the_last_hundred_tokens_are_remembered_with_their_refunds() {
    let server = Server::start("");
    let mut client = server.client();
    let freeze =
        |count: i32, token: &str| format!("SIGN.FREEZE s:2026 {count} 2026-05-01 TOKEN {token} LEDGER l");
    for (count, token, reply) in [
        (1, "a", "{added: 1, freezes: 1}"),
        (1, "b", "{added: 1, freezes: 2}"),
        (1, "a", "{added: 1, freezes: 2}"),
        (2, "a", "!ERR was used with n = 1"),
        (-2, "a", "!ERR was used with n = 1"),
        (-1, "a", "{added: -1, freezes: 1}"),
        (-1, "a", "{added: -1, freezes: 1}"),
        (1, "a", "{added: 1, freezes: 1}"),
    ] {
        client.check(&format!("{} => {reply}", freeze(count, token)));
    }
    for _ in 0..2 {
        let replies = client.run_all((0..99).map(|number| freeze(1, &format!("order-{number}"))));
        assert_eq!(replies[98], "{added: 1, freezes: 100}");
    }
    client.check(&format!("{} => ~freezes: 100\n{} => ~freezes: 101", freeze(1, "b"), freeze(1, "a")));
}

#[test]
fn a_user_who_gets_gifts_and_never_checks_in_has_a_bounded_ledger() {
    let (server, start) = (Server::start(""), day("2020-01-01"));
    let mut client = server.client();
    let replies = client.run_all((start..start + 1500).flat_map(|today| {
        let gift = format!("SIGN.FREEZE s 1 {} SINCE 2020-01-01 LEDGER l", iso(today));
        (today % 2 == start % 2)
            .then(|| [format!("SIGN.ADD s {} SINCE 2020-01-01", iso(today)), gift])
            .into_iter()
            .flatten()
    }));
    assert!(replies.chunks(2).all(|day| day[1] == "{added: 1, freezes: 1}"));
    client.check(&format!("SIGN.STREAK s {} LEDGER l => 750", iso(start + 1499)));
    let facts = client.fields("l").values().flatten().filter(|&&byte| byte == b'+').count();
    assert!((256..260).contains(&facts), "{facts}");
}
