//! The habit that a ledger stores: what a call inherits from it, what it changes, and what is refused.

use crate::rules::on_every_kind_of_key;
use crate::support::model::{iso, today, unix_seconds};
use crate::support::{Client, Cluster, Server};

/// Checks that each line of `transcript` is refused as it says, and changes nothing.
#[track_caller]
pub fn assert_refused(client: &mut Client, transcript: &str) {
    let digest = client.run("DEBUG DIGEST");
    client.check(&format!("{transcript}\nDEBUG DIGEST => {digest}"));
}

#[test]
fn every_call_takes_the_clauses_that_it_leaves_out() {
    Server::start("").client().check(
        "SIGN.CHECKIN s 2026-03-06 LEDGER l SINCE 2026-01-01 BASE 1 TZ Asia/Shanghai DAYSTART 04:00 GRACE REST SAT,SUN GAP 0 EXCUSE 2026-03-11
         SIGN.CHECKIN s 2026-03-09T19:59:00Z LEDGER l => {added: 1, day: 2026-03-09, streak: 2, freezes: 0}
         GETBIT s 68 => 1
         SIGN.STREAK s 2026-03-10 LEDGER l => 2
         SIGN.ADD s 2026-03-09T20:00:00Z LEDGER l => 1
         SIGN.GET s 2026-03-10 LEDGER l => 1
         SIGN.MAKEUP s 2026-03-12 WITHIN 1 ON 2026-03-13 LEDGER l => ~streak: 4
         SIGN.FREEZE s 1 2026-03-13 LEDGER l => {added: 1, freezes: 1}
         SIGN.CALENDAR s FROM 2026-03-06 TO 2026-03-16 LEDGER l => SEESSEMFEE.
         SIGN.STATS s 2026-03-12 EXPIRY LEDGER l => ~maxrun: 4, maxrun_start: 2026-03-06, maxrun_end: 2026-03-12, freezes: 0, cards: 0, expires_at: 1773691200, due_at: 1773432000}
         SIGN.MAXRUN s LEDGER l => 4\nSIGN.HASRUN s 4 LEDGER l => 1\nSIGN.HAS30 s LEDGER l => 0
         SIGN.RUNS s LEDGER l => [[2026-03-06, 2026-03-12, 4]]
         SIGN.COUNT s FROM 2026-03-09 LEDGER l => 3\nSIGN.DAYS s TO 2026-03-09 LEDGER l => [2026-03-06, 2026-03-09]
         SIGN.CLAIM s c 4 2026-03-16 LEDGER l => 1\nSIGN.CLAIM s c 4 BYCOUNT FROM 2026-03-01 TO 2026-03-31 LEDGER l => 1
         SIGN.DEL s 2026-03-10 LEDGER l => 1\nSIGN.CLEAR s FROM 2026-03-09 LEDGER l => 2
         SIGN.INSPECT l => [SINCE, 2026-01-01, BASE, 1, TZ, Asia/Shanghai, DAYSTART, 04:00, GRACE, REST, SAT,SUN, GAP, 0, EXCUSE, 2026-03-11]",
    );
}

#[test]
fn a_layout_and_a_goal_are_inherited_too() {
    Server::start("").client().check(
        "SIGN.CHECKIN 2025:7 2025-12-27 LEDGER l LAYOUT %Y:* PER WEEK WEEKSTART SUN ATLEAST 2
         SIGN.CHECKIN 2025:7 2025-12-26 LEDGER l => ~streak: 1\nSIGN.CHECKIN 2025:7 2025-12-28 LEDGER l
         SIGN.CHECKIN 2026:7 2026-01-03 LEDGER l PER WEEK => ~streak: 2
         SIGN.INSPECT l => [LAYOUT, %Y:*, PER, WEEK, ATLEAST, 2, WEEKSTART, SUN]
         SIGN.FREEZE 2026:7 1 2026-01-03 LEDGER l => !ERR not supported with PER
         SIGN.RUNS 2026:7 OFFSETS LEDGER l => !ERR not supported with PER",
    );
}

#[test]
fn a_webhook_without_the_zone_spends_no_freeze() {
    // At any time, the date in one of these zones differs from that in UTC.
    for (zone, hours) in [("-12:00", -12), ("+14:00", 14)] {
        let (yesterday, server) = (iso((unix_seconds() + hours * 3600) / 86_400 - 1), Server::start(""));
        server.client().check(&format!(
            "SIGN.CHECKIN s {yesterday} LEDGER l SINCE 2020-01-01 TZ {zone}
             SIGN.FREEZE s 1 {yesterday} LEDGER l\nSIGN.FREEZE s 1 LEDGER l => {{added: 1, freezes: 2}}
             SIGN.CHECKIN s LEDGER l => ~streak: 2\nSIGN.STATS s LEDGER l => ~freezes: 2"
        ));
    }
}

