//! `SIGN.COHORTSTORE` while no other client interferes. `cohorts.rs` compares its answers with the model.

use crate::support::{Cluster, ReplicationStream, Server, render};

/// A wall that is stored at once, and one that takes many slices.
const WALLS: &str = "SETBIT short 5 1\nSETBIT short 900 0\nSETBIT long 5 1\nSETBIT long 20000000 0";

#[test]
fn the_result_replaces_any_wall_and_reaches_replicas_and_the_aof() {
    replace_every_kind_of_wall(Server::assert_mirrors);
}

#[test]
#[ignore = "needs the `INFO keysizes` of Redis 8; `make test-all` runs it"]
fn redis_8_counts_the_size_of_a_result() {
    replace_every_kind_of_wall(Server::assert_mirrors_key_sizes);
}

/// Stores each kind of wall over each kind, and then calls `compare` with a replica and its primary.
fn replace_every_kind_of_wall(compare: fn(&Server, &Server)) {
    let (mut primary, replica) = Server::with_replica("appendonly yes\nappendfsync always");
    let mut client = primary.client();
    client.check(&format!("SELECT 3\n{WALLS}"));
    for (input, kind) in [("short", ""), ("long", ""), ("short", "PACKED"), ("long", "PACKED")] {
        for old in ["DEL d", "SET d xyz", "HSET d sign:wall packed:1:9 8 aa"] {
            let store = format!("SIGN.COHORTSTORE d 1 {input} ANY {kind}");
            let (stored, empty) = if kind.is_empty() {
                ("GET d => \x04", "TYPE d => string\nSTRLEN d => 0")
            } else {
                ("HLEN d => 2\nHGET d sign:wall => packed:1:1", "HGETALL d => {sign:wall: packed:1:0}")
            };
            client.check(&format!("DEL d\n{old}\n{store} => 1\nWAIT 1 0 => 1\n{stored}\nTTL d => -1"));
            replica.assert_mirrors(&primary);
            client.check(&format!(
                "PEXPIREAT d 4000000000000\n{store} EXCEPT 1 d => 0\n{empty}\nPEXPIRETIME d => 4000000000000
                 SIGN.COHORT 1 d ANY => 0\n{store} EX 500 => 1"
            ));
            assert!((400..=500).contains(&client.int("TTL d")));
            replica.assert_mirrors(&primary);
        }
    }
    let (digest, expiry) = (client.run("DEBUG DIGEST"), client.run("PEXPIRETIME d"));
    replica.client().check(&format!("SELECT 3\nPEXPIRETIME d => {expiry}"));
    compare(&replica, &primary);
    primary.configure("appendonly yes");
    primary.restart();
    primary.client().check(&format!("DEBUG DIGEST => {digest}\nSELECT 3\nPEXPIRETIME d => {expiry}"));
}

#[test]
fn watchers_and_subscribers_are_notified_of_a_store() {
    let server = Server::start("notify-keyspace-events KA");
    let (mut client, mut watcher, mut listener) =
        (server.client(), server.client(), server.client_speaking(2));
    client.check(WALLS);
    listener.run("SUBSCRIBE __keyspace@0__:d");
    for (store, events) in
        [("long ANY", "set"), ("long ANY PACKED EX 99", "del hset expire"), ("short ANY", "set expire")]
    {
        watcher.check("WATCH d");
        client.check(&format!("SIGN.COHORTSTORE d 1 {store}"));
        watcher.check("MULTI\nPING\nEXEC => nil");
        for event in events.split(' ') {
            assert_eq!(render(&listener.receive()), format!("[message, __keyspace@0__:d, {event}]"));
        }
    }
}

#[test]
fn it_runs_in_one_go_in_a_transaction_or_a_script() {
    let (primary, replica) = Server::with_replica("");
    primary.client().check(&format!(
        "{WALLS}\nMULTI\nSIGN.COHORTSTORE d 1 long ANY\nSIGN.ADD d 6\nSIGN.COHORTSTORE d 1 d ANY PACKED\nEXEC => [1, 1, 2]
         EVAL 'return redis.call(unpack(ARGV))' 0 SIGN.COHORTSTORE e 2 d long ALL => 1"
    ));
    replica.assert_mirrors(&primary);
}

#[test]
fn the_guard_checks_the_highest_id_before_a_string_is_made() {
    let server = Server::start("sign.guard-rules ruled=1000+0");
    let mut client = server.client();
    client.check(
        "HSET far sign:wall packed:1:0\nSIGN.ADD far 4294967295\nSETBIT sparse 9000000 1\nSET top 9000000",
    );
    client.check(
        "SIGN.COHORTSTORE d 1 far ANY => !SPARSE give PACKED
         SIGN.COHORTSTORE d 1 far ANY WATERMARK top => !SPARSE your watermark 9000000
         SIGN.COHORTSTORE d 1 far ANY PACKED WATERMARK top => !SPARSE
         SIGN.COHORTSTORE ruled 1 sparse ANY WATERMARK top => !SPARSE rule's watermark
         SIGN.COHORTSTORE ruled 1 sparse ANY PACKED => !SPARSE
         SIGN.COHORTSTORE top 1 sparse ANY WATERMARK top => !ERR two purposes
         EXISTS d ruled => 0
         SIGN.COHORTSTORE d 1 far ANY PACKED => 1
         SIGN.COHORTSTORE d 1 sparse ANY => 1
         SIGN.COHORTSTORE d 1 d ANY PACKED => 1
         SIGN.COHORTSTORE d 1 d ANY => !SPARSE learned
         SIGN.COHORTSTORE d 1 d ANY WATERMARK top => 1
         STRLEN d => 1125001",
    );
    assert!(client.stat("used_memory_peak") < 50 << 20);
    // A result that is dense enough passes the learned limit.
    client.set("dense", &[1; 400_000]);
    client.check("SIGN.COHORTSTORE d 1 dense ANY PACKED\nSIGN.COHORTSTORE d 1 d ANY => 400000");
}

