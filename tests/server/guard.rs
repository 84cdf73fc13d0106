//! The guard on the module's own writes.

use crate::support::Server;

#[test]
fn one_huge_offset_allocates_nothing() {
    let server = Server::start("maxmemory 10mb");
    let mut client = server.client();
    client.check(
        "SIGN.ADD sign:1001 100000000 => !SPARSE offset 100000000 is past the limit 1048576
         SIGN.ADD sign:1001 2492506210 => !SPARSE would take 311563277 bytes
         SIGN.ADD sign:7 20210101 => !SPARSE
         SIGN.ADD edge 1048577 => !SPARSE WATERMARK",
    );
    for user in 1..=10 {
        let offset = crc32fast::hash(format!("user_{user:03}").as_bytes());
        client.check(&format!("SIGN.ADD wall {offset} => !SPARSE"));
    }
    client.check("DBSIZE => 0\nSIGN.ADD edge 1048576 => 1");
    assert!(client.stat("used_memory_peak") < 5 << 20);
}

#[test]
fn five_million_ascending_ids_are_accepted() {
    let server = Server::start("");
    let mut client = server.client();
    let added = client
        .eval("local n = 0 for id = 0, 4999999 do n = n + redis.call('SIGN.ADD', 'wall', id) end return n");
    assert_eq!(added, "5000000");
    client.check("BITCOUNT wall => 5000000\nSIGN.ADD wall 6048577 => !SPARSE\nSIGN.ADD wall 6048576 => 1");
}

#[test]
fn a_declared_watermark_is_a_ceiling() {
    Server::start("sign.guard-slack 10").client().check(
        "SIGN.ADD wall 5000011 WATERMARK 5000000 => !SPARSE limit 5000010
         SIGN.ADD wall 5000010 WATERMARK 5000000 => 1
         SIGN.ADD wall 5000009 WATERMARK 0 => 1
         SIGN.ADD wall 5000016 WATERMARK 0 => !SPARSE limit 10
         SIGN.ADD other 11 WATERMARK next => !SPARSE limit 10
         SET next 100
         SIGN.ADD other 110 WATERMARK next => 1
         SET next many
         SIGN.ADD other 120 WATERMARK next => !ERR must hold an integer
         CONFIG SET sign.guard-slack -1 => !ERR
         CONFIG SET sign.guard-slack 500
         SIGN.ADD third 500 => 1",
    );
}

#[test]
fn a_counter_needs_read_permission_from_a_selector_that_allows_the_read() {
    let server = Server::start("");
    let call = "SIGN.ADD sign:wall 5 WATERMARK other:next";
    server.user("a", "+@all ~sign:*").check(&format!(
        "{call} => !NOPERM 'other:next'
         EVAL \"return redis.call('SIGN.ADD', 'sign:wall', 5, 'WATERMARK', 'other:next')\" 0 => !NOPERM
         ACL LOG => ~other:next"
    ));
    server.user("b", "'(+sign.add ~sign:*)' '(+ttl ~other:*)'").check(&format!("{call} => !NOPERM"));
    server.user("c", "+sign.add +get ~sign:* %R~other:*").check(&format!("{call} => 1"));
}

fn fnv1a(name: &[u8]) -> u32 {
    name.iter().fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
}

#[test]
fn a_million_hashed_ids_stay_within_the_bound() {
    let server = Server::start("sign.guard-rules native:*=1000000");
    let mut client = server.client_speaking(2);
    for (hash, name) in [(fnv1a as fn(&[u8]) -> u32, "fnv"), (crc32fast::hash, "crc")] {
        let offsets = || (0..1_000_000).map(|user| hash(format!("user_{user}").as_bytes()));
        client.run_all(offsets().map(|offset| format!("SIGN.ADD {name} {offset}")));
        client.run_all(offsets().map(|offset| format!("SETBIT native:{name} {offset} 1")));
        let bits = client.int(&format!("BITCOUNT {name}"));
        assert!(bits > 0 && client.int(&format!("STRLEN {name}")) <= 1_048_576 / 8 + 8192 + 32 * bits);
        assert!((1..=2_048_576 / 8 + 1).contains(&client.int(&format!("STRLEN native:{name}"))));
    }
    assert!(
        client.stat("sign_refused_learned") > 1_990_000 && client.stat("sign_refused_native") > 1_990_000
    );
    assert!(client.stat("used_memory_peak") < 10 << 20);
}

#[test]
fn a_million_names_through_sign_id_make_a_small_wall() {
    let server = Server::start("sign.guard-rules wall=uid+0");
    let mut client = server.client();
    let sign = |users| {
        format!(
            "for n = 1, {users} do redis.call('SETBIT', 'wall', redis.call('SIGN.ID', 'uid', 'ids', 'user_' .. n), 1) end"
        )
    };
    client.eval(&sign(10));
    client.check("STRLEN wall => 2");
    client.eval(&sign(1_000_000));
    client.check("STRLEN wall => 125001\nBITCOUNT wall => 1000000");
}

#[test]
fn inspect_finds_keys_that_are_already_sparse() {
    let server = Server::start("");
    server.client().check(
        "SETBIT s:big 80000000 1\nSETBIT s:fine 1000 1
         SIGN.INSPECT s:big => {bytes: 10000001, bits_set: 1, watermark: 256, limit: 1048832, rule: nil, sparse: 1, packed: 0}
         SIGN.INSPECT s:big WATERMARK 80000000 => ~limit: 81048576, rule: nil, sparse: 0
         SIGN.INSPECT none => {bytes: 0, bits_set: 0, watermark: 0, limit: 1048576, rule: nil, sparse: 0, packed: 0}
         CONFIG SET sign.guard-rules s:fine=999+0\nSIGN.INSPECT s:fine => ~limit: 999, rule: s:fine=999+0, sparse: 1
         CONFIG SET sign.guard-rules s:fine=1000+0\nSIGN.INSPECT s:fine => ~sparse: 0",
    );
}
