//! Reads timelines with native commands only, so that `export` works on a server without the module.

use anyhow::{Result, anyhow, bail};
use redis::cmd;
use sign_core::calendar::Date;
use sign_core::formats::{bitmap, history_page, lite_page};
use sign_core::number::digits;
use sign_core::{Offset, UserId};

use super::timelines::{TimelineKey, Timelines};
use super::user::User;
use crate::dates::Days;
use crate::server::Server;

/// The most bytes that are read of a timeline, which is over three centuries of days. One wrong offset can make a value
/// 512 MB long.
const TIMELINE_BYTES: usize = 16 << 10;

/// One user's bits in one key: a whole timeline, or a row of a history page.
pub struct StoredTimeline {
    /// For a row of a page, the user's name is their ID in decimal.
    pub user: User,
    bits: Vec<u8>,
    /// The days that the key covers.
    pub days: Days,
    base: u64,
}

impl StoredTimeline {
    /// The signed days among `days`, oldest first.
    pub fn signed(&self, days: Days) -> impl Iterator<Item = Date> {
        self.date_of_each_bit().flatten().filter(move |&date| days.contains(date))
    }

    /// The base that the bits prove, if any. Bit 0 is a day only with base 0, and the bit just past the period's last
    /// day only with base 1. A key with both bits, or with a later bit, proves nothing.
    pub fn only_base(&self) -> Option<u64> {
        let days = self.days.count() as u64;
        let has = |offset| bitmap::get(&self.bits, Offset(offset));
        let only = match (has(0), has(days)) {
            (true, false) => 0,
            (false, true) => 1,
            _ => return None,
        };
        bitmap::offsets(&self.bits).all(|offset| offset.0 <= days).then_some(only)
    }

    /// The date of each set bit, or `None` for a bit that lies outside the key's days.
    fn date_of_each_bit(&self) -> impl Iterator<Item = Option<Date>> {
        bitmap::offsets(&self.bits).map(|offset| {
            let number = self.days.first.number() + offset.0 as i64 - self.base as i64;
            Date::from_number(number).filter(|&date| self.days.contains(date))
        })
    }
}

/// Reads the timelines in `keys`. `on_fault` is called for each key that can't be read, or that can be read only in
/// part.
pub fn read_timelines(
    keys: &[TimelineKey],
    timelines: &Timelines,
    server: &mut Server,
    mut on_fault: impl FnMut(&TimelineKey, anyhow::Error),
) -> Result<Vec<StoredTimeline>> {
    let page_period = |key: &TimelineKey| key.period.filter(|_| timelines.are_pages());
    // `GETRANGE` includes its end, so this reads one byte more than expected, which shows whether the value is longer.
    let last_byte = |key| page_period(key).map_or(TIMELINE_BYTES, history_page::page_bytes);
    let calls = keys.iter().map(|key| cmd("GETRANGE").arg(&key.name).arg(0).arg(last_byte(key)).take());
    let mut stored = Vec::new();
    for (key, value) in keys.iter().zip(server.pipeline::<Vec<u8>>(calls)?) {
        let outcome = match (value, page_period(key)) {
            (Err(refusal), _) => Err(refusal.into()),
            (Ok(value), _) if value.is_empty() => Ok(()),
            (Ok(value), Some(period)) if value.len() != history_page::page_bytes(period) => {
                Err(anyhow!("it doesn't have a history page's size; check --pages and --layout"))
            }
            (Ok(value), Some(period)) => {
                add_rows(key, value.chunks(history_page::row_bytes(period)), &mut stored)
            }
            (Ok(value), None) => {
                let is_cut = value.len() > TIMELINE_BYTES;
                let size = if is_cut { server.query(cmd("STRLEN").arg(&key.name))? } else { value.len() };
                add_timeline(key, value, size, timelines.base(), &mut stored)
            }
        };
        outcome.unwrap_or_else(|fault| on_fault(key, fault));
    }
    Ok(stored)
}

/// Adds to `stored` each row of a history page that has a signed day.
fn add_rows<'v>(
    key: &TimelineKey,
    rows: impl Iterator<Item = &'v [u8]>,
    stored: &mut Vec<StoredTimeline>,
) -> Result<()> {
    let first_id = digits(&key.owner).and_then(|page| page.checked_mul(history_page::ROWS as i64));
    let Some(first_id) = first_id else { bail!("with --pages, * must stand for a page number") };
    for (id, row) in (first_id as u64..).zip(rows).filter(|(_, row)| row.iter().any(|&byte| byte != 0)) {
        stored.push(StoredTimeline {
            user: User::numbered(UserId(id)),
            bits: row.to_vec(),
            days: key.days,
            base: 0,
        });
    }
    Ok(())
}

/// Adds the timeline of `key` to `stored`. `bits` are the start of its value, which has `size` bytes. A timeline that
/// has a stray bit or is too long is added, and also reported as an error.
fn add_timeline(
    key: &TimelineKey,
    bits: Vec<u8>,
    size: usize,
    base: u64,
    stored: &mut Vec<StoredTimeline>,
) -> Result<()> {
    if history_page::is_page_size(size) {
        bail!("it has the size of a history page; give --pages");
    }
    if lite_page::is_any_version(&bits) {
        bail!("it is a lite page, which keeps no days");
    }
    let timeline =
        StoredTimeline { user: User { name: key.owner.clone(), id: None }, bits, days: key.days, base };
    let has_stray_bit = timeline.date_of_each_bit().any(|date| date.is_none());
    stored.push(timeline);
    match size {
        _ if has_stray_bit => bail!("it has a set bit outside its period"),
        ..=TIMELINE_BYTES => Ok(()),
        _ => bail!(
            "it has {size} bytes, too many for a timeline, and only its start was read; see `sign-cli audit`"
        ),
    }
}
