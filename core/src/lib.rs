//! All that redis-sign works out without a server: days, streaks, cohorts, the guard's verdicts and the stored formats.
//!
//! Nothing here reads a clock, a setting or a key. The caller passes in the time, the vector
//! [`Backend`](bits::Backend) and the bytes. Errors say what is wrong and carry no words, because a server and a
//! command-line tool each give their own advice.
//!
//! Each module uses only those above it:
//!
//! | Module | Is about |
//! |---|---|
//! | [`number`] | Whole numbers, as people and the server spell them |
//! | [`bits`] | Counts and runs in a slice of bytes |
//! | [`calendar`] | Dates, zones, periods and the ways to write a day |
//! | [`keys`] | The period in a key's name, and the name for a period |
//! | [`formats`] | What is stored, byte for byte |
//! | [`timeline`] | One user's days |
//! | [`habit`] | Streak freezes and rewards |
//! | [`cohort`] | Many days' users |
//! | [`guard`] | How far a write may grow a value |
//!
//! The only `unsafe` code is in `bits/simd.rs`.
#![deny(missing_docs)]

pub mod bits;
pub mod calendar;
pub mod cohort;
pub mod formats;
pub mod grammar;
pub mod guard;
pub mod habit;
pub mod keys;
pub mod number;
mod offset;
mod quoted;
pub mod timeline;
mod user_id;

pub use offset::Offset;
pub use quoted::Quoted;
pub use user_id::UserId;

#[cfg(test)]
mod test_text;
