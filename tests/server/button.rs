//! `REWARDS`, `EARN`, `REFILL` and `due_at`, case by case. `payouts` and `any_order` compare them with the model.

use crate::rules::on_every_kind_of_key;
use crate::support::model::{MONTHS, day, iso, today};
use crate::support::{Client, Server, at_once};

const LIFE: &str = "SINCE 2025-01-01 LEDGER l";

/// Checks in on each day of May 2026 in `days`, and returns all that was granted, without the year and the month.
fn press(client: &mut Client, days: impl IntoIterator<Item = i64>, clauses: &str) -> String {
    let grants = days.into_iter().map(|day_of_may| {
        let reply = client
            .expect(&format!("SIGN.CHECKIN s {} {LIFE} {clauses}", iso(day("2026-04-30") + day_of_may)), "~");
        reply.split(['[', ']']).nth(1).unwrap().replace("2026-05-", "")
    });
    grants.filter(|grants| !grants.is_empty()).collect::<Vec<_>>().join(", ")
}

#[test]
fn one_call_signs_earns_and_grants_and_a_retry_finds_its_grants() {
    let (server, habit) = (Server::start(""), "TZ Asia/Shanghai GRACE EARN 7 2 REWARDS 1:every,7:every,30");
    let mut client = server.client();
    press(&mut client, 1..7, habit);
    let grants = "[1:every@2026-05-07, 7:every@2026-05-07]";
    client.check(&format!(
        "SIGN.CHECKIN s 2026-05-07 LEDGER l => {{added: 1, day: 2026-05-07, streak: 7, freezes: 1, rewards: {grants}, earlier_rewards: []}}
         SIGN.CHECKIN s 2026-05-07 LEDGER l => {{added: 0, day: 2026-05-07, streak: 7, freezes: 1, rewards: [], earlier_rewards: {grants}}}
         SIGN.INSPECT l => [SINCE, 2025-01-01, TZ, Asia/Shanghai, GRACE, EARN, 7, 2, REWARDS, 1:every,7:every,30]
         SIGN.CHECKIN s 2026-06-06 LEDGER l REWARDS '' => ~rewards: [], earlier_rewards: []}}
         SIGN.CHECKIN s 2026-05-07 LEDGER l => ~earlier_rewards: {grants}
         SIGN.CHECKIN s 2026-06-07 LEDGER l\nSIGN.CHECKIN s 2026-05-07 LEDGER l => ~rewards: [], earlier_rewards: []}}"
    ));
    assert_eq!(
        server.client_speaking(2).run("SIGN.CHECKIN s 2026-06-08 LEDGER l REWARDS 3"),
        "[added, 1, day, 2026-06-08, streak, 3, freezes, 0, rewards, [3@2026-06-08], earlier_rewards, []]"
    );
}

#[test]
fn of_fifty_clients_that_click_together_one_gets_the_grants() {
    let server = Server::start("");
    let call = format!("SIGN.CHECKIN s 2026-05-01 {LIFE} REWARDS 1:every,1:once");
    let replies = at_once(&server, 50, |_, client| client.run(&call));
    let with = |lists: &str| replies.iter().filter(|reply| reply.ends_with(lists)).count();
    let grants = "[1:every@2026-05-01, 1:once@2026-05-01]";
    assert_eq!(with(&format!(" rewards: {grants}, earlier_rewards: []}}")), 1);
    assert_eq!(with(&format!(" rewards: [], earlier_rewards: {grants}}}")), 49);
}

#[test]
fn a_late_check_in_a_make_up_a_gift_or_an_excuse_pays_for_the_streak_that_it_joins() {
    for (fact, reply) in [
        ("CHECKIN ON(2026-06-01)", "rewards: [4:every@2026-06-01, 6@2026-06-01], earlier_rewards: []"),
        (
            "MAKEUP ON(2026-06-01) WITHIN 7 ON 2026-06-04",
            "rewards: [4:every@2026-06-01, 6@2026-06-01], earlier",
        ),
        ("FREEZE KEY(2026-06-01) 1 2026-06-01", "rewards: [4:every@2026-06-01, 6@2026-06-01], earlier"),
        ("CHECKIN ON(2026-06-04) EXCUSE 2026-06-01", "rewards: [4:every@2026-06-04, 6@2026-06-04], earlier"),
    ] {
        on_every_kind_of_key(
            &mut Server::start("").client(),
            "2026-05-29..2026-05-31 2026-06-02..2026-06-03",
            "LEDGER l REWARDS 4:every,6",
            &format!(
                "SIGN.CHECKIN ON(2026-06-04) => ~, rewards: []\nSIGN.{fact} => ~, {reply}\nSIGN.{fact} => ~, rewards: []"
            ),
        );
    }
}

