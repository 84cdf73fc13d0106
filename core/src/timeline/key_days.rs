//! Maps the days of a timeline to the bits of one key.

use super::error::{Error, WrongValue};
use super::position::{Position, Span};
use crate::Offset;
use crate::bits::{self, Bits};
use crate::calendar::{AskedDay, Date, Day};
use crate::formats::history_page::{Row, page_bytes};
use crate::formats::{bitmap, lite_page};
use crate::keys::PeriodName;

/// The cap on offsets. It is far past the end of any value, and low enough that arithmetic on positions can't overflow.
const HIGHEST_OFFSET: i64 = 1 << 62;

/// Whether a command addresses a timeline's days by date or by bit offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// By date. The timeline may continue in the keys of other periods.
    Dates,
    /// By bit offset. No other key is read.
    Offsets,
}

impl Unit {
    /// The unit that `day` is given in.
    pub fn of(day: AskedDay) -> Self {
        if day.date().is_some() { Self::Dates } else { Self::Offsets }
    }
}

/// Maps days to the bits of one key, or of one row in a history page. A [`Scheme`](super::Scheme) builds it from the
/// key's name.
#[derive(Clone, Copy, Debug)]
pub struct KeyDays<'a> {
    span: Span,
    /// The offset in the value of the span's first day.
    first_bit: u64,
    /// Whether `first_bit` is 0 by default, because the command gave no `BASE`.
    assumes_base: bool,
    unit: Unit,
    row: Option<Row>,
    /// The size of a history page for the key's period, or 0 if the period is unknown.
    page_bytes: usize,
    /// The key's name, if it contains a period and the key is read by dates.
    name: Option<PeriodName<'a>>,
    /// Whether the timeline continues in the keys of other periods.
    continues: bool,
}

impl<'a> KeyDays<'a> {
    /// The mapping for a plain bitmap without dates, such as a wall: each position is the bit offset itself.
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

    /// The mapping for a `SKIP` key that is read by offsets, where offset `n` is simply bit `n`.
    ///
    /// A history page given as a `SKIP` key by mistake can be recognized only by its size, which depends on the period.
    /// So this keeps the page size of `other`, the timeline's own key, for [`KeyDays::check`] to compare with.
    pub(super) fn skip_key_by_offsets(other: &KeyDays) -> Self {
        Self { page_bytes: other.page_bytes, ..Self::OFFSETS }
    }

    /// The mapping for a key for life, which holds the date `first` at the bit `base`.
    pub(super) fn since(first: Date, base: Offset) -> Self {
        let span = Span { first: Position::of(first), last: Position::of(Date::MAX) };
        Self { span, first_bit: base.0, unit: Unit::Dates, ..Self::OFFSETS }
    }

    /// The mapping for a key of one year or month, whose first day is at the bit `base`, or by default at bit 0.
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

    /// The mapping for one user's `row` in a history page.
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

    /// This mapping, with the timeline cut off at the ends of the key so that no other period is read.
    pub(super) fn alone(self) -> Self {
        Self { continues: false, ..self }
    }

    /// Every day that the key can hold.
    pub fn span(&self) -> Span {
        self.span
    }

    /// Whether the timeline is read by dates or by offsets.
    pub fn unit(&self) -> Unit {
        self.unit
    }

    /// The user's row, if the key is a history page.
    pub fn row(&self) -> Option<Row> {
        self.row
    }

    /// The size that the value must have, if the key is a history page.
    pub fn fixed_size(&self) -> Option<usize> {
        self.row.map(|_| self.page_bytes)
    }

