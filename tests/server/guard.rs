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
