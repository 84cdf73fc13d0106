//! The record of a reward, and the rule that a streak earns only one.

use super::{Timeline, date_at};
use crate::calendar::{Date, Day};
use crate::error::Result;

const VERSION: &[u8] = b"1:";

/// A milestone's last grant. It is stored as `1:2026-12-25` or `1:2026-12-25:token`.
pub struct Grant<'a> {
    /// The last signed day of the streak when it was granted.
    date: Date,
    pub token: Option<&'a [u8]>,
}

impl<'a> Grant<'a> {
    pub fn new(position: i64, token: Option<&'a [u8]>) -> Self {
        Self { date: date_at(position), token }
    }

    pub fn parse(record: &'a [u8]) -> Option<Self> {
        let mut parts = record.strip_prefix(VERSION)?.splitn(2, |&byte| byte == b':');
        let Ok(Day::Date(date)) = Day::parse(parts.next()?) else { return None };
        Some(Self { date, token: parts.next() })
    }

    pub fn record(&self) -> Vec<u8> {
        let token = self.token.map(|token| [b":", token].concat());
        [VERSION, &self.date.iso(), &token.unwrap_or_default()].concat()
    }

    /// Whether the streak that follows the unsigned day `gap` is a new one. A gap before every surviving key may
    /// be signed days that expired. A key older than this grant's proves nothing, as it outlived that one.
    pub fn is_ended_by(&self, gap: i64, timeline: &mut Timeline) -> Result<bool> {
        Ok(gap > self.date.number() && timeline.has_key_in((self.date.number(), gap))?)
    }
}
