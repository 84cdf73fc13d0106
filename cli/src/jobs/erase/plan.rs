//! The list of writes that erase a user, and the lookups that the other files share as they add to it.

use anyhow::{Result, bail};
use redis::{Cmd, cmd};
use sign_core::calendar::Date;
use sign_core::{Quoted, UserId};

use crate::dates::Days;
use crate::io::log::Log;
use crate::keys::{Keys, User};
use crate::server::{BATCH, Server};

/// One write, with its key and a description for the output.
pub struct Step {
    pub call: Cmd,
    pub key: Vec<u8>,
    pub description: String,
}

/// The writes that will erase one user. The other files of `erase` add methods that plan them.
pub struct Plan<'a> {
    pub server: Server,
    pub keys: &'a Keys,
    pub user: User,
    /// The range of `--from` and `--to`. It is only a safeguard: the erasure is refused if the user has a day outside
    /// it.
    pub allowed_days: Days,
    pub steps: Vec<Step>,
    pub log: &'a Log,
}

impl Plan<'_> {
    pub fn add(&mut self, call: &mut Cmd, key: &[u8], description: String) {
        self.steps.push(Step { call: call.take(), key: key.to_vec(), description });
    }

    /// Fails if any of `names` exists. They are the names that the pattern of `option` would give with the other
    /// padding of months and days. With the wrong padding, the pattern finds only the keys of October to December.
    pub fn check_no_other_padding(&mut self, names: Vec<Vec<u8>>, option: &str) -> Result<()> {
        match self.server.existing(names, Vec::clone)?.first() {
            Some(key) => {
                bail!(
                    "{option} doesn't match the key {}; check whether it needs %m and %d, or %-m and %-d",
                    Quoted(key)
                )
            }
            None => Ok(()),
        }
    }

    /// Fails if any of the user's `dates` lies outside `--from` and `--to`.
    pub fn check_allowed(&self, mut dates: impl Iterator<Item = Date>) -> Result<()> {
        match dates.find(|&date| !self.allowed_days.contains(date)) {
            Some(date) => bail!(
                "the user signed {date}, which is outside the range, and a user can't be erased in part; leave out \
                 --from and --to"
            ),
            None => Ok(()),
        }
    }

    /// The user's ID from the ID map. Returns `None` if there is none, or if that number is also a user's name and so
    /// could mean either user.
    pub fn unambiguous_id(&mut self) -> Result<Option<UserId>> {
        let Some((map, id)) = self.keys.ids.as_ref().zip(self.user.id) else { return Ok(None) };
        Ok((map.are_names(&[id.0.to_string()], &mut self.server)? == [false]).then_some(id))
    }

    /// Runs `scan`, which is `HSCAN` or `ZSCAN`, over `key`. Calls `visit` with each field or member that matches
    /// `glob`, and with its value or score.
    pub fn for_each_entry(
        &mut self,
        scan: &str,
        key: &[u8],
        glob: &[u8],
        mut visit: impl FnMut(Vec<u8>, Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let mut cursor = 0;
        loop {
            let entries: Vec<(Vec<u8>, Vec<u8>)>;
            (cursor, entries) = self.server.query(
                cmd(scan).arg(key).arg::<u64>(cursor).arg("MATCH").arg(glob).arg("COUNT").arg(BATCH),
            )?;
            entries.into_iter().try_for_each(|(name, value)| visit(name, value))?;
            if cursor == 0 {
                return Ok(());
            }
        }
    }
}
