//! The keys that the options name.
//!
//! A user has a *name*, which is in files and in the names of timelines. Walls and pages need a *dense ID* instead:
//! the one that the [`IdMap`] has, or without that the name itself, which must then be a small number.
//!
//! | File | Holds |
//! |---|---|
//! | `scan`, `base` | A scan over all timelines, and the check of `--base` that comes before it |
//! | `stored` | The bits of timelines, read from the server |
//! | `schema` | [`Keys`], the checked options |
//! | `timelines`, `walls`, `id_map` | The names of each kind of key, and the calls on it |
//! | `user` | A user's name and dense ID |

mod base;
mod id_map;
mod scan;
mod schema;
mod stored;
mod timelines;
mod user;
mod walls;

pub use self::id_map::IdMap;
pub use self::scan::TimelineScan;
pub use self::schema::Keys;
pub use self::stored::{StoredTimeline, read_timelines};
pub use self::timelines::{TimelineKey, Timelines};
pub use self::user::{User, not_an_id};
pub use self::walls::Walls;
