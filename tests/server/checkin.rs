//! `SIGN.CHECKIN`: one call that writes three keys or none.

use crate::dates::on_both_layouts;
use crate::support::model::{History, MONTHS, YEARS, day, iso, weekday};
use crate::support::{Cluster, Server};

const CALL: &str = "SIGN.CHECKIN s:2025 2025-01-01 WALL wall 7 RANK board ann WATERMARK 100";

#[test]
fn a_repeat_completes_what_is_missing_and_never_lowers_a_score() {
    let server = Server::start("");
    let mut client = server.client();
    client.check(&format!(
        "SIGN.ADD s:2024 2024-12-31
         {CALL} EX 500 => {{added: 1, day: 2025-01-01, streak: 2}}
         TTL wall => -1\nTTL board => -1\nDEL wall board => 2
         {CALL} => {{added: 0, day: 2025-01-01, streak: 2}}
         GETBIT wall 7 => 1\nZSCORE board ann => 2
         SIGN.CHECKIN s:2025 2025-01-05 RANK board ann => ~streak: 1\nZSCORE board ann => 2
         SIGN.CHECKIN s:2025 2025-01-07 BYCOUNT RANK board ann\nZSCORE board ann => 3
         SIGN.CHECKIN s:2025 2025-01-07 RANK board ann BYCOUNT\nZSCORE board ann => 3
         SIGN.CHECKIN s:2025 2025-01-01 ALONE => ~streak: 1
         SIGN.CHECKIN s:2025 5 => {{added: 1, day: 5, streak: 3}}
         SIGN.CHECKIN new 0 => {{added: 1, day: 0, streak: 1}}"
    ));
    assert!((1..=500).contains(&client.int("TTL s:2025")));
    let dirty = client.stat("rdb_changes_since_last_save");
    client.check(CALL);
    assert_eq!(client.stat("rdb_changes_since_last_save"), dirty);
    server.client_speaking(2).check(&format!("{CALL} => [added, 0, day, 2025-01-01, streak, 2]"));
}

#[test]
fn a_refusal_of_any_key_changes_nothing() {
    let server = Server::start("");
    let mut client = server.client();
    for key in ["s:2025", "wall", "board", "s:2024"] {
        client.check(&format!("LPUSH {key} x\n{CALL} => !WRONGTYPE '{key}'\nDBSIZE => 1\nFLUSHALL"));
        let others = ["s:2025", "wall", "board", "s:2024"]
            .map(|other| if other == key { "%R~x".into() } else { format!("~{other}") });
        server.user("app", &format!("+@all {}", others.join(" "))).check(&format!(
            "{CALL} => !NOPERM\nEVAL \"return redis.call(unpack(ARGV))\" 0 {CALL} => !{}\nDBSIZE => 0",
            if key == "s:2024" { "NOPERM" } else { "ERR" }
        ));
    }
    server.user("app", "+@all ~s:* ~board %R~wall").check(&format!("{CALL} => !NOPERM"));
    client.check(
        "SIGN.CHECKIN s:2025 2025-01-01 RANK board ann WALL wall 9999999 WATERMARK 100 => !SPARSE 'wall'
         SIGN.CHECKIN s 9999999 RANK board ann WALL wall 7 WATERMARK 99999999 => !SPARSE 's'
         SIGN.CHECKIN s 1 WALL wall 4294967296 WATERMARK 4294967296 => !ERR 512 MB
         SIGN.CHECKIN s 1 WALL wall 7 => !ERR needs WATERMARK
         SIGN.CHECKIN s 1 WALL wall ann WATERMARK 5 => !ERR WALL id
         SIGN.CHECKIN s 1 WALL s 7 WATERMARK 5 => !ERR two purposes
         SIGN.CHECKIN s 1 RANK board => !ERR RANK key member
         SIGN.CHECKIN s 1 BYCOUNT => !ERR without RANK
         SIGN.CHECKIN s:9000 9000-01-01 RANK board ann => !ERR future
         DBSIZE => 0
         CONFIG SET sign.guard-rules wall=10\nSIGN.CHECKIN s 1 WALL wall 7 => ~added: 1",
    );
    server.user("app", "+sign.checkin ~s:2025 ~wall ~board %R~s:2024").check(CALL);
}

