//! Looks through the timelines for a bit that shows `--base` to be wrong. With the wrong one, every day is off by one.

use anyhow::Result;
use sign_core::Quoted;

use super::stored::read_timelines;
use super::timelines::{TimelineKey, Timelines};
use crate::dates::Days;
use crate::io::log::Log;
use crate::server::{Scan, Server};

/// Refuses the base if a key fits only the other one. Keys outside `days` count too, since a month that is under way can
/// show nothing, unless a key within `days` proves the base right.
pub fn check(timelines: &Timelines, days: Days, server: &mut Server, log: &Log) -> Result<()> {
    if !timelines.can_show_wrong_base() {
        return Ok(());
    }
    let (base, progress) = (timelines.base.unwrap_or(0), log.progress("keys checked for --base", None));
    let (mut scan, mut is_proved, mut contrary_key) =
        (Scan::start(server, timelines.glob(), log)?, false, None);
    while let Some(names) = scan.next(server)? {
        // The pass that follows tells of any key that can't be read.
        let keys: Vec<TimelineKey> = names.iter().filter_map(|name| timelines.read(name).ok()?).collect();
        for timeline in read_timelines(&keys, timelines, server, |_, _| ())? {
            let is_wanted = timeline.days.within(days).count() > 0;
            match timeline.only_base() {
                Some(only) if only == base => is_proved |= is_wanted,
                Some(_) => {
                    let key = timelines.name(&timeline.user, timeline.days.first);
                    if is_wanted {
                        return Err(wrong_base(&key, base));
                    }
                    contrary_key.get_or_insert(key);
                }
                None => {}
            }
        }
        progress.inc(keys.len() as u64);
    }
    contrary_key.filter(|_| !is_proved).map_or(Ok(()), |key| Err(wrong_base(&key, base)))
}

/// The error for a `key` that fits only the other base than `base`.
pub fn wrong_base(key: &[u8], base: u64) -> anyhow::Error {
    let bit = if base == 0 { "the bit just past its period's last day" } else { "bit 0" };
    anyhow::anyhow!(
        "the key {} has {bit}, so every day would be off by one; give --base {}, or clear that bit if it is a mistake",
        Quoted(key),
        1 - base
    )
}
