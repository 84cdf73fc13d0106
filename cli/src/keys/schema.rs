//! All the keys of an application, as `--layout`, `--walls`, `--ids` and the related options describe them.

use anyhow::{Result, bail};
use sign_core::number::canonical;
use sign_core::{Quoted, UserId};

use super::id_map::IdMap;
use super::timelines::Timelines;
use super::user::{User, not_an_id};
use super::walls::Walls;
use crate::io::user_cell::whole_number;
use crate::options::{KeyOptions, usage};
use crate::server::Server;

/// The keys that the options describe. A field is `None` if its option is not given.
pub struct Keys {
    pub timelines: Option<Timelines>,
    pub walls: Option<Walls>,
    pub ids: Option<IdMap>,
}

impl Keys {
    /// Checks the options, for a job that handles single users. It refuses a `*` in `--walls`, because an ID identifies
    /// a user only within one bucket.
    pub fn of(options: &KeyOptions) -> Result<Self> {
        let walls = options.walls.as_deref().map(Walls::parse).transpose()?;
        if walls.as_ref().is_some_and(Walls::has_buckets) {
            return Err(usage!(
                "only a report takes a * in --walls; put one bucket's name in its place, and run the command for \
                 each bucket"
            ));
        }
        Ok(Self { timelines: Timelines::of(options)?, walls, ids: options.ids.as_deref().map(IdMap::new) })
    }

    /// The timelines, or a usage error if `--layout` is not given.
    pub fn timelines(&self) -> Result<&Timelines> {
        self.timelines.as_ref().ok_or_else(|| {
            usage!("give --layout, such as 'sign:{{*}}:%Y'; `sign-cli audit` tells which one fits your keys")
        })
    }

    /// The walls, or a usage error if `--walls` is not given.
    pub fn walls(&self) -> Result<&Walls> {
        self.walls.as_ref().ok_or_else(Walls::not_given)
    }

    /// Whether there are timelines, and they are history pages.
    pub fn are_pages(&self) -> bool {
        self.timelines.as_ref().is_some_and(Timelines::are_pages)
    }

    /// Whether each user's name must be their dense ID, because walls or pages need one and there is no ID map.
    pub fn names_are_ids(&self) -> bool {
        self.ids.is_none() && (self.walls.is_some() || self.are_pages())
    }

    /// The user for a `name` from a file or the command line. The ID map is not consulted. If names are IDs, `7.0` is
    /// accepted for 7.
    pub fn user(&self, name: &[u8]) -> Result<User> {
        if !self.names_are_ids() {
            return Ok(User { name: name.to_vec(), id: None });
        }
        let id = whole_number(name).ok_or_else(|| not_an_id(name))?;
        // The users `007` and `7` would have different timelines, but the same bit on a wall.
        if self.walls.is_some() && matches!(name, [b'0', b'0'..=b'9', ..]) {
            bail!(
                "the user {} has leading zeros, which a dense ID can't have; remove them, or give --ids to keep them",
                Quoted(name)
            );
        }
        Ok(User::numbered(UserId(id as u64)))
    }

    /// The user for a `name` from the command line, with their ID if the ID map has one.
    pub fn look_up(&self, name: &[u8], server: &mut Server) -> Result<User> {
        if self.names_are_ids() && canonical(name).is_none() {
            return Err(usage!(
                "{} is not a dense ID, a whole number without leading zeros; write it as one, or give --ids",
                Quoted(name)
            ));
        }
        let mut users = [self.user(name)?];
        if let Some(ids) = &self.ids {
            ids.look_up(&mut users, server)?;
        }
        let [user] = users;
        Ok(user)
    }
}