#[test]
fn keys_behind_keywords_are_found_and_routed() {
    let cluster = Cluster::start("");
    let tricky = "SIGN.CHECKIN s:{b}:2025 2025-01-01 RANK r:{b} WALL WALL w:{b} 7 WATERMARK RANK{b}";
    Server::start("")
        .client()
        .check(&format!("COMMAND GETKEYS {tricky} => [s:{{b}}:2025, w:{{b}}, r:{{b}}]"));
    // A Valkey cluster may start I/O threads at any time, so there the module declares only the first key,
    // and checks the others itself.
    let further = if cluster.client_for("{b}").is_valkey() { "" } else { ", w:{b}, r:{b}" };
    cluster.client_for("{b}").check(&format!(
        "COMMAND GETKEYS {tricky} => [s:{{b}}:2025{further}]
         COMMAND GETKEYS SIGN.CLAIM k c 7 => [k, c]
         SIGN.CHECKIN s:{{b}}:2025 2025-01-01 RANK board ann => !CROSSSLOT\nDBSIZE => 0
         {tricky} => ~added: 1\nZSCORE r:{{b}} WALL => 1
         SIGN.CLAIM s:{{b}}:2025 c:{{b}} 1 2025-01-01 => 1"
    ));
    cluster.owner_and_other("{b}").1.client().check(&format!("{tricky} => !MOVED"));
    let migration = cluster.migrate_slot_of("{b}");
    migration.move_key("w:{b}");
    let reply = migration.source.client().run(&tricky.replace("01-01", "01-02"));
    assert!(reply.contains("TRYAGAIN") || reply.contains("ASK"), "{reply}");
    migration.finish();
    cluster.client_for("{b}").check("BITCOUNT s:{b}:2025 => 1");
}

#[test]
fn a_replica_and_the_aof_get_one_transaction() {
    let (primary, replica) = Server::with_replica("appendonly yes\nappendfsync always");
    let mut monitor = replica.client_speaking(2);
    monitor.check("MONITOR");
    primary.client().check(&format!("{CALL} EX 500"));
    let expected = ["MULTI", "SETBIT", "PEXPIREAT", "SETBIT", "ZADD", "EXEC"];
    let seen = std::iter::repeat_with(|| crate::support::render(&monitor.receive()));
    let names = seen.map(|line| line.split('"').nth(1).unwrap().to_uppercase());
    assert_eq!(names.filter(|name| name != "SELECT" && name != "PING").take(6).collect::<Vec<_>>(), expected);
    replica.assert_mirrors(&primary);
    let aof = std::fs::read_to_string(primary.path("appendonlydir/appendonly.aof.1.incr.aof")).unwrap();
    assert_eq!(aof.lines().filter(|line| expected.contains(line)).collect::<Vec<_>>(), expected);
}

#[test]
fn a_make_up_reports_the_joined_run() {
    let spans = "2025-03-01..2025-03-10 2025-03-12..2025-03-25";
    on_both_layouts(
        &mut Server::start("").client(),
        spans,
        "SIGN.CHECKIN KEY(2025-03-11) 2025-03-11 => ~streak: 25",
    );
}

#[test]
fn check_ins_in_any_order_match_the_model() {
    let (server, mut rng) = (Server::start(""), fastrand::Rng::with_seed(13));
    let mut client = server.client();
    for (shape, rest) in [(YEARS, ""), (MONTHS, ""), (YEARS, "REST SUN"), (MONTHS, "REST SUN")] {
        let (span, mut history, mut record) = (day("2023-10-01")..day("2024-04-01"), History::default(), 0);
        history.excused.extend(span.clone().filter(|&day| !rest.is_empty() && weekday(day) == "SUN"));
        for _ in 0..800 {
            let day = rng.i64(span.clone());
            let (added, streak) = (u8::from(history.signed.insert(day)), history.run_around(day).len());
            record = streak.max(record);
            client.check(&format!(
                "SIGN.CHECKIN {} {date} RANK board ann {rest} => {{added: {added}, day: {date}, streak: {streak}}}
                 ZSCORE board ann => {record}",
                shape.key("1", day),
                date = iso(day)
            ));
        }
        client.check("FLUSHALL");
    }
}

#[test]
fn a_wall_that_is_named_for_a_later_day_is_refused() {
    let server = Server::start("sign.guard-rules *all*=100");
    let mut client = server.client();
    let makeup = "SIGN.MAKEUP s:7:2026 2026-03-01 WITHIN 7 ON 2026-03-03 LEDGER l WALL";
    let checkin = "SIGN.CHECKIN s:7:2026 2026-03-01 WALL";
    for wall in ["all:20260303", "all:2026-03-03", "all:2026:3:3:{b7}", "all20270301", "all:202604"] {
        client.check(&format!(
            "{makeup} {wall} 7 => !ERR later date than 2026-03-01\n{checkin} {wall} 7 => !ERR SIGN.ADD"
        ));
    }
    client.check(&format!(
        "{makeup} all:20260302 7 => !ERR later date
         SIGN.CHECKIN s:7 59 SINCE 2026-01-01 WALL all:20260303 7 => !ERR later date than 2026-03-01
         DBSIZE => 0\n{checkin} all:20260302 7\nGETBIT all:20260302 7 => 1"
    ));
    for wall in [
        "all:20260301",
        "all:20260223",
        "all:202603",
        "all:2026-09",
        "all:2027",
        "all:209901",
        "20260309:all",
    ] {
        client.check(&format!("{makeup} {wall} 7\nGETBIT {wall} 7 => 1"));
    }
}
