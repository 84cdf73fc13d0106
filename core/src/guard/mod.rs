//! The guard: whether a write may grow a value as far as its offset asks.
//!
//! A write passes if its offset is within a [`Limit`]: a watermark, which is the highest real offset, plus some slack.
//! The watermark comes from one of the operator's [`Rules`], from the caller, or else is learned from the value.
//!
//! ```
//! use sign_core::Offset;
//! use sign_core::guard::{Counters, Rules};
//!
//! let rules = Rules::parse(b"sign:all:*=1000000+500", Counters::Allowed).unwrap();
//! let limit = rules.first_match(b"sign:all:20261225").unwrap().limit(0);
//! assert!(limit.judge(Offset(1_000_500)).is_ok());
//! assert!(limit.judge(Offset(4_000_000_000)).is_err());
//! ```
//!
//! `glob` matches a rule's pattern, and [`Native`] reads the offset from the arguments of a native write.

mod glob;
mod limit;
mod native;
mod rules;

pub use limit::{DEFAULT_SLACK, Limit, Refusal, Source, judge_learned};
pub use native::{Extent, Native};
pub use rules::{Counters, Error, Rule, RuleFault, Rules, Watermark};

#[cfg(test)]
mod tests;
