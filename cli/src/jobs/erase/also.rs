//! Plans the writes to the keys of `--also`. Claims and ledgers are handled here, and their names must contain the
//! user. Boards are handled in `board`.

use anyhow::{Context, Result, anyhow, bail, ensure};
use redis::cmd;
use regex::bytes::Regex;
use sign_core::Quoted;
use sign_core::formats::history_page::Row;
use sign_core::keys::hash_tag;

use super::naming;
use super::plan::Plan;
use crate::io::output::counted;
use crate::keys::Timelines;
use crate::server::Scan;

/// A pattern for the field names of a ledger or of claims, without the `row:` prefix that they have for a page.
const RECORD_NAME: &str = r"(?s-u)^(?:cards|(?:freezes|makeups|gift|days|seen)\+{0,3}|(?:week:|month:)?[0-9]+(?::every|:count)?(?::as:.*)?)$";

impl Plan<'_> {
    /// Plans the write for each of `keys` according to its type. Fails for a key that may hold other users' data.
    pub(super) fn add_also(&mut self, keys: &[String], has_id_to_forget: bool) -> Result<()> {
        let option_for = |key: &[u8]| format!("--also {}", Quoted(key));
        let mut without_user = Vec::new();
        for key in keys.iter().map(String::as_bytes) {
            let kind: String = self.server.query(cmd("TYPE").arg(key))?;
            let has_user = match kind.as_str() {
                "none" => Ok(false),
                "zset" => self.add_board(key),
                "hash" => self.add_records(key).map(|()| true),
                _ => Err(anyhow!(
                    "it is a {kind}, but claims and ledgers are Hashes, and boards are Sorted Sets"
                )),
            };
            if !has_user.with_context(|| option_for(key))? {
                without_user.push((key, kind == "zset"));
            }
        }
        // If there is nothing else to erase, an earlier run has probably erased the user. Then every key lacks the
        // user, and that run may have deleted the key or emptied the board.
        let is_gone = self.steps.is_empty() && !has_id_to_forget;
        for (key, is_board) in without_user {
            match is_board {
                true if is_gone => Ok(()),
                true => self.check_board_has_names(key),
                false => self.check_missing(key, keys, is_gone),
            }
            .with_context(|| option_for(key))?;
            let finding = if is_board { "lacks the user" } else { "doesn't exist" };
            self.log.say(format_args!("{} {finding}", Quoted(key)));
        }
        Ok(())
    }

    /// Fails if `key`, which doesn't exist, may be mistyped. It is accepted if another user has a key with the same
    /// pattern, or if the user has been erased already. `given` has all the keys of `--also`.
    fn check_missing(&mut self, key: &[u8], given: &[String], is_user_gone: bool) -> Result<()> {
        let around_user = self.split_around_user(key)?.or_else(|| self.split_around_page(key));
        let (before, after) = around_user.unwrap_or((key, b""));
        ensure!(
            ![before, after].concat().iter().any(|byte| b"*?[".contains(byte)),
            "there is no such key, and this option takes no pattern; give it once for each key"
        );
        let mut others_have_one = false;
        if around_user.is_some() {
            let user = &key[before.len()..key.len() - after.len()];
            let glob = [naming::escaped(before), naming::escaped(after)].join(&b'*');
            let mut scan = Scan::start(&mut self.server, glob, self.log)?;
            while let Some(names) = scan.next(&mut self.server)? {
                for name in names.iter().filter(|&name| given.iter().all(|given| given.as_bytes() != name)) {
                    let owner = &name[before.len()..name.len() - after.len()];
                    ensure!(
                        naming::split_around(owner, user).is_none(),
                        "there is no such key, but there is {}",
                        Quoted(name)
                    );
                    others_have_one = true;
                }
            }
        }
        ensure!(
            others_have_one || is_user_gone,
            "there is no such key, and no other user has a similar one; correct it, or leave it out"
        );
        Ok(())
    }

    /// The text before and after the user's name or ID in `key`, if it contains either.
    fn split_around_user<'k>(&mut self, key: &'k [u8]) -> Result<Option<(&'k [u8], &'k [u8])>> {
        // If the timelines have the user as their hash tag, only the tag names the owner: `claims:{2}:1` belongs to the
        // user 2, and not to the user 1.
        let is_tag_the_user = self.keys.timelines.as_ref().is_some_and(Timelines::has_user_as_tag);
        let owner = hash_tag::find(key).filter(|_| is_tag_the_user).map(|tag| &key[tag]);
        let split = |part: &[u8]| {
            naming::split_key_around(key, part).filter(|_| owner.is_none_or(|owner| owner == part))
        };
        let around_name = split(&self.user.name);
        let (None, Some(map), Some(id)) = (around_name, &self.keys.ids, self.unambiguous_id()?) else {
            return Ok(around_name);
        };
        // A number is not taken for an ID if the key also contains a user's name, as in `claims:{bob}:1`.
        let names_another =
            map.are_names(&naming::parts(key).collect::<Vec<_>>(), &mut self.server)?.contains(&true);
        Ok(split(id.0.to_string().as_bytes()).filter(|_| !names_another))
    }

    /// The text before and after the number of the user's page in `key`, if the timelines are pages and `key` contains
    /// it.
    fn split_around_page<'k>(&self, key: &'k [u8]) -> Option<(&'k [u8], &'k [u8])> {
        let (page, _) = Row::of(self.user.id.filter(|_| self.keys.are_pages())?);
        naming::split_key_around(key, page.to_string().as_bytes())
    }

    /// Plans to erase the user from a Hash of claims or a ledger, which belongs either to the user alone or to their
    /// page.
    fn add_records(&mut self, key: &[u8]) -> Result<()> {
        let (is_users, is_pages) =
            (self.split_around_user(key)?.is_some(), self.split_around_page(key).is_some());
        match self.user.id.filter(|_| self.keys.are_pages()).map(Row::of) {
            Some((page, row)) => {
                ensure!(
                    is_users || is_pages,
                    "its name contains neither the user nor the number of their page, {page}, so it may be another user's"
                );
                if self.add_row_of_records(key, row)? || is_pages {
                    return Ok(());
                }
            }
            // A user without an ID, as after an earlier run, has no row in any page.
            None if self.keys.are_pages() && !is_users => return Ok(()),
            None => ensure!(
                is_users,
                "its name contains neither the user nor their ID, so it may be another user's"
            ),
        }
        self.add_own_records(key)
    }

    /// Plans to delete the fields of `row` from the claims or the ledger of a page, where each field starts with its
    /// row. Returns false if the row has no field.
    fn add_row_of_records(&mut self, key: &[u8], row: Row) -> Result<bool> {
        let mut own_fields = Vec::new();
        self.for_each_entry("HSCAN", key, format!("{row}:*").as_bytes(), |field, _| {
            own_fields.push(field);
            Ok(())
        })?;
        if !own_fields.is_empty() {
            let description = format!("delete {} of row {row}", counted(own_fields.len() as u64, "field"));
            self.add(cmd("HDEL").arg(key).arg(&own_fields), key, description);
        }
        Ok(!own_fields.is_empty())
    }

    /// Plans to delete a whole Hash. Fails unless every field looks like part of one user's claims or ledger.
    fn add_own_records(&mut self, key: &[u8]) -> Result<()> {
        let (record_name, mut fields) = (Regex::new(RECORD_NAME)?, 0);
        self.for_each_entry("HSCAN", key, b"*", |field, value| {
            // A record starts with its version. A field that ends in `+` only continues one.
            let is_record = field == b"cards" || field.ends_with(b"+") || matches!(value[..], [b'1' | b'2', b':', ..]);
            if !record_name.is_match(&field) || !is_record {
                bail!(
                    "its field {} is not part of one user's claims or ledger; if the key belongs to a page, give --pages",
                    Quoted(&field)
                );
            }
            fields += 1;
            Ok(())
        })?;
        self.add(cmd("UNLINK").arg(key), key, format!("delete it, with {}", counted(fields, "field")));
        Ok(())
    }
}
