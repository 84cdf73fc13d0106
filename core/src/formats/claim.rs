//! Claims: a Hash that records the last grant of each reward.
//!
//! A field's name is the *milestone*, the streak length or count that earns the reward, in decimal. `week:` or `month:`
//! comes first if the streak counts weeks or months, and the row number before that for a user in a history page: `7`,
//! `week:4`, `2507:month:3`. The value is `1:2026-12-25`, or `1:2026-12-25:token`.
//!
//! `:every` or `:count` follows the milestone for those [kinds of reward](Kind), and then `:as:name` if the reward has
//! a name: `7:every`, `15:count:as:monthly`. The value of an `every` field has the streak's length before the date:
//! `1:14:2026-12-25:token`.
//!
//! A value's first number is its version. A `count` field is written in version 2, which has both ends of the range:
//! `2:2026-12-01:2026-12-31:token`. Version 1, which has only the last day, is still read.
//!
//! The other fields are written in version 2 if a rule judged the grant. A letter for each such rule then follows the
//! version: `2:LR:2026-12-25:token`. See [`Judges`].

use super::history_page::Row;
use super::split_first_part;
use crate::calendar::{Date, WrittenDay};
use crate::grammar::{Clause, Clauses};
use crate::number;

const VERSION: &[u8] = b"1:";
const VERSION_2: &[u8] = b"2:";

/// The unit that a milestone counts. Each unit has separate fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counted {
    /// Days.
    Days,
    /// Weeks. All weekly goals share a field, whichever weekday the weeks start on.
    Weeks,
    /// Months. All monthly goals share a field.
    Months,
}

/// The name of the field that records the reward for a streak of the length `milestone`.
pub fn field(row: Option<Row>, counted: Counted, milestone: u64) -> String {
    let row = row.map_or(String::new(), |row| format!("{row}:"));
    match counted {
        Counted::Days => format!("{row}{milestone}"),
        Counted::Weeks => format!("{row}week:{milestone}"),
        Counted::Months => format!("{row}month:{milestone}"),
    }
}

/// What earns a reward. Each kind has separate fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A streak that reaches the milestone. The record is a [`Grant`].
    Streak,
    /// Each multiple of the milestone that a streak reaches. The record is a [`RecurringGrant`].
    Every,
    /// As many signed days in a range as the milestone. The record is a [`RangeGrant`].
    ByCount,
}

impl Kind {
    /// The field name for a reward of this kind: `milestone_field`, which comes from [`field`], followed by the kind's
    /// suffix and the reward's optional `name`.
    pub fn field(self, milestone_field: String, name: Option<&[u8]>) -> Vec<u8> {
        let mut field = milestone_field.into_bytes();
        match self {
            Self::Streak => {}
            Self::Every => field.extend(b":every"),
            Self::ByCount => field.extend(b":count"),
        }
        if let Some(name) = name {
            field.extend(b":as:");
            field.extend(name);
        }
        field
    }
}

/// The rules that judged a grant's streak. Without one of them the same streak would look broken, and be paid again.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Judges(pub Clauses);

impl Judges {
    /// The clauses that can judge a streak. Each is stored as the first letter of its keyword, in this order.
    pub const CLAUSES: [Clause; 5] =
        [Clause::Ledger, Clause::Rest, Clause::Gap, Clause::Skip, Clause::Excuse];

    /// Splits the version and the judges off `record`.
    fn parse(record: &[u8]) -> Option<(Self, &[u8])> {
        let Some(parts) = record.strip_prefix(VERSION_2) else {
            return Some((Self::default(), record.strip_prefix(VERSION)?));
        };
        let ((mut letters, rest), mut judges) = (split_first_part(parts)?, Clauses::NONE);
        for clause in Self::CLAUSES {
            if let Some(later) = letters.strip_prefix(&clause.keyword().as_bytes()[..1]) {
                judges.insert(clause);
                letters = later;
            }
        }
        (letters.is_empty() && judges != Clauses::NONE).then_some((Self(judges), rest))
    }

    /// The start of a record, with its version.
    fn head(self) -> Vec<u8> {
        let mut record = Vec::with_capacity(64);
        if self.0 == Clauses::NONE {
            record.extend(VERSION);
            return record;
        }
        record.extend(VERSION_2);
        let judges = Self::CLAUSES.into_iter().filter(|&clause| self.0.contains(clause));
        record.extend(judges.map(|clause| clause.keyword().as_bytes()[0]));
        record.push(b':');
        record
    }
}

