//! An in-memory keyspace, whose values are written bit by bit according to the documented formats.

use std::cell::RefCell;
use std::collections::BTreeMap;

use sign_core::Offset;
use sign_core::bits::Backend;
use sign_core::calendar::{Date, Day};
use sign_core::formats::history_page::Row;
use sign_core::keys::Layout;
use sign_core::timeline::{
    Error, Excuses, KeyDays, OtherKeys, RunRules, Scheme, Storage, StoredDays, Timeline,
};
use sign_model::{MONTHS, Shape, YEARS};

pub fn date(day: i64) -> Day {
    Day::Date(Date::from_number(day).unwrap())
}

pub fn set_bit(value: &mut Vec<u8>, bit: usize) {
    value.resize(value.len().max(bit / 8 + 1), 0);
    value[bit / 8] |= 0x80 >> (bit % 8);
}

/// The first day of every key for life: 2019-12-08.
pub const SINCE: i64 = 18_238;
/// The user's row in every page.
pub const ROW: usize = 2507;

/// A way to store a timeline in keys.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KeyKind {
    Years,
    Months,
    UnpaddedMonthsFromBit1,
    YearsBeforeTheUser,
    ForLifeFromBit1,
    YearPages,
    MonthPages,
}

use KeyKind::*;

impl KeyKind {
    pub const ALL: [Self; 7] =
        [Years, Months, UnpaddedMonthsFromBit1, YearsBeforeTheUser, ForLifeFromBit1, YearPages, MonthPages];

    pub fn shape(self) -> Shape {
        match self {
            Years | YearPages => YEARS,
            Months | MonthPages => MONTHS,
            UnpaddedMonthsFromBit1 => Shape { name: "sign:U:Y:M", clauses: "" },
            YearsBeforeTheUser => Shape { name: "sign:Y:U", clauses: "" },
            ForLifeFromBit1 => Shape { name: "sign:U", clauses: "SINCE 2019-12-08" },
        }
    }

    pub fn scheme(self) -> Scheme<'static> {
        let storage = match self {
            Years | Months => Storage::KeyPerPeriod { layout: None, base: None },
            UnpaddedMonthsFromBit1 => Storage::KeyPerPeriod { layout: None, base: Some(Offset(1)) },
            YearsBeforeTheUser => {
                Storage::KeyPerPeriod { layout: Layout::parse(b"sign:%Y:*").ok(), base: None }
            }
            ForLifeFromBit1 => {
                Storage::KeyForLife { since: Date::from_number(SINCE).unwrap(), base: Offset(1) }
            }
            YearPages | MonthPages => {
                Storage::Page { layout: None, row: Row::parse(ROW.to_string().as_bytes()).unwrap() }
            }
        };
        Scheme { storage, alone: false }
    }

    /// The kind of key for this timeline's `SKIP` days, which are never in a history page.
    pub fn without_pages(self) -> Self {
        match self {
            YearPages => Years,
            MonthPages => Months,
            plain => plain,
        }
    }

    /// The value of a new key, and the bit of its first day. In a history page, all the other users have signed every
    /// day.
    fn new_value(self) -> (Vec<u8>, usize) {
        let page = |row_bytes: usize| {
            let mut page = vec![0xff; 3500 * row_bytes];
            page[ROW * row_bytes..][..row_bytes].fill(0);
            (page, ROW * row_bytes * 8)
        };
        match self {
            Years | Months | YearsBeforeTheUser => (Vec::new(), 0),
            // The bit before the first day is set, and must not be taken for a day.
            UnpaddedMonthsFromBit1 | ForLifeFromBit1 => (vec![0x80], 1),
            YearPages => page(46),
            MonthPages => page(4),
        }
    }
}

#[derive(Default)]
pub struct Store {
    pub values: BTreeMap<String, Vec<u8>>,
    /// The names that a timeline has asked for, in order.
    pub reads: RefCell<Vec<String>>,
    /// A key that can't be read.
    pub forbidden: Option<&'static str>,
}

impl Store {
    /// Stores `days`, which are ascending, in new keys.
    pub fn sign(&mut self, kind: KeyKind, user: &str, days: impl IntoIterator<Item = i64>) {
        let (shape, mut days) = (kind.shape(), days.into_iter().peekable());
        while let Some(&next) = days.peek() {
            let ((first, last), (mut value, first_bit)) = (shape.period(next), kind.new_value());
            while let Some(day) = days.next_if(|&day| day <= last) {
                set_bit(&mut value, first_bit + (day - first) as usize);
            }
            self.values.insert(shape.key(user, next), value);
        }
    }

    pub fn days<'a>(&'a self, name: &str, days: &'a KeyDays<'a>) -> StoredDays<'a> {
        StoredDays::new(days, self.values.get(name).map(Vec::as_slice), None)
    }

    /// The timeline of the key `name`, under no rule.
    pub fn timeline<'a>(&'a self, name: &str, days: &'a KeyDays<'a>, backend: Backend) -> Timeline<'a, Self> {
        let (excuses, rules) = (Excuses::default(), RunRules::PLAIN);
        Timeline { signed: self.days(name, days), excuses, rules, other_keys: self, backend }
    }
}

impl OtherKeys for Store {
    type Error = String;

    fn read(
        &self,
        name: &[u8],
        visit: impl FnOnce(&[u8], &dyn Fn() -> Option<i64>) -> Result<(), String>,
    ) -> Result<(), String> {
        let name = str::from_utf8(name).unwrap();
        self.reads.borrow_mut().push(name.into());
        if self.forbidden == Some(name) {
            return Err(format!("{name} is forbidden"));
        }
        self.values.get(name).map_or(Ok(()), |value| visit(value, &|| None))
    }

    fn error(error: Error) -> String {
        format!("{error:?}")
    }
}
