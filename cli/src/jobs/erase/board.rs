//! Plans the write to a board (a Sorted Set) of `--also`. Its members must be users' names.

use anyhow::{Result, bail, ensure};
use redis::cmd;
use sign_core::Quoted;
use sign_core::number::digits;

use super::naming;
use super::plan::Plan;
use crate::dates::Days;
use crate::keys::{IdMap, User};

/// The number of members that are read to find out whether a board holds names or IDs.
const SAMPLE: usize = 100;

impl Plan<'_> {
    /// Plans to remove the member that is the user's name, and returns false if there is none. Fails if the user may be
    /// on the board in another form, such as their ID or `user:ann`.
    pub(super) fn add_board(&mut self, key: &[u8]) -> Result<bool> {
        let name = self.user.name.clone();
        let has_name = self.has_member(key, &name)?;
        if let Some(map) = &self.keys.ids {
            self.check_members_are_not_ids(key, map, has_name)?;
        }
        if has_name {
            self.add(cmd("ZREM").arg(key).arg(&name), key, format!("remove the member {}", Quoted(&name)));
            return Ok(true);
        }
        self.for_each_entry("ZSCAN", key, &[b"*", &naming::escaped(&name)[..], b"*"].concat(), |member, _| {
            if naming::split_around(&member, &name).is_some() {
                bail!(
                    "the user's name is not a member, but it has {}; if that is the user, ZREM it, and leave this \
                     key out",
                    Quoted(&member)
                );
            }
            Ok(())
        })?;
        Ok(false)
    }

    /// Fails unless some member of the board is a user's name. This shows that a board which lacks the user's name
    /// really lacks the user.
    pub(super) fn check_board_has_names(&mut self, key: &[u8]) -> Result<()> {
        for member in self.sample_of_members(key)? {
            let is_a_name = match (&self.keys.ids, &self.keys.timelines) {
                (Some(map), _) => map.are_names(&[member], &mut self.server)? == [true],
                (None, Some(timelines)) if !timelines.are_pages() => {
                    let names =
                        timelines.names(&User { name: member, id: None }, Days::until_ten_years_ahead());
                    !self.server.existing(names, Vec::clone)?.is_empty()
                }
                _ => digits(&member).is_some() == digits(&self.user.name).is_some(),
            };
            if is_a_name {
                return Ok(());
            }
        }
        bail!(
            "its members are not the names of users; ZREM the user's member, if there is one, and leave this key out"
        )
    }

    /// Fails if the members of the board seem to be IDs. `has_name` says whether the user's name is a member.
    fn check_members_are_not_ids(&mut self, key: &[u8], map: &IdMap, has_name: bool) -> Result<()> {
        let (id, mut sample) = (self.user.id.map(|id| id.0.to_string()), self.sample_of_members(key)?);
        let has_id = match &id {
            Some(id) if id.as_bytes() == self.user.name => return Ok(()),
            Some(id) => self.has_member(key, id.as_bytes())?,
            None => false,
        };
        sample.extend(id.clone().filter(|_| has_id).map(String::into_bytes));
        // If names are numbers, a member may be both one user's name and another's ID. Such a member proves nothing.
        let (are_names, are_ids) =
            (map.are_names(&sample, &mut self.server)?, map.are_ids(&sample, &mut self.server)?);
        let kinds: Vec<_> = are_names.into_iter().zip(are_ids).collect();
        let (shows_names, shows_ids) = (kinds.contains(&(true, false)), kinds.contains(&(false, true)));
        ensure!(
            !shows_ids && (!has_id || has_name || shows_names),
            "its members seem to be IDs; if they are, ZREM the user's ID, which is {}, and leave this key out",
            id.as_deref().unwrap_or("no longer in the ID map")
        );
        Ok(())
    }

    fn sample_of_members(&mut self, key: &[u8]) -> Result<Vec<Vec<u8>>> {
        self.server.query(cmd("ZREVRANGE").arg(key).arg(0).arg(SAMPLE - 1))
    }

    fn has_member(&mut self, key: &[u8], member: &[u8]) -> Result<bool> {
        Ok(self.server.query::<Option<f64>>(cmd("ZSCORE").arg(key).arg(member))?.is_some())
    }
}
