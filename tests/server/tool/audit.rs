//! Tests of `audit` on keys as applications write them, mostly on a server without the module.

use serde_json::{Value, json};

use super::{json, tool};
use crate::support::Server;

/// Empties the server, runs the script `lua`, and returns the shapes that an audit finds. In the script,
/// `bit(key, offset)` sets a bit.
fn shapes_after(server: &Server, lua: &str) -> Vec<Value> {
    let mut client = server.client();
    client.check("FLUSHALL");
    let reply = client
        .eval(&format!("local function bit(key, offset) redis.call('SETBIT', key, offset, 1) end {lua}"));
    assert_eq!(reply, "nil");
    json(server, "audit")["shapes"].as_array().unwrap().clone()
}

#[test]
fn the_options_that_fit_are_found_or_said_to_be_unknown() {
    let server = Server::without_module("");
    let timelines = |layout: &str, base: Value| json!({"kind": "timelines", "layout": layout, "base": base});
    let walls = |pattern: &str| json!({"kind": "walls", "walls": pattern});
    let unclear = |kind: &str| json!({"kind": kind, "layout": null});
    for (count, write, expected) in [
        (39, "bit('sign:2026:'..n, 0)", timelines("sign:%Y:*", json!(0))),
        (12, "bit('sign:2026:'..n, 0) bit('sign:2026:'..n, 200)", timelines("sign:%Y:*", json!(0))),
        (12, "bit('sign:2026:'..n, 3)", unclear("timelines")),
        (3000, "bit('sign:{'..n..'}:2025', n % 365)", timelines("sign:{*}:%Y", json!(0))),
        (30, "bit('sign:'..(2000 + n)..':2025', 0)", timelines("sign:*:%Y", json!(0))),
        (300, "bit('sign:'..(202400 + n)..':2025', n + 65)", timelines("sign:*:%Y", json!(1))),
        (300, "bit('user:sign:'..n..':202502', n % 28 + 1)", timelines("user:sign:*:%Y%m", json!(1))),
        (30, "bit('v2:s:'..n..':202502', 0)", timelines("v2:s:*:%Y%m", json!(0))),
        (26, "bit('s_'..string.char(96 + n)..'x_202503', 0)", timelines("s_*_%Y%m", json!(0))),
        (29, "bit('s_202612_'..n, 0)", timelines("s_%Y%m_*", json!(0))),
        (28, "bit(('s:202301%02d:202503'):format(n), 0)", json!({"walls": null})),
        (30, "bit('s:'..n..':202502', 5)", timelines("s:*:%Y%m", Value::Null)),
        (30, "bit('s:'..n..':202502', n % 2 * 28)", timelines("s:*:%Y%m", Value::Null)),
        (30, "bit('s:'..n..':2025:'..(n % 12 + 1), 0)", timelines("s:*:%Y:%-m", json!(0))),
        (30, "bit(('s_%d_2025-%02d'):format(n, n % 12 + 1), 0)", timelines("s_*_%Y-%m", json!(0))),
        (30, "bit('s:'..n..':2025:'..(n % 12), 0)", unclear("timelines")),
        (30, "bit('s:'..(n + 1000)..'202503', 0)", timelines("s:*%Y%m", json!(0))),
        (3, "bit('s:'..({'ann', 'bob', '7'})[n]..':2025', 0)", timelines("s:*:%Y", json!(0))),
        (
            12_000,
            "bit('s:{'..redis.sha1hex(n):gsub('%d', 'x')..'}:2025', 0)",
            timelines("s:{*}:%Y", json!(0)),
        ),
        (500, "bit('s:202503:'..redis.sha1hex(n), 0)", timelines("s:%Y%m:*", json!(0))),
        (255, "redis.call('SET', 's:'..n..':202503', string.char(n))", timelines("s:*:%Y%m", json!(0))),
        (1, "bit('s:1001:2025', 0)", timelines("s:*:%Y", json!(0))),
        (30, "bit('s:{b'..(n % 4)..'}:'..n..':2025', 0)", unclear("timelines")),
        (3000, "bit('s:'..n, n % 900)", unclear("unknown")),
        (3, "bit('p:'..n..':2025', 1287999)", json!({"kind": "pages", "layout": "p:*:%Y"})),
        (28, "bit(('all:202502%02d'):format(n), 9)", walls("all:%Y%m%d")),
        (28, "bit(('dau:2025-02-%02d'):format(n), 9000)", walls("dau:%Y-%m-%d")),
        (28, "bit('dau:2025:2:'..n, 9000)", walls("dau:%Y:%-m:%-d")),
        (28, "bit(('s:{b%d}:all:202502%02d'):format(n % 3, n), 9)", walls("s:{b*}:all:%Y%m%d")),
    ] {
        let shapes = shapes_after(&server, &format!("for n = 1, {count} do {write} end"));
        assert!(shapes.len() == 1 && shapes[0]["keys"] == count, "{write}: {shapes:#?}");
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(&shapes[0][field], value, "{write}: {field} of {:#}", shapes[0]);
        }
        let is_clear =
            !shapes[0]["walls"].is_null() || !(shapes[0]["layout"].is_null() || shapes[0]["base"].is_null());
        assert_eq!(shapes[0]["why"].is_null(), is_clear, "{write}: {:#}", shapes[0]);
    }
}

