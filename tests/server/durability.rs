//! Claims, ledgers and IDs are never written to a Hash that the server may evict, or that expires before its timeline.

use crate::support::{Client, Server};

const CALLS: [&str; 4] = [
    "SIGN.CLAIM s:7:2026 h 1 2026-03-02 ONCE",
    "SIGN.CLAIM s:7:2026 claims 1 2026-03-02 LEDGER h",
    "SIGN.FREEZE s:7:2026 1 2026-03-02 LEDGER h",
    "SIGN.MAKEUP s:7:2026 2026-03-01 WITHIN 7 ON 2026-03-02 LEDGER h",
];

/// Runs each call on fresh keys, after `setup`. With `refusal`, each must fail with that text and change nothing.
#[track_caller]
fn assert_calls(client: &mut Client, setup: &str, refusal: Option<&str>) {
    for call in CALLS {
        client
            .check(&format!("FLUSHALL\nSIGN.CHECKIN s:7:2026 2026-03-02 LEDGER h\nHSET h cards 1\n{setup}"));
        let digest = client.run("DEBUG DIGEST");
        client.check(&refusal.map_or(call.into(), |text| format!("{call} => !ERR {text}")));
        assert_eq!(client.run("DEBUG DIGEST") == digest, refusal.is_some(), "{call} after {setup}");
    }
}

#[test]
fn a_policy_that_may_evict_the_hash_is_refused_whenever_it_is_set() {
    let server = Server::start("maxmemory 100mb\nmaxmemory-policy allkeys-lru");
    let (mut client, refusal) = (server.client(), Some("sign.allow-eviction yes"));
    assert_calls(&mut client, "", refusal);
    assert_calls(&mut client, "CONFIG SET maxmemory-policy volatile-lru", None);
    assert_calls(&mut client, "EXPIRE s:7:2026 100\nEXPIRE h 500", refusal);
    assert_calls(&mut client, "CONFIG SET maxmemory-policy allkeys-random", refusal);
    assert_calls(&mut client, "CONFIG SET maxmemory 0", None);
    assert_calls(&mut client, "CONFIG SET maxmemory 100mb sign.allow-eviction yes", None);
    client.check(
        "SIGN.ID next ids ann => 1\nCONFIG SET sign.allow-eviction no
         SIGN.ID next ids ann => 1\nSIGN.ID next ids bob => !ERR may evict 'ids'
         SIGN.CHECKIN s:7:2026 2026-03-03 LEDGER h => ~added: 1",
    );
}

#[test]
fn a_hash_that_expires_before_its_timeline_is_refused() {
    let server = Server::start("sign.allow-eviction yes");
    let (mut client, refusal) = (server.client(), Some("'h' expires before the timeline 's:7:2026'"));
    assert_calls(&mut client, "EXPIRE h 500", refusal);
    assert_calls(&mut client, "EXPIRE h 500\nEXPIRE s:7:2026 600", refusal);
    assert_calls(&mut client, "EXPIRE h 500\nEXPIRE s:7:2026 500", None);
    assert_calls(&mut client, "EXPIRE s:7:2026 500", None);
    let makeup = "SIGN.MAKEUP new:2026 2026-03-01 WITHIN 7 ON 2026-03-02 LEDGER h";
    client.check(&format!(
        "HDEL h freezes days\nEXPIRE h 500\n{makeup} => !ERR PERSIST\n{makeup} EX 600 => !ERR PERSIST\n{makeup} EX 400 => ~added"
    ));
}
