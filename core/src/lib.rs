//! All that redis-sign works out without a server.

pub mod bits;
pub mod calendar;
pub mod cohort;
pub mod error;
pub mod guard;
pub mod hash_tag;
pub mod lite;
pub mod number;
pub mod timeline;
pub mod wording;