#[test]
fn another_timeline_is_refused_unless_the_command_ignores_rules() {
    let server = Server::start("");
    let mut client = server.client();
    client.check(
        "SIGN.CHECKIN s:7:2026:9 2026-09-30 LEDGER l BASE 1 TZ +14:00
         SIGN.CHECKIN s:7:2026:10 2026-10-01 LEDGER l => ~streak: 2",
    );
    for key in ["s:8:2026:10", "gym:7:2026:10", "s:7:2026", "s:7:202610"] {
        let calls = ["CHECKIN _", "STREAK _", "FREEZE _ 1", "CLAIM _ l 1", "MAKEUP _ 2026-10-01 WITHIN 1 ON"];
        for call in calls.map(|call| call.replace('_', key)) {
            assert_refused(
                &mut client,
                &format!("SIGN.{call} 2026-10-02 LEDGER l => !ERR another timeline than '{key}'"),
            );
        }
    }
    client.check("SIGN.ADD off:7:2026 2026-01-01T12:00:00Z LEDGER l => 1\nGETBIT off:7:2026 0 => 1");
}

#[test]
fn in_a_cluster_a_command_that_ignores_rules_ignores_a_ledger_of_another_slot() {
    Cluster::start("").client_for("{off}").check("SIGN.ADD {off}:2026 2026-01-01 LEDGER l{b} => 1");
}

#[test]
fn another_since_base_or_layout_is_refused_with_the_stored_value() {
    let server = Server::start("");
    let mut client = server.client();
    client.check(
        "SIGN.CHECKIN a 2026-03-01 LEDGER la SINCE 2026-01-01\nSIGN.CHECKIN b:2026 2026-03-01 LEDGER lb
         SIGN.CHECKIN 2026:c 2026-03-01 LEDGER lc LAYOUT %Y:* BASE 1",
    );
    for command in ["CHECKIN", "ADD", "STREAK", "GET"] {
        let refusals = format!(
            "SIGN.{command} a 2026-03-02 LEDGER la SINCE 2020-01-01 => !ERR has SINCE 2026-01-01 and BASE 0
             SIGN.{command} a 2026-03-02 LEDGER la BASE 1 => !ERR has SINCE 2026-01-01 and BASE 0
             SIGN.{command} b:2026 2026-03-02 LEDGER lb SINCE 2026-01-01 => !ERR has no SINCE or LAYOUT
             SIGN.{command} b:2026 2026-03-02 LEDGER lb BASE 1 => !ERR and BASE 0
             SIGN.{command} 2026:c 2026-03-02 LEDGER lc LAYOUT %Y:c => !ERR has LAYOUT '%Y:*' and BASE 1
             SIGN.{command} 2026:c 2026-03-02 LEDGER lc BASE 0 => !ERR has LAYOUT '%Y:*' and BASE 1"
        );
        assert_refused(&mut client, &refusals);
    }
    client.check("SIGN.STREAK b:2026 2026-03-01 LEDGER lb LAYOUT b:%Y BASE 0 => 1");
}

#[test]
fn rebind_follows_a_timeline_to_a_new_name_or_layout() {
    Server::start("").client().check(
        "SIGN.FREEZE old 1 2026-03-01 LEDGER l:2026 SINCE 2026-01-01 BASE 1 GRACE\nSIGN.CHECKIN old 2026-03-01 LEDGER l:2026
         RENAME old new:2026
         SIGN.STREAK new:2026 2026-03-03 LEDGER l:2026 REBIND => 1
         SIGN.STREAK new:2026 2026-03-03 LEDGER l:2026 => !ERR another timeline
         SIGN.CHECKIN new:2026 2026-03-03 LEDGER l:2026 REBIND => ~streak: 2
         SIGN.INSPECT l:2026 => [SINCE, 2026-01-01, BASE, 1, GRACE]
         BITFIELD m:202603 SET u3 0 5
         SIGN.CHECKIN m:202603 2026-03-04 LEDGER l:2026 REBIND => ~streak: 3
         SIGN.INSPECT l:2026 => [GRACE]
         SIGN.CALENDAR m:202603 TO 2026-03-04 LEDGER l:2026 => SFSS
         SIGN.CHECKIN new:2026 2026-03-05 LEDGER l:2026 => !ERR another timeline
         BITFIELD life SET u4 0 11
         SIGN.FREEZE life 0 2026-03-04 LEDGER l:2026 REBIND SINCE 2026-03-01
         SIGN.CHECKIN life 2026-03-05 LEDGER l:2026 => ~streak: 4
         SIGN.CHECKIN a:202603 2026-03-01 LEDGER one BASE 1
         SIGN.CHECKIN b:2026 2026-03-02 LEDGER one REBIND => !ERR give the BASE of the new ones
         SIGN.CHECKIN b:2026 2026-03-02 REBIND => !ERR no effect without LEDGER",
    );
}