#[test]
fn a_guess_is_labelled_and_different_kinds_of_names_stay_apart() {
    let server = Server::without_module("");
    for (write, doubt) in
        [("bit('s:'..n..':2025', 1)", "guess"), ("bit('s:'..n..':2025:'..(n % 2 + 11), 0)", "%-m")]
    {
        let shape = &shapes_after(&server, &format!("for n = 1, 30 do {write} end"))[0];
        assert!(shape["layout"].is_string() && shape["why"].as_str().unwrap().contains(doubt), "{shape}");
    }
    for users in [3, 26] {
        let write = "bit('app:sign:'..string.char(96 + n)..':202503', 0) bit('app:skip:'..string.char(96 + n)..':202503', 0)";
        let shapes = shapes_after(&server, &format!("for n = 1, {users} do {write} end"));
        assert_eq!(
            shapes.iter().map(|shape| &shape["layout"]).collect::<Vec<_>>(),
            ["app:sign:*:%Y%m", "app:skip:*:%Y%m"]
        );
    }
    assert!(shapes_after(&server, "for n = 1, 26 do bit(string.char(96 + n), 0) end")[0]["rule"].is_null());
}

const APPLICATION: &str = "
    for user = 1, 4000 do
      bit('sign:'..user..':2025', user % 365)
      bit('sign:'..user..':202503', 0)
      redis.call('SET', 'session:'..redis.sha1hex(user), '{\"user\": '..user..'}')
      redis.call('INCR', 'views:'..user..':202503')
    end
    for user = 1, 10 do redis.call('EXPIRE', 'sign:'..user..':202503', 86400 * user) bit('skip:'..user..':2025', 0) end
    for day = 20250301, 20250305 do for user = 1, 20000 do bit('sign:all:'..day, user * 100) end end
    redis.call('HSET', 'profile:1', 'name', 'ann') redis.call('PFADD', 'visits:20250301', 'ann')
    bit('sign:all:20250306', 400000000) bit('sign:7:2025', 20250301) bit('sign:8:2025', 202503)
    bit('sign:all:20250307', 1999999)";

