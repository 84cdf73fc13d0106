//! Claims, version 1: a Hash that records the last grant of each reward.
//!
//! The field is the milestone in decimal. `week:` or `month:` comes before it for a streak of those, and `row:` before
//! all that for a user in a history page: `7`, `week:4`, `2507:month:3`. The value is `1:2026-12-25`, or
//! `1:2026-12-25:token`.

use super::history_page::Row;
use crate::calendar::{Date, WrittenDay};

const VERSION: &[u8] = b"1:";

/// What a milestone counts. Each has records of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counted {
    /// Days.
    Days,
    /// Weeks, whatever their goal and first day.
    Weeks,
    /// Months, whatever their goal.
    Months,
}

/// The field that records the reward for a streak of the length `milestone`.
pub fn field(row: Option<Row>, counted: Counted, milestone: u64) -> String {
    let row = row.map_or(String::new(), |row| format!("{row}:"));
    match counted {
        Counted::Days if row.is_empty() => milestone.to_string(),
        Counted::Days => format!("{row}{milestone}"),
        Counted::Weeks => format!("{row}week:{milestone}"),
        Counted::Months => format!("{row}month:{milestone}"),
    }
}

/// The last grant of one reward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grant<'a> {
    /// The last signed day of the streak when it was granted, or the first day of its last signed week or month.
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
        let row = Row::parse(b"2507").ok();
        assert_eq!([field(None, Counted::Days, 7), field(row, Counted::Days, 30)], ["7", "2507:30"]);
        assert_eq!(
            [field(None, Counted::Weeks, 4), field(row, Counted::Months, 3)],
            ["week:4", "2507:month:3"]
        );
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
