//! Looks for a bit that shows `--base` to be wrong. With the wrong base, every day would be off by one.

use anyhow::{Result, ensure};
use sign_core::Quoted;

use super::stored::{StoredTimeline, read_timelines};
use super::timelines::Timelines;
use crate::dates::Days;
use crate::io::log::Log;
use crate::server::{Scan, Server};

/// Scans the timelines, and fails if a key fits only the other base.
///
/// Keys outside `days` count too, because the key of a month that is not over can't show a wrong base yet. They are
/// ignored if a key within `days` proves the base right, since the application may have changed its base.
pub fn check(timelines: &Timelines, days: Days, server: &mut Server, log: &Log) -> Result<()> {
    if !timelines.can_show_wrong_base() {
        return Ok(());
    }
    let progress = log.progress("keys checked for --base", None);
    let (mut scan, mut is_proved, mut doubt) = (Scan::start(server, timelines.glob(), log)?, false, None);
    while let Some(names) = scan.next(server)? {
        let keys = timelines.keys_among(&names);
        // The scan that follows this check reports any key that can't be read.
        for timeline in read_timelines(&keys, timelines, server, |_, _| ())? {
            let is_wanted = timeline.days.overlaps(days);
            match check_one(timelines, &timeline) {
                Ok(proves_base) => is_proved |= proves_base && is_wanted,
                Err(error) if is_wanted => return Err(error),
                Err(error) => _ = doubt.get_or_insert(error),
            }
        }
        progress.inc(keys.len() as u64);
    }
    doubt.filter(|_| !is_proved).map_or(Ok(()), Err)
}

/// Fails if the bits of `timeline` fit only the other base. Returns whether they fit only the given one.
pub fn check_one(timelines: &Timelines, timeline: &StoredTimeline) -> Result<bool> {
    let Some(only) = timeline.only_base().filter(|_| timelines.can_show_wrong_base()) else {
        return Ok(false);
    };
    ensure!(
        only == timelines.base(),
        "the key {} has {} set, so every day would be off by one; give --base {only}, or clear that bit if it is a \
         mistake",
        Quoted(&timelines.name(&timeline.user, timeline.days.first)),
        if only == 1 { "the bit just past its period's last day" } else { "bit 0" }
    );
    Ok(true)
}
