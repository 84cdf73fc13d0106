//! Claims, version 1: a Hash that records the last grant of each reward.
//!
//! The field is the milestone in decimal, or `row:milestone` for a user in a history page. The value is
//! `1:2026-12-25`, or `1:2026-12-25:token`.

use super::history_page::Row;
use crate::calendar::{Date, WrittenDay};

const VERSION: &[u8] = b"1:";

/// The field that records the reward for a streak of `milestone` days.
pub fn field(row: Option<Row>, milestone: u64) -> String {
    row.map_or_else(|| milestone.to_string(), |row| format!("{row}:{milestone}"))
}

/// The last grant of one reward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grant<'a> {
    /// The last signed day of the streak when it was granted.
    pub date: Date,
    /// The token of the call that got it, by which a retry is known.
    pub token: Option<&'a [u8]>,
}

impl<'a> Grant<'a> {
    /// Reads a field's value; none if that is not the record of a grant.
    pub fn parse(record: &'a [u8]) -> Option<Self> {
        let mut parts = record.strip_prefix(VERSION)?.splitn(2, |&byte| byte == b':');
        let Ok(WrittenDay::Date(date)) = WrittenDay::parse(parts.next()?) else { return None };
        Some(Self { date, token: parts.next() })
    }

    /// The value to store.
    pub fn record(&self) -> Vec<u8> {
        let token = self.token.map(|token| [b":", token].concat());
        [VERSION, &self.date.iso(), &token.unwrap_or_default()].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_format_is_pinned() {
        assert_eq!((field(None, 7), field(Row::parse(b"2507").ok(), 30)), ("7".into(), "2507:30".into()));
        let date = Date::from_parts(2026, 1, 5).unwrap();
        for (stored, token) in [(&b"1:2026-01-05"[..], None), (b"1:2026-01-05:a:\xff", Some(&b"a:\xff"[..]))]
        {
            assert_eq!(Grant { date, token }.record(), stored);
            assert_eq!(Grant::parse(stored), Some(Grant { date, token }));
        }
    }

    #[test]
    fn other_values_are_no_record() {
        for value in ["", "1", "1:", "2:2026-01-05", "1:5", "1:TODAY", "1:2026-02-30"] {
            assert_eq!(Grant::parse(value.as_bytes()), None, "{value}");
        }
    }
}
