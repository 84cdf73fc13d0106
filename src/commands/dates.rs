//! The `<calendar>` clauses of one call: they turn a day into a position, and a key's name into a frame.

use sign_core::calendar::{Date, TimeOfDay, WrittenDay, Zone};
use sign_core::formats::history_page::Row;
use sign_core::keys::{self, Layout, PeriodName};
use sign_core::timeline::Frame;

use super::Call;
use crate::config::Settings;
use crate::error::{Quoted, Result, error};
use crate::host::ServerLock;
use crate::request::{CLOCK, Clause, Clauses};

/// Those that say what a key's bits mean.
pub const SHAPE: Clauses = Clauses::of(&[Clause::Layout, Clause::Base, Clause::Since, Clause::Row]);

/// How far a client's clock may run ahead of the server's.
const CLOCK_ALLOWANCE_SECONDS: i64 = 5 * 60;

/// A day with the clock applied.
#[derive(Clone, Copy)]
pub enum When {
    Offset(i64),
    Last,
    Date(Date),
}

impl When {
    #[inline]
    pub fn is_date(self) -> bool {
        matches!(self, Self::Date(_))
    }

    /// The position, for a command in which `LAST` has no meaning.
    #[inline]
    pub fn position(self) -> Result<i64> {
        match self {
            Self::Offset(offset) => Ok(offset),
            Self::Date(date) => Ok(date.number()),
            Self::Last => {
                Err(error!("LAST is only the day of SIGN.STREAK and SIGN.STATS; give a date or an offset"))
            }
        }
    }
}

pub struct Calendar<'a> {
    settings: &'a Settings,
    lock: ServerLock<'a>,
    zone: Option<Zone>,
    day_start: Option<TimeOfDay>,
    layout: Option<Layout<'a>>,
    since: Option<Date>,
    base: u64,
    row: Option<Row>,
    alone: bool,
}

impl<'a> Calendar<'a> {
    #[inline(always)]
    pub fn of(call: &Call<'a>) -> Result<Self> {
        let mut calendar = Self {
            alone: call.has(Clause::Alone),
            settings: call.settings,
            lock: call.ctx.lock(),
            zone: None,
            day_start: None,
            layout: None,
            since: None,
            base: 0,
            row: None,
        };
        if call.has_any(CLOCK) {
            calendar.zone = call.value(Clause::Tz).map(|name| call.settings.zones.get(name)).transpose()?;
            calendar.day_start = call.value(Clause::DayStart).map(TimeOfDay::parse_day_start).transpose()?;
        }
        if call.has_any(SHAPE) {
            calendar.read_shape(call)?;
        }
        Ok(calendar)
    }

    fn read_shape(&mut self, call: &Call<'a>) -> Result<()> {
        self.layout = call.value(Clause::Layout).map(Layout::parse).transpose()?;
        self.base = call.number(Clause::Base, 0..=1)?.unwrap_or(0);
        if let Some(text) = call.value(Clause::Since) {
            // Anything that depends on the clock or a zone would change what the stored bits mean.
            let WrittenDay::Date(since) = WrittenDay::parse(text)? else {
                return Err(error!("SINCE takes a plain date such as 2026-01-01, not {}", Quoted(text)));
            };
            if self.layout.is_some() {
                return Err(error!("SINCE is for a key without a period, and LAYOUT for one with; keep one"));
            }
            self.since = Some(since);
        }
        self.row = call
            .value(Clause::Row)
            .map(Row::parse)
            .transpose()
            .map_err(|error| crate::error::wording::bad_number("ROW", &error))?;
        if self.row.is_some() && (self.base != 0 || self.since.is_some()) {
            return Err(error!(
                "a page has a period and starts at offset 0; with ROW, drop SINCE and BASE 1"
            ));
        }
        Ok(())
    }

    /// Reads a day; none is today.
    #[inline(always)]
    pub fn when(&self, text: Option<&[u8]>) -> Result<When> {
        match text.map_or(Ok(WrittenDay::Today), WrittenDay::parse)? {
            WrittenDay::Offset(offset) => Ok(When::Offset(offset.0 as i64)),
            day => self.resolve(day),
        }
    }

    fn resolve(&self, day: WrittenDay) -> Result<When> {
        let day_before = |date: Date| Date::from_number(date.number() - 1);
        let date = match day {
            WrittenDay::Offset(offset) => return Ok(When::Offset(offset.0 as i64)),
            WrittenDay::Last => return Ok(When::Last),
            WrittenDay::Date(date) => Some(date),
            WrittenDay::Today => self.date_at(self.lock.now_seconds()),
            WrittenDay::Yesterday => self.date_at(self.lock.now_seconds()).and_then(day_before),
            WrittenDay::Instant(instant) => self.date_at(instant),
            WrittenDay::Local(date, time) if time < self.day_start() => day_before(date),
            WrittenDay::Local(date, _) => Some(date),
        };
        date.map(When::Date).ok_or_else(|| error!("that time falls on a day outside the years 1970 to 9999"))
    }

    fn day_start(&self) -> TimeOfDay {
        self.day_start.unwrap_or(self.settings.day_start)
    }

    #[inline]
    fn date_at(&self, instant: i64) -> Option<Date> {
        match &self.zone {
            Some(zone) => zone.date_at(instant, self.day_start()),
            None => self.settings.zone.date_at(instant, self.day_start()),
        }
    }

    /// Refuses a date that has not begun in the `TZ` clause's zone, or without one, anywhere.
    pub fn refuse_future(&self, date: Date, way_out: &str) -> Result<()> {
        let soon = self.lock.now_seconds() + CLOCK_ALLOWANCE_SECONDS;
        let latest = if self.zone.is_some() {
            self.date_at(soon)
        } else {
            Zone::EARLIEST.date_at(soon, TimeOfDay::MIDNIGHT)
        };
        match latest {
            Some(latest) if date > latest => {
                Err(error!("day {date} is in the future, as the latest date is now {latest}; {way_out}"))
            }
            _ => Ok(()),
        }
    }

    /// The period in a key's name, if the call is `dated` and the key is not one for life.
    #[inline(always)]
    pub fn period_name<'n>(
        &self,
        name: impl FnOnce() -> &'n [u8],
        dated: bool,
    ) -> Result<Option<PeriodName<'n>>>
    where
        'a: 'n,
    {
        if !dated || self.since.is_some() {
            return Ok(None);
        }
        let name = name();
        self.layout
            .map_or_else(
                || PeriodName::from_suffix(name).ok_or(keys::Error::NoPeriod(name)),
                |layout| layout.read(name),
            )
            .map(Some)
            .map_err(Into::into)
    }

    /// The frame of the call's own key.
    #[inline(always)]
    pub fn own_frame<'n>(&self, name: &'n Option<PeriodName<'n>>, dated: bool) -> Frame<'n> {
        match (name, self.row) {
            (Some(name), Some(row)) => Frame::row(name, row, dated, !self.alone),
            _ => self.frame(name, dated),
        }
    }

    /// The same, `ROW` aside.
    #[inline(always)]
    pub fn frame<'n>(&self, name: &'n Option<PeriodName<'n>>, dated: bool) -> Frame<'n> {
        match (name, self.since) {
            (Some(name), _) => Frame::period(name, self.base, !self.alone),
            (None, Some(since)) if dated => Frame::since(since, self.base),
            (None, _) => Frame::OFFSETS,
        }
    }
}
