//! Real servers on loopback and a client for them, shared by the tests and the benchmarks.
// The tests and the benchmarks each use only a part of this module.
#![allow(dead_code, unused_imports)]

mod client;
mod cluster;
pub mod random_calls;
mod replication;
mod router;
mod server;
mod shell;
mod web;

use std::time::{Duration, Instant};

pub use client::{Client, pack, render, script_of};
pub use cluster::{CLUSTER, Cluster, node_id, start_atomic_migration};
pub use replication::ReplicationStream;
pub use router::Router;
pub use server::{Server, load_probe, module_path, tool_path};
pub use shell::Outcome;
pub use sign_model as model;
pub use web::WebServer;

/// The number of repetitions for a test: `long` under `make soak`, and otherwise `quick`.
pub fn effort(quick: usize, long: usize) -> usize {
    if std::env::var_os("SOAK").is_some() { long } else { quick }
}

/// Whether the servers run under valgrind, which makes them some fifty times slower.
pub fn is_under_valgrind() -> bool {
    std::env::var_os("SERVER_WRAPPER").is_some()
}

/// Polls until `holds` returns true. Fails after two minutes, which only a hang should take.
#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "timed out waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Runs `work` on `clients` connections that all start at the same moment.
pub fn at_once<T: Send>(
    server: &Server,
    clients: usize,
    work: impl Fn(usize, &mut Client) -> T + Sync,
) -> Vec<T> {
    let (start, work) = (&std::sync::Barrier::new(clients), &work);
    std::thread::scope(|scope| {
        let spawn = |index| {
            let mut client = server.client();
            scope.spawn(move || {
                start.wait();
                work(index, &mut client)
            })
        };
        let threads: Vec<_> = (0..clients).map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
