//! Questions about one user's days: streaks, runs and counts, across periods and with excused days.
//!
//! A *run* is a sequence of days that are all signed or excused, and its length is the number of signed ones. A
//! *streak* is the run that ends on a given day. [`RunRules`] let a run survive missed days, or make it of weeks or
//! months.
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
//!     fn read(&self, name: &[u8], visit: impl FnOnce(&[u8]) -> Result<(), String>) -> Result<(), String> {
//!         if name == b"sign:7:202512" { visit(&[0, 0, 0, 0b0000_0110]) } else { Ok(()) }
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
//! let signed = StoredDays::new(&january, Some(&[0b1110_0000]));
//! let (excuses, rules) = (Excuses::default(), RunRules::PLAIN);
//! let mut timeline = Timeline { signed, excuses, rules, other_keys: &Keys, backend: Backend::best() };
//! assert_eq!(timeline.streak(day).unwrap().days.count, 5);
//! ```
//!
//! From a key's name to an answer:
//!
//! | File | Type | Is |
//! |---|---|---|
//! | `scheme` | [`Scheme`] | How an application keeps its timelines in keys |
//! | `key_days` | [`KeyDays`] | Which days one key holds, and at which bits. It turns a day into a [`Position`] and back |
//! | `stored_days` | [`StoredDays`] | The bits in that key, and in the keys of other periods once they are needed |
//! | `excuses` | [`Excuses`] | What keeps an unsigned day from breaking a run |
//! | `period_days` | | One period's signed and excused days, read as the words and blocks of `words` |
//! | `run_rules` | [`RunRules`] | Turns those days into *marks*, by a `goal` and a `gap`. Nothing below knows of either |
//! | `walks` | [`Timeline`] | The walks back and forward over the periods |
//! | `run_finder` | | Finds runs in marks, for a `summary` or a `run_list` |
//! | `streaks`, `ranges`, `best_streak` | | The questions about one day, a range and a period. `letters` spells a calendar |
//! | `clearing` | [`Clearing`] | The one change that is more than a bit |

mod best_streak;
mod clearing;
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
pub use error::{Error, WrongValue};
pub use excuses::Excuses;
pub use gap::MAX_GAP;
pub use goal::{Goal, Per};
pub use key_days::{KeyDays, Unit};
pub use position::{Position, Span};
pub use run_list::{Run, RunOrder, RunsWanted};
pub(crate) use run_rules::MarkReader;
pub use run_rules::RunRules;
pub use scheme::{Scheme, Storage};
pub use stored_days::{OtherKeys, StoredDays};
pub use streaks::MAX_DAYS_AHEAD;
pub use summary::Summary;
pub use walks::{MAX_DAYS, MAX_PERIODS, Streak, Timeline};
pub use words::SignedDays;
