//! What the guard costs native commands.

use crate::cpu::{Case, nanoseconds};
use crate::offsets::year_key;
use crate::report::{milliseconds, row};
use crate::support::Server;

/// Times the worst case for the guard: the most rules allowed, each nearly as long as allowed, and each nearly matching
/// at every byte of the key's name.
pub fn long_names() {
    let (ruled, plain) = (Server::start(""), Server::without_module(""));
    let rules: String = (0..256).map(|n| format!("*{}b{n}*=1 ", "a".repeat(500))).collect();
    ruled.client().check(&format!("CONFIG SET sign.guard-rules '{rules}'"));
    let [guarded, unguarded] = [&ruled, &plain].map(|server| {
        let (mut client, name) = (server.client(), "a".repeat(10_000));
        milliseconds(11, || assert_eq!(client.run_raw(&[b"SETBIT", name.as_bytes(), b"9999999", b"0"]), "0"))
    });
    row("SETBIT, 256 long rules, a 10 KB name", guarded, "ms", ("no module", unguarded));
}

pub fn costs() {
    let others: String = (1..10).map(|n| format!("sign:wall{n}:*=100000000 ")).collect();
    let ten_rules = Server::start(&format!("sign.guard-rules \"{others}sign:*:20[0-9][0-9]=366+0\""));
    let (plain, no_rules) = (Server::without_module(""), Server::start(""));
    for template in ["SETBIT KEY 200 1", "GET KEY"] {
        let case = |server| Case::new(server, |n| template.replace("KEY", &year_key(n)));
        let [plain, idle, ruled] = nanoseconds([&plain, &no_rules, &ten_rules].map(case));
        let command = template.split(' ').next().unwrap();
        row(&format!("{command}, no rules"), idle, "ns", ("no module", plain));
        row(&format!("{command}, ten rules"), ruled, "ns", ("no module", plain));
    }

    let mut client = no_rules.client();
    client.check("SETBIT legacy 2400000000 1");
    let mut refusal = |key: &str| {
        milliseconds(1001, || client.check(&format!("SIGN.ADD {key} 4000000000 => !SPARSE"))) * 1e3
    };
    row("A refusal on a 300 MB key", refusal("legacy"), "µs", ("a missing key", refusal("none")));
}
