//! Plans the writes to the user's timelines. If the user has none, other users' keys must show that the layout is
//! right.

use std::collections::BTreeSet;

use anyhow::{Context, Result, anyhow, bail};
use redis::cmd;
use sign_core::Quoted;
use sign_core::calendar::Date;
use sign_core::formats::history_page::Row;

use super::naming;
use super::plan::Plan;
use crate::dates::Days;
use crate::io::output::counted;
use crate::keys::{StoredTimeline, TimelineKey, Timelines, User, read_timelines};
use crate::server::Scan;

/// The number of other users' timelines that are read to check the options.
const SAMPLE: usize = 100;

/// What the user's timelines hold.
#[derive(Default)]
pub struct History {
    /// The days that each of the user's keys covers.
    pub periods: Vec<Days>,
    pub signed: BTreeSet<Date>,
}

impl Plan<'_> {
    /// Plans to delete each timeline, or to clear the user's row of each page.
    pub(super) fn add_timelines(&mut self, timelines: &Timelines) -> Result<History> {
        let mut history = History::default();
        if self.user.id.is_some() || !timelines.are_pages() {
            let days = Days::until_ten_years_ahead();
            self.check_no_other_padding(timelines.names_with_other_padding(&self.user, days), "--layout")?;
            for name in self.server.existing(timelines.names(&self.user, days), Vec::clone)? {
                self.add_timeline(timelines, &name, &mut history)
                    .with_context(|| format!("key {}", Quoted(&name)))?;
            }
        }
        if history.periods.is_empty() {
            self.sample_of_timelines(timelines)?;
            if !timelines.are_pages() {
                self.check_no_timeline_has_another_name(timelines)?;
            }
        }
        self.check_allowed(history.signed.iter().copied())?;
        Ok(history)
    }

    fn add_timeline(&mut self, timelines: &Timelines, name: &[u8], history: &mut History) -> Result<()> {
        let key = timelines.read(name)?.context("it doesn't match --layout")?;
        let (days, mut fault) = (key.days, None);
        let stored = read_timelines(&[key], timelines, &mut self.server, |_, found| fault = Some(found))?;
        // A timeline with a stray bit was still read, and is erased. A key that could not be read at all, such as a
        // page without `--pages`, stops the erasure.
        if let Some(fault) = fault.filter(|_| stored.is_empty()) {
            return Err(fault);
        }
        let own = stored.iter().find(|timeline| !timelines.are_pages() || timeline.user.id == self.user.id);
        let dates: Vec<_> = own.into_iter().flat_map(|timeline| timeline.signed(Days::ALL)).collect();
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
        history.periods.push(days);
        history.signed.extend(dates);
        Ok(())
    }

    /// Reads up to [`SAMPLE`] timelines of any users. Fails if no key that matches the layout can be read as a
    /// timeline.
    pub(super) fn sample_of_timelines(&mut self, timelines: &Timelines) -> Result<Vec<StoredTimeline>> {
        let (mut sample, mut readable, mut first_fault) = (Vec::new(), 0, None);
        let mut scan = Scan::start(&mut self.server, timelines.glob(), self.log)?;
        while readable < SAMPLE
            && let Some(names) = scan.next(&mut self.server)?
        {
            let mut keys = timelines.keys_among(&names);
            keys.truncate(SAMPLE);
            readable += keys.len();
            let note = |key: &TimelineKey, fault: anyhow::Error| {
                readable -= 1;
                first_fault.get_or_insert_with(|| fault.context(format!("key {}", Quoted(&key.name))));
            };
            sample.extend(read_timelines(&keys, timelines, &mut self.server, note)?);
            sample.truncate(SAMPLE);
        }
        if readable == 0 && sample.is_empty() {
            return Err(first_fault.unwrap_or_else(|| {
                anyhow!("--layout fits no key of any user; `sign-cli audit` tells which one fits your keys")
            }));
        }
        Ok(sample)
    }

    /// Fails if the user seems to have a timeline under another name: one where the layout's `*` matches their ID, or
    /// their name with more around it, such as `{ann}`.
    fn check_no_timeline_has_another_name(&mut self, timelines: &Timelines) -> Result<()> {
        let (name, id) = (self.user.name.clone(), self.unambiguous_id()?.map(User::numbered));
        let mut scan = Scan::start(&mut self.server, timelines.glob(), self.log)?;
        while let Some(names) = scan.next(&mut self.server)? {
            for TimelineKey { name: key, owner, .. } in timelines.keys_among(&names) {
                if naming::split_around(&owner, &name).is_some() {
                    bail!(
                        "--layout finds no key of the user, but {} seems to be one; add the text around the user's \
                         name, such as braces, to --layout",
                        Quoted(&key)
                    );
                }
                if id.as_ref().is_some_and(|id| naming::split_around(&owner, &id.name).is_some()) {
                    bail!(
                        "{} seems to be named after the user's ID; if it is, first run erase with that ID as the \
                         user, without --ids",
                        Quoted(&key)
                    );
                }
            }
        }
        Ok(())
    }
}