#[test]
fn a_second_grant_for_one_day_is_numbered_even_months_later() {
    for (latest, earlier) in [("2026-05-04", "2:every@2026-05-03"), ("2026-09-01", "")] {
        Server::start("").client().check(&format!(
            "SIGN.CHECKIN s 2026-05-02 {LIFE} REWARDS 2:every\nSIGN.CHECKIN s 2026-05-04 {LIFE}
             SIGN.FREEZE s 1 2026-05-03 {LIFE} => ~ rewards: [2:every@2026-05-03]
             SIGN.CHECKIN s 2026-05-01 {LIFE}\nSIGN.CHECKIN s {latest} {LIFE}
             SIGN.CHECKIN s 2026-05-03 {LIFE} => ~ rewards: [2:every@2026-05-03#2], earlier_rewards: [{earlier}]"
        ));
    }
}

#[test]
fn what_a_split_streak_no_longer_earns_counts_against_the_next() {
    let server = Server::start("");
    let mut client = server.client();
    client.check(&format!("SIGN.FREEZE s 1 2026-05-01 TOKEN a {LIFE} REWARDS 4:every,4"));
    assert_eq!(press(&mut client, [1, 2, 4, 5], ""), "4:every@05, 4@05");
    client.check("SIGN.FREEZE s -1 2026-05-02 TOKEN a LEDGER l\nSIGN.STREAK s 2026-05-05 LEDGER l => 2");
    assert_eq!(press(&mut client, 6..12, ""), "4:every@11");
}

#[test]
fn a_joined_streak_keeps_its_milestones_and_the_next_streak_is_paid() {
    let server = Server::start("");
    let mut client = server.client();
    assert_eq!(press(&mut client, [1, 2, 4, 5], "REWARDS 2"), "2@02, 2@05");
    for token in ["a", "b"] {
        client.check(&format!(
            "SIGN.FREEZE s 1 2026-05-03 TOKEN {token} LEDGER l => ~ rewards: []
             SIGN.FREEZE s -1 2026-05-03 TOKEN {token} LEDGER l => ~ rewards: []"
        ));
    }
    assert_eq!(press(&mut client, [3, 8, 9], ""), "2@09");
}

#[test]
fn undoing_a_day_pays_nothing_again_and_clearing_a_streak_leaves_no_debt() {
    let server = Server::start("");
    let mut client = server.client();
    assert_eq!(press(&mut client, 1..4, "REWARDS 3:every,3,3:month"), "3:every@03, 3@03, 3:month@03");
    client.check("SIGN.DEL s 2026-05-01 LEDGER l => 1");
    assert_eq!(press(&mut client, [4, 1, 5, 6], ""), "3:every@06");
    client.check("SIGN.CLEAR s TO 2026-05-31 LEDGER l => 6");
    assert_eq!(press(&mut client, 7..10, ""), "3:every@09, 3@09");
}

#[test]
fn a_day_that_is_signed_again_gets_only_what_was_never_earned() {
    let server = Server::start("");
    let mut client = server.client();
    press(&mut client, 1..5, "REWARDS 1:every,5,5:every,5:once,5:month");
    client.check("SIGN.DEL s 2026-05-03 LEDGER l => 1");
    assert_eq!(press(&mut client, [5, 3], ""), "1:every@05, 5@03, 5:every@03, 5:once@03, 5:month@03");
    client.check("SIGN.CLEAR s TO 2026-05-31 LEDGER l => 5");
    assert_eq!(press(&mut client, 2..7, ""), "1:every@06");
}

#[test]
fn an_old_streak_that_has_lost_a_day_is_not_paid_again() {
    let server = Server::start("");
    let mut client = server.client();
    assert_eq!(press(&mut client, [1, 4, 5, 6, 7, 99], "REST SAT,SUN REWARDS 5:every,5"), "5:every@07, 5@07");
    client.check("SIGN.DEL s 2026-05-01 LEDGER l => 1");
    assert_eq!(press(&mut client, [8], ""), "");
}

#[test]
fn an_excused_day_pays_but_a_new_rule_or_an_added_day_does_not() {
    for (change, clauses, grants) in [
        ("SIGN.ADD s 2026-04-20 LEDGER l", "EXCUSE 2026-05-03", "4@05"),
        ("SIGN.ADD off 2026-05-03 LEDGER l SINCE 2025-01-01", "SKIP off", "4@05"),
        ("PING", "REST SUN", ""),
        ("SIGN.DEL s 2026-04-21 LEDGER l\nSIGN.ADD s 2026-05-03 LEDGER l", "SKIP off", ""),
    ] {
        let server = Server::start("");
        let mut client = server.client();
        press(&mut client, [-9, 1, 2, 4, 5], "REWARDS 4");
        client.check(change);
        assert_eq!(press(&mut client, [5], clauses), grants, "{change}");
    }
}

#[test]
fn a_change_to_a_final_day_moves_no_earned_freeze() {
    let server = Server::start("");
    let mut client = server.client();
    press(&mut client, (1..=62).filter(|day| ![21, 52].contains(day)), "EARN 30 2 REWARDS ,");
    client.check(
        "SIGN.STREAK s 2026-07-01 LEDGER l => 40\nSIGN.CHECKIN s 2026-05-21 LEDGER l => ~streak: 61, freezes: 0
         SIGN.ADD s 2226-01-01 FUTURE LEDGER l\nSIGN.CHECKIN s 2026-07-02 REFILL 1 LEDGER l => ~streak: 62, freezes: 1",
    );
}

#[test]
fn a_make_up_earns_a_freeze_on_the_last_open_day() {
    let server = Server::start("");
    let mut client = server.client();
    press(&mut client, (1..=34).filter(|&day| day != 3), "EARN 3 100 REWARDS ,");
    client.check("SIGN.MAKEUP s 2026-05-03 WITHIN 7 ON 2026-05-04 LEDGER l => ~freezes: 11,");
}

#[test]
fn a_reward_that_leaves_the_list_cannot_be_claimed_for_the_same_days() {
    let server = Server::start("");
    let mut client = server.client();
    press(&mut client, 1..4, "REWARDS 3,4,2:every,3:month");
    press(&mut client, [3], "REWARDS ,");
    client.check(
        "SIGN.CLAIM s l 3 2026-05-03 => 0\nSIGN.CLAIM s l 2 2026-05-03 EVERY => 0
         SIGN.CLAIM s l 3 BYCOUNT FROM 2026-05-01 TO 2026-05-31 => 0\nSIGN.CHECKIN s 2026-05-04 LEDGER l
         SIGN.CLAIM s l 4 2026-05-04 => 1\nSIGN.CLAIM s l 2 2026-05-04 EVERY => 1",
    );
}

#[test]
fn a_week_is_paid_once_whatever_happens_to_its_days_or_its_goal() {
    let server = Server::start("");
    let mut client = server.client();
    assert_eq!(press(&mut client, [4, 5], "PER WEEK ATLEAST 2 REWARDS 1:every"), "1:every@05");
    client.check("SIGN.DEL s 2026-05-04 LEDGER l => 1");
    assert_eq!(press(&mut client, [6, 11, 12], ""), "1:every@12");
    assert_eq!(press(&mut client, [13, 14, 18], "ATLEAST 4"), "");
    assert_eq!(press(&mut client, [19], "ATLEAST 1"), "1:every@19");
}

#[test]
fn a_streak_that_is_imported_from_a_counter_pays_only_for_what_comes_after_it() {
    for (options, key, clauses) in [
        ("--layout 'h:*:%Y%m'", "h:7:202605", ""),
        ("--layout 'h:*' --since 2025-01-01", "h:7", "SINCE 2025-01-01"),
    ] {
        let server = Server::start("");
        let import = format!(
            "printf '%s\\n' user,day,streak 7,2026-05-10,412 | sign-cli import {options} --streak-column streak -"
        );
        assert_eq!(server.shell(&import).status, 0);
        let habit = format!("{clauses} LEDGER l EARN 7 5 REWARDS 1:every,7:every,30,365:once");
        server.client().check(&format!(
            "SIGN.CHECKIN {key} 2026-05-10 {habit} => ~streak: 412, freezes: 0, rewards: [],
             SIGN.CHECKIN {key} 2026-05-11 {habit} => ~streak: 413, freezes: 1, rewards: [1:every@2026-05-11, 7:every@2026-05-11],
             SIGN.DEL {0} 2025-12-01 {habit} => 1\nSIGN.CHECKIN {0} 2025-12-01 {habit} => ~streak: 413, freezes: 1, rewards: [],",
            key.replace("202605", "202512")
        ));
    }
}

#[test]
fn once_is_not_paid_after_an_earlier_streak_or_claim_and_a_claim_not_after_it() {
    on_every_kind_of_key(
        &mut Server::start("").client(),
        "2023-02-27..2023-03-01 2026-05-01..2026-05-02",
        "LEDGER l",
        "HSET l FIELD(4) 1:2020-01-01 => 1
         SIGN.CHECKIN ON(2026-05-03) REWARDS 3:once,4:once,5:once => ~ rewards: [],
         SIGN.CHECKIN ON(2026-05-04) => ~ rewards: [],
         SIGN.CHECKIN ON(2026-05-05) => ~ rewards: [5:once@2026-05-05],
         SIGN.CHECKIN ON(2026-05-06) REWARDS , => ~ rewards: [],
         SIGN.CLAIM KEY(2026-05-06) l 5 2026-05-06 ONCE => 0",
    );
}

#[test]
fn a_claim_refuses_a_reward_that_check_ins_grant() {
    let server = Server::start("");
    let mut client = server.client();
    press(&mut client, 1..3, "REWARDS 1,2:every,2:once,2:month");
    let may = "BYCOUNT FROM 2026-05-01 TO 2026-05-31";
    for (claim, reply) in [
        ("l 1 2026-05-02", "!ERR REWARDS has 1,"),
        ("c 2 2026-05-02 EVERY LEDGER l", "!ERR REWARDS has 2:every"),
        ("l 2 2026-05-02 ONCE REWARDS ''", "!ERR REWARDS has 2:once"),
        (&format!("l 2 {may}"), "!ERR REWARDS has 2:month"),
        ("l 3 2026-05-02 REWARDS 3", "!ERR REWARDS has 3,"),
        ("l 1 2026-05-02 EVERY", "1"),
        ("l 1 2026-05-02 AS tapped", "1"),
        ("l 1 2026-05-02 PER WEEK", "1"),
        ("l 2 BYCOUNT FROM 2026-05-01 TO 2026-05-07", "1"),
    ] {
        client.check(&format!("SIGN.CLAIM s {claim} => {reply}"));
    }
}

#[test]
fn a_replica_shows_the_refill_of_a_user_who_has_been_away_since_last_month() {
    let (primary, replica) = (Server::start(""), Server::start(""));
    replica.follow(&primary);
    let (today, last_month) = (today(), MONTHS.period(MONTHS.period(today()).0 - 1).0);
    primary.client().check(&format!(
        "SIGN.CHECKIN s {} {LIFE} REFILL 2 => ~freezes: 2}}\nWAIT 1 0 => 1",
        iso(last_month)
    ));
    replica.client().check(&format!(
        "SIGN.STATS s LEDGER l => ~streak: 0,\nSIGN.STATS s LEDGER l => ~freezes: 2,
         SIGN.CALENDAR s TO {} FROM {} LEDGER l => SFF{}
         SIGN.STATS new LEDGER none REFILL 3 => ~freezes: 3,",
        iso(today),
        iso(last_month),
        ".".repeat((today - last_month - 2) as usize)
    ));
}

#[test]
fn earning_and_refills_count_from_their_day_or_from_a_ledgers_earliest_fact() {
    Server::start("").client().check(&format!(
        "SIGN.CHECKIN s 2026-05-06 {LIFE} REFILL 1 => ~freezes: 1}}
         SIGN.FREEZE s 0 2026-05-01 {LIFE}\nSIGN.CHECKIN s 2026-05-04 {LIFE} => ~streak: 2, freezes: 0}}
         SIGN.CHECKIN s 2026-05-07 {LIFE} EARN 1 5 => ~streak: 3, freezes: 1}}
         SIGN.CHECKIN s 2026-05-03 {LIFE} => ~streak: 4, freezes: 1}}
         SIGN.CHECKIN s 2026-05-08 {LIFE} EARN 0 0 REFILL 4 => ~freezes: 4}}
         SIGN.FREEZE s 1 2026-05-09 {LIFE} => {{added: 1, freezes: 5}}\nSIGN.CHECKIN s 2026-05-08 {LIFE} => ~freezes: 4}}
         SIGN.INSPECT l => [SINCE, 2025-01-01, REFILL, 4]
         SIGN.STREAK s 2226-01-01 LEDGER l => !ERR at most 100 years after"
    ));
}

