//! The keys of `--also`: claims, ledgers and boards.

use anyhow::{Result, bail, ensure};
use redis::cmd;
use regex::bytes::Regex;
use sign_core::Quoted;
use sign_core::formats::history_page::Row;
use sign_core::number::digits;

use super::Plan;
use crate::output::counted;
use crate::server::BATCH;

/// The name of a field of a ledger or of claims, without its row.
const RECORD_NAME: &str =
    r"(?s-u)^(?:cards|freezes|makeups|gift|(?:week:|month:)?[0-9]+(?::every|:count)?(?::as:.*)?)$";

impl Plan<'_> {
    /// Plans what the type of `key` calls for, or refuses a key that may hold other users' data.
    pub(super) fn add_further(&mut self, key: &[u8]) -> Result<()> {
        match self.server.query::<String>(cmd("TYPE").arg(key))?.as_str() {
            "none" => self.log.warn(format_args!("there is no key {}", Quoted(key))),
            "zset" => self.add_board(key)?,
            "hash" if self.keys.are_pages() => self.add_row_of_records(key)?,
            "hash" => self.add_own_records(key)?,
            other => bail!("it is a {other}, but claims and ledgers are Hashes, and boards are Sorted Sets"),
        }
        Ok(())
    }

    fn add_board(&mut self, key: &[u8]) -> Result<()> {
        let mut has = |member: &[u8]| {
            anyhow::Ok(self.server.query::<Option<f64>>(cmd("ZSCORE").arg(key).arg(member))?.is_some())
        };
        if has(&self.user.name)? {
            let words = format!("remove the member {}", Quoted(&self.user.name));
            self.add(cmd("ZREM").arg(key).arg(&self.user.name), key, words);
        } else if let Some(id) = self.user.id
            && has(id.0.to_string().as_bytes())?
        {
            self.log.warn(format_args!(
                "{} lacks the user's name but has their ID, {}; if that is them, ZREM it",
                Quoted(key),
                id.0
            ));
        }
        Ok(())
    }

    /// The claims or the ledger of a page, whose fields start with their row.
    fn add_row_of_records(&mut self, key: &[u8]) -> Result<()> {
        let Some(id) = self.user.id else { return Ok(()) };
        let ((page, row), mut own_fields) = (Row::of(id), Vec::new());
        ensure!(may_be_for(key, &[page]), "the user is in page {page}, and this key seems to be for another");
        self.for_each_field(key, &format!("{row}:*"), |field, _| {
            own_fields.push(field);
            Ok(())
        })?;
        if !own_fields.is_empty() {
            let words = format!("delete {} of row {row}", counted(own_fields.len() as u64, "field"));
            self.add(cmd("HDEL").arg(key).arg(own_fields), key, words);
        }
        Ok(())
    }

    /// A Hash is deleted only if all that it holds is one user's.
    fn add_own_records(&mut self, key: &[u8]) -> Result<()> {
        let name = &self.user.name;
        let has_name = digits(name).is_none() && key.windows(name.len().max(1)).any(|part| part == name);
        let numbers: Vec<_> =
            digits(name).map(|number| number as u64).into_iter().chain(self.user.id.map(|id| id.0)).collect();
        ensure!(
            has_name || may_be_for(key, &numbers),
            "its name has a number, but not the user, so it seems to be another's"
        );
        let (record_name, mut fields) = (Regex::new(RECORD_NAME)?, 0);
        self.for_each_field(key, "*", |field, value| {
            if !record_name.is_match(&field)
                || !(field == b"cards" || matches!(value[..], [b'1' | b'2', b':', ..]))
            {
                bail!(
                    "its field {} is no part of one user's claims or ledger; for a page's, give --pages",
                    Quoted(&field)
                );
            }
            fields += 1;
            Ok(())
        })?;
        self.add(cmd("UNLINK").arg(key), key, format!("delete it, with {}", counted(fields, "field")));
        Ok(())
    }

    fn for_each_field(
        &mut self,
        key: &[u8],
        glob: &str,
        mut visit: impl FnMut(Vec<u8>, Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let mut cursor = 0;
        loop {
            let fields: Vec<(Vec<u8>, Vec<u8>)>;
            (cursor, fields) = self.server.query(
                cmd("HSCAN").arg(key).arg::<u64>(cursor).arg("MATCH").arg(glob).arg("COUNT").arg(BATCH),
            )?;
            fields.into_iter().try_for_each(|(field, value)| visit(field, value))?;
            if cursor == 0 {
                return Ok(());
            }
        }
    }
}

/// Whether the name `key` has one of `numbers`, or no number at all.
fn may_be_for(key: &[u8], numbers: &[u64]) -> bool {
    let mut in_name = key.split(|byte| !byte.is_ascii_digit()).filter_map(digits).peekable();
    in_name.peek().is_none() || in_name.any(|number| numbers.contains(&(number as u64)))
}
