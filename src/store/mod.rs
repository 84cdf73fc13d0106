//! Typed views of keys, shared by the handlers.
//!
//! `host` opens a key as a String, a Hash or a Sorted Set. A view checks that the value is what the call takes it for,
//! reads it with the core's formats, and plans writes to it. Only a handler commits those writes.
//!
//! | File | View |
//! |---|---|
//! | `timeline` | The key that a timeline command names |
//! | `history` | That key with the user's other periods and excused days, for questions about runs |
//! | `signing` | That key, opened to sign a day |
//! | `ledger` | The Hash with a user's habit, freezes and make-ups |
//! | `backup` | A timeline's key, with the ledger's copy in place of the days that have expired |
//! | `wall`, `cohort_walls` | One wall, which may be packed; all the walls of a cohort command |
//! | `boards` | The wall and the leaderboard that a check-in also writes |
//! | `guard` | The limit on how far a write may grow a key |
//! | `durability` | The check that a Hash of records can't be evicted, or expire too early |

mod backup;
pub mod boards;
pub mod cohort_walls;
pub mod durability;
pub mod guard;
pub mod history;
pub mod ledger;
pub mod signing;
pub mod timeline;
pub mod wall;
