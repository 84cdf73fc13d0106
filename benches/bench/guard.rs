//! What the guard costs native commands, and how it scales.

use crate::cpu::{Case, nanoseconds};
use crate::offsets::year_key;
use crate::report::{Target::*, milliseconds, row};
use crate::support::Server;

/// As many rules as there may be, each nearly as long as it may be, and each nearly matching at every byte.
pub fn long_names() {
    let (ruled, plain) = (Server::start(""), Server::without_module(""));
    let rules: String = (0..256).map(|n| format!("*{}b{n}*=1 ", "a".repeat(500))).collect();
    ruled.client().check(&format!("CONFIG SET sign.guard-rules '{rules}'"));
    let [short, long, unguarded] =
        [(&ruled, 10_000), (&ruled, 100_000), (&plain, 10_000)].map(|(server, bytes)| {
            let (mut client, name) = (server.client(), "a".repeat(bytes));
            milliseconds(11, || {
                assert_eq!(client.run_raw(&[b"SETBIT", name.as_bytes(), b"9999999", b"0"]), "0")
            })
        });
    row("SETBIT, 256 long rules, a 10 KB name", short, "ms", ("no module", unguarded), FigureAtMost(20.0));
    row("The same, a 100 KB name", long, "ms", ("10 KB", short), Unbounded);
}

pub fn costs() {
    let others: String = (1..10).map(|n| format!("sign:wall{n}:*=100000000 ")).collect();
    let ten_rules = Server::start(&format!("sign.guard-rules \"{others}sign:*:20[0-9][0-9]=366+0\""));
    let (plain, no_rules) = (Server::without_module(""), Server::start(""));
    for template in ["SETBIT KEY 200 1", "GET KEY"] {
        let case = |server| Case::new(server, |n| template.replace("KEY", &year_key(n)));
        let [plain, idle, ruled] = nanoseconds([&plain, &no_rules, &ten_rules].map(case));
        let command = template.split(' ').next().unwrap();
        let target = if command == "SETBIT" { AtMost(1.3) } else { Unbounded };
        row(&format!("{command}, no rules"), idle, "ns", ("no module", plain), Unbounded);
        row(&format!("{command}, ten rules"), ruled, "ns", ("no module", plain), target);
    }

    let mut client = no_rules.client();
    client.check("SETBIT legacy 2400000000 1");
    let mut refusal = |key: &str| {
        milliseconds(1001, || client.check(&format!("SIGN.ADD {key} 4000000000 => !SPARSE"))) * 1e3
    };
    row("A refusal on a 300 MB key", refusal("legacy"), "µs", ("a missing key", refusal("none")), Unbounded);

    let mut load = |millions: u64| {
        let script =
            |from| format!("for id = {from}, {from} + 999999 do redis.call('SIGN.ADD', 'w', id) end");
        client.check("FLUSHALL");
        let time = milliseconds(1, || (0..millions).for_each(|n| _ = client.eval(&script(n * 1_000_000))));
        client.check(&format!("BITCOUNT w => {millions}000000"));
        time / 1e3
    };
    row("100 million ascending IDs", load(100), "s", ("10 million", load(10)), Unbounded);
}
