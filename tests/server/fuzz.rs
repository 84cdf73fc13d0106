//! Random calls never crash the server, leak, or change anything when they are refused.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use redis::Value;

use crate::support::random_calls::{Vocabulary, shown, store_values_of_every_kind};
use crate::support::{Client, Server, effort, render, wait_until};

struct Fuzzer {
    client: Client,
    /// Whether this may be a Valkey that hangs a pipeline behind a blocking command, so that scans must not be made to yield.
    may_hang_pipelines: bool,
    rng: Rng,
    vocabulary: Vocabulary,
    /// For each command, the numbers of calls that succeeded and that were refused.
    outcomes: BTreeMap<Vec<u8>, [usize; 2]>,
    /// The keywords of the clauses that have not yet been in a successful call.
    unserved: BTreeSet<Vec<u8>>,
}

impl Fuzzer {
    /// Runs 500 random calls. With `is_audited`, it also checks that each refused call changed nothing.
    fn run_batch(&mut self, is_audited: bool) {
        let mut calls: Vec<_> = (0..500).map(|_| self.vocabulary.random_call(&mut self.rng)).collect();
        calls.retain(|call| !self.may_hang_pipelines || !call.contains(&b"sign.scan-yield".to_vec()));
        let mut pipeline = redis::pipe();
        for call in &calls {
            pipeline.cmd(str::from_utf8(&call[0]).unwrap()).arg(&call[1..]);
            if is_audited {
                pipeline.cmd("INFO").arg("persistence");
            }
        }
        self.client.send(&pipeline.get_packed_pipeline());
        let mut last_changes = None;
        for mut call in calls {
            let reply = self.client.receive();
            let is_refused = matches!(reply, Value::ServerError(_));
            assert!(!is_refused || !render(&reply).contains("internal error"), "{}", shown(&call));
            if is_audited {
                let changes = render(&self.client.receive())
                    .lines()
                    .find(|line| line.starts_with("rdb_changes"))
                    .map(str::to_owned);
                assert!(!is_refused || last_changes.is_none() || changes == last_changes, "{}", shown(&call));
                last_changes = changes;
            }
            if !is_refused {
                self.unserved.retain(|keyword| !call.contains(keyword));
            }
            self.outcomes.entry(call.swap_remove(0)).or_default()[usize::from(is_refused)] += 1;
        }
    }

    /// Runs `calls` random calls, deletes every key, and returns the server's `used_memory`.
    fn run(&mut self, server: &Server, calls: usize) -> i64 {
        for batch in 0..calls / 500 {
            if batch % 2 == 0 {
                self.client.check("CONFIG SET sign.timezone UTC");
                store_values_of_every_kind(&mut self.client, &mut self.rng);
            }
            self.run_batch(batch % 10 == 0);
        }
        self.client.check("FLUSHALL");
        // The query buffer has grown to the longest value, and the server trims it only later. So reconnect.
        self.client = server.client();
        wait_until("the old client is gone", || self.client.stat("connected_clients") == 1);
        // Valkey frees flushed keys on another thread.
        wait_until("the keys are freed", || self.client.stat("lazyfree_pending_objects") == 0);
        self.client.stat("used_memory")
    }
}

#[test]
fn no_call_crashes_panics_or_leaks() {
    let server = Server::start("proto-max-bulk-len 1mb\nslowlog-log-slower-than -1\nlatency-tracking no");
    let mut client = server.client();
    let vocabulary = Vocabulary::of(&mut client);
    let unserved = vocabulary.keywords();
    assert!(unserved.contains(&b"UNBOUNDED"[..]));
    let may_hang_pipelines = matches!(client.valkey_version(), Some((9, 0 | 1)));
    let mut fuzzer = Fuzzer {
        client,
        may_hang_pipelines,
        unserved,
        rng: Rng::with_seed(18),
        vocabulary,
        outcomes: BTreeMap::new(),
    };
    let (warm, after) = (fuzzer.run(&server, 20_000), fuzzer.run(&server, effort(200_000, 100_000_000)));
    println!("used_memory went from {warm} to {after}");
    // If each call leaked even the smallest allocation, the total would be twelve times this bound.
    assert!(after - warm < 128 << 10, "memory grew from {warm} to {after}");
    assert_eq!(fuzzer.client.stat("sign_caught_panics"), 0);
    assert_eq!(shown(&Vec::from_iter(fuzzer.unserved)), "", "some clauses were always refused");
    for (name, [served, refused]) in fuzzer.outcomes {
        assert!(served > 0 && refused > 0, "{}: {served} served, {refused} refused", name.escape_ascii());
    }
}
