//! Ledgers, version 1: a Hash with one user's streak freezes, make-ups and make-up cards.
//!
//! | Field | Value | Example |
//! |---|---|---|
//! | `freezes` | `1:stock:frozen days:first unsettled day` | `1:2:395mH+C:2026-05-20` |
//! | `makeups` | `1:made-up days:their number` | `1:395ma+B:2` |
//! | `gift` | `1:freezes added:token` | `1:-1:refund-7` |
//! | `cards` | An integer, as `HINCRBY` leaves it | `5` |
//!
//! For a user in a history page, the row number and a colon come before the field's name, as in `2507:cards`. Any field
//! may be missing. No field has the name of a [claim](super::claim), so one Hash can hold both.
//!
//! The lists of days are in the encoding of `day_list`, where each entry is a date and a number. For frozen days, an
//! entry is a span: its first day, and how many more days follow. For made-up days, it is the day, and how many months
//! later the make-up was made. Both values end in a date or a count, so that a truncated value is detected.

use std::mem::replace;

use super::history_page::Row;
use super::{day_list, split_first_part};
use crate::calendar::{Date, DateBits, Period};
use crate::number;

const VERSION: &[u8] = b"1:";

/// One of a ledger's fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// Holds [`Freezes`].
    Freezes,
    /// Holds [`MakeUps`].
    MakeUps,
    /// Holds a [`Gift`].
    Gift,
    /// Holds the number of make-up cards. The application increments it to give cards.
    Cards,
}

impl Field {
    /// The field's name in a ledger that belongs to one user.
    pub fn name(self) -> &'static str {
        match self {
            Self::Freezes => "freezes",
            Self::MakeUps => "makeups",
            Self::Gift => "gift",
            Self::Cards => "cards",
        }
    }

    /// The field's name for the user in `row`, in a ledger that the users of a history page share.
    pub fn name_in_row(self, row: Row) -> String {
        format!("{row}:{}", self.name())
    }
}

/// A user's streak freezes. [`Timeline::settle_before`](crate::timeline::Timeline::settle_before) spends them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Freezes {
    pub(crate) stock: u16,
    /// The first day for which it is still undecided whether it takes a freeze. Earlier days are *settled*, and never
    /// change.
    pub(crate) first_unsettled: Date,
    /// The days on which a freeze was spent. All are before `first_unsettled`.
    pub(crate) frozen: DateBits,
}

impl Freezes {
    /// The most freezes that a user can have in stock.
    pub const MAX_STOCK: u16 = 1000;

    /// The state of a user who has never had a freeze.
    pub const NONE: Self = Self { stock: 0, first_unsettled: Date::MIN, frozen: DateBits::EMPTY };

    /// The number of freezes that are not spent yet.
    pub fn stock(&self) -> u16 {
        self.stock
    }

    /// The first day on which a freeze may still be spent.
    pub fn first_unsettled(&self) -> Date {
        self.first_unsettled
    }

    /// Adds up to `wanted` freezes without raising the stock above `most`, or if `wanted` is negative removes up to
    /// that many. Returns the change in the stock. A stock that is already above `most` is not lowered to it.
    pub fn add(&mut self, wanted: i64, most: u16) -> i64 {
        let room = most.min(Self::MAX_STOCK).saturating_sub(self.stock);
        let added = wanted.clamp(-i64::from(self.stock), room.into());
        self.stock = (i64::from(self.stock) + added) as u16;
        added
    }

    /// Parses the value of the `freezes` field. Returns `None` if it is malformed.
    pub fn parse(record: &[u8]) -> Option<Self> {
        let (stock, rest) = split_first_part(record.strip_prefix(VERSION)?)?;
        let stock = number::within(stock, 0..=Self::MAX_STOCK.into()).ok()? as u16;
        let (list, date) = rest.split_last_chunk::<10>()?;
        let (list, first_unsettled) = (list.strip_suffix(b":")?, Date::from_iso(date)?);
        let (mut frozen, mut latest) = (DateBits::EMPTY, -1);
        day_list::read(list, |first, further| {
            if first.number() <= replace(&mut latest, first.number() + further) {
                return None;
            }
            match further {
                0 => frozen.push(first),
                _ => frozen.push_span(first, Date::from_number(latest)?),
            }
            Some(())
        })?;
        (latest < first_unsettled.number()).then_some(Self { stock, first_unsettled, frozen })
    }

    /// The value to store.
    pub fn record(&self) -> Vec<u8> {
        let mut record = Vec::with_capacity(64);
        record.extend(VERSION);
        number::append(self.stock.into(), &mut record);
        record.push(b':');
        day_list::write(
            self.frozen.spans().map(|(first, last)| (first, last.days_since(first))),
            &mut record,
        );
        record.push(b':');
        record.extend(self.first_unsettled.iso());
        record
    }

