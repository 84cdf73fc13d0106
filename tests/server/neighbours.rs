//! The module leaves other clients alone, and what the server reports about itself stays true.

use std::collections::BTreeSet;
use std::time::Duration;

use crate::support::{Client, Cluster, Server, render};

const LARGE_SCAN: &str = "SETBIT wall 80000000 1\nSIGN.COHORT 2 wall wall ALL => 1";

#[test]
fn after_a_scan_copy_and_move_leave_the_client_in_its_database() {
    let (primary, replica) = (Server::start(""), Server::start(""));
    replica.follow(&primary);
    let mut client = primary.client();
    client.check(LARGE_SCAN);
    replica.assert_mirrors(&primary);
    replica.client().check("SIGN.COHORT 2 wall wall ALL => 1");
    client.check(
        "SET a 1\nCOPY a a DB 3 => 1\nCLIENT INFO => ~db=0\nSET b 1
         MOVE a 4 => 1\nCLIENT INFO => ~db=0\nSET c 1\nDBSIZE => 3",
    );
    replica.assert_mirrors(&primary);
}

#[test]
fn a_scans_time_is_in_the_slow_log_and_the_command_statistics() {
    let server = Server::start("slowlog-log-slower-than 2000");
    let mut client = server.client();
    // No processor reads these 10 GB in 20 ms.
    client.check(&format!(
        "SETBIT w 80000000 1\nSLOWLOG RESET\nSIGN.COHORT 1024 {} ANY => 1",
        "w ".repeat(1024)
    ));
    let [calls, microseconds] = ["calls", "usec"].map(|field| client.command_stat("sign.cohort", field));
    assert!(calls == 1 && microseconds > 20_000, "{calls} calls in {microseconds} µs");
    client.check("SLOWLOG GET => ~SIGN.COHORT, 1024");
}

fn hits_and_misses(client: &mut Client) -> [i64; 2] {
    ["keyspace_hits", "keyspace_misses"].map(|field| client.stat(field))
}

/// Redis 8.6 itself counts a hit for each key that any module writes.
fn hits_for_writing(client: &mut Client, keys: i64) -> i64 {
    if client.redis_version() == (8, 6) { keys } else { 0 }
}

#[test]
fn only_the_keys_that_a_read_names_count_as_hits_and_misses() {
    let server =
        Server::start("sign.guard-rules \"ruled=missing other=present\"\nhz 100\nnotify-keyspace-events Em");
    let (mut client, mut listener) = (server.client(), server.client_speaking(2));
    listener.run("SUBSCRIBE __keyevent@0__:keymiss");
    client.check(
        "SET present 5\nSETBIT wall 80000000 1
         SIGN.ADD ruled 1 => 1\nSIGN.ADD free 1 WATERMARK missing => 1
         SIGN.CHECKIN s:2025-10 2025-10-01 SKIP skip:2025 WALL day 7 WATERMARK missing RANK board ann",
    );
    // The rules' counters are read on a timer.
    std::thread::sleep(Duration::from_millis(100));
    assert_eq!(hits_and_misses(&mut client), [hits_for_writing(&mut client, 5), 0]);
    client.check(
        "CONFIG RESETSTAT\nSIGN.STREAK s:2025-10 2025-10-01 => 1\nSIGN.COHORT 2 wall none ANY MISSINGOK => 1",
    );
    assert_eq!(hits_and_misses(&mut client), [2, 1]);
    assert_eq!(render(&listener.receive()), "[message, __keyevent@0__:keymiss, none]");
}

#[test]
fn checking_for_a_migration_counts_no_miss() {
    let cluster = Cluster::of(1, 0, "");
    let mut client = cluster.nodes[0].client();
    client.check("SIGN.CHECKIN s:{1}:2025 2025-01-01 RANK board{1} ann => ~streak: 1");
    // Redis 7.0 can't ask where keys are without running a command on them.
    let expected = if client.is_redis_7_0() { [0, 2] } else { [hits_for_writing(&mut client, 2), 0] };
    assert_eq!(hits_and_misses(&mut client), expected);
}

#[test]
fn raising_a_score_keeps_the_board_right() {
    raise_scores(Server::assert_mirrors);
}