#[test]
fn a_check_in_gives_the_time_at_which_the_current_streak_is_due() {
    let end_of = |date| (day(date) + 1) * 86_400 - 8 * 3600;
    let times = format!("expires_at: {}, due_at: {}}}", end_of("2026-06-03"), end_of("2026-06-02"));
    on_every_kind_of_key(
        &mut Server::start("").client(),
        "",
        "TZ Asia/Shanghai LEDGER l EARN 1 1 EXPIRY",
        &format!("SIGN.CHECKIN ON(2026-06-01) => ~{times}\nSIGN.CHECKIN ON(2026-05-20) => ~{times}"),
    );
    Server::start("").client().check(&format!(
        "SIGN.CHECKIN s:2026 2026-06-01 TZ +08 EXPIRY => {{added: 1, day: 2026-06-01, streak: 1, expires_at: {0}, due_at: {0}}}
         SIGN.CHECKIN s:2026 5 EXPIRY => !ERR EXPIRY needs dates",
        end_of("2026-06-02")
    ));
}

#[test]
fn a_tap_that_is_repeated_after_a_move_keeps_its_day() {
    let due_in_tokyo = (day("2026-05-04") + 1) * 86_400 - 9 * 3600;
    Server::start("").client().check(&format!(
        "SIGN.CHECKIN s 2026-05-01T20:00:00Z {LIFE} TZ Europe/Berlin REWARDS 1:every => ~day: 2026-05-01
         SIGN.CHECKIN s 2026-05-03T03:00:00Z LEDGER l TZ Asia/Tokyo => ~day: 2026-05-03
         SIGN.CHECKIN s 2026-05-01T20:00:00Z LEDGER l => ~added: 0, day: 2026-05-01
         SIGN.CHECKIN s 2026-05-01T20:00:00Z LEDGER l TZ Europe/Berlin EXPIRY => ~due_at: {due_in_tokyo}}}
         SIGN.CHECKIN s 2026-05-02T20:00:00Z LEDGER l => ~added: 0, day: 2026-05-03"
    ));
}

