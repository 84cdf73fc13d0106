//! The timeline that a call is about: its key, its frame, its `<rules>` and the keys it reaches.

use sign_core::calendar::{Weekdays, spelled_date};
use sign_core::keys::PeriodName;
use sign_core::timeline::{Frame, Periods, Range, Timeline, Track, date_at};

use super::dates::{Calendar, When};
use super::{Call, advice};
use crate::error::{Error, Quoted, Result, error};
use crate::host::{Key, Keyspace, Mode, Reply, Text};
use crate::request::Clause;

/// From here on, an offset past the value's end has the digits of a date or a timestamp.
pub const SUSPECT_OFFSET: i64 = 10_000_000;

impl Periods for Keyspace<'_> {
    fn read(&self, name: &[u8], visit: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let name = Text::new(name);
        let key = self.open_reached(name.arg())?;
        key.value().map_or(Ok(()), visit)
    }
}

pub struct Subject<'a> {
    pub call: &'a Call<'a>,
    pub calendar: &'a Calendar<'a>,
    pub frame: Frame<'a>,
}

impl<'a> Call<'a> {
    /// Whether the key and its `SKIP` key name different periods, so that equal offsets are different days.
    pub fn skip_is_misaligned(&self, calendar: &Calendar) -> bool {
        let period = |name: &[u8]| Some(calendar.period_name(|| name, true).ok()??.period);
        let periods = self
            .value(Clause::Skip)
            .and_then(period)
            .and_then(|skip| Some((skip, period(self.args[1].bytes())?)));
        periods.is_some_and(|(skip, own)| skip != own)
    }

    /// A lite page's name has no period either, but renaming it would not help.
    #[cold]
    fn lite_page_or(&self, error: Error) -> Error {
        let key = self.open(Mode::Peek).ok();
        key.and_then(|key| sign_core::timeline::refuse_as_bitmap(key.bytes(), || key.name()).err())
            .unwrap_or(error)
    }

    /// Runs `body` on the first key's timeline, read by dates or by offsets.
    #[inline(always)]
    pub fn about<T>(
        &self,
        calendar: &Calendar,
        dated: bool,
        body: impl FnOnce(&Subject) -> Result<T>,
    ) -> Result<T> {
        let name = calendar
            .period_name(|| self.args[1].bytes(), dated || self.has(Clause::Row))
            .map_err(|error| self.lite_page_or(error))?;
        body(&Subject { call: self, calendar, frame: calendar.own_frame(&name, dated) })
    }
}

impl<'a> Subject<'a> {
    #[inline(always)]
    pub fn open(&self, mode: Mode) -> Result<Key<'a, 'a>> {
        let key = self.call.open(mode)?;
        key.value().map_or(Ok(()), |value| self.frame.check_size(value, || key.name()))?;
        Ok(key)
    }

    /// The position of the day that a question is about.
    #[inline(always)]
    pub fn asked_day(&self, when: When, key: &Key) -> Result<i64> {
        let position = match when {
            When::Last => self.frame.last_signed(key.bytes()).unwrap_or(0),
            When::Offset(offset) => plausible_offset(offset, key)?,
            When::Date(date) => date.number(),
        };
        self.frame.check_in_period(position)?;
        Ok(position)
    }

    /// The bit offset of the day, if the key can hold it. Walls come here too, so a huge offset is let pass
    /// unless it spells a date in the key's period or no String could reach it.
    #[inline(always)]
    pub fn bit_of(&self, when: When, key: &Key) -> Result<Option<u64>> {
        if let When::Offset(offset) = when
            && offset >= SUSPECT_OFFSET
            && (offset > u32::MAX.into() || self.spells_own_date(offset))
        {
            plausible_offset(offset, key)?;
        }
        let position = when.position()?;
        self.frame.check_in_period(position)?;
        Ok(self.frame.offset(position))
    }

    fn spells_own_date(&self, offset: i64) -> bool {
        let name = || self.calendar.period_name(|| self.call.args[1].bytes(), true).ok();
        spelled_date(offset as u64)
            .is_some_and(|date| name().is_some_and(|name| name.is_none_or(|name| name.period.contains(date))))
    }

    #[inline(always)]
    pub fn is_signed(&self, position: i64, key: &Key) -> bool {
        self.frame
            .offset(position)
            .is_some_and(|offset| sign_core::formats::bitmap::get(key.bytes(), sign_core::Offset(offset)))
    }

