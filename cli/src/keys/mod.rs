//! The application's keys, as the options describe them: timelines, walls and the ID map.
//!
//! A user has a *name*, which appears in files and in the names of timelines. Walls and pages need a *dense ID*
//! instead, a small number that serves as a bit offset or a row. With `--ids` it comes from the [`IdMap`]. Without
//! `--ids`, the name itself must be that number.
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
