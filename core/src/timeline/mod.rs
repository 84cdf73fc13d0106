//! Streaks, runs and counts in one user's days, across keys and with excused days.
//!
//! # Terms
//!
//! A *timeline* is one user's days, a bit for each. It lies in one key for life, or in one key for each *period*, which
//! is a year or a month. The key that a command names is the timeline's *own key*.
//!
//! A day is *signed* if its bit is set. An unsigned day is *excused* if one of the [`Excuses`] covers it, and otherwise
//! *missed*. Signed and excused days together are *kept*, because they keep a run going.
//!
//! A *run* is a sequence of kept days, and its length is the number of signed days in it. The missed day that ends a
//! run is a *break*. A *streak* is the run that ends on a given day. With `S` for signed, `E` for excused and `.` for
//! missed, `SS.SES` has two runs of length 2, and the streak on its last day is 2.
//!
//! [`RunRules`] change what a run is. A *gap* lets a run survive some missed days. A [`Goal`], such as three days a
//! week, makes runs of *intervals* (weeks or months) in place of days.
//!
//! The code uses four more terms:
//!
//! - A [`Position`] is a day's index on the timeline, and a [`Span`] is a range of positions.
//! - A *word* is up to 64 days as two `u64` masks, `signed` and `kept`, with the earliest day in the highest bit. For
//!   `SS.SES` they start with `110101` and `110111`. A *block* is 32 words.
//! - *Marks* are a word to which the run rules have been applied. Under a gap of 1, `SS.SES` has the marks `SSESES`.
//!   Under a goal, an interval's first day stands for the interval and its other days are excused, so a week that meets
//!   the goal is `SEEEEEE` and one that fails is `.EEEEEE`. The code that finds runs sees only marks, not the rules.
//! - A *walk* reads the timeline word by word, forward or back, and opens other periods' keys as it comes to them.
//!
//! # Example
//!
//! ```
//! use sign_core::bits::Backend;
//! use sign_core::calendar::{Date, Day};
//! use sign_core::timeline::*;
//!
//! /// The user's other keys: there is one, with the last two days of December.
//! struct Keys;
//!
//! impl OtherKeys for Keys {
//!     type Error = String;
//!
//!     fn read(
//!         &self,
//!         name: &[u8],
//!         visit: impl FnOnce(&[u8], &dyn Fn() -> Option<i64>) -> Result<(), String>,
//!     ) -> Result<(), String> {
//!         if name == b"sign:7:202512" { visit(&[0, 0, 0, 0b0000_0110], &|| None) } else { Ok(()) }
//!     }
//!
//!     fn error(error: Error) -> String {
//!         format!("{error:?}")
//!     }
//! }
//!
//! let scheme = Scheme { storage: Storage::KeyPerPeriod { layout: None, base: None }, alone: false };
//! let january = scheme.key_days(b"sign:7:202601", Unit::Dates).unwrap();
//! let day = january.position(Day::Date(Date::from_parts(2026, 1, 3).unwrap())).unwrap();
//! let signed = StoredDays::new(&january, Some(&[0b1110_0000]), None);
//! let (excuses, rules) = (Excuses::default(), RunRules::PLAIN);
//! let mut timeline = Timeline { signed, excuses, rules, other_keys: &Keys, backend: Backend::best() };
//! assert_eq!(timeline.streak(day).unwrap().days.count, 5);
//! ```
//!
//! # Files
//!
//! In the order in which they lead from a key's name to an answer:
//!
//! | File | Job |
//! |---|---|
//! | `scheme` | [`Scheme`]: how an application divides its timelines into keys |
//! | `key_days` | [`KeyDays`]: which days one key holds, and at which bits. Converts between days and positions |
//! | `stored_days` | [`StoredDays`]: reads the bits of the own key, and of other periods' keys on demand |
//! | `copied_days` | [`CopiedDays`]: stands in for the keys that have expired |
//! | `excuses` | [`Excuses`]: collects the excused days from all their sources |
//! | `period_days`, `words` | Combine one period's signed and excused days into words and blocks |
//! | `run_rules`, `goal`, `gap` | [`RunRules`]: turn words into marks |
//! | `walks` | [`Timeline`]: walks back and forward over the periods |
//! | `run_finder`, `summary`, `run_list` | Find the runs in marks, and keep the longest run or a list of runs |
//! | `streaks`, `ranges`, `best_streak` | The queries about one day, about a range, and about one period |
//! | `letters` | Writes days as the letters of a calendar |
//! | `clearing` | [`Clearing`]: works out the bytes to write to unsign a range of days |

mod best_streak;
mod clearing;
mod copied_days;
mod error;
mod excuses;
mod gap;
mod goal;
mod key_days;
mod letters;
mod period_days;
mod position;
mod ranges;
mod run_finder;
mod run_list;
mod run_rules;
mod scheme;
mod stored_days;
mod streaks;
mod summary;
mod walks;
mod words;

pub use clearing::Clearing;
pub use copied_days::CopiedDays;
pub use error::{Error, WrongValue};
pub use excuses::Excuses;
pub use gap::MAX_GAP;
pub use goal::{Goal, Per};
pub use key_days::{KeyDays, Unit};
pub(crate) use period_days::PeriodDays;
pub use position::{Position, Span};
pub use run_list::{Run, RunOrder, RunsWanted};
pub use run_rules::RunRules;
pub use scheme::{Scheme, Storage};
pub use stored_days::{OtherKeys, StoredDays};
pub use streaks::MAX_DAYS_AHEAD;
pub use summary::Summary;
pub use walks::{MAX_DAYS, MAX_PERIODS, Streak, Timeline};
pub(crate) use words::DayWord;
pub use words::SignedDays;
