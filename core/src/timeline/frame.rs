//! How the bits of a key map to positions. A position is a date's number, or else a plain bit offset.

use crate::bits::Bits;
use crate::calendar::{Date, Period};
use crate::error::{Quoted, Result, error};
use crate::formats::history_page::{Row, page_bytes};
use crate::keys::PeriodName;

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// The first position that the key holds.
    pub first: i64,
    /// The last one.
    pub last: i64,
    /// The bit offset of `first`.
    pub(super) lead: u64,
    /// Which row of a page holds the timeline.
    pub row: Option<Row>,
    /// The size of a page of this period; 0 if there is no period.
    pub page_bytes: usize,
    pub dated: bool,
    pub name: Option<&'a PeriodName<'a>>,
    /// Whether the timeline goes on in the keys of other periods.
    pub continues: bool,
}

impl<'a> Frame<'a> {
    pub const OFFSETS: Self = Self {
        first: 0,
        last: 1 << 62,
        lead: 0,
        row: None,
        page_bytes: 0,
        dated: false,
        name: None,
        continues: false,
    };

    /// One key for life.
    pub fn since(first: Date, base: u64) -> Self {
        Self { first: first.number(), last: Date::MAX.number(), lead: base, dated: true, ..Self::OFFSETS }
    }

    #[inline]
    pub fn period(name: &'a PeriodName<'a>, base: u64, continues: bool) -> Self {
        let (first, last) = positions(name.period);
        let page_bytes = page_bytes(name.period);
        Self { first, last, lead: base, row: None, page_bytes, dated: true, name: Some(name), continues }
    }

    /// A row of a page. Unless it is `dated`, positions are offsets within the row.
    #[inline]
    pub fn row(name: &'a PeriodName<'a>, row: Row, dated: bool, continues: bool) -> Self {
        let lead = row.first_bit(name.period).0;
        let frame = Self { row: Some(row), ..Self::period(name, lead, continues) };
        if dated {
            return frame;
        }
        Self { first: 0, last: frame.last - frame.first, dated, name: None, continues: false, ..frame }
    }

    /// Refuses any lite page, a history page that is read as one timeline, and the reverse.
    #[inline(always)]
    pub fn check_size<'n>(&self, value: &[u8], name: impl Fn() -> &'n [u8]) -> Result<()> {
        refuse_as_bitmap(value, &name)?;
        let is_page = self.page_bytes > 0 && value.len() == self.page_bytes;
        if is_page == self.row.is_some() { Ok(()) } else { Err(self.wrong_size(value.len(), name())) }
    }

    #[cold]
    fn wrong_size(&self, bytes: usize, name: &[u8]) -> crate::error::Error {
        let name = Quoted(name);
        match self.row {
            Some(_) => error!(
                "ROW needs a page of {} bytes, but {name} has {bytes}; drop ROW, or name pages apart from other keys",
                self.page_bytes
            ),
            None => {
                error!(
                    "{name} has the size of a page of many users; read it with ROW, and never as a SKIP key"
                )
            }
        }
    }

    /// The bit offset of `position`, if this key holds it.
    #[inline]
    pub fn offset(&self, position: i64) -> Option<u64> {
        (self.first..=self.last).contains(&position).then(|| (position - self.first) as u64 + self.lead)
    }

    /// The last position that is set in `value`.
    pub fn last_signed(&self, value: &[u8]) -> Option<i64> {
        let offset = Bits::range(value, self.lead, self.offset(self.last)?).last_one()?;
        Some(self.first + (offset - self.lead) as i64)
    }

    /// The offset of `position` as a client counts it.
    pub fn own_offset(&self, position: i64) -> i64 {
        position - self.first + if self.row.is_some() { 0 } else { self.lead as i64 }
    }

    /// The position at an offset that a client gave.
    #[inline]
    pub fn position(&self, own_offset: i64) -> i64 {
        own_offset - self.own_offset(0)
    }

    /// Refuses a day that belongs in another period's key.
    #[inline]
    pub fn check_in_period(&self, position: i64) -> Result<()> {
        match self.name {
            Some(name) if self.offset(position).is_none() => Err(outside_period(name, date_at(position))),
            _ => Ok(()),
        }
    }

    /// The first and last positions of the whole timeline.
    #[inline]
    pub(super) fn ends(&self) -> (i64, i64) {
        if self.continues { (Date::MIN.number(), Date::MAX.number()) } else { (self.first, self.last) }
    }
}

#[inline]
pub(super) fn positions(period: Period) -> (i64, i64) {
    (period.first().number(), period.first().number() + period.days() - 1)
}

/// The date at a position of a dated frame.
#[inline]
pub fn date_at(position: i64) -> Date {
    Date::from_number(position).expect("a dated frame holds only dates")
}

#[cold]
fn outside_period(name: &PeriodName, date: Date) -> crate::error::Error {
    let right_key = name.name_for(name.period.around(date));
    error!(
        "day {date} is outside the period of {}; use its own key, {}, or give LAYOUT if that number is a user",
        Quoted(name.name),
        Quoted(&right_key)
    )
}

/// Refuses a lite page where a bitmap is expected.
pub fn refuse_as_bitmap<'n>(value: &[u8], name: impl FnOnce() -> &'n [u8]) -> Result<()> {
    if crate::formats::lite_page::is_any_version(value) {
        return Err(error!(
            "{} is a lite page, which holds no days and no IDs; use SIGN.LITEGET and SIGN.LITEADD on it",
            Quoted(name())
        ));
    }
    Ok(())
}
