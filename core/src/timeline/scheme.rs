//! The ways in which an application may keep its timelines.

use std::ops::RangeInclusive;

use super::error::Error;
use super::key_days::{KeyDays, Unit};
use super::position::Span;
use crate::Offset;
use crate::calendar::{Date, Day, Period};
use crate::formats::history_page::Row;
use crate::keys::{self, Layout, PeriodName};

/// What kind of key holds a user's days. Without a `layout`, a period is read from the end of a key's name.
#[derive(Clone, Copy, Debug)]
pub enum Storage<'a> {
    /// A key for each user and year or month.
    KeyPerPeriod {
        /// Where the period is in the name.
        layout: Option<Layout<'a>>,
        /// The bit of the period's first day. Without one it is 0, and a value that suggests 1 is refused.
        base: Option<Offset>,
    },
    /// One key for each user, with no period.
    KeyForLife {
        /// Its first day.
        since: Date,
        /// The bit of that day.
        base: Offset,
    },
    /// A row in a history page for each year or month.
    Page {
        /// Where the period is in the name.
        layout: Option<Layout<'a>>,
        /// The user's row.
        row: Row,
    },
}

/// All that is needed to tell from a key's name what its bits mean.
#[derive(Clone, Copy, Debug)]
pub struct Scheme<'a> {
    /// The kind of key.
    pub storage: Storage<'a>,
    /// Whether a timeline ends with its key's period, so that no other key is read.
    pub alone: bool,
}

impl<'a> Scheme<'a> {
    /// That of a call without clauses: a key for each period, which ends its name.
    pub const USUAL: Self =
        Self { storage: Storage::KeyPerPeriod { layout: None, base: None }, alone: false };

    /// The days of the key `name`. By offsets, only a page's name is read.
    #[inline(always)]
    pub fn key_days(&self, name: &'a [u8], unit: Unit) -> Result<KeyDays<'a>, keys::Error<'a>> {
        let days = match (self.storage, unit) {
            (Storage::Page { layout, row }, _) => KeyDays::of_row(period_name(layout, name)?, row, unit),
            (_, Unit::Offsets) => KeyDays::OFFSETS,
            (Storage::KeyPerPeriod { layout, base }, _) => {
                KeyDays::of_period(period_name(layout, name)?, base)
            }
            (Storage::KeyForLife { since, base }, _) => KeyDays::since(since, base),
        };
        Ok(if self.alone { days.alone() } else { days })
    }

    /// The dates of the key `name`, if it is known to be one period of a longer timeline, though a call may give no date.
    /// A `value` that goes on past the period is some other bitmap.
    #[inline(always)]
    pub fn days_of_period(
        &self,
        name: &'a [u8],
        value: &[u8],
        today: Date,
    ) -> Result<Option<KeyDays<'a>>, keys::Error<'a>> {
        match self.storage {
            _ if self.alone => Ok(None),
            Storage::KeyForLife { .. } => Ok(None),
            Storage::Page { .. } => self.key_days(name, Unit::Dates).map(Some),
            Storage::KeyPerPeriod { layout, base } => {
                let period = match layout {
                    Some(layout) => Some(layout.read(name)?),
                    None => PeriodName::of_user(name, today),
                };
                Ok(period.filter(|name| fits(name.period, value)).map(|name| KeyDays::of_period(name, base)))
            }
        }
    }

    /// A test that is quicker than reading a name. If it fails, then whatever period `value` fits, its 1st is not signed
    /// and the bit just past its last day is not set. That is one of 28 to 31 in a month, and 365 or 366 in a year.
    pub fn may_touch_an_end_of_its_period(value: &[u8]) -> bool {
        match *value {
            [0x80..=0xff, ..] => true,
            [_, _, _, last] => last & 0b0000_1111 != 0,
            [.., last] if value.len() == 46 => last & 0b0000_0110 != 0,
            _ => false,
        }
    }