/// Parses the end of a record: a date, and perhaps a token.
fn parse_date_and_token(text: &[u8]) -> Option<(Date, Option<&[u8]>)> {
    let mut parts = text.splitn(2, |&byte| byte == b':');
    let Ok(WrittenDay::Date(date)) = WrittenDay::parse(parts.next()?) else { return None };
    Some((date, parts.next()))
}

fn with_date_and_token(mut record: Vec<u8>, date: Date, token: Option<&[u8]>) -> Vec<u8> {
    record.extend(date.iso());
    if let Some(token) = token {
        record.push(b':');
        record.extend(token);
    }
    record
}

/// The last grant of one reward.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grant<'a> {
    /// The rules that judged the streak.
    pub judges: Judges,
    /// The last signed day of the streak when it was granted, or the first day of its last signed week or month.
    pub date: Date,
    /// The token of the command that was granted the reward. A command with the same token is recognized as a retry.
    pub token: Option<&'a [u8]>,
}

impl<'a> Grant<'a> {
    /// Parses a field's value. Returns `None` if it is malformed.
    pub fn parse(record: &'a [u8]) -> Option<Self> {
        let (judges, rest) = Judges::parse(record)?;
        parse_date_and_token(rest).map(|(date, token)| Self { judges, date, token })
    }

    /// The value to store.
    pub fn record(&self) -> Vec<u8> {
        with_date_and_token(self.judges.head(), self.date, self.token)
    }
}

/// A multiple of a milestone that a streak has reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Multiple {
    /// The day on which the streak reached the multiple, or the first day of that week or month.
    pub date: Date,
    /// The streak's length on `date`. If the streak up to that date is later found to be shorter, its first days have
    /// been lost.
    pub length: u64,
}

/// The last grant of a reward that recurs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RecurringGrant<'a> {
    /// The rules that judged the streak.
    pub judges: Judges,
    /// The multiple that was granted.
    pub multiple: Multiple,
    /// The token of the command that was granted the reward, by which a retry is recognized.
    pub token: Option<&'a [u8]>,
}

impl<'a> RecurringGrant<'a> {
    /// Parses the value of an `every` field. Returns `None` if it is malformed.
    pub fn parse(record: &'a [u8]) -> Option<Self> {
        let (judges, rest) = Judges::parse(record)?;
        let (length, rest) = split_first_part(rest)?;
        let length = number::within(length, 1..=u32::MAX.into()).ok()?;
        let (date, token) = parse_date_and_token(rest)?;
        Some(Self { judges, multiple: Multiple { date, length }, token })
    }

    /// The value to store.
    pub fn record(&self) -> Vec<u8> {
        let mut record = self.judges.head();
        number::append(self.multiple.length, &mut record);
        record.push(b':');
        with_date_and_token(record, self.multiple.date, self.token)
    }
}

/// The last grant of a reward for a number of signed days in a range.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RangeGrant<'a> {
    /// The range's first day, or `None` in a record of version 1.
    pub from: Option<Date>,
    /// The range's last day.
    pub to: Date,
    /// The token of the command that was granted the reward, by which a retry is recognized.
    pub token: Option<&'a [u8]>,
}

impl<'a> RangeGrant<'a> {
    /// Parses the value of a `count` field, in either version. Returns `None` if it is malformed.
    pub fn parse(record: &'a [u8]) -> Option<Self> {
        let (from, (to, token)) = match record.strip_prefix(VERSION_2) {
            Some(range) => {
                let (from, rest) = split_first_part(range)?;
                (Some(Date::from_iso(from)?), parse_date_and_token(rest)?)
            }
            None => (None, parse_date_and_token(record.strip_prefix(VERSION)?)?),
        };
        Some(Self { from, to, token })
    }

    /// The value to store.
    pub fn record(&self) -> Vec<u8> {
        let head = self.from.map_or(VERSION.to_vec(), |from| [VERSION_2, &from.iso(), b":"].concat());
        with_date_and_token(head, self.to, self.token)
    }