#[test]
fn another_unit_is_refused_in_a_write_and_is_its_own_question_in_a_read() {
    let server = Server::start("");
    on_every_kind_of_key(
        &mut server.client(),
        "",
        "LEDGER l",
        "SIGN.FREEZE KEY(2026-05-01) 9 2026-05-01 GRACE REST SAT => ~added: 9
         SIGN.CHECKIN ON(2026-05-01) => ~streak: 1
         SIGN.CHECKIN ON(2026-05-12) => ~streak: 2
         SIGN.CHECKIN ON(2026-05-13) PER WEEK => !ERR habit is PER DAY
         SIGN.MAKEUP ON(2026-05-11) WITHIN 1 ON 2026-05-12 PER MONTH => !ERR habit is PER DAY
         SIGN.STREAK ON(2026-05-13) PER DAY => 2
         SIGN.STREAK ON(2026-05-13) PER WEEK => 1
         SIGN.STREAK ON(2026-05-18) PER WEEK => 0
         SIGN.CLAIM KEY(2026-05-13) l 2 2026-05-13 PER WEEK => nil
         SIGN.CLAIM KEY(2026-05-13) l 2 2026-05-13 PER WEEK GAP 1 => 1",
    );
    on_every_kind_of_key(
        &mut server.client(),
        "2026-05-09",
        "LEDGER l",
        "SIGN.CHECKIN ON(2026-05-10) PER WEEK GAP 1 => ~streak: 1
         SIGN.CHECKIN ON(2026-05-12) WEEKSTART SUN => !ERR habit is PER WEEK WEEKSTART MON
         SIGN.CHECKIN ON(2026-05-12) PER DAY => !ERR habit is PER WEEK WEEKSTART MON
         SIGN.STREAK ON(2026-05-10) WEEKSTART SUN => 2
         SIGN.STREAK ON(2026-05-10) PER DAY => 2
         SIGN.STREAK ON(2026-05-11) PER DAY => 0
         SIGN.STREAK ON(2026-05-11) => 1",
    );
}

#[test]
fn a_gift_before_the_first_check_in_fixes_neither_the_unit_nor_the_layout() {
    Server::start("").client().check(
        "SIGN.FREEZE s:2025 1 2025-12-31 LEDGER l
         SIGN.CHECKIN s:2026 2026-01-01 LEDGER l BASE 1 PER MONTH\nSIGN.INSPECT l => [BASE, 1, PER, MONTH, ATLEAST, 1]
         SIGN.FREEZE 2025:7 1 2025-12-31 LEDGER other\nSIGN.CHECKIN 2026:7 2026-01-01 LEDGER other LAYOUT %Y:*
         SIGN.CHECKIN 2026:7 2026-01-03 LEDGER other => ~streak: 2",
    );
}

#[test]
fn earlier_days_keep_the_rules_that_they_had() {
    let server = Server::start("");
    on_every_kind_of_key(
        &mut server.client(),
        "2025-12-22..2025-12-24 2025-12-29..2025-12-31",
        "LEDGER l",
        "SIGN.CHECKIN ON(2026-01-05) PER WEEK ATLEAST 3 GRACE => ~streak: 2
         SIGN.CHECKIN ON(2026-01-06) => ~streak: 2
         SIGN.CHECKIN ON(2026-01-07) => ~streak: 3
         SIGN.STREAK ON(2026-01-11) ATLEAST 4 => 2
         SIGN.STREAK ON(2026-01-12) ATLEAST 4 => 3
         SIGN.CHECKIN ON(2026-01-06) ATLEAST 4 => ~streak: 2
         SIGN.CHECKIN ON(2026-01-08) => ~streak: 3",
    );
    on_every_kind_of_key(
        &mut server.client(),
        "2025-12-26 2025-12-30",
        "LEDGER l",
        "SIGN.CHECKIN ON(2026-01-01) REST SAT,SUN GAP 1 => ~streak: 3
         SIGN.CHECKIN ON(2026-01-02) REST NONE GAP 0 => ~streak: 4
         SIGN.STREAK ON(2026-01-03) => 0
         SIGN.CHECKIN ON(2026-01-05) => ~streak: 1
         SIGN.CHECKIN ON(2025-12-25) REST SAT,SUN => ~streak: 5
         SIGN.CALENDAR KEY(2026-01-01) FROM 2025-12-26 TO 2026-01-11 => SEE.S.SS..S....EE",
    );
}

