//! Every format in which data is stored, a file for each.
//!
//! What users have stored must open in every later release. So each file ends in a test that pins its format byte for
//! byte. Such a test is never edited: a changed format gets a new version, and a test of its own.
//!
//! | Format | Type | Holds |
//! |---|---|---|
//! | [`bitmap`] | String | A timeline or a wall |
//! | [`packed_wall`] | Hash | A wall with few users |
//! | [`history_page`] | String | One period's timelines of 3,500 users |
//! | [`lite_page`] | String | The streaks of 16,000 users |
//! | [`claim`] | Hash | The last grant of each reward |
//! | [`ledger`] | Hash | Streak freezes, make-ups and make-up cards |
//! | [`id_map`] | String and Hashes | The dense ID of each name |

pub mod bitmap;
pub mod claim;
mod day_list;
pub mod history_page;
pub mod id_map;
pub mod ledger;
pub mod lite_page;
pub mod packed_wall;

/// Splits a record at its first colon.
#[inline(always)]
fn split_first_part(record: &[u8]) -> Option<(&[u8], &[u8])> {
    let colon = record.iter().position(|&byte| byte == b':')?;
    Some((&record[..colon], &record[colon + 1..]))
}