#[test]
fn a_mixed_keyspace_gives_its_sparse_keys_ttls_savings_and_rules_that_hold() {
    let server = Server::without_module("");
    let shapes = shapes_after(&server, APPLICATION);
    let column = |field: &str| shapes.iter().map(|shape| shape[field].clone()).collect::<Value>();
    assert_eq!(column("shape"), json!(["sign:all:%Y%m%d", "sign:*:%Y", "sign:*:%Y%m", "skip:*:%Y"]));
    assert_eq!(column("keys"), json!([7, 4000, 4000, 10]));
    assert_eq!(
        shapes[0]["sparse"],
        json!([{"key": "sign:all:20250306", "bytes": 50_000_001, "bits_set": 1}])
    );
    assert_eq!([0, 1].map(|at| shapes[1]["sparse"][at]["key"].clone()), ["sign:7:2025", "sign:8:2025"]);
    assert!(shapes[2]["ttl"]["keys"] == 10 && shapes[1]["ttl"].is_null());
    let mut client = server.client();
    let months: i64 = client
        .run_all((1..=4000).map(|user| format!("MEMORY USAGE sign:{user}:202503")))
        .iter()
        .map(|bytes| bytes.parse::<i64>().unwrap())
        .sum();
    assert!(shapes[2]["bytes"] == months && shapes[2]["saved_by_pages"] == months - 2 * 14_000);
    assert!(shapes[3]["saved_by_pages"].is_null());

    // With the printed rules, the guard accepts a write to the last bit of every key except the sparse ones.
    let text = tool(&server, "audit").expect(0, &[]).out;
    let guarded = Server::start(text.lines().last().unwrap());
    let mut keys = client.list("KEYS s[ik]*");
    keys.sort();
    let lengths = client.run_all(keys.iter().map(|key| format!("STRLEN {key}")));
    let last_bit = |(key, length): (&String, &String)| {
        format!("SETBIT {key} {} 1", length.parse::<u64>().unwrap() * 8 - 1)
    };
    let replies = guarded.client().run_all(keys.iter().zip(&lengths).map(last_bit));
    let refused: Vec<_> =
        keys.iter().zip(replies).filter(|(_, reply)| reply.contains("SPARSE")).map(|(key, _)| key).collect();
    assert_eq!(refused, ["sign:7:2025", "sign:8:2025", "sign:all:20250306"]);
    for expected in
        ["--layout 'sign:*:%Y%m' --base 0", "'sign:7:2025': 2.41 MiB for 2 set bits", "on 10 of them"]
    {
        assert!(text.contains(expected), "{text}");
    }

    // The estimated saving from packing a wall is within 5% of the real one.
    let (mut module, wall) = (guarded.client(), "sign:all:20250301");
    module.set(wall, &client.get(wall));
    module.check(&format!("SIGN.COHORTSTORE {wall} 1 {wall} ANY PACKED"));
    let saved =
        client.int(&format!("MEMORY USAGE {wall}")) - module.int(&format!("MEMORY USAGE {wall} SAMPLES 0"));
    let estimate = json(&server, &format!("audit {wall}"))["shapes"][0]["saved_by_packing"].as_i64().unwrap();
    assert!(estimate.abs_diff(saved) < saved as u64 / 20, "{estimate} {saved}");

    let sample = json(&server, "audit --sample 100");
    assert!(sample["keys"] == 100 && sample["is_complete"] == false);
    assert_eq!(json(&server, "audit 'skip:*'")["keys"], 10);
}

#[test]
fn a_huge_value_is_never_fetched_or_counted_in_one_call() {
    let server = Server::without_module("");
    let mut client = server.client();
    client.check("SETBIT wall:20250301 400000000 1\nCONFIG RESETSTAT\nACL SETUSER default -memory");
    assert_eq!(json(&server, "audit")["shapes"][0]["bytes"], 50_000_001);
    assert!(client.stat("total_net_output_bytes") < 100_000);
    assert!(client.command_stat("bitcount", "calls") >= 48);
}

#[test]
fn a_name_cannot_control_the_terminal_or_break_the_rules() {
    let server = Server::without_module("");
    let name = "\x1b[2J a=b,\"%:1:2025";
    server.client().run_raw(&[b"SETBIT", name.as_bytes(), b"0", b"1"]);
    let text = tool(&server, "audit").expect(0, &[]).out;
    assert!(!text.contains('\x1b'));
    let guarded = Server::start(text.lines().last().unwrap());
    assert!(guarded.client().run_raw(&[b"SETBIT", name.as_bytes(), b"40000", b"1"]).contains("SPARSE"));
}

#[test]
fn packed_walls_show_that_a_thin_one_is_not_sparse() {
    let server = Server::start("");
    let mut client = server.client();
    client.check("SETBIT w:20250301 50000000 1\nSETBIT w:20250302 50000000 1");
    assert_eq!(json(&server, "audit")["shapes"][0]["sparse"].as_array().unwrap().len(), 2);
    client.check("SIGN.COHORTSTORE w:20250301 1 w:20250301 ANY PACKED");
    let walls = &json(&server, "audit")["shapes"][0];
    assert!(walls["keys"] == 2 && walls["sparse"] == json!([]), "{walls}");
}

#[test]
fn an_audit_causes_no_error_and_makes_no_key_look_used() {
    let server = Server::without_module("maxmemory-policy allkeys-lfu\nlfu-log-factor 0\nlfu-decay-time 0");
    let mut client = server.client();
    client.check("SETBIT s:1:2025 0 1\nHSET hash a b\nLPUSH list a");
    let uses = client.int("OBJECT FREQ s:1:2025");
    assert_eq!(json(&server, "audit")["other_keys"], 2);
    assert_eq!(client.info("errorstat_WRONGTYPE"), "");
    assert_eq!(client.int("OBJECT FREQ s:1:2025") > uses, client.is_redis_7_0());
}