#[test]
fn keys_that_grow_are_the_same_on_a_replica() {
    grow_keys(Server::assert_mirrors);
}

#[test]
#[ignore = "needs the `INFO keysizes` of Redis 8; `make test-all` runs it"]
fn redis_8_counts_the_size_of_a_board_whose_score_is_raised() {
    raise_scores(Server::assert_mirrors_key_sizes);
}

/// Redis 8.0 to 8.6 don't count the growth of a String through any module.
#[test]
#[ignore = "needs the `INFO keysizes` of Redis 8.8; `make test-all` runs it"]
fn redis_8_counts_the_sizes_of_keys_that_grow() {
    grow_keys(Server::assert_mirrors_key_sizes);
}

/// Raises scores on boards, and calls `compare` with a replica and its primary after each step.
fn raise_scores(compare: fn(&Server, &Server)) {
    let (primary, replica) = Server::with_replica("");
    let mut client = primary.client();
    for (user, score) in ["1", "0", "0.1", "-1e300", "-inf"].into_iter().enumerate() {
        client.check(&format!(
            "ZADD alone{user} {score} ann\nEXPIRE alone{user} 1000\nZADD shared {score} {user}
             SETBIT s{user} 0 1\nSETBIT s{user} 1 1
             SIGN.CHECKIN s{user} 2 RANK alone{user} ann\nSIGN.CHECKIN s{user} 2 RANK shared {user}
             ZSCORE alone{user} ann => 3\nZSCORE shared {user} => 3"
        ));
        let expiry = format!("PEXPIRETIME alone{user}");
        compare(&replica, &primary);
        assert_eq!(client.run(&expiry), replica.client().run(&expiry));
    }
}

/// Grows each kind of key, and calls `compare` with a replica and its primary after each step.
fn grow_keys(compare: fn(&Server, &Server)) {
    let (primary, replica) = Server::with_replica("");
    let mut client = primary.client();
    for day in 1..=12 {
        let date = format!("2025-{day:02}-{day:02}");
        client.check(&format!(
            "SIGN.CHECKIN s:2025 {date} WALL wall {} WATERMARK 9999 RANK board {day} EX 1000 LEDGER claims
             SIGN.ADD page:2025 {date} ROW {day}\nSIGN.LITEADD lite {day} {date}\nSIGN.ID next ids {day} REVERSE names
             SIGN.CLAIM s:2025 claims 1 {date} => 1\nSIGN.CLAIM page:2025 rows 1 {date} ROW {day} => 1",
            1 << day
        ));
        compare(&replica, &primary);
    }
}

fn commands_with_tip(client: &mut Client, tip: &str) -> BTreeSet<String> {
    let names = client.list("COMMAND LIST FILTERBY MODULE sign");
    names.into_iter().filter(|name| client.run(&format!("COMMAND INFO {name}")).contains(tip)).collect()
}

#[test]
fn tips_tell_clients_what_depends_on_the_clock_and_what_not_to_cache() {
    let server = Server::start("");
    let mut client = server.client();
    let named = |names: &str| names.split_whitespace().map(|name| format!("sign.{name}")).collect();
    let dated_reads = "get streak maxrun has30 hasrun count days runs calendar stats liteget";
    assert_eq!(
        commands_with_tip(&mut client, "dont_cache"),
        named(&format!(
            "{dated_reads} cohort members retention lifecycle actives histogram inspect aclprobe"
        ))
    );
    assert_eq!(
        commands_with_tip(&mut client, "nondeterministic_output"),
        named(&format!("{dated_reads} add del clear checkin claim freeze makeup liteadd"))
    );
}

#[test]
fn the_calls_that_the_docs_let_a_client_cache_are_invalidated() {
    let server = Server::start("");
    let mut writer = server.client();
    for (tracking, read, written) in [
        ("ON", "SIGN.STREAK s:2025 2025-01-01 ALONE", "s:2025"),
        ("ON BCAST PREFIX s:", "SIGN.STREAK s:2025 2025-01-01", "s:2024"),
    ] {
        let mut cacher = server.client();
        cacher.check(&format!("CLIENT TRACKING {tracking}\n{read}"));
        writer.check(&format!("SIGN.ADD {written} 0 => 1"));
        assert_eq!(render(&cacher.receive()), format!("[[{written}]]"));
    }
}