    /// The key's parsed name, from which the names of other periods are built. `None` if the timeline has no other
    /// keys.
    pub fn name_of_other_periods(&self) -> Option<&PeriodName<'a>> {
        self.name.as_ref().filter(|_| self.continues)
    }

    /// Whether reading `span` needs the keys of other periods.
    pub fn needs_other_periods(&self, span: Span) -> bool {
        self.continues && (span.first < self.span.first || span.last > self.span.last)
    }

    /// Checks that `value` is the expected kind of timeline. It refuses a lite page, a history page where one user's
    /// key is expected and the reverse, and a value that seems to count its days from bit 1 though no `BASE` was given.
    pub fn check(&self, value: &[u8]) -> Result<(), WrongValue> {
        self.check_period(self.span, value)
    }

    /// Does the checks of [`KeyDays::check`] for the key that holds `period`, which may be any of the timeline's keys.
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

    /// The position of `day`. Fails if `day` is a date that belongs in another period's key.
    ///
    /// # Panics
    /// If the day is a date, and the timeline is read by offsets.
    pub fn position(&self, day: Day) -> Result<Position, Error<'a>> {
        let position = self.position_anywhere(day);
        match (&self.name, day) {
            (Some(name), Day::Date(date)) if !self.span.contains(position) => {
                Err(Error::OutsidePeriod(date, *name))
            }
            _ => Ok(position),
        }
    }

    /// The position of `day`, which may lie in any period. Panics if it is a date and the timeline is read by offsets.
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

    /// The offset by which commands refer to the key's first day. In a history page, offsets count from the row's
    /// start.
    fn first_offset(&self) -> i64 {
        if self.row.is_some() { 0 } else { self.first_bit as i64 }
    }

    /// The span from `from` to `to`. A missing end defaults to the key's first or last day. A range of offsets is cut
    /// to the key, while a range of dates may extend into other periods.
    ///
    /// # Panics
    /// If an end is a date, and the timeline is read by offsets.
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

    /// The span from `from` to `to`, for a write. Fails unless the key can hold both ends.
    ///
    /// # Panics
    /// If an end is a date, and the timeline is read by offsets.
    pub fn range_to_write(&self, from: Option<Day>, to: Option<Day>) -> Result<Span, Error<'a>> {
        let end =
            |day: Option<Day>, open: Position| day.map_or(Ok(open), |day| Ok(self.place_to_sign(day)?.0));
        Ok(Span { first: end(from, self.span.first)?, last: end(to, self.span.last)? })
    }

    /// The day at `position`, as a date or an offset according to the timeline's unit. A position before 1970, where
    /// the first week of that year may start, gives 1970-01-01.
    pub fn day(&self, position: Position) -> Day {
        match self.unit {
            Unit::Dates => Day::Date(position.max(Span::ALL_DATES.first).date()),
            Unit::Offsets => Day::Offset(self.offset(position)),
        }
    }

    /// The offset by which commands refer to `position`, which must be one of this key's days.
    pub fn offset(&self, position: Position) -> Offset {
        Offset((position - self.span.first + self.first_offset()) as u64)
    }

    /// The offset in the value of the bit for `position`, or `None` if the key can't hold that day.
    pub fn bit(&self, position: Position) -> Option<Offset> {
        self.span.contains(position).then(|| Offset((position - self.span.first) as u64 + self.first_bit))
    }

    /// The position of `day` and the offset of its bit in the value. Fails if the key can't hold the day.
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

    /// Whether the day at `position` is signed in `value`.
    pub fn is_signed(&self, value: &[u8], position: Position) -> bool {
        self.bit(position).is_some_and(|bit| bitmap::get(value, bit))
    }

    /// The number of consecutive signed days that end on `end`, found by reading a single word. Returns `None` unless
    /// the unsigned day before them is in this key and at most 63 days back, which is true of most streaks.
    #[inline(always)]
    pub(super) fn short_run_ending_on(&self, value: &[u8], end: Position) -> Option<u64> {
        let earlier_days = self.span.contains(end).then(|| (end - self.span.first) as u64)?;
        let read_before = earlier_days.min(63);
        let word = bits::word_at(value, self.first_bit + earlier_days - read_before) >> (63 - read_before);
        Some(u64::from(word.trailing_ones())).filter(|&run| run <= read_before)
    }

    /// The last signed day in `value`.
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

    /// The key's days whose bits lie within the length of `value`.
    pub(super) fn stored_span(&self, value: &[u8]) -> Span {
        self.span.first_days(value.len() as i64 * 8 - self.first_bit as i64)
    }
}
