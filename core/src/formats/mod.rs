//! The formats in which data is stored, one to a file.
//!
//! Data that users have stored must be readable by every later release. So each format's file ends in a test that pins
//! it byte for byte. Never edit such a test: a changed format gets a new version number and a new test.
//!
//! A *record* is a text value in a Hash field, with its parts separated by colons and its version first, such as
//! `1:2026-12-25`. A *page* is a String shared by many users, each of whom has a *row* of fixed size in it.
//!
//! | Format | Type | Holds |
//! |---|---|---|
//! | [`bitmap`] | String | A timeline or a wall |
//! | [`packed_wall`] | Hash | A wall with few users |
//! | [`history_page`] | String | One period's timelines of 3,500 users |
//! | [`lite_page`] | String | The streaks of 16,000 users |
//! | [`claim`] | Hash | The last grant of each reward |
//! | [`id_map`] | String and Hashes | The dense ID of each name |
//!
//! A ledger stores the types of [`habit`](crate::habit), so its format is in [`ledger`](crate::ledger), after that module.

pub mod bitmap;
pub mod claim;
pub mod history_page;
pub mod id_map;
pub mod lite_page;
pub mod packed_wall;

/// Splits a record at its first colon.
pub(crate) fn split_first_part(record: &[u8]) -> Option<(&[u8], &[u8])> {
    let colon = record.iter().position(|&byte| byte == b':')?;
    Some((&record[..colon], &record[colon + 1..]))
}
