//! The numeric ID of a user.

use crate::Offset;

/// A user's dense ID: a small number, given out in order, so that a bitmap of users stays short.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct UserId(pub u64);

impl UserId {
    /// The user's bit on a wall.
    pub fn offset(self) -> Offset {
        Offset(self.0)
    }
}
