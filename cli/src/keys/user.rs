//! A user, with a name and perhaps a dense ID.

use anyhow::{Result, anyhow, bail};
use sign_core::{Quoted, UserId};

use crate::options::IdLimit;

/// One user.
#[derive(Clone)]
pub struct User {
    pub name: Vec<u8>,
    /// None if no key needs one, or until the ID map has been asked.
    pub id: Option<UserId>,
}

impl User {
    /// A user who is known by the ID alone.
    pub fn numbered(id: UserId) -> Self {
        Self { name: id.0.to_string().into(), id: Some(id) }
    }

    /// The ID, which every user has by the time that a wall or a page is reached.
    pub fn dense_id(&self) -> UserId {
        self.id.expect("the user was given an ID")
    }

    /// Refuses an ID that would make a wall, or a set of pages, huge and empty.
    pub fn check_id(&self, limit: IdLimit) -> Result<()> {
        match self.id {
            Some(UserId(id)) if id > limit.max_id => bail!(
                "the user {} is past {}, too high for a dense ID; give --ids to map such numbers to small ones, or \
                 raise --max-id",
                Quoted(&self.name),
                limit.max_id
            ),
            _ => Ok(()),
        }
    }
}

/// The error for a name that should have been a dense ID.
pub fn not_an_id(name: &[u8]) -> anyhow::Error {
    anyhow!(
        "walls and pages need a dense ID, and the user {} is none; give --ids to map names to IDs",
        Quoted(name)
    )
}
