//! How the bits of a key map to positions. A position is a date's number, or else a plain bit offset.

use crate::calendar::{Date, Period, PeriodName};
use crate::error::{Quoted, Result, error};

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// The first position that the key holds.
    pub first: i64,
    /// The last one.
    pub last: i64,
    /// The bit offset of `first`.
    pub(super) lead: u64,
    pub dated: bool,
    pub name: Option<&'a PeriodName<'a>>,
    /// Whether the timeline goes on in the keys of other periods.
    pub continues: bool,
}

impl<'a> Frame<'a> {
    pub const OFFSETS: Self =
        Self { first: 0, last: 1 << 62, lead: 0, dated: false, name: None, continues: false };

    /// One key for life.
    pub fn since(first: Date, base: u64) -> Self {
        Self { first: first.number(), last: Date::MAX.number(), lead: base, dated: true, ..Self::OFFSETS }
    }

    #[inline]
    pub fn period(name: &'a PeriodName<'a>, base: u64, continues: bool) -> Self {
        let (first, last) = positions(name.period);
        Self { first, last, lead: base, dated: true, name: Some(name), continues }
    }

    /// The bit offset of `position`, if this key holds it.
    #[inline]
    pub fn offset(&self, position: i64) -> Option<u64> {
        (self.first..=self.last).contains(&position).then(|| (position - self.first) as u64 + self.lead)
    }

    /// The offset of `position` as a client counts it.
    pub fn own_offset(&self, position: i64) -> i64 {
        position - self.first + self.lead as i64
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
    let mut right_key = Vec::new();
    // The visitor can't fail, and the buffer is left holding a spelling.
    let _ = name.spell(name.period.around(date), &mut right_key, |_| Ok(()));
    error!(
        "day {date} is outside the period of {}; use its own key, {}",
        Quoted(name.name),
        Quoted(&right_key)
    )
}
