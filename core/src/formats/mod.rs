//! Every format in which data is stored, a file for each.
//!
//! What users have stored must open in every later release. So each file ends in a test that pins its format byte for
//! byte. Such a test is never edited: a changed format gets a new version, and a test of its own.
//!
//! | Format | Type | Holds |
//! |---|---|---|
//! | [`bitmap`] | String | A timeline or a wall |
//! | [`history_page`] | String | One period's timelines of 3,500 users |
//! | [`lite_page`] | String | The streaks of 16,000 users |
//! | [`claim`] | Hash | The last grant of each reward |
//! | [`id_map`] | String and Hashes | The dense ID of each name |

pub mod bitmap;
pub mod claim;
pub mod history_page;
pub mod id_map;
pub mod lite_page;
