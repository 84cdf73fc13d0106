//! Reads every timeline of an application, for `export` and `walls`.

use anyhow::Result;
use indicatif::ProgressBar;
use sign_core::Quoted;

use super::base;
use super::schema::Keys;
use super::stored::{StoredTimeline, read_timelines};
use super::timelines::{TimelineKey, Timelines};
use crate::dates::Days;
use crate::io::log::Log;
use crate::server::{BATCH, Scan, Server};

/// The number of history pages that are read at once. Each has 3,500 rows, so this is as much work as several batches
/// of plain timelines.
const PAGES_IN_BATCH: usize = 4;

/// A scan over every timeline whose period overlaps a range of days, a batch at a time.
pub struct TimelineScan<'a> {
    keys: &'a Keys,
    timelines: &'a Timelines,
    days: Days,
    scan: Scan<'a>,
    /// Keys that have been found, and not yet read.
    waiting: Vec<TimelineKey>,
    progress: ProgressBar,
    log: &'a Log,
}

impl<'a> TimelineScan<'a> {
    /// Checks `--base` with a scan of its own, and then starts the real scan. So a wrong base stops the job before it
    /// has written anything.
    pub fn start(keys: &'a Keys, days: Days, server: &mut Server, log: &'a Log) -> Result<Self> {
        let timelines = keys.timelines()?;
        base::check(timelines, days, server, log)?;
        let scan = Scan::start(server, timelines.glob(), log)?;
        Ok(Self {
            keys,
            timelines,
            days,
            scan,
            waiting: Vec::new(),
            progress: log.progress("keys", None),
            log,
        })
    }

    /// The next batch of timelines, or `None` once all have been read. Users in pages have their IDs, and also their
    /// names if there is an ID map.
    pub fn next(&mut self, server: &mut Server) -> Result<Option<Vec<StoredTimeline>>> {
        while self.waiting.is_empty() {
            let Some(names) = self.scan.next(server)? else {
                if self.progress.position() == 0 {
                    self.log.problem("--layout", "no key matches it for the days that were asked for");
                }
                return Ok(None);
            };
            self.waiting = names.iter().filter_map(|name| self.wanted_key(name)).collect();
            for key in self.waiting.iter().filter(|key| self.timelines.may_match_by_accident(key)) {
                let (key, user) = (Quoted(&key.name), Quoted(&key.owner));
                self.log.warn(format_args!(
                    "{key} is taken for a timeline of the user {user}; if it is not one, make --layout more specific"
                ));
            }
            self.progress.inc(self.waiting.len() as u64);
        }
        let most = if self.timelines.are_pages() { PAGES_IN_BATCH } else { BATCH };
        let batch: Vec<_> = self.waiting.drain(..most.min(self.waiting.len())).collect();
        let stored = read_timelines(&batch, self.timelines, server, |key, fault| {
            self.log.key_problem(&key.name, fault)
        })?;
        // The application may have set a bit that contradicts the base since the first scan.
        for timeline in &stored {
            base::check_one(self.timelines, timeline)?;
        }
        self.with_names(stored, server).map(Some)
    }

    /// Parses a name that the scan found. Returns `None` for a key of the ID map, a wall, or a timeline outside the
    /// range.
    fn wanted_key(&self, name: &[u8]) -> Option<TimelineKey> {
        if self.keys.ids.as_ref().is_some_and(|ids| ids.has_key(name)) {
            return None;
        }
        match self.timelines.read(name) {
            Ok(key) => key.filter(|key| key.days.overlaps(self.days)),
            Err(_) if self.keys.walls.as_ref().is_some_and(|walls| walls.may_have(name)) => None,
            Err(problem) => {
                self.log.key_problem(name, problem);
                None
            }
        }
    }

    /// Looks up the names of users in pages, who are known only by their IDs. An ID without a name is logged and
    /// skipped.
    fn with_names(&self, stored: Vec<StoredTimeline>, server: &mut Server) -> Result<Vec<StoredTimeline>> {
        let Some(map) = self.keys.ids.as_ref().filter(|_| self.timelines.are_pages()) else {
            return Ok(stored);
        };
        let ids: Vec<_> = stored.iter().map(|timeline| timeline.user.dense_id()).collect();
        let named = stored.into_iter().zip(map.users_of(&ids, server)?).filter_map(|(mut timeline, user)| {
            timeline.user = user.inspect_err(|problem| self.log.problem("--ids", problem)).ok()?;
            Some(timeline)
        });
        Ok(named.collect())
    }
}
