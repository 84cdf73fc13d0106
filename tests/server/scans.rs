//! What may happen to a scan while it yields.

use crate::support::{Client, Cluster, Server, module_path, pack, render, wait_until};

const SLOW: &str = "sign.scan-budget-us 10\nsign.scan-yield always";
const FILL: &str = "SETBIT a{b} 39999999 1\nSETBIT b{b} 39999999 1";

fn question() -> String {
    format!("SIGN.COHORT 1024 {} ANY", "a{b} b{b} ".repeat(512))
}

/// Starts a scan that takes many slices, runs `meanwhile` as a transcript during it, and gives the scan's client.
fn during_a_scan(server: &Server, meanwhile: &str) -> Client {
    let mut other = server.client();
    // On a busy machine a scan may end before the other client gets its turn, and is then started again.
    for _ in 0..50 {
        let mut scanner = server.client();
        let id = scanner.run("CLIENT ID");
        scanner.send(&pack(&question()));
        if (0..100).any(|_| other.run("INFO sign").contains("scans_running:1")) {
            other.check(&meanwhile.replace("SCANNER", &id));
            return scanner;
        }
        scanner.receive();
    }
    panic!("the scan never yielded");
}

#[track_caller]
fn assert_outcome(server: &Server, meanwhile: &str, expected: &str) {
    let reply = render(&during_a_scan(server, meanwhile).receive());
    assert!(reply.starts_with(expected), "after {meanwhile}: {reply}");
}

#[test]
fn a_wall_that_vanishes_or_shrinks_gives_tryagain() {
    let server = Server::start(SLOW);
    let mut client = server.client();
    let at_once = |first: &str| format!("MULTI\n{first}\n{FILL}\nEXEC");
    for change in [
        "DEL b{b}".into(),
        "PEXPIRE b{b} 1\nDEBUG SLEEP 0.01".into(),
        "SET b{b} short".into(),
        "BITOP NOT b{b} a{b}".into(),
        at_once("SET b{b} x"),
        "SETBIT long{b} 50000000 1\nBITOP OR b{b} long{b}".into(),
        "SADD s x\nSUNIONSTORE b{b} s".into(),
        "MOVE b{b} 1".into(),
        "DEBUG RELOAD".into(),
        "DEBUG RELOAD MERGE NOFLUSH".into(),
        at_once("UNLINK b{b}"),
        at_once("GETDEL b{b}"),
        at_once("MSET b{b} x"),
        at_once("SETEX b{b} 100 x"),
        at_once("EXPIRE b{b} 0"),
        at_once("SET c{b} x\nCOPY c{b} b{b} REPLACE"),
        at_once("SORT none{b} STORE b{b}"),
        at_once("MOVE b{b} 1"),
        at_once("RENAME b{b} c{b}"),
        format!("PEXPIRE b{{b}} 1\nDEBUG SLEEP 0.002\n{FILL}"),
        format!("CONFIG SET maxmemory-policy allkeys-random maxmemory 1\nCONFIG SET maxmemory 0\n{FILL}"),
        at_once("RENAME a{b} b{b}"),
        at_once("FLUSHALL"),
        at_once("FLUSHDB ASYNC"),
        at_once("SWAPDB 1 0"),
    ] {
        client.check(&format!("FLUSHALL\n{FILL}"));
        assert_outcome(&server, &change, "(error) TRYAGAIN");
    }
}

#[test]
fn other_changes_leave_the_count_whole() {
    let server = Server::start(SLOW);
    server.client().check(FILL);
    let harmless = "SIGN.DEL a{b} 39999999\nEXPIRE a{b} 1000\nPERSIST a{b}\nSELECT 1\nSET a{b} x\nDEL a{b}\nFLUSHDB\nSWAPDB 1 2";
    assert_outcome(&server, harmless, "1");
    assert_outcome(&server, "CLIENT UNBLOCK SCANNER => 0\nMODULE UNLOAD sign => !ERR", "1");
    assert_outcome(&server, "SETBIT b{b} 80000000 0", "1");
    assert_outcome(
        &server,
        "SETRANGE b{b} 0 \"\"\nAPPEND b{b} x\nBITFIELD b{b} SET u1 0 0\nGETEX b{b} EX 999",
        "1",
    );
    if server.client().unload() {
        server.client().check(&format!("DEL b{{b}}\nMODULE LOAD {:?}\n{FILL}", module_path()));
    }
    assert_outcome(&server, &format!("MULTI\nDEL b{{b}}\n{FILL}\nEXEC"), "(error) TRYAGAIN");
}

#[test]
fn a_loss_ends_every_scan_that_began_before_it_and_no_later_one() {
    let server = Server::start(SLOW);
    let (mut client, mut earlier) = (server.client(), [(); 3].map(|()| server.client()));
    client.check(FILL);
    earlier.iter_mut().for_each(|scanner| scanner.send(&pack(&question())));
    wait_until("the scans run", || client.stat("sign_scans_running") == 3);
    let change_and_ask = format!("DEL b{{b}}\n{FILL}\n{}", question());
    assert_eq!(client.run_all(change_and_ask.lines().map(String::from)).pop().unwrap(), "1");
    for mut scanner in earlier {
        assert!(render(&scanner.receive()).starts_with("(error) TRYAGAIN 'b{b}'"));
    }
}

