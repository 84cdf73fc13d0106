//! Questions about the users of many walls. A wall is one day's bitmap, with a bit for each user.
//!
//! A [`Pass`] answers a [`Question`] by reading all the walls side by side, a *tile* at a time: the same few kilobytes
//! of each. It can pause after any tile. `kernels` decides who qualifies within a tile, on the cache lines of `lanes`.
//!
//! ```
//! use sign_core::bits::Backend;
//! use sign_core::cohort::{Answer, Pass, Question, Who};
//!
//! let walls: [&[u8]; 3] = [&[0b1110_0000], &[0b0110_0000], &[0b0011_0000]];
//! let mut pass = Pass::new(Question::Count(Who::AtLeast(2)), walls.map(<[u8]>::len).into());
//! let never_pause = || false;
//! assert_eq!(pass.advance(&walls, Backend::best(), &never_pause), Some(Answer::Count(2)));
//! ```

mod kernels;
mod lanes;
mod pass;

pub use pass::Pass;

use crate::UserId;

/// The users that a question is about. The number is from 1 to that of the walls.
#[derive(Clone, Copy, Debug)]
pub enum Who {
    /// Those who are on this many walls, or more.
    AtLeast(usize),
    /// Those who are on this many walls in a row.
    Run(usize),
}

impl Who {
    fn days(self) -> usize {
        let (Self::AtLeast(days) | Self::Run(days)) = self;
        days
    }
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
    /// For each wall, how many users of the first are on it.
    Retention {
        /// Counts only those who are on every wall up to it.
        rolling: bool,
    },
}

/// The answer to the [`Question`] of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer<'a> {
    /// The number of users.
    Count(u64),
    /// A page. It reads only so much, and so may be short or empty though more follow.
    Members {
        /// Ascending.
        ids: &'a [UserId],
        /// Where the next page starts, if there may be one.
        next: Option<UserId>,
    },
    /// A count for each wall.
    Retention(&'a [u64]),
}
