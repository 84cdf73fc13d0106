//! A user, with a name and perhaps a dense ID.

use anyhow::{Result, anyhow, bail};
use sign_core::{Quoted, UserId};

use crate::options::IdLimit;

/// A user of the application.
#[derive(Clone)]
pub struct User {
    pub name: Vec<u8>,
    /// The dense ID. It is `None` if no key needs one, or if the ID map has not supplied it.
    pub id: Option<UserId>,
}

impl User {
    /// A user whose name is their ID in decimal.
    pub fn numbered(id: UserId) -> Self {
        Self { name: id.0.to_string().into(), id: Some(id) }
    }

    /// The user's dense ID. Panics if there is none, so look it up or assign it before using a wall or a page.
    pub fn dense_id(&self) -> UserId {
        self.id.expect("the user was given an ID")
    }

    /// Fails if the user's ID is above `--max-id`. Such an ID would make a wall, or a set of pages, huge and nearly
    /// empty.
    pub fn check_id(&self, limit: IdLimit) -> Result<()> {
        match self.id {
            Some(UserId(id)) if id > limit.max_id => bail!(
                "the user {} is above {}, too high for a dense ID; give --ids to map such numbers to small ones, or \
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
        "walls and pages need a dense ID, and the user {} is not one; give --ids to map names to IDs",
        Quoted(name)
    )
}