    /// The dates that the key `name` holds, if `SINCE`, `LAYOUT` or `ROW` says so even of a call with offsets.
    #[inline(always)]
    fn stated_dates(&self, name: &'a [u8]) -> Option<KeyDays<'a>> {
        match self.storage {
            Storage::KeyPerPeriod { layout: None, .. } => None,
            _ => self.key_days(name, Unit::Dates).ok(),
        }
    }

    /// The date that `day` is in the key `name`, if that is known. An offset past all dates counts as the last one.
    #[inline(always)]
    pub fn date_of(&self, name: &'a [u8], day: Day) -> Option<Date> {
        if let Day::Date(date) = day {
            return Some(date);
        }
        let days = self.stated_dates(name)?;
        let position = days.position_anywhere(day).min(Span::ALL_DATES.last);
        (position >= days.span().first).then(|| position.date())
    }

    /// The first and the last date that the key `name` is for, if a call in `unit` or the name itself tells.
    pub fn dates_held(&self, name: &'a [u8], unit: Unit, today: Date) -> Option<RangeInclusive<Date>> {
        let span = match (self.stated_dates(name), unit) {
            (Some(days), _) => days.span(),
            (None, Unit::Dates) => Span::of(self.period(name)?),
            (None, Unit::Offsets) => Span::of(PeriodName::of_user(name, today)?.period),
        };
        Some(span.first.date()..=span.last.date())
    }

    /// The days of the key `name`, which holds the excused days of the key `own_name`. It is a plain timeline even
    /// beside a page.
    pub fn skip_key_days(
        &self,
        name: &'a [u8],
        own_name: &[u8],
        own: &KeyDays,
    ) -> Result<KeyDays<'a>, Error<'a>> {
        if own.unit() == Unit::Offsets {
            if self.periods_differ(name, own_name) {
                return Err(Error::SkipKeyMisaligned);
            }
            return Ok(KeyDays::skip_key_by_offsets(own));
        }
        let storage = match self.storage {
            Storage::Page { layout, .. } => Storage::KeyPerPeriod { layout, base: Some(Offset(0)) },
            plain => plain,
        };
        let days = Self { storage, ..*self }.key_days(name, Unit::Dates).map_err(Error::Name)?;
        if days.name_of_other_periods().is_none() && days.span().within(own.span()).is_empty() {
            return Err(Error::SkipKeyApart);
        }
        Ok(days)
    }

    /// The period of the `SKIP` key `name`, if that has one though the timeline `own_name` is a key for life, so that no
    /// other period would be read, and its days would count from `SINCE`. A number that both names have is the user.
    pub fn stray_period(&self, name: &[u8], own_name: &[u8], today: Date) -> Option<Period> {
        let Storage::KeyForLife { .. } = self.storage else { return None };
        let name = PeriodName::from_suffix(name).filter(|name| name.is_in_use_by(today))?;
        (!name.is_number_in(own_name)).then_some(name.period)
    }

    /// Whether both names have periods and these differ, so that equal offsets are different days.
    pub fn periods_differ(&self, one: &[u8], other: &[u8]) -> bool {
        self.period(one).is_some_and(|one| self.period(other).is_some_and(|other| one != other))
    }

    /// Whether `date` is of the period in `name`. A key for life is for any date.
    pub fn is_key_for(&self, name: &[u8], date: Date) -> bool {
        matches!(self.storage, Storage::KeyForLife { .. })
            || self.period(name).is_some_and(|period| period.contains(date))
    }

    fn period(&self, name: &[u8]) -> Option<Period> {
        match self.storage {
            Storage::KeyPerPeriod { layout, .. } | Storage::Page { layout, .. } => {
                Some(period_name(layout, name).ok()?.period)
            }
            Storage::KeyForLife { .. } => None,
        }
    }
}

/// Whether `value` is no longer than `period`, counted from either base.
fn fits(period: Period, value: &[u8]) -> bool {
    let last_bit = period.days() as usize;
    match value.get(last_bit / 8..).unwrap_or_default() {
        [] => true,
        [last_byte] => last_byte & (0x7f >> (last_bit % 8)) == 0,
        _ => false,
    }
}

#[inline(always)]
fn period_name<'a>(layout: Option<Layout<'a>>, name: &'a [u8]) -> Result<PeriodName<'a>, keys::Error<'a>> {
    match layout {
        Some(layout) => layout.read(name),
        None => PeriodName::from_suffix(name).ok_or(keys::Error::NoPeriod(name)),
    }
}