#[test]
fn a_rule_that_the_ledger_has_never_had_applies_to_all_history() {
    on_every_kind_of_key(
        &mut Server::start("").client(),
        "2025-06-27 2025-06-30",
        "LEDGER l",
        "SIGN.CHECKIN ON(2025-07-02) => ~streak: 1
         SIGN.CHECKIN ON(2025-07-03) GAP 1 => ~streak: 3
         SIGN.CHECKIN ON(2025-07-04) REST SAT,SUN => ~streak: 5",
    );
}

#[test]
fn another_excuse_or_day_start_replaces_the_stored_one() {
    Server::start("").client().check(
        "SIGN.CHECKIN s:2026 2026-05-01 LEDGER l EXCUSE 2026-05-02 DAYSTART 04:00
         SIGN.CHECKIN s:2026 \"2026-05-04 03:00\" LEDGER l => {added: 1, day: 2026-05-03, streak: 2, freezes: 0}
         SIGN.CHECKIN s:2026 \"2026-05-04 03:00\" LEDGER l EXCUSE 2026-05-05 DAYSTART 02:00 => {added: 1, day: 2026-05-04, streak: 2, freezes: 0}
         SIGN.INSPECT l => [DAYSTART, 02:00, EXCUSE, 2026-05-05]
         SIGN.FREEZE s:2026 0 2026-05-04 LEDGER l EXCUSE ''\nSIGN.INSPECT l => [DAYSTART, 02:00]",
    );
}

#[test]
fn a_move_to_the_east_excuses_the_date_that_it_skips() {
    let (los_angeles, sydney) = ("TZ America/Los_Angeles", "TZ Australia/Sydney");
    for landing in ["2026-03-11T21:00:00Z", "2026-03-12T08:00"] {
        on_every_kind_of_key(
            &mut Server::start("").client(),
            "",
            "LEDGER l",
            &format!(
                "SIGN.CHECKIN KEY(2026-03-10) 2026-03-11T05:00:00Z {los_angeles} => {{added: 1, day: 2026-03-10, streak: 1, freezes: 0}}
                 SIGN.STREAK KEY(2026-03-12) {landing} {sydney} GRACE => 1
                 SIGN.STREAK ON(2026-03-12) {sydney} GRACE => 0
                 SIGN.CHECKIN KEY(2026-03-12) {landing} {sydney} => {{added: 1, day: 2026-03-12, streak: 2, freezes: 0}}
                 SIGN.CHECKIN KEY(2026-03-09) 2026-03-10T05:00:00Z {los_angeles} => {{added: 1, day: 2026-03-09, streak: 3, freezes: 0}}
                 SIGN.CHECKIN KEY(2026-03-13) 2026-03-12T21:00:00Z EXCUSE 2026-01-01 => {{added: 1, day: 2026-03-13, streak: 4, freezes: 0}}
                 SIGN.CHECKIN KEY(2026-03-12) 2026-03-13T05:00:00Z {los_angeles} => {{added: 0, day: 2026-03-12, streak: 4, freezes: 0}}
                 SIGN.CHECKIN KEY(2026-03-15) 2026-03-16T05:00:00Z => {{added: 1, day: 2026-03-15, streak: 1, freezes: 0}}
                 SIGN.CALENDAR KEY(2026-03-12) FROM 2026-03-09 TO 2026-03-15 => SSESS.S"
            ),
        );
    }
}

