//! The `days` field, with the copies of a timeline's recent days.
//!
//! It is `2:extent:signed days:skipped days$`, in the notation of `text`. The extent is the first date that is covered,
//! the optional date of the latest signed day that has been dropped, and if a key has had a TTL, the latest time at which
//! one was to expire. Each of the two copies is the optional date of
//! the latest day whose key has expired, and then a list of spans.

use super::text::{Reader, Writer};
use crate::calendar::Date;
use crate::habit::{Copies, TimelineCopy};

const VERSION: &[u8] = b"2:";

impl Copies {
    /// Parses the field's value. Returns `None` if it is malformed.
    pub fn parse(record: &[u8]) -> Option<Self> {
        let mut text = Reader(record.strip_prefix(VERSION)?);
        let (first, dropped) = (text.date()?, text.optional_date()?);
        let keys_expire_by = if text.has_number() { Some(text.time()?) } else { None };
        let mut copy = || {
            text.expect(b':')?;
            Some(TimelineCopy { last_expired: text.optional_date()?, days: text.dates()?.0 })
        };
        let (signed, skipped) = (copy()?, copy()?);
        text.end().map(|()| Self { first, dropped, keys_expire_by, signed, skipped })
    }

    /// The value to store.
    pub fn record(&self) -> Vec<u8> {
        let mut record = Writer::new(VERSION);
        record.date(self.first);
        record.optional_date(self.dropped);
        self.keys_expire_by.into_iter().for_each(|time| record.time(time));
        for copy in [&self.signed, &self.skipped] {
            record.byte(b':');
            record.optional_date(copy.last_expired);
            record.spans(Date::MIN, copy.days.spans());
        }
        record.end()
    }
}

#[cfg(test)]
mod tests {
    use super::super::text::{assert_damage_shows, date, dates};
    use super::*;

    #[test]
    fn the_format_is_pinned() {
        let stored = b"2:395i395D395m1B:396N395m+eh:A395o$";
        let copies = Copies {
            first: date("2026-05-01"),
            dropped: Some(date("2026-03-30")),
            keys_expire_by: Some(date("2026-05-05").number() * 86_400_000 + 53),
            signed: TimelineCopy {
                days: dates("2026-05-05..2026-06-04,2026-06-07"),
                last_expired: Some(date("2026-05-31")),
            },
            skipped: TimelineCopy { days: dates("2026-05-07"), last_expired: None },
        };
        assert_eq!(copies.record(), stored);
        assert_eq!(Copies::parse(stored), Some(copies));
        assert_damage_shows(stored, Copies::parse);
    }
}