    /// The value to store, made by replacing the date at the end of `record`, from which `self` was parsed. No freeze
    /// may have been added or spent since. That holds on most days, and saves encoding the list of frozen days again.
    pub fn record_like(&self, record: &[u8]) -> Vec<u8> {
        let date = self.first_unsettled.iso();
        [&record[..record.len() - date.len()], &date].concat()
    }
}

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
        day_list::read(list, |day, months| (entries.len() < count).then(|| entries.push((day, months))))?;
        (entries.len() == count).then_some(Self { entries })
    }

    /// The value to store.
    pub fn record(&self) -> Vec<u8> {
        let mut record = VERSION.to_vec();
        day_list::write(self.entries.iter().copied(), &mut record);
        record.push(b':');
        number::append(self.entries.len() as u64, &mut record);
        record
    }
}

fn months_between(earlier: Date, later: Date) -> i64 {
    let number = |date| {
        let Period { year, month, .. } = Period::month_of(date);
        i64::from(year) * 12 + i64::from(month.unwrap_or(1))
    };
    number(later) - number(earlier)
}

/// The last gift or refund of freezes that came with a token. A command with the same token is recognized as a retry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gift<'a> {
    /// The change that the gift made to the stock.
    pub added: i64,
    /// The token that the client sent with the gift.
    pub token: &'a [u8],
}

impl<'a> Gift<'a> {
    /// Parses the value of the `gift` field. Returns `None` if it is malformed.
    pub fn parse(record: &'a [u8]) -> Option<Self> {
        let (added, token) = split_first_part(record.strip_prefix(VERSION)?)?;
        let added =
            number::canonical(added).filter(|added| added.unsigned_abs() <= Freezes::MAX_STOCK.into())?;
        (!token.is_empty()).then_some(Self { added, token })
    }

    /// The value to store.
    pub fn record(&self) -> Vec<u8> {
        [VERSION, self.added.to_string().as_bytes(), b":", self.token].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn date(text: &str) -> Date {
        Date::from_iso(text.as_bytes()).unwrap()
    }

    #[test]
    fn the_format_is_pinned() {
        let fields = [Field::Freezes, Field::MakeUps, Field::Gift, Field::Cards];
        assert_eq!(fields.map(Field::name), ["freezes", "makeups", "gift", "cards"]);
        assert_eq!(Field::Cards.name_in_row(Row::parse(b"2507").unwrap()), "2507:cards");

        for (stored, stock, spans, first_unsettled) in [
            ("1:0::1970-01-01", 0, "", "1970-01-01"),
            ("1:2:395mH+C:2026-05-20", 2, "2026-05-05,2026-05-12..2026-05-14", "2026-05-20"),
            (
                "1:1000:Az1A+19L:1973-01-08",
                1000,
                "1970-01-01,1970-02-21,1970-04-14..1973-01-07",
                "1973-01-08",
            ),
        ] {
            let mut frozen = DateBits::EMPTY;
            for span in spans.split_terminator(',') {
                frozen.push_span(date(&span[..10]), date(&span[span.len() - 10..]));
            }
            let freezes = Freezes { stock, first_unsettled: date(first_unsettled), frozen };
            assert_eq!(freezes.record(), stored.as_bytes());
            assert_eq!(Freezes::parse(stored.as_bytes()), Some(freezes));
        }

        let one = MakeUps::default().with(date("2026-05-31"), date("2026-06-01")).unwrap();
        let two = one.with(date("2026-05-05"), date("2026-05-06")).unwrap();
        assert_eq!(two.record(), b"1:395ma+B:2");
        assert_eq!(MakeUps::parse(b"1:395ma+B:2"), Some(two));

        let gift = Gift { added: -1, token: b"a:\xff" };
        assert_eq!(gift.record(), b"1:-1:a:\xff");
        assert_eq!(Gift::parse(b"1:-1:a:\xff"), Some(gift));
    }

    #[test]
    fn a_value_that_is_cut_short_or_added_to_is_no_record() {
        let is_record = |value: &[u8]| Freezes::parse(value).is_some() || MakeUps::parse(value).is_some();
        for record in [&b"1:2:395mH+C:2026-05-20"[..], b"1:395mBBBBBBBBBBa+B:12"] {
            assert!(is_record(record));
            assert!((0..record.len()).all(|len| !is_record(&record[..len])));
            assert!((0..=255).all(|byte| !is_record(&[record, &[byte]].concat())));
        }
    }

    #[test]
    fn other_values_are_no_record() {
        for value in [
            "3",
            "2:2::2026-05-20",
            "1:1001::2026-05-20",
            "1:-1::2026-05-20",
            "1:2::2026-02-30",
            "1:2:395m:2026-05-05",
            "1:2:395m+CB:2026-05-20",
            "1:2:395:2026-05-20",
            "1:2:395m+:2026-05-20",
            "1:2:99999999999999999999A:2026-05-20",
        ] {
            assert_eq!(Freezes::parse(value.as_bytes()), None, "{value}");
        }
        for value in ["2:395m:1", "1:395m:2", "1:395mB:1", "1:395m,B:2", "1:99999A:1"] {
            assert_eq!(MakeUps::parse(value.as_bytes()), None, "{value}");
        }
        for value in ["2:1:a", "1:1", "1:1:", "1:x:a", "1:1001:a"] {
            assert_eq!(Gift::parse(value.as_bytes()), None, "{value}");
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
