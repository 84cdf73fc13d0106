//! The ways in which an application can divide its timelines into keys, and what a key's name then says about its days.

use std::ops::RangeInclusive;

use super::error::Error;
use super::key_days::{KeyDays, Unit};
use super::position::Span;
use crate::Offset;
use crate::calendar::{Date, Day, Period};
use crate::formats::history_page::Row;
use crate::keys::{self, Layout, PeriodName};

/// The kind of key that holds a user's days.
#[derive(Clone, Copy, Debug)]
pub enum Storage<'a> {
    /// A key for each user and year or month.
    KeyPerPeriod {
        /// Where the period is in a key's name. By default it is at the end.
        layout: Option<Layout<'a>>,
        /// The bit of the period's first day. By default it is 0, and a value that seems to count from bit 1 is
        /// refused.
        base: Option<Offset>,
    },
    /// One key for each user, with no period.
    KeyForLife {
        /// The first date that the key holds.
        since: Date,
        /// The bit of the date `since`.
        base: Offset,
    },
    /// A row in a history page for each year or month.
    Page {
        /// Where the period is in a key's name. By default it is at the end.
        layout: Option<Layout<'a>>,
        /// The user's row.
        row: Row,
    },
}

/// Everything needed to work out from a key's name which day each of its bits stands for.
#[derive(Clone, Copy, Debug)]
pub struct Scheme<'a> {
    /// The kind of key.
    pub storage: Storage<'a>,
    /// Whether a timeline ends with its key's period, so that no other key is read.
    pub alone: bool,
}

impl<'a> Scheme<'a> {
    /// The scheme of a command without clauses: one key for each period, with the period at the end of the name.
    pub const USUAL: Self =
        Self { storage: Storage::KeyPerPeriod { layout: None, base: None }, alone: false };

    /// The mapping from days to bits for the key `name`. With [`Unit::Offsets`], the name is parsed only for a history
    /// page.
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

    /// The mapping by dates for the key `name`, for a command that may give no date. Returns `None` unless the scheme
    /// or the name shows that the key is one period of a longer timeline. A `value` longer than the period is taken for
    /// some other bitmap, and gives `None` too.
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

    /// Whether `value` might have its period's first day signed, or the bit just past the period's last day set. That
    /// bit is one of 28 to 31 for a month, and 365 or 366 for a year. The test is cheaper than parsing the key's name,
    /// and if it is false, neither bit is set in any period that `value` fits.
    pub fn may_touch_an_end_of_its_period(value: &[u8]) -> bool {
        match *value {
            [0x80..=0xff, ..] => true,
            [_, _, _, last] => last & 0b0000_1111 != 0,
            [.., last] if value.len() == 46 => last & 0b0000_0110 != 0,
            _ => false,
        }
    }

    /// The mapping by dates for the key `name`, if `SINCE`, `LAYOUT` or `ROW` states it. Those clauses give a key's
    /// bits dates even in a command that uses offsets.
    fn stated_dates(&self, name: &'a [u8]) -> Option<KeyDays<'a>> {
        match self.storage {
            Storage::KeyPerPeriod { layout: None, .. } => None,
            _ => self.key_days(name, Unit::Dates).ok(),
        }
    }

    /// The date of `day` in the key `name`, or `None` if `day` is an offset whose date is unknown. An offset past the
    /// year 9999 gives 9999-12-31.
    pub fn date_of(&self, name: &'a [u8], day: Day) -> Option<Date> {
        if let Day::Date(date) = day {
            return Some(date);
        }
        let days = self.stated_dates(name)?;
        let position = days.position_anywhere(day).min(Span::ALL_DATES.last);
        (position >= days.span().first).then(|| position.date())
    }

    /// The range of dates that the key `name` holds, if it is known. With [`Unit::Dates`], any period at the end of the
    /// name counts. With offsets, the name must pass [`PeriodName::of_user`], unless a clause states the dates.
    pub fn dates_held(&self, name: &'a [u8], unit: Unit, today: Date) -> Option<RangeInclusive<Date>> {
        let span = match (self.stated_dates(name), unit) {
            (Some(days), _) => days.span(),
            (None, Unit::Dates) => Span::of(self.period(name)?),
            (None, Unit::Offsets) => Span::of(PeriodName::of_user(name, today)?.period),
        };
        Some(span.first.date()..=span.last.date())
    }

    /// The mapping for the `SKIP` key `name`, which holds the excused days of the timeline in `own_name`. `own` is that
    /// timeline's mapping. A `SKIP` key is never a history page, even if the timeline is a row in one.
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
            return Err(Error::SkipKeyDisjoint);
        }
        Ok(days)
    }

    /// Detects a `SKIP` key `name` that ends in a period although the timeline `own_name` is a key for life, and
    /// returns that period. Such a key would be misread: its days would count from `SINCE`, and its other periods would
    /// be ignored. A number that appears in both names is taken for the user's ID, not for a period.
    pub fn stray_period(&self, name: &[u8], own_name: &[u8], today: Date) -> Option<Period> {
        let Storage::KeyForLife { .. } = self.storage else { return None };
        PeriodName::from_suffix_beside(name, own_name, today).map(|name| name.period)
    }

    /// Whether both names have periods and these differ, so that equal offsets are different days.
    pub fn periods_differ(&self, one: &[u8], other: &[u8]) -> bool {
        self.period(one).is_some_and(|one| self.period(other).is_some_and(|other| one != other))
    }

    /// Whether `date` lies in the period that `name` contains. Always true of a key for life.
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

/// Whether `value` is short enough to be the days of `period`, whether they count from bit 0 or from bit 1.
fn fits(period: Period, value: &[u8]) -> bool {
    let last_bit = period.days() as usize;
    match value.get(last_bit / 8..).unwrap_or_default() {
        [] => true,
        [last_byte] => last_byte & (0x7f >> (last_bit % 8)) == 0,
        _ => false,
    }
}

fn period_name<'a>(layout: Option<Layout<'a>>, name: &'a [u8]) -> Result<PeriodName<'a>, keys::Error<'a>> {
    match layout {
        Some(layout) => layout.read(name),
        None => PeriodName::from_suffix(name).ok_or(keys::Error::NoPeriod(name)),
    }
}
