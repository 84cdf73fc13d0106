//! Which days one key holds, and at which bits.

use super::error::{Error, WrongValue};
use super::position::{Position, Span};
use crate::Offset;
use crate::bits::{self, Bits};
use crate::calendar::{AskedDay, Date, Day};
use crate::formats::history_page::{Row, page_bytes};
use crate::formats::{bitmap, lite_page};
use crate::keys::PeriodName;

/// Far past the end of any value, and far from an overflow.
const HIGHEST_OFFSET: i64 = 1 << 62;

/// What a timeline is read by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Dates. The timeline may go on in the keys of other periods.
    Dates,
    /// Bit offsets. The key stands alone.
    Offsets,
}

impl Unit {
    /// The unit that `day` is given in.
    pub fn of(day: AskedDay) -> Self {
        if day.date().is_some() { Self::Dates } else { Self::Offsets }
    }
}

/// The days of one key, or of one row in it. A [`Scheme`](super::Scheme) makes this from the key's name.
#[derive(Clone, Copy, Debug)]
pub struct KeyDays<'a> {
    span: Span,
    /// The bit of the first day.
    first_bit: u64,
    /// Whether that is 0 only because nobody said otherwise.
    assumes_base: bool,
    unit: Unit,
    row: Option<Row>,
    /// The size of a page of the key's period; 0 if no period is known.
    page_bytes: usize,
    /// Only for a key with a period that is read by dates.
    name: Option<PeriodName<'a>>,
    /// Whether the timeline goes on in the keys of other periods.
    continues: bool,
}

impl<'a> KeyDays<'a> {
    /// Those of a key that is just a bitmap, such as a wall.
    pub const OFFSETS: Self = Self {
        span: Span { first: Position(0), last: Position(HIGHEST_OFFSET) },
        first_bit: 0,
        assumes_base: false,
        unit: Unit::Offsets,
        row: None,
        page_bytes: 0,
        name: None,
        continues: false,
    };

    /// The same beside another key, whose period tells what a page would look like.
    pub(super) fn skip_key_by_offsets(other: &KeyDays) -> Self {
        Self { page_bytes: other.page_bytes, ..Self::OFFSETS }
    }

    pub(super) fn since(first: Date, base: Offset) -> Self {
        let span = Span { first: Position::of(first), last: Position::of(Date::MAX) };
        Self { span, first_bit: base.0, unit: Unit::Dates, ..Self::OFFSETS }
    }

    pub(super) fn of_period(name: PeriodName<'a>, base: Option<Offset>) -> Self {
        Self {
            span: Span::of(name.period),
            first_bit: base.map_or(0, |base| base.0),
            assumes_base: base.is_none(),
            unit: Unit::Dates,
            row: None,
            page_bytes: page_bytes(name.period),
            name: Some(name),
            continues: true,
        }
    }

    pub(super) fn of_row(name: PeriodName<'a>, row: Row, unit: Unit) -> Self {
        let by_dates = Self { row: Some(row), ..Self::of_period(name, Some(row.first_bit(name.period))) };
        match unit {
            Unit::Dates => by_dates,
            Unit::Offsets => {
                let span = Span { first: Position(0), last: Position(name.period.days() - 1) };
                Self { span, unit, name: None, continues: false, ..by_dates }
            }
        }
    }

    pub(super) fn alone(self) -> Self {
        Self { continues: false, ..self }
    }

    /// Every day that the key can hold.
    pub fn span(&self) -> Span {
        self.span
    }

    /// What the timeline is read by.
    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// The user's row, if the key is a page.
    pub fn row(&self) -> Option<Row> {
        self.row
    }

    /// The size that the value always has, if the key is a page.
    pub fn fixed_size(&self) -> Option<usize> {
        self.row.map(|_| self.page_bytes)
    }