#[test]
fn a_new_user_has_an_empty_card_even_if_their_id_looks_like_a_period() {
    let server = Server::start("");
    for user in ["42", "1999", "2024", "202403"] {
        let keys = format!("sign:{user} LEDGER ledger:{user}");
        server.client().check(&format!(
            "SIGN.STATS {keys} => ~streak: 0,\nSIGN.FREEZE sign:{user} 1 LEDGER ledger:{user} => {{added: 1, freezes: 1}}
             SIGN.CHECKIN {keys} SINCE 2020-01-01 => ~streak: 1, freezes: 1"
        ));
    }
}

#[test]
fn a_gift_that_many_later_facts_make_final_still_comes_after_its_days_refill() {
    let server = Server::start("");
    let mut client = server.client();
    client.check(&format!("SIGN.FREEZE s 1 2026-05-01 {LIFE} REFILL 3 => {{added: 1, freezes: 4}}"));
    let replies =
        client.run_all([1, -1].repeat(130).iter().map(|n| format!("SIGN.FREEZE s {n} 2026-05-02 LEDGER l")));
    assert_eq!(replies.last().unwrap(), "{added: -1, freezes: 4}");
}

#[test]
fn bad_clauses_are_refused_and_change_nothing() {
    let server = Server::start("");
    let mut client = server.client();
    let too_many: Vec<_> = (1..=33).map(|n| n.to_string()).collect();
    for (clauses, error) in [
        ("REWARDS 7", "REWARDS has no effect without LEDGER"),
        ("EARN 7 2", "EARN has no effect without LEDGER"),
        ("REFILL 2", "REFILL has no effect without LEDGER"),
        ("LEDGER l REWARDS 7:weekly", "'7:weekly' is not a reward"),
        ("LEDGER l REWARDS every:7", "is not a reward"),
        ("LEDGER l REWARDS 7 30", "a list is one argument"),
        ("LEDGER REWARDS 7", "the value after LEDGER or TOKEN may be missing"),
        ("LEDGER l REWARDS 0", "from 1 to 36600"),
        ("LEDGER l REWARDS 32:month", "from 1 to 31"),
        ("LEDGER l REWARDS 7,07", "has 7 twice"),
        (&format!("LEDGER l REWARDS {}", too_many.join(",")), "32 rewards at most"),
        ("LEDGER l EARN 0 2", "EARN 0 0 ends it"),
        ("LEDGER l EARN 7 1001", "the most of EARN"),
        ("LEDGER l REFILL -1", "REFILL must be"),
        ("LEDGER l REFILL 1 PER WEEK", "not supported with PER"),
    ] {
        client.check(&format!("SIGN.CHECKIN s:2026 2026-05-01 {clauses} => !ERR {error}\nDBSIZE => 0"));
    }
    client.check(
        "HSET l cards 1\nEXPIRE l 100\nSIGN.CHECKIN s:2026 2026-05-01 LEDGER l REWARDS 1 => !ERR expires before the timeline
         PERSIST l\nHSET l seen x\nSIGN.CHECKIN s:2026 2026-05-01 LEDGER l REWARDS 1 => !ERR field 'seen'\nEXISTS s:2026 => 0",
    );
}