    /// Where the streak of `position` ends: `GRACE` excuses that day.
    #[inline(always)]
    pub fn streak_end(&self, position: i64, key: &Key) -> i64 {
        position - i64::from(self.call.has(Clause::Grace) && !self.is_signed(position, key))
    }

    /// A position in the form that the call's days have.
    pub fn show(&self, position: Option<i64>) -> Reply {
        match position {
            None => Reply::Nil,
            Some(position) if self.frame.dated => Reply::Short(date_at(position).iso()),
            Some(offset) => Reply::Int(offset),
        }
    }

    /// Whether `range` goes past this key's period.
    #[inline]
    pub fn is_left_by(&self, (first, last): Range) -> bool {
        self.frame.continues && (first < self.frame.first || last > self.frame.last)
    }

    /// Runs `question` on the timeline. `may_leave` says whether it could need another period on some day.
    #[inline(always)]
    pub fn ask<T>(
        &self,
        key: &Key,
        may_leave: bool,
        question: impl FnOnce(&mut Timeline) -> Result<T>,
    ) -> Result<T> {
        let Self { call, calendar, frame } = self;
        if may_leave {
            check_hash_tag(self.call.ctx.lock(), frame)?;
        }
        let rest = match call.value(Clause::Rest) {
            None => Weekdays::default(),
            Some(text) if frame.dated => Weekdays::parse(text)?,
            Some(_) => return Err(error!("REST needs dates, as an offset has no weekday")),
        };
        let (skip_name, mut skip_frame, skip_key);
        let skip = match call.arg(Clause::Skip) {
            None => None,
            Some(name) => {
                skip_name = calendar
                    .period_name(|| name.bytes(), frame.dated)
                    .map_err(|error| advice::unreadable_skip_key(error, name.bytes()))?;
                skip_frame = calendar.frame(&skip_name, frame.dated);
                if !frame.dated {
                    // With offsets the name is not read, and a page must still be refused.
                    skip_frame.page_bytes = frame.page_bytes;
                }
                self.check_skip(&skip_frame, may_leave)?;
                skip_key = call.ctx.open_reached(name)?;
                skip_key.value().map_or(Ok(()), |value| skip_frame.check_size(value, || name.bytes()))?;
                Some(Track::new(&skip_frame, skip_key.value()))
            }
        };
        question(&mut Timeline {
            signed: Track::new(frame, key.value()),
            skip,
            rest,
            backend: call.settings.backend,
            periods: call.ctx,
        })
    }

    fn check_skip(&self, skip: &Frame, may_leave: bool) -> Result<()> {
        let own = &self.frame;
        if !own.dated && self.call.skip_is_misaligned(self.calendar) {
            return Err(error!("the SKIP key has another period, so its offsets are other days; give dates"));
        }
        if !skip.continues && (skip.last < own.first || skip.first > own.last) {
            return Err(error!("with ALONE, the SKIP key's period must overlap that of the timeline"));
        }
        if may_leave || own.first < skip.first || own.last > skip.last {
            check_hash_tag(self.call.ctx.lock(), skip)
        } else {
            Ok(())
        }
    }
}

/// In a cluster, refuses a name whose other periods lie in other slots. It does so every day, so that the
/// mistake shows in development and not on the 1st.
#[inline(always)]
fn check_hash_tag(lock: crate::host::ServerLock, frame: &Frame) -> Result<()> {
    match frame.name {
        Some(name) if frame.continues && lock.in_cluster() && !name.periods_share_a_slot() => {
            Err(no_hash_tag(name))
        }
        _ => Ok(()),
    }
}

#[cold]
fn no_hash_tag(name: &PeriodName) -> Error {
    error!(
        CROSSSLOT,
        "this call may need other periods of {}, so the name needs a hash tag that leaves the period out, \
         as in sign:{{1001}}:2026; or give ALONE",
        Quoted(name.name)
    )
}

#[inline(always)]
pub fn plausible_offset(offset: i64, key: &Key) -> Result<i64> {
    if offset >= SUSPECT_OFFSET && offset / 8 >= key.bytes().len() as i64 {
        return Err(error!(
            "offset {offset} is far past the end of {}; {}",
            Quoted(key.name()),
            advice::for_huge_offset(offset, key.lock().now_seconds())
        ));
    }
    Ok(offset)
}