#[test]
fn a_move_excuses_the_same_dates_in_whatever_order_its_check_ins_arrive() {
    let (los_angeles, sydney) = ("TZ America/Los_Angeles", "TZ Australia/Sydney");
    let server = Server::start("");
    for (first, later, letters) in [
        (
            ("10T22:00", los_angeles),
            [("12T08:00", sydney), ("13T08:00", sydney), ("10T23:00", los_angeles)],
            "SESS",
        ),
        (
            ("10T09:00", "TZ UTC"),
            [("11T00:30", "TZ UTC"), ("11T23:00", "TZ Asia/Tokyo"), ("11T01:00", "TZ UTC")],
            "SS..",
        ),
    ] {
        for order in [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]] {
            let calls = [first].into_iter().chain(order.map(|at| later[at]));
            let calls =
                calls.map(|(time, zone)| format!("SIGN.CHECKIN s:2026 2026-03-{time} {zone} LEDGER l\n"));
            server.client().check(&format!(
                "FLUSHALL\n{}SIGN.CALENDAR s:2026 FROM 2026-03-10 TO 2026-03-13 LEDGER l => {letters}\nSIGN.INSPECT l => [{}]",
                calls.collect::<String>(),
                later[1].1.replace(' ', ", ")
            ));
        }
    }
}

#[test]
fn the_users_first_check_in_fixes_the_habit_and_otherwise_that_of_a_second_day() {
    Server::start("").client().check(
        "HINCRBY l cards 1\nSIGN.CHECKIN s:2026 2026-05-01 LEDGER l
         SIGN.CHECKIN s:2026 2026-05-02 LEDGER l PER WEEK => !ERR habit is PER DAY
         SIGN.FREEZE s:2026 1 2026-05-02 LEDGER l BASE 1 => !ERR and BASE 0
         SIGN.ADD a:202604 2026-04-30\nSIGN.CHECKIN a:202605 2026-05-04 LEDGER la
         SIGN.MAKEUP a:202605 2026-05-03 WITHIN 7 ON 2026-05-04 LEDGER la
         SIGN.CHECKIN a:202605 2026-05-05 LEDGER la PER WEEK ATLEAST 2 => ~streak: 2
         SIGN.ADD b:2026 2026-04-30\nSIGN.CHECKIN b:2026 2026-05-04 LEDGER lb\nSIGN.CHECKIN b:2026 2026-05-05 LEDGER lb
         SIGN.CHECKIN b:2026 2026-05-06 LEDGER lb PER WEEK => !ERR habit is PER DAY
         HDEL lb freezes\nSIGN.CHECKIN b:2026 2026-05-06 LEDGER lb PER WEEK => ~streak: 2",
    );
}

#[test]
fn a_ledger_that_has_had_only_gifts_belongs_to_their_user() {
    Server::start("").client().check(
        "SIGN.FREEZE s:1:202605 5 2026-05-02 LEDGER a
         SIGN.CHECKIN s:2:202605 2026-05-02 LEDGER a LAYOUT s:*:%Y%m => !ERR another timeline
         SIGN.FREEZE s:4242 5 2026-05-02 LEDGER b
         SIGN.CHECKIN s:4243 2026-05-02 LEDGER b SINCE 2026-01-01 => !ERR another timeline
         SIGN.FREEZE 2026:1 5 2026-05-02 LEDGER c
         SIGN.CHECKIN 2026:2 2026-05-02 LEDGER c LAYOUT %Y:* => !ERR another timeline",
    );
}

#[test]
fn a_plain_date_has_the_servers_instant_only_if_it_is_today() {
    // These zones are a whole day apart at any time.
    let today = (unix_seconds() + 12 * 3600) / 86_400;
    for (day, letters) in [(today, "SES"), (today - 5, "S.S")] {
        let (before, date) = (iso(day - 2), iso(day));
        Server::start("").client().check(&format!(
            "SIGN.CHECKIN s {before} LEDGER l SINCE 2020-01-01 TZ -12:00\nSIGN.CHECKIN s {date} LEDGER l TZ +12:00
             SIGN.CALENDAR s FROM {before} TO {date} LEDGER l => {letters}\nSIGN.INSPECT l => ~TZ, +12:00"
        ));
    }
}

#[test]
fn a_call_without_the_skip_key_is_refused() {
    let server = Server::start("");
    let mut client = server.client();
    client.check("SIGN.CHECKIN s:2026 2026-05-01 LEDGER l SKIP off:2026\nSIGN.INSPECT l => [SKIP]");
    for call in ["CHECKIN s:2026", "STREAK s:2026", "FREEZE s:2026 1", "CLAIM s:2026 l 1"] {
        assert_refused(&mut client, &format!("SIGN.{call} 2026-05-02 LEDGER l => !ERR give SKIP"));
    }
    client.check(
        "SIGN.GET s:2026 2026-05-01 LEDGER l => 1\nSIGN.STREAK s:2026 2026-05-01 LEDGER l PER WEEK => 1",
    );
}