    /// Whether the grant is for exactly the range `from` to `to`. A record of version 1 is compared by its last day
    /// alone.
    pub fn is_for(&self, from: Date, to: Date) -> bool {
        self.to == to && self.from.is_none_or(|recorded| recorded == from)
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
            assert_eq!(Grant { judges: Judges::default(), date, token }.record(), stored);
            assert_eq!(Grant::parse(stored), Some(Grant { judges: Judges::default(), date, token }));
        }
    }

    #[test]
    fn the_format_of_further_kinds_and_of_names_is_pinned() {
        let (row, gold) = (Row::parse(b"2507").ok(), Some(&b"gold"[..]));
        for (kind, row, counted, name, stored) in [
            (Kind::Streak, None, Counted::Days, None, "7"),
            (Kind::Streak, None, Counted::Days, gold, "7:as:gold"),
            (Kind::Every, None, Counted::Days, None, "7:every"),
            (Kind::Every, row, Counted::Weeks, gold, "2507:week:7:every:as:gold"),
            (Kind::ByCount, row, Counted::Days, None, "2507:7:count"),
        ] {
            assert_eq!(kind.field(field(row, counted, 7), name), stored.as_bytes());
        }
        let multiple = Multiple { date: Date::from_parts(2026, 1, 5).unwrap(), length: 14 };
        for (stored, token) in [("1:14:2026-01-05", None), ("1:14:2026-01-05:a:b", Some(&b"a:b"[..]))] {
            assert_eq!(
                RecurringGrant { judges: Judges::default(), multiple, token }.record(),
                stored.as_bytes()
            );
            assert_eq!(
                RecurringGrant::parse(stored.as_bytes()),
                Some(RecurringGrant { judges: Judges::default(), multiple, token })
            );
        }
    }

    #[test]
    fn the_format_of_a_grant_that_rules_judged_is_pinned() {
        let (date, token) = (Date::from_parts(2026, 1, 5).unwrap(), Some(&b"a:b"[..]));
        let grant = Grant { judges: Judges(Clauses::of(&Judges::CLAUSES)), date, token };
        assert_eq!(grant.record(), b"2:LRGSE:2026-01-05:a:b");
        assert_eq!(Grant::parse(b"2:LRGSE:2026-01-05:a:b"), Some(grant));
        let (judges, multiple) = (Judges(Clauses::of(&[Clause::Gap])), Multiple { date, length: 14 });
        let recurring = RecurringGrant { judges, multiple, token: None };
        assert_eq!(recurring.record(), b"2:G:14:2026-01-05");
        assert_eq!(RecurringGrant::parse(b"2:G:14:2026-01-05"), Some(recurring));
        for value in ["2::2026-01-05", "2:RL:2026-01-05", "2:LX:2026-01-05", "3:L:2026-01-05"] {
            assert_eq!(Grant::parse(value.as_bytes()), None, "{value}");
        }
    }

    #[test]
    fn both_versions_of_a_range_are_pinned() {
        let (from, to) = (Date::from_parts(2026, 3, 1), Date::from_parts(2026, 3, 31).unwrap());
        for (stored, from, token) in [
            ("1:2026-03-31", None, None),
            ("1:2026-03-31:2026-04-30", None, Some(&b"2026-04-30"[..])),
            ("2:2026-03-01:2026-03-31", from, None),
            ("2:2026-03-01:2026-03-31:a:b", from, Some(b"a:b")),
        ] {
            assert_eq!(RangeGrant { from, to, token }.record(), stored.as_bytes());
            assert_eq!(RangeGrant::parse(stored.as_bytes()), Some(RangeGrant { from, to, token }));
        }
        for value in ["2:2026-03-31", "2:2026-03-31:a", "3:2026-03-01:2026-03-31"] {
            assert_eq!(RangeGrant::parse(value.as_bytes()), None, "{value}");
        }
    }

    #[test]
    fn other_values_are_no_record() {
        for value in ["", "1", "1:", "2:2026-01-05", "1:5", "1:TODAY", "1:2026-02-30"] {
            assert_eq!(Grant::parse(value.as_bytes()), None, "{value}");
        }
        for value in ["1:2026-01-05", "1:2026-01-05:a", "1:0:2026-01-05", "2:7:2026-01-05", "1:7:"] {
            assert_eq!(RecurringGrant::parse(value.as_bytes()), None, "{value}");
        }
    }
}
