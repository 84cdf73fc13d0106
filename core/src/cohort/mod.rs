//! Queries over many walls, such as "who checked in on at least 5 of these 7 days?".
//!
//! # Terms
//!
//! - A *wall* is one day's bitmap, with a bit for each user ID. It is a String, or a *packed wall*: a Hash with one
//!   field, a *container*, for each range of 65,536 IDs that has users.
//! - A *tile* is one such range of IDs across all the walls of a query. Tile 2 is the IDs 131,072 to 196,607, which are
//!   bytes 16,384 to 24,575 of each String, and container 2 of each packed wall. With over 1,024 walls, a tile is only
//!   a part of such a range.
//! - A *line* is 64 bytes of a wall, so one cache line or 512 users. A full tile has 128 lines of each wall. `Lanes` is a
//!   line loaded into vector registers, as eight 64-bit *lanes*.
//! - A *kernel* is a loop that combines the lines of one tile with bitwise operations, 512 users at a time.
//! - *Bit-sliced* counters keep a number for each user in several bitmaps, called *planes*. Plane `k` has bit `k` of
//!   every user's number, so a user with 5 days is set in planes 0 and 2.
//!
//! A [`Pass`] answers a [`Question`] by reading all its [`Inputs`] side by side, one tile at a time. It can pause after
//! any tile, and after any row of a table, so that the server can serve other clients.
//!
//! # Files
//!
//! | File | Job |
//! |---|---|
//! | `lanes` | Bitwise operations on one line |
//! | `inputs` | Describes the walls of a query, and how to read them |
//! | `occupancy` | Finds the tiles in which packed walls have containers, so that the others are skipped |
//! | `tile` | Reads one tile as plain bitmaps, one for each day or group of days |
//! | `counters`, `scratch` | Bit-sliced counters of each user's days, and the kernels' other working memory |
//! | `select` | The kernels that find the users who match a condition |
//! | `counts` | The kernels for one row of retention, and for histograms |
//! | `series` | The kernels for the lifecycle, and for actives in a sliding window |
//! | `table` | A whole retention table |
//! | `audience` | Keeps the matching users, to be stored as a wall |
//! | `pass` | Loops over the tiles, and adds up the results |
//!
//! # Example
//!
//! ```
//! use sign_core::bits::Backend;
//! use sign_core::cohort::{Answer, Input, Inputs, Pass, Question, Size, Who};
//!
//! let walls: [&[u8]; 4] = [&[0b1110_0000], &[0b0110_0000], &[0b0011_0000], &[0b0100_0000]];
//! let [monday, tuesday, wednesday, staff] = [0, 1, 2, 3].map(|index| Input { index, size: Size::Bytes(1) });
//! let days = vec![vec![monday], vec![tuesday], vec![wednesday]];
//! let inputs = Inputs { days, among: vec![], except: vec![staff] };
//!
//! let mut pass = Pass::new(Question::Count(Who::AtLeast(2)), inputs);
//! let never_pause = || false;
//! assert_eq!(pass.advance(&walls[..], Backend::best(), &never_pause), Ok(Some(Answer::Count(1))));
//! ```

mod audience;
mod counters;
mod counts;
mod inputs;
mod lanes;
mod occupancy;
mod pass;
mod scratch;
mod select;
mod series;
mod table;
mod tile;

pub use audience::Audience;
pub use inputs::{Input, Inputs, Size, Walls};
pub use pass::Pass;
pub use table::{MAX_TABLE_ROWS, table_cells};
pub use tile::Damage;

use crate::UserId;

/// The condition that selects users. Each number must be from 1 to the number of days in the query.
#[derive(Clone, Copy, Debug)]
pub enum Who {
    /// Users who signed at least this many of the days.
    AtLeast(usize),
    /// Users whose number of signed days is between these two, inclusive.
    Between(usize, usize),
    /// Users who signed at least this many consecutive days.
    Run(usize),
}

/// When a user of the first day counts as retained on a later day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retained {
    /// The user signed the later day.
    OnTheDay,
    /// The user signed every day up to and including the later day.
    Rolling,
    /// The user signed the later day, or any day after it.
    Unbounded,
}

/// The users whom a row of a retention table follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cohort {
    /// All the users of the row's day.
    Active,
    /// The users of the row's day who signed no earlier day.
    New,
}

/// The number by which a histogram groups users.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// The number of days that the user signed.
    Days,
    /// The user's streak on the last day.
    Streak,
    /// The user's streak on the last day, or on the day before if the last day is unsigned.
    StreakWithGrace,
}

/// A query over some walls.
#[derive(Clone, Debug)]
pub enum Question {
    /// Counts the matching users.
    Count(Who),
    /// Lists one page of the matching users' IDs.
    Members {
        /// The condition that users must match.
        who: Who,
        /// The lowest ID that the page may have.
        from: UserId,
        /// The most IDs that the page may have. At least 1.
        most: usize,
    },
    /// Collects all the matching users, to be stored as a wall.
    Audience(Who),
    /// Counts, for each day, how many of the first day's users are retained.
    Retention(Retained),
    /// Counts a row of retention from each day on.
    Table(Retained, Cohort),
    /// Counts each day's new, returning, resurrected and dormant users.
    Lifecycle,
    /// Counts, for each day, the users of the windows of these lengths that end on it. Days are left out on which the
    /// longest window is not whole yet. There must be a length, and each must be from 1 to the number of days.
    Actives(Vec<usize>),
    /// Counts, for each `n` from 1 to the number of days, the users whose measure is exactly `n`.
    Histogram(Measure),
}

impl Question {
    /// The condition that selects users, if this kind of query has one.
    fn who(&self) -> Option<Who> {
        match *self {
            Self::Count(who) | Self::Members { who, .. } | Self::Audience(who) => Some(who),
            Self::Retention(_)
            | Self::Table(..)
            | Self::Lifecycle
            | Self::Actives(_)
            | Self::Histogram(_) => None,
        }
    }

    /// The fewest signed days with which a user can affect the answer.
    fn fewest_days(&self) -> usize {
        self.who().map_or(1, |(Who::AtLeast(days) | Who::Between(days, _) | Who::Run(days))| days)
    }
}

/// The answer to a [`Question`].
#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    /// The number of matching users.
    Count(u64),
    /// One page of IDs. A page reads a limited number of bytes, so it may be short or empty even though more users
    /// follow.
    Members {
        /// The IDs, in ascending order.
        ids: Vec<UserId>,
        /// The ID at which the next page starts, or `None` if no more users can follow.
        next: Option<UserId>,
    },
    /// All the matching users.
    Audience(Audience),
    /// One count for each day of a retention row, or for each bucket of a histogram.
    Counts(Vec<u64>),
    /// Several counts for each day: a row of a retention table, the four of the lifecycle, or one for each window.
    Rows(Vec<Vec<u64>>),
}