#[test]
fn all_4295_million_ids_are_unpacked_where_a_watermark_allows_it() {
    Server::start("").client().check(
        "HSET w sign:wall packed:1:0\nSIGN.ADD w 4294967295\nSIGN.COHORTSTORE w 1 w ANY WATERMARK 4294967295 => 1
         STRLEN w => 536870912\nGETBIT w 4294967295 => 1\nSIGN.COHORTSTORE w 1 w ANY PACKED => 1
         SIGN.MEMBERS 4294000000 1 w ANY => [0, [4294967295]]",
    );
}

#[test]
fn an_id_past_the_highest_is_counted_but_not_stored() {
    Server::start("proto-max-bulk-len 1gb").client().check(
        "SETBIT w 4294967296 1\nSIGN.MEMBERS 4294000000 1 w ANY => [0, [4294967296]]
         SIGN.COHORTSTORE d 1 w ANY PACKED => !ERR past 4294967295\nEXISTS d => 0",
    );
}

#[test]
fn a_result_that_the_server_could_not_take_or_pass_on_is_refused() {
    Server::start("proto-max-bulk-len 1mb").client().check(
        "HSET w sign:wall packed:1:0\nSIGN.ADD w 8388608
         SIGN.COHORTSTORE w 1 w ANY WATERMARK 9000000 => !ERR proto-max-bulk-len
         SIGN.DEL w 8388608\nSIGN.ADD w 8388607\nSIGN.COHORTSTORE w 1 w ANY WATERMARK 9000000 => 1",
    );
    Server::start("rename-command UNLINK \"\"").client().check(&format!(
        "{WALLS}\nSIGN.COHORTSTORE long 1 long ANY PACKED => !ERR rename-command\nSIGN.COHORTSTORE d 1 long ANY => 1"
    ));
}

#[test]
fn a_store_never_costs_a_replica_its_link() {
    let primary = Server::start("client-output-buffer-limit replica 30mb 0 0\nrepl-backlog-size 1mb");
    let replica = Server::without_module("");
    replica.follow(&primary);
    let mut client = primary.client();
    client.check("SETBIT huge 260000000 1\nSETBIT large 100000000 1\nSIGN.COHORTSTORE d 1 huge ANY => !ERR output buffer");
    replica.assert_mirrors(&primary);

    let store = "SIGN.COHORTSTORE d 1 large ANY";
    client.check(&format!(
        "MULTI\n{store}\n{store}\n{store}\nEXEC => ~[1, 1, (error) ERR 'd' with the stores before it"
    ));
    replica.assert_mirrors(&primary);

    // This replica reads nothing until `take` is called.
    let mut laggard = ReplicationStream::of(&primary);
    let replies = client.run_all((0..6).map(|index| format!("SIGN.COHORTSTORE d{index} 1 large ANY")));
    assert!(replies[0] == "1" && replies[5].starts_with("(error) TRYAGAIN a replica"), "{replies:?}");
    laggard.take();
    replica.assert_mirrors(&primary);
    client.check("SIGN.COHORTSTORE d5 1 large ANY => 1");
    assert_eq!([client.stat("sync_full"), client.stat("sync_partial_ok")], [2, 0]);
}

#[test]
fn a_cluster_routes_by_the_destination_and_checks_the_walls() {
    for config in ["", "io-threads 2"] {
        let cluster = Cluster::of(2, 0, config);
        let (owner, other) = cluster.owner_and_other("{b}");
        owner.client().check(
            "SETBIT a{b} 20000000 1\nSIGN.COHORTSTORE d{b} 1 a{b} ANY => 1
             SIGN.COHORTSTORE d{b} 1 a{c} ANY MISSINGOK => !CROSSSLOT
             COMMAND GETKEYS SIGN.COHORTSTORE d 2 x y ANY AMONG 1 z => [d, x, y]",
        );
        other.client().check("SIGN.COHORTSTORE d{b} 1 a{b} ANY => !MOVED");
        owner.user("reader", "+@all %R~*").check("SIGN.COHORTSTORE d{b} 1 a{b} ANY => !NOPERM");
        owner.user("writer", "+@all %W~*").check("SIGN.COHORTSTORE d{b} 1 a{b} ANY => !NOPERM");
    }
}

#[test]
fn a_store_in_one_go_stops_at_maxmemory() {
    let server = Server::start("maxmemory 20mb");
    let mut client = server.client();
    client.check("HSET w sign:wall packed:1:0\nSIGN.ADD w 4000000000\nSETBIT d 3 1");
    let store = "SIGN.COHORTSTORE d 1 w ANY WATERMARK 4000000000";
    let error = client.run(store);
    assert!(error.starts_with("(error) OOM"), "{error}");
    client.check(&format!(
        "MULTI\n{store}\nEXEC => [{error}]\nEVAL 'return redis.call(unpack(ARGV))' 0 {store} => !OOM
         STRLEN d => 1\nMULTI\n{store} PACKED\nEXEC => [1]"
    ));
    assert!(client.stat("used_memory_peak") < 40 << 20);
}
