//! The `makeups` field, with a user's make-ups.
//!
//! It is `1:made-up days:their number`, such as `1:395ma+B:2`. The days are a list in the notation of `text`, and each
//! entry's second number is how many months later the make-up was made. The number at the end is decimal.

use super::text::{Reader, Writer};
use crate::calendar::{Date, Period};
use crate::formats::split_first_part;
use crate::number;

const VERSION: &[u8] = b"1:";

/// All of a user's make-ups. Each records the month in which it was made, so a monthly quota is exact in whatever order
/// the commands arrive.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct MakeUps {
    /// Each made-up day in ascending order, with the number of months from that day to the make-up. A day that was
    /// unsigned and made up again appears twice.
    entries: Vec<(Date, i64)>,
}

impl MakeUps {
    /// The most make-ups in one ledger: one for each day of a century.
    pub const MAX: usize = 36_600;

    /// The made-up days, ascending.
    pub fn days(&self) -> impl Iterator<Item = Date> {
        self.entries.iter().map(|entry| entry.0)
    }

    /// The number of make-ups that were made in the calendar month of `today`.
    pub fn made_in_month_of(&self, today: Date) -> u64 {
        self.entries.iter().filter(|&&(day, months)| months_between(day, today) == months).count() as u64
    }

    /// Adds a make-up of the earlier `day`, made on `today`. Returns `None` if that would exceed [`MakeUps::MAX`].
    pub fn with(mut self, day: Date, today: Date) -> Option<Self> {
        assert!(day < today, "only a past day is made up");
        let at = self.entries.partition_point(|entry| entry.0 <= day);
        self.entries.insert(at, (day, months_between(day, today)));
        (self.entries.len() <= Self::MAX).then_some(self)
    }

    /// Parses the value of the `makeups` field. Returns `None` if it is malformed.
    pub fn parse(record: &[u8]) -> Option<Self> {
        let (list, count) = split_first_part(record.strip_prefix(VERSION)?)?;
        let count = number::within(count, 0..=Self::MAX as u64).ok()? as usize;
        let mut entries = Vec::with_capacity(count + 1);
        let mut text = Reader(list);
        text.list(|day, months| (entries.len() < count).then(|| entries.push((day, months))))?;
        (text.0.is_empty() && entries.len() == count).then_some(Self { entries })
    }

    /// The value to store.
    pub fn record(&self) -> Vec<u8> {
        let mut record = Writer::new(VERSION);
        record.list(Date::MIN, self.entries.iter().copied());
        record.byte(b':');
        number::append(self.entries.len() as u64, &mut record.0);
        record.0
    }
}

fn months_between(earlier: Date, later: Date) -> i64 {
    let number = |date| {
        let Period { year, month, .. } = Period::month_of(date);
        i64::from(year) * 12 + i64::from(month.unwrap_or(1))
    };
    number(later) - number(earlier)
}

#[cfg(test)]
mod tests {
    use super::super::text::{assert_damage_shows, date};
    use super::*;

    #[test]
    fn the_format_is_pinned() {
        let one = MakeUps::default().with(date("2026-05-31"), date("2026-06-01")).unwrap();
        let two = one.with(date("2026-05-05"), date("2026-05-06")).unwrap();
        assert_eq!(two.record(), b"1:395ma+B:2");
        assert_eq!(MakeUps::parse(b"1:395ma+B:2"), Some(two));
    }

    #[test]
    fn other_values_are_no_record() {
        assert_damage_shows(b"1:395mBBBBBBBBBBa+B:12", MakeUps::parse);
        for value in ["2:395m:1", "1:395m:2", "1:395mB:1", "1:395m,B:2", "1:395m,:1", "1:99999A:1"] {
            assert_eq!(MakeUps::parse(value.as_bytes()), None, "{value}");
        }
    }

    #[test]
    fn a_ledger_keeps_so_many_make_ups_and_no_more() {
        let (day, today) = (date("2026-05-05"), date("2026-05-06"));
        let full = MakeUps { entries: vec![(day, 0); MakeUps::MAX - 1] }.with(day, today).unwrap();
        assert_eq!(MakeUps::parse(&full.record()).as_ref(), Some(&full));
        assert_eq!(full.with(day, today), None);
    }
}
