//! Writes to the destination of `SIGN.COHORTSTORE` between its last slice and its commit.
//!
//! The last slice runs in a timer, and the commit in the blocked client's reply callback, before the event loop next
//! sleeps. Clients get in between only by chance, through I/O threads or TLS. So the writes here come from the timer of
//! a second module, `tests/probe`.

use crate::support::{Server, load_probe, pack, render, script_of, wait_until};

/// With this budget the first slice of a scan is also its last.
const ONE_SLICE: &str = "sign.scan-yield always\nsign.scan-budget-us 1000000";
/// Two users, on a wall that is just long enough for a store to block its client.
const INPUT: &str = "SETBIT a 7 1\nSETBIT a 9000000 1";
const OLD_STRING: &str = "SETBIT d 3 1";
const OLD_PACKED: &str = "HSET d sign:wall packed:1:0\nSIGN.ADD d 3";
const REFUSED: &str = "(error) TRYAGAIN 'd' was created, changed or deleted";

/// A primary with both modules, and a replica with neither.
struct Pair {
    primary: Server,
    replica: Server,
}

impl Pair {
    fn start() -> Self {
        let (primary, replica) = Server::with_replica(&format!("{}\n{ONE_SLICE}", load_probe()));
        Self { primary, replica }
    }

    /// Sends `store`, has the lines of `writes` run between its last slice and its commit, and returns its reply.
    fn store_with_late_writes(&self, store: &str, writes: &str) -> String {
        let calls = script_of(writes);
        let script = format!(
            "local info = redis.call('INFO', 'clients', 'sign') {calls} redis.call('SET', 'info', info)"
        );

        // The end of the pause runs both commands in one turn of the event loop, in this order.
        let [mut admin, mut storer, mut prober] = [(); 3].map(|()| self.primary.client());
        admin.check("CLIENT PAUSE 100000 WRITE");
        storer.send(&pack(store));
        wait_until("the store is paused", || admin.stat("blocked_clients") == 1);
        prober.send(&pack(&format!("PROBE.LATER \"{script}\"")));
        wait_until("the probe is paused", || admin.stat("blocked_clients") == 2);
        admin.check("CLIENT UNPAUSE");
        prober.receive();
        let reply = render(&storer.receive());

        // This proves that the writes hit the gap: the scan had ended, and its client was still blocked.
        admin.check("GET info => ~sign_scans_running:0\nGET info => ~blocked_clients:1");
        reply
    }

    /// Checks, for each kind of result, that the reply starts with `expected` and the transcript `afterwards` holds on
    /// the primary, and that the replica has the same data.
    #[track_caller]
    fn assert_outcome(&self, setup: &str, writes: &str, expected: &str, afterwards: &str) {
        for kind in ["", "PACKED"] {
            let mut client = self.primary.client();
            client.check(&format!("FLUSHALL\n{INPUT}\n{setup}"));
            let reply = self.store_with_late_writes(&format!("SIGN.COHORTSTORE d 1 a ANY {kind}"), writes);
            assert!(reply.starts_with(expected), "{kind} after {setup} and {writes}: {reply}");
            client.check(afterwards);
            self.replica.assert_mirrors(&self.primary);
            assert_eq!(client.run("PEXPIRETIME d"), self.replica.client().run("PEXPIRETIME d"));
        }
    }
}

#[test]
fn a_late_change_to_the_destination_is_kept_and_the_store_refused() {
    let pair = Pair::start();
    let members = |ids: &str| format!("SIGN.MEMBERS 0 1 d ANY => [0, [{ids}]]");
    for old in [OLD_STRING, OLD_PACKED] {
        for (writes, afterwards) in [
            ("SIGN.ADD d 4", members("3, 4").as_str()),
            ("SIGN.CHECKIN s 1 WALL d 4 WATERMARK 9", &members("3, 4")),
            ("SET d x", "GET d => x"),
            ("SADD s x\nSUNIONSTORE d s", "SMEMBERS d => [x]"),
            ("DEL d", "EXISTS d => 0"),
            ("DEL d\nSETBIT d 4 1", &members("4")),
            ("PEXPIREAT d 1", "EXISTS d => 0"),
            ("RENAME d e", "EXISTS d => 0"),
            ("FLUSHALL\nSETBIT d 4 1", &members("4")),
        ] {
            pair.assert_outcome(old, writes, REFUSED, afterwards);
        }
    }
    pair.assert_outcome(OLD_STRING, "SETBIT d 4 1", REFUSED, &members("3, 4"));
    pair.assert_outcome(OLD_PACKED, "HSET d 0 aa", REFUSED, "HGET d 0 => aa");
}

#[test]
fn a_destination_that_is_created_late_is_kept_and_the_store_refused() {
    let pair = Pair::start();
    for (writes, afterwards) in [
        ("SETBIT d 4 1", "SIGN.MEMBERS 0 1 d ANY => [0, [4]]"),
        ("LPUSH d x", "LRANGE d 0 -1 => [x]"),
        ("SETBIT d 4 1\nDEL d", "EXISTS d => 0"),
    ] {
        pair.assert_outcome("", writes, REFUSED, afterwards);
    }
}

#[test]
fn a_late_change_of_the_ttl_applies_to_the_result() {
    let pair = Pair::start();
    let stored =
        |expiry: i64| format!("SIGN.COUNT d => 2\nSIGN.GET d 9000000 => 1\nPEXPIRETIME d => {expiry}");
    for old in [OLD_STRING, OLD_PACKED] {
        pair.assert_outcome(old, "SET other x", "2", &stored(-1));
        pair.assert_outcome(old, "PEXPIREAT d 4000000000000", "2", &stored(4_000_000_000_000));
        pair.assert_outcome(&format!("{old}\nEXPIRE d 1000"), "PERSIST d", "2", &stored(-1));
    }
}
