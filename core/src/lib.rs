//! All that redis-sign works out without a server.

pub mod bits;
pub mod calendar;
pub mod cohort;
pub mod error;
pub mod formats;
pub mod guard;
pub mod keys;
pub mod number;
mod offset;
pub mod timeline;
mod user_id;
pub mod wording;

pub use offset::Offset;
pub use user_id::UserId;

#[cfg(test)]
mod test_text;
