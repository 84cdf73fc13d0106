//! The ways in which an application may keep its timelines.

use super::error::Error;
use super::key_days::{KeyDays, Unit};
use crate::Offset;
use crate::calendar::{Date, Period};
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
            return Ok(KeyDays::offsets_beside(own));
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

#[inline(always)]
fn period_name<'a>(layout: Option<Layout<'a>>, name: &'a [u8]) -> Result<PeriodName<'a>, keys::Error<'a>> {
    match layout {
        Some(layout) => layout.read(name),
        None => PeriodName::from_suffix(name).ok_or(keys::Error::NoPeriod(name)),
    }
}
