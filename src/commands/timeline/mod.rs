//! Commands on one timeline: a String with one bit for each of a user's days.
//!
//! To learn the codebase, start with `streak` for a read and `add` for a write.

pub mod add;
pub mod calendar;
pub mod clear;
pub mod count;
pub mod days_runs;
pub mod del;
pub mod get;
pub mod maxrun_has30;
pub mod stats;
pub mod streak;

/// The most days, runs or calendar letters in one reply.
const MAX_LISTED: usize = 100_000;