#[test]
fn a_read_or_a_claim_answers_as_a_write_would_and_stores_nothing() {
    Server::start("").client().check(
        "SIGN.CHECKIN s:2026 2026-05-01 LEDGER l\nSIGN.CHECKIN s:2026 2026-05-04 LEDGER l
         SIGN.STREAK s:2026 2026-05-04 LEDGER l REST SAT,SUN => 2
         SIGN.CLAIM s:2026 l 2 2026-05-04 LEDGER l GAP 2 TZ +08:00 => 1
         SIGN.STREAK s:2026 2026-05-04 LEDGER l => 1\nSIGN.INSPECT l => []",
    );
}

#[test]
fn a_user_who_has_neither_key_is_empty_and_can_be_given_freezes() {
    let (server, yesterday) = (Server::start(""), iso(today() - 1));
    for key in ["sign:42", "sign:4242", "sign:{ann}"] {
        server.client().check(&format!(
            "FLUSHALL\nSIGN.STREAK {key} LEDGER l => 0\nSIGN.MAXRUN {key} LEDGER l => 0\nSIGN.GET {key} LEDGER l => 0
             SIGN.CALENDAR {key} FROM 2026-05-01 TO 2026-05-03 LEDGER l => ...\nSIGN.CALENDAR {key} FROM {yesterday} LEDGER l => ..
             SIGN.CLAIM {key} l 1 LEDGER l => nil\nSIGN.DAYS {key} LEDGER l => []\nDBSIZE => 0
             SIGN.FREEZE {key} 2 2026-05-01 LEDGER l => {{added: 2, freezes: 2}}
             SIGN.STATS {key} LEDGER l => ~streak: 0,\nSIGN.STATS {key} LEDGER l => ~freezes: 2,
             SIGN.CHECKIN {key} 2026-05-02 LEDGER l => !ERR\nSIGN.ADD {key} 2026-05-02 LEDGER l => !ERR
             SIGN.CHECKIN other 2026-05-02 LEDGER l SINCE 2026-01-01 => !ERR another timeline
             SIGN.CHECKIN {key} 2026-05-02 LEDGER l SINCE 2026-01-01\nSIGN.CHECKIN {key} 2026-05-05 LEDGER l => ~streak: 2
             DEL l\nSIGN.STREAK {key} LEDGER l => !ERR"
        ));
    }
}

#[test]
fn a_claim_uses_its_claims_hash_if_that_is_the_timelines_ledger() {
    Server::start("").client().check(
        "SIGN.FREEZE s 1 2026-05-01 LEDGER l SINCE 2026-01-01\nSIGN.CHECKIN s 2026-05-01 LEDGER l
         SIGN.CLAIM s l 1 2026-05-01 => 1\nSIGN.CHECKIN s 2026-05-03 LEDGER l
         SIGN.CLAIM s l 1 2026-05-03 => 0\nSIGN.CLAIM s l 2 2026-05-03 => 1
         SIGN.CLAIM s l 3 2026-05-03 SINCE 2026-01-02 => !ERR has SINCE 2026-01-01
         BITFIELD gym:2026 SET u3 120 5\nSIGN.CLAIM gym:2026 l 2 2026-05-03 AS gym => nil",
    );
}

#[test]
fn each_row_of_a_page_has_its_own_habit() {
    Server::start("").client().check(
        "SIGN.CHECKIN p:2026 2026-05-01 LEDGER l ROW 1 GAP 1 TZ +08:00\nSIGN.CHECKIN p:2026 2026-05-01 LEDGER l ROW 2 PER WEEK
         SIGN.CHECKIN p:2026 2026-05-03 LEDGER l ROW 1 => ~streak: 2\nSIGN.CHECKIN p:2026 2026-05-03 LEDGER l ROW 2 => ~streak: 1
         SIGN.INSPECT l ROW 1 => [TZ, +08:00, GAP, 1]\nSIGN.INSPECT l ROW 3 => []\nSIGN.INSPECT none ROW 3 => []
         SIGN.INSPECT l => !WRONGTYPE give ROW\nSIGN.INSPECT p:2026 ROW 1 => !WRONGTYPE",
    );
}
