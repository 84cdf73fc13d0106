//! Questions about the users of many walls. A wall is one day's bitmap, with a bit for each user.
//!
//! A [`Pass`] answers a [`Question`] by reading all its [`Inputs`] side by side, a *tile* at a time: the same 65,536
//! IDs of each, which are 8 KiB of a String and one container of a packed wall. It can pause after any tile.
//!
//! | File | Job |
//! |---|---|
//! | `lanes` | One cache line of users |
//! | `inputs` | The walls of a question, and the way to their bytes |
//! | `occupancy` | The tiles in which packed walls have containers |
//! | `tile` | Turns a tile of those into plain bitmaps, one for each day or group of days |
//! | `counters`, `scratch` | Each user's number of days, bit-sliced, and the other memory that kernels work in |
//! | `select`, `counts` | The kernels: who qualifies within a tile, and how many there are of each kind |
//! | `audience` | The users that a pass has found, kept to be stored as a wall |
//! | `pass` | Goes from tile to tile, and adds up |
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
mod tile;

pub use audience::Audience;
pub use inputs::{Input, Inputs, Size, Walls};
pub use pass::Pass;
pub use tile::Damage;

use crate::UserId;

/// The users that a question is about. Each number is from 1 to that of the days.
#[derive(Clone, Copy, Debug)]
pub enum Who {
    /// Those who have this many days, or more.
    AtLeast(usize),
    /// Those who have from the first to the second number of days.
    Between(usize, usize),
    /// Those who have this many days in a row.
    Run(usize),
}

/// Which users of the first day count as retained on a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retained {
    /// Those who have that day.
    OnTheDay,
    /// Those who have every day up to it.
    Rolling,
    /// Those who have that day, or any after it.
    Unbounded,
}

/// What a histogram sorts users by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    /// Their number of days.
    Days,
    /// Their run up to the last day.
    Streak,
    /// The same, or for those who lack the last day, their run up to the one before.
    StreakWithGrace,
}

/// What to find out about some walls.
#[derive(Clone, Copy, Debug)]
pub enum Question {
    /// How many users there are.
    Count(Who),
    /// One page of their IDs.
    Members {
        /// Which users.
        who: Who,
        /// The lowest ID that the page may have.
        from: UserId,
        /// The most IDs that it may have; at least 1.
        most: usize,
    },
    /// All of them.
    Audience(Who),
    /// For each day, how many users of the first are retained.
    Retention(Retained),
    /// For 1, 2 and so on up to the number of days, how many users measure exactly that.
    Histogram(Measure),
}

impl Question {
    /// The users that it is about, if it picks some.
    fn who(self) -> Option<Who> {
        match self {
            Self::Count(who) | Self::Members { who, .. } | Self::Audience(who) => Some(who),
            Self::Retention(_) | Self::Histogram(_) => None,
        }
    }

    /// A user with fewer days than this is in no number of the answer.
    fn fewest_days(self) -> usize {
        self.who().map_or(1, |(Who::AtLeast(days) | Who::Between(days, _) | Who::Run(days))| days)
    }
}

/// The answer to a [`Question`].
#[derive(Debug, PartialEq, Eq)]
pub enum Answer {
    /// The number of users.
    Count(u64),
    /// A page. It reads only so much, and so may be short or empty though more follow.
    Members {
        /// Ascending.
        ids: Vec<UserId>,
        /// Where the next page starts, if there may be one.
        next: Option<UserId>,
    },
    /// All the users.
    Audience(Audience),
    /// The numbers of a retention table's row, or of a histogram.
    Counts(Vec<u64>),
}
