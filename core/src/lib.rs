//! The parts of redis-sign that need no server: dates, streaks, cohorts, the guard's checks and the stored formats.
//!
//! Nothing here reads a clock, a setting or a key. The caller passes in the time, the vector [`Backend`](bits::Backend)
//! and the bytes. Errors are plain enums without messages, because the module and the command-line tool each give their
//! own advice.
//!
//! Each module imports only from the modules above it in this table:
//!
//! | Module | Subject |
//! |---|---|
//! | [`number`] | Parsing and writing whole numbers |
//! | [`grammar`] | The clauses of the commands, and their parser |
//! | [`bits`] | Counting set bits, and finding runs of them, in a slice of bytes |
//! | [`calendar`] | Dates, time zones, periods, and the ways to write a day |
//! | [`keys`] | Reading the period from a key's name, and building the name for a period |
//! | [`formats`] | The stored formats, byte for byte |
//! | [`timeline`] | Streaks, runs and counts in one user's days |
//! | [`habit`] | Stored rules, streak freezes, the date on which a streak expires, and rewards |
//! | [`ledger`] | The stored format of a habit and its freezes |
//! | [`cohort`] | Queries over the users of many days |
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
pub mod ledger;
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
