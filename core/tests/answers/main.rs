//! The core's answers, through its public API, beside those of a naive model and on every vector back end.

mod cases;
mod cohorts;
mod freezes;
mod store;
mod timeline_edges;
mod timelines;

use proptest::test_runner::{Config, RngSeed};

/// The same cases on every run, so that a failure can be repeated without a file.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Config::default() }
}