#[test]
fn a_scan_that_begins_right_after_a_reload_still_notices_a_lost_wall() {
    let server = Server::start(&format!("{SLOW}\nsign.guard-rules other=counter"));
    let (mut client, mut later) = (server.client(), server.client());
    client.check(FILL);
    let mut earlier = during_a_scan(&server, "");
    later.send(&[pack("DEBUG RELOAD MERGE NOFLUSH"), pack(&question())].concat());
    assert!(render(&earlier.receive()).starts_with("(error) TRYAGAIN"));
    client.check(&format!("MULTI\nDEL b{{b}}\n{FILL}\nEXEC"));
    assert_eq!(render(&later.receive()), "OK");
    assert!(render(&later.receive()).starts_with("(error) TRYAGAIN 'b{b}'"));
}

#[test]
fn a_scan_gets_a_share_of_long_turns() {
    let server = Server::start(SLOW);
    let (mut scanner, mut hog) = (server.client(), server.client());
    hog.check(FILL);
    scanner.send(&pack(&question()));
    wait_until("the scan runs", || hog.stat("sign_scans_running") == 1);
    // The scan has 5,000 tiles. If it got only its budget, one tile after each sleep, this wait would time out.
    wait_until("the scan ends", || {
        hog.check("DEBUG SLEEP 0.1");
        hog.stat("sign_scans_running") == 0
    });
    assert_eq!(render(&scanner.receive()), "1");
}

#[test]
fn clients_that_leave_cost_nothing_afterwards() {
    let server = Server::start(SLOW);
    let mut client = server.client();
    client.check(FILL);
    let mut memory_after = |scans| {
        for kill in ["", "CLIENT KILL ID SCANNER => 1"].repeat(scans) {
            drop(during_a_scan(&server, kill));
            wait_until("the scan is dropped", || client.stat("sign_scans_running") == 0);
        }
        wait_until("the clients are gone", || client.stat("connected_clients") == 1);
        client.stat("used_memory")
    };
    let (before, after) = (memory_after(5), memory_after(50));
    // A leaked job would hold 16 KB.
    assert!(after - before < 400_000, "{before} grew to {after}");
    client.unload();
}

#[test]
fn scans_run_together_in_any_database_and_in_one_go_where_they_must() {
    let server = Server::start("sign.scan-yield always");
    let mut clients: Vec<_> = (0..8).map(|_| server.client()).collect();
    for (database, client) in clients.iter_mut().enumerate() {
        client.check(&format!("SELECT {database}\n{FILL}\nSETBIT a{{b}} 0 {}", database % 2));
    }
    clients.iter_mut().for_each(|client| client.send(&[pack(&question()), pack("PING")].concat()));
    for (database, client) in clients.iter_mut().enumerate() {
        assert_eq!(
            [client.receive(), client.receive()].map(|reply| render(&reply)),
            [&format!("{}", 1 + database % 2), "PONG"]
        );
    }
    let question = question();
    clients[0].check(&format!(
        "MULTI\n{question}\nEXEC => [1]\nEVAL_RO 'return redis.call(unpack(ARGV))' 0 {question} => 1"
    ));
}

#[test]
fn a_long_pipeline_behind_a_scan_is_answered() {
    let server = Server::start("");
    let mut client = server.client();
    client.check(FILL);
    let calls = [question()].into_iter().chain(vec!["SIGN.GET a{b} 39999999".into(); 500]);
    assert_eq!(client.run_all(calls), ["1"; 501]);
    let version: Vec<u32> =
        client.info("valkey_version").split('.').filter_map(|part| part.parse().ok()).collect();
    let has_the_bug = (vec![9]..vec![9, 1, 2]).contains(&version);
    assert_eq!(server.log().contains("move to Valkey 9.1.2"), has_the_bug);
    if !has_the_bug {
        assert_outcome(&server, "PING", "1");
    }
}

#[test]
fn a_replica_scans_and_a_failover_ends_the_primarys_scan() {
    let (primary, replica) = (Server::start(SLOW), Server::start(SLOW));
    primary.client().check(FILL);
    replica.follow(&primary);
    assert_outcome(&replica, "REPLICAOF NO ONE", "1");
    assert_outcome(&primary, &format!("REPLICAOF 127.0.0.1 {}", replica.port), "(error) UNBLOCKED");
    wait_until("the scan is dropped", || {
        primary.client().try_run("INFO sign").is_some_and(|info| info.contains("scans_running:0"))
    });
}

#[test]
fn a_wall_that_migrates_gives_tryagain() {
    let cluster = Cluster::start(SLOW);
    cluster.client_for("{b}").check(FILL);
    let migration = cluster.migrate_slot_of("{b}");
    let migrate = format!("MIGRATE 127.0.0.1 {} b{{b}} 0 60000", migration.target.port);
    assert_outcome(migration.source, &migrate, "(error) TRYAGAIN");
}

#[test]
fn a_packed_wall_may_change_in_place_but_not_be_replaced() {
    let server = Server::start(SLOW);
    let mut client = server.client();
    let pack_it = "SIGN.COHORTSTORE b{b} 1 b{b} ANY PACKED";
    for (change, expected) in [
        ("SIGN.ADD b{b} 80000000\nSIGN.DEL b{b} 39999999\nEXPIRE b{b} 1000", "1"),
        (&format!("MULTI\n{pack_it}\nEXEC"), "(error) TRYAGAIN"),
        ("MULTI\nHDEL b{b} sign:wall 610\nHSET b{b} sign:wall packed:1:0\nEXEC", "(error) TRYAGAIN"),
        ("SET b{b} x", "(error) TRYAGAIN"),
    ] {
        client.check(&format!("FLUSHALL\n{FILL}\n{pack_it}"));
        assert_outcome(&server, change, expected);
    }
}
