//! Compares the core's answers, through its public API, with those of a naive model, on every vector back end.

mod cases;
mod cohorts;
mod freezes;
mod store;
mod timeline_edges;
mod timelines;

use proptest::test_runner::{Config, RngSeed};

/// A configuration that generates the same cases on every run, so that a failure can be repeated without a regression
/// file.
fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Config::default() }
}
