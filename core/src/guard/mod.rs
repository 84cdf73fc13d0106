//! The guard, which decides whether a write may grow a value as far as its offset requires. Without it, one `SETBIT`
//! with a hashed user ID can allocate 512 MB.
//!
//! A write passes if its offset is within a [`Limit`], which is a watermark plus some slack. The *watermark* is the
//! highest offset known to be legitimate, such as the highest user ID. The *slack* is how far past it a write may go. A
//! watermark is *declared* by one of the operator's [`Rules`] or by the command, or else *learned* from the value's
//! length and its number of set bits.
//!
//! ```
//! use sign_core::Offset;
//! use sign_core::guard::{Counters, Rules};
//!
//! let rules = Rules::parse(b"sign:all:*=1000000+500", Counters::Allowed).unwrap();
//! let limit = rules.first_match(b"sign:all:20261225").unwrap().limit(0);
//! assert!(limit.check(Offset(1_000_500)).is_ok());
//! assert!(limit.check(Offset(4_000_000_000)).is_err());
//! ```
//!
//! `glob` matches key names against a rule's pattern. [`Native`] reads the offset from the arguments of a *native*
//! write, which is one of the server's own commands, such as `SETBIT`.

mod glob;
mod limit;
mod native;
mod rules;

pub use limit::{DEFAULT_SLACK, Limit, Refusal, Source, check_learned};
pub use native::{Extent, Native};
pub use rules::{Counters, Error, Rule, RuleFault, Rules, Watermark};

#[cfg(test)]
mod tests;