    /// What the names of other periods are made from, if the timeline goes on in their keys.
    pub fn name_of_other_periods(&self) -> Option<&PeriodName<'a>> {
        self.name.as_ref().filter(|_| self.continues)
    }

    /// Whether reading `span` needs the keys of other periods.
    pub fn needs_other_periods(&self, span: Span) -> bool {
        self.continues && (span.first < self.span.first || span.last > self.span.last)
    }

    /// Refuses any lite page, a history page that is read as one timeline and the reverse, and a value that seems to
    /// count its days from 1.
    #[inline(always)]
    pub fn check(&self, value: &[u8]) -> Result<(), WrongValue> {
        self.check_period(self.span, value)
    }

    /// Checks the `value` of the key that holds `period`, which may be another of this timeline's keys.
    #[inline(always)]
    pub(super) fn check_period(&self, period: Span, value: &[u8]) -> Result<(), WrongValue> {
        let past_last_day = Offset(period.days() as u64);
        let is_page = self.page_bytes > 0 && value.len() == self.page_bytes;
        match self.row {
            _ if lite_page::is_any_version(value) => Err(WrongValue::LitePage),
            Some(_) if !is_page => {
                Err(WrongValue::NoHistoryPage { bytes: value.len(), page_bytes: self.page_bytes })
            }
            None if is_page => Err(WrongValue::HistoryPage),
            None if self.assumes_base && bitmap::get(value, past_last_day) => {
                Err(WrongValue::BitPastLastDay(past_last_day))
            }
            _ => Ok(()),
        }
    }

    /// The position of a day, unless that belongs in another period's key.
    ///
    /// # Panics
    /// If the day is a date, and the timeline is read by offsets.
    #[inline(always)]
    pub fn position(&self, day: Day) -> Result<Position, Error<'a>> {
        let position = self.position_anywhere(day);
        match (&self.name, day) {
            (Some(name), Day::Date(date)) if !self.span.contains(position) => {
                Err(Error::OutsidePeriod(date, *name))
            }
            _ => Ok(position),
        }
    }

    /// The same for a day of any period.
    pub fn position_anywhere(&self, day: Day) -> Position {
        match day {
            Day::Date(date) => {
                assert!(self.unit == Unit::Dates, "a timeline that is read by offsets has no dates");
                Position::of(date)
            }
            Day::Offset(offset) => {
                self.span.first + (offset.0.min(HIGHEST_OFFSET as u64) as i64 - self.first_offset())
            }
        }
    }

    /// The offset of the first day as a user counts it, which in a page is within the row.
    fn first_offset(&self) -> i64 {
        if self.row.is_some() { 0 } else { self.first_bit as i64 }
    }

    /// The days of a range. An end that is not given is that of the key, and offsets are cut to the key.
    ///
    /// # Panics
    /// As [`KeyDays::position`] does.
    pub fn range(&self, from: Option<Day>, to: Option<Day>) -> Result<Span, Error<'a>> {
        let span = Span {
            first: from.map_or(self.span.first, |day| self.position_anywhere(day)),
            last: to.map_or(self.span.last, |day| self.position_anywhere(day)),
        };
        match from.or(to) {
            Some(Day::Offset(_)) => Ok(span.within(self.span)),
            _ if span.is_empty() && self.continues => {
                Err(Error::Backwards(span.first.date(), span.last.date()))
            }
            _ => Ok(span),
        }
    }

    /// The days of a range that is to be written, and so must lie in the key.
    ///
    /// # Panics
    /// As [`KeyDays::position`] does.
    pub fn range_to_write(&self, from: Option<Day>, to: Option<Day>) -> Result<Span, Error<'a>> {
        let end =
            |day: Option<Day>, open: Position| day.map_or(Ok(open), |day| Ok(self.place_to_sign(day)?.0));
        Ok(Span { first: end(from, self.span.first)?, last: end(to, self.span.last)? })
    }

    /// The day at `position`, in the unit that the timeline is read by. The first week of 1970, which may have begun
    /// before there are dates, is given by the first date.
    pub fn day(&self, position: Position) -> Day {
        match self.unit {
            Unit::Dates => Day::Date(position.max(Span::ALL_DATES.first).date()),
            Unit::Offsets => Day::Offset(self.offset(position)),
        }
    }

    /// The offset of one of this key's days, as a user counts it.
    pub fn offset(&self, position: Position) -> Offset {
        Offset((position - self.span.first + self.first_offset()) as u64)
    }

    /// The bit of the value that holds `position`, if any does.
    #[inline(always)]
    pub fn bit(&self, position: Position) -> Option<Offset> {
        self.span.contains(position).then(|| Offset((position - self.span.first) as u64 + self.first_bit))
    }

    /// The position and the bit of a day that is to be signed, which the key must be able to hold.
    #[inline(always)]
    pub fn place_to_sign(&self, day: Day) -> Result<(Position, Offset), Error<'a>> {
        let position = self.position(day)?;
        match (self.bit(position), day) {
            (Some(bit), _) => Ok((position, bit)),
            (None, Day::Date(date)) => Err(Error::BeforeFirstDay { date, first: self.span.first.date() }),
            (None, Day::Offset(offset)) => {
                Err(Error::PastLastDay { offset, last: self.offset(self.span.last) })
            }
        }
    }

    /// Whether `value` has the day at `position`.
    #[inline]
    pub fn is_signed(&self, value: &[u8], position: Position) -> bool {
        self.bit(position).is_some_and(|bit| bitmap::get(value, bit))
    }

    /// The signed days in a row that end on `end`, if that is quick to tell: the missed day before them is in this key
    /// too, and at most 63 days back. That holds for most streaks.
    #[inline(always)]
    pub(super) fn short_run_ending_on(&self, value: &[u8], end: Position) -> Option<u64> {
        let earlier_days = self.span.contains(end).then(|| (end - self.span.first) as u64)?;
        let read_before = earlier_days.min(63);
        let word = bits::word_at(value, self.first_bit + earlier_days - read_before) >> (63 - read_before);
        Some(u64::from(word.trailing_ones())).filter(|&run| run <= read_before)
    }

    /// The last day that `value` has.
    pub fn last_signed(&self, value: &[u8]) -> Option<Position> {
        let bit = Bits::range(value, self.first_bit, self.bit(self.span.last)?.0).last_one()?;
        Some(self.span.first + (bit - self.first_bit) as i64)
    }

    pub(super) fn first_bit(&self) -> u64 {
        self.first_bit
    }

    /// Every day of the timeline, in this key or another.
    pub(crate) fn whole_timeline(&self) -> Span {
        if self.continues { Span::ALL_DATES } else { self.span }
    }

    /// The days that `value` is long enough to have.
    pub(super) fn stored_span(&self, value: &[u8]) -> Span {
        self.span.first_days(value.len() as i64 * 8 - self.first_bit as i64)
    }
}
