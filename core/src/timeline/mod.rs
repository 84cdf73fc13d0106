//! Questions about one user's days: streaks, runs and counts, across periods and with excused days.
//!
//! A *run* is a sequence of days that are all signed or excused, and its length is the number of signed ones. A
//! *streak* is the run that ends on a given day.
//!
//! ```
//! use sign_core::Offset;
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
//! let scheme = Scheme { storage: Storage::KeyPerPeriod { layout: None, base: Offset(0) }, alone: false };
//! let january = scheme.key_days(b"sign:7:202601", Unit::Dates).unwrap();
//! let day = january.position(Day::Date(Date::from_parts(2026, 1, 3).unwrap())).unwrap();
//! let signed = StoredDays::new(&january, Some(&[0b1110_0000]));
//! let mut timeline = Timeline { signed, excuses: Excuses::default(), other_keys: &Keys, backend: Backend::best() };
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
//! | `marked_days` | | One period's signed and excused days, read as the words and blocks of `words` |
//! | `summary` | [`Summary`] | The count and the longest run, built up from those |
//! | `questions` | [`Timeline`] | The questions |

mod error;
mod excuses;
mod key_days;
mod marked_days;
mod position;
mod questions;
mod scheme;
mod stored_days;
mod summary;
mod words;

pub use error::{Error, WrongValue};
pub use excuses::Excuses;
pub use key_days::{KeyDays, Unit};
pub use position::{Position, Span};
pub use questions::{MAX_PERIODS, Streak, Timeline};
pub use scheme::{Scheme, Storage};
pub use stored_days::{OtherKeys, StoredDays};
pub use summary::Summary;
pub use words::SignedDays;
