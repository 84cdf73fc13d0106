//! `sign-cli erase`: removes one user from every key that the options name.
//!
//! All is looked at before anything is written, so a key that can't be handled changes nothing. The ID map comes last,
//! so an erasure that was cut off can be run again.

use anyhow::{Context, Result, bail};
use redis::{Cmd, Value, cmd};
use regex::bytes::Regex;
use sign_core::Quoted;
use sign_core::formats::history_page::Row;

use crate::dates::Days;
use crate::keys::{IdMap, Keys, Timelines, User, Walls, read_timelines};
use crate::log::Log;
use crate::options::{EraseOptions, Shared, usage};
use crate::output::{self, counted, printable};
use crate::server::{BATCH, Server};

/// The name of a field of a ledger or of claims, without its row.
const RECORD_NAME: &str =
    r"(?s-u)^(?:cards|freezes|makeups|gift|(?:week:|month:)?[0-9]+(?::every|:count)?(?::as:.*)?)$";

/// One write, and what it does.
struct Step {
    call: Cmd,
    key: Vec<u8>,
    words: String,
}

pub fn run(shared: &Shared, options: &EraseOptions, log: &Log) -> Result<()> {
    let (keys, allowed_days) = (Keys::of(&shared.keys)?, options.range.or(Days::ALL)?);
    if keys.timelines.is_none() && keys.walls.is_none() && options.also.is_empty() {
        return Err(usage!("say where to erase the user, with --layout, --walls or --also"));
    }
    let mut server = Server::connect(&shared.server)?;
    let user = keys.look_up(options.user.as_encoded_bytes(), &mut server)?;
    let mut plan = Plan { server, keys: &keys, user, allowed_days, steps: Vec::new(), log };
    plan.add_all(&options.also).context("nothing was changed")?;

    let Plan { mut server, user, steps, .. } = plan;
    for Step { call, key, words } in &steps {
        if options.yes {
            server.query_beside::<Value>(call, key).with_context(|| format!("key {}", Quoted(key)))?;
        }
        // The rest must be erased even if nobody reads on.
        _ = output::print(&format!("{}: {words}\n", printable(key)));
    }
    let (user, changes) = (Quoted(&user.name), counted(steps.len() as u64, "change"));
    log.say(match (steps.is_empty(), options.yes) {
        (true, _) => format!("found nothing of the user {user} in those keys"),
        (false, true) => format!("erased the user {user}, with {changes}"),
        (false, false) => format!("nothing was changed; give --yes to make the {changes} above"),
    });
    Ok(())
}

struct Plan<'a> {
    server: Server,
    keys: &'a Keys,
    user: User,
    /// The range of the options. It is a safeguard: a user is erased whole, or not at all.
    allowed_days: Days,
    steps: Vec<Step>,
    log: &'a Log,
}

impl Plan<'_> {
    fn add_all(&mut self, further_keys: &[String]) -> Result<()> {
        // A name that has no ID is on no wall, and in no page.
        let has_place = self.user.id.is_some() || !self.keys.are_pages();
        if let Some(timelines) = self.keys.timelines.as_ref().filter(|_| has_place) {
            self.add_timelines(timelines)?;
        }
        if let Some(walls) = self.keys.walls.as_ref().filter(|_| self.user.id.is_some()) {
            self.add_walls(walls)?;
        }
        for key in further_keys {
            self.add_further(key.as_bytes()).with_context(|| format!("--also {}", Quoted(key.as_bytes())))?;
        }
        if let Some(ids) = &self.keys.ids {
            self.add_id_map(ids);
        }
        Ok(())
    }

    fn add(&mut self, call: &mut Cmd, key: &[u8], words: String) {
        self.steps.push(Step { call: call.take(), key: key.to_vec(), words });
    }

    fn check_allowed(&self, mut dates: impl Iterator<Item = sign_core::calendar::Date>) -> Result<()> {
        match dates.find(|&date| !self.allowed_days.contains(date)) {
            Some(date) => bail!(
                "a user is erased whole, and this one has {date}, outside the range; leave out --from and --to"
            ),
            None => Ok(()),
        }
    }

    fn add_timelines(&mut self, timelines: &Timelines) -> Result<()> {
        let names = timelines.names(&self.user, Days::until_ten_years_ahead());
        let exist: Vec<bool> =
            self.server.query_all(names.iter().map(|name| cmd("EXISTS").arg(name).take()))?;
        for (name, _) in names.iter().zip(exist).filter(|(_, exists)| *exists) {
            let key = timelines.read(name).and_then(|key| key.context("--layout doesn't fit it"));
            let key = key.with_context(|| format!("key {}", Quoted(name)))?;
            let (days, mut fault) = (key.days, None);
            let stored = read_timelines(&[key], timelines, &mut self.server, |_, found| fault = Some(found))?;
            // A timeline with a stray bit is still the user's, but a page among plain keys is not.
            if let Some(fault) = fault.filter(|_| stored.is_empty()) {
                return Err(fault).context(format!("key {}", Quoted(name)));
            }
            let own =
                stored.iter().find(|timeline| !timelines.are_pages() || timeline.user.id == self.user.id);
            let dates: Vec<_> = own.into_iter().flat_map(|timeline| timeline.signed(Days::ALL)).collect();
            self.check_allowed(dates.iter().copied())?;
            let signed = counted(dates.len() as u64, "signed day");
            if !timelines.are_pages() {
                self.add(cmd("UNLINK").arg(name), name, format!("delete it, with {signed}"));
            } else if !dates.is_empty() {
                let mut call = cmd("SIGN.CLEAR");
                call.arg(name).arg("FROM").arg(&days.first.iso()).arg("TO").arg(&days.last.iso());
                timelines.add_clauses(&self.user, &mut call);
                self.add(
                    &mut call,
                    name,
                    format!("clear row {}, with {signed}", Row::of(self.user.dense_id()).1),
                );
            }
        }
        Ok(())
    }

    fn add_walls(&mut self, walls: &Walls) -> Result<()> {
        let dates = walls.existing(Days::until_ten_years_ahead(), &mut self.server)?;
        let calls = dates.iter().map(|&date| walls.call("SIGN.GET", &self.user, date));
        let is_on: Vec<bool> = self.server.query_all(calls).context("can't read a wall")?;
        let dates: Vec<_> =
            dates.into_iter().zip(is_on).filter_map(|(date, is_on)| is_on.then_some(date)).collect();
        self.check_allowed(dates.iter().copied())?;
        for date in dates {
            let words = format!("clear the ID {}", self.user.dense_id().0);
            self.add(&mut walls.call("SIGN.DEL", &self.user, date), &walls.name(date), words);
        }
        Ok(())
    }

    fn add_further(&mut self, key: &[u8]) -> Result<()> {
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
        let (row, mut own_fields) = (Row::of(id).1, Vec::new());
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
        let (record_name, mut fields) = (Regex::new(RECORD_NAME)?, 0);
        self.for_each_field(key, "*", |field, value| {
            if !record_name.is_match(&field) || !(field == b"cards" || value.starts_with(b"1:")) {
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

    /// The counter stays, so the ID is never given again.
    fn add_id_map(&mut self, map: &IdMap) {
        let (Some(id), name) = (self.user.id, self.user.name.clone()) else { return };
        self.add(
            cmd("HDEL").arg(&map.names).arg(id.0),
            map.names.as_bytes(),
            format!("delete the field {}", id.0),
        );
        self.add(
            cmd("HDEL").arg(&map.ids).arg(&name),
            map.ids.as_bytes(),
            format!("delete the field {}", Quoted(&name)),
        );
    }
}
