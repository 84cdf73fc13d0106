//! What a write does besides changing bits: TTLs, WATCH, events, memory limits, replicas and the AOF.

use crate::support::{Server, render};

#[test]
fn ex_applies_only_to_a_new_key_and_a_ttl_is_kept() {
    let server = Server::start("");
    let mut client = server.client();
    client.check(
        "SIGN.ADD k 1 EX 1000\nSIGN.ADD k 5000 EX 5\nSIGN.DEL k 1\nSIGN.ADD old 1\nSIGN.ADD old 2 EX 5",
    );
    assert!((900..=1000).contains(&client.int("TTL k")));
    client.check(
        "TTL old => -1\nPEXPIRE k 1\nDEBUG SLEEP 0.01\nSIGN.COUNT k => 0\nSIGN.ADD k 5000 => 1\nTTL k => -1",
    );
}

#[test]
fn only_a_real_change_breaks_watch_or_dirties_the_server() {
    let server = Server::start("");
    let (mut watcher, mut writer) = (server.client(), server.client());
    writer.check("SIGN.ADD k 1");
    let dirty = writer.stat("rdb_changes_since_last_save");
    watcher.check("WATCH k");
    writer.check("SIGN.ADD k 1 => 0\nSIGN.DEL k 2 => 0\nSIGN.ADD k 999999999 => !SPARSE\nSIGN.MAXRUN k => 1");
    assert_eq!(writer.stat("rdb_changes_since_last_save"), dirty);
    watcher.check("MULTI\nSIGN.ADD k 2\nSIGN.STREAK k 2\nEXEC => [1, 2]");
    for change in ["SIGN.ADD k 3 => 1", "SIGN.DEL k 3 => 1"] {
        watcher.check("WATCH k");
        writer.check(change);
        watcher.check("MULTI\nPING\nEXEC => nil");
    }
}

#[test]
fn a_call_with_several_keys_breaks_watch_on_just_those_that_it_changes() {
    let server = Server::start("");
    let (mut watcher, mut writer) = (server.client(), server.client());
    // Each check-in repeats an earlier one with one more clause, so it changes only the key of that clause.
    let clauses = ["", "WALL wall 7 WATERMARK 9", "RANK board ann"];
    for (changed, name) in ["k", "wall", "board"].into_iter().enumerate() {
        for watched in ["k", "wall", "board"] {
            let call = |count: usize| format!("SIGN.CHECKIN k 1 {}", clauses[..count].join(" "));
            writer.check(&format!("FLUSHALL\n{}", if changed > 0 { call(changed) } else { String::new() }));
            watcher.check(&format!("WATCH {watched}"));
            writer.check(&call(changed + 1));
            watcher
                .check(&format!("MULTI\nPING\nEXEC => {}", if watched == name { "nil" } else { "[PONG]" }));
        }
    }
}

#[test]
fn writes_invalidate_client_caches_and_send_native_events() {
    let server = Server::start("notify-keyspace-events KA");
    let (mut listener, mut cacher) = (server.client_speaking(2), server.client());
    listener.run("SUBSCRIBE __keyspace@0__:k");
    cacher.check("CLIENT TRACKING ON\nSIGN.GET k 1 => 0");
    server.client().check("SIGN.ADD k 1 EX 100\nSIGN.ADD k 1\nSIGN.DEL k 1\nDEL k");
    assert_eq!(render(&cacher.receive()), "[[k]]");
    for event in ["setbit", "expire", "setbit", "del"] {
        assert_eq!(render(&listener.receive()), format!("[message, __keyspace@0__:k, {event}]"));
    }
}

#[test]
fn scripts_can_call_the_commands() {
    Server::start("").client().check(
        r#"EVAL "redis.call('SIGN.ADD', KEYS[1], 0); return redis.call('SIGN.STREAK', KEYS[1], 0)" 1 k => 1
           EVAL "return redis.call('SIGN.ADD', KEYS[1], 999999999)" 1 k => !SPARSE
           EVAL_RO "return redis.call('SIGN.ADD', KEYS[1], 5)" 1 k => !ERR read-only"#,
    );
}

#[test]
fn memory_and_size_limits_are_respected() {
    Server::start("proto-max-bulk-len 1mb").client().check(
        "SIGN.ADD k 8388607 WATERMARK 9000000 => 1
         SIGN.ADD k 8388608 => !SPARSE
         SIGN.ADD k 8388608 WATERMARK 9000000 => !ERR proto-max-bulk-len
         STRLEN k => 1048576
         CONFIG SET maxmemory 1
         SIGN.ADD k 1 => !OOM
         SIGN.COUNT k => 1
         SIGN.DEL k 8388607 => 1",
    );
}

#[test]
fn a_replica_and_the_aof_need_no_module() {
    let (mut primary, replica) = Server::with_replica("appendonly yes\nappendfsync always");
    let mut client = primary.client();
    client.check("SIGN.ADD a 3 EX 1000\nSIGN.ADD a 900\nSIGN.DEL a 3\nSELECT 2\nSIGN.ADD b 7\nSELECT 0");
    replica.assert_mirrors(&primary);
    let (digest, expiry) = (client.run("DEBUG DIGEST"), client.run("PEXPIRETIME a"));
    assert_eq!(replica.client().run("PEXPIRETIME a"), expiry);
    primary.configure("appendonly yes");
    primary.restart();
    primary
        .client()
        .check(&format!("DEBUG DIGEST => {digest}\nPEXPIRETIME a => {expiry}\nSIGN.GET a 1 => !ERR unknown"));
}

#[test]
fn a_write_that_could_not_be_replicated_is_refused() {
    Server::start("rename-command SETBIT \"\"")
        .client()
        .check("SIGN.ADD k 1 => !ERR rename-command\nDBSIZE => 0");
    Server::start("rename-command PEXPIREAT x")
        .client()
        .check("SIGN.ADD k 1 EX 5 => !ERR PEXPIREAT\nSIGN.ADD k 1 => 1");
}

#[test]
fn the_bitmap_format_is_pinned() {
    let server = Server::start("");
    let mut client = server.client();
    client.check("SIGN.ADD k 0\nSIGN.ADD k 9\nSIGN.ADD k 31");
    assert_eq!(client.get("k"), [0x80, 0x40, 0x00, 0x01]);
}
