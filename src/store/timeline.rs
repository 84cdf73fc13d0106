//! The open key of a timeline, and the conversion of a request's days into positions in it.

use sign_core::Offset;
use sign_core::calendar::{AskedDay, Date, Day, date_from_digits};
use sign_core::timeline::{KeyDays, OtherKeys, Position, Span, Timeline};

use super::backup::{Backup, Holds};
use crate::error::{Error, Quoted, Result, error};
use crate::host::{Arg, Change, Key, Keyspace, Kind, Mode, Reply, Write};
use crate::messages;
use crate::messages::advice::{self, SUSPECT_OFFSET};
use crate::request::{Memory, Range, TimelineRequest, given_day, latest_date};

/// Refuses a String that is known not to be a bitmap, which today means a lite page.
pub fn check_bitmap(key: &Key) -> Result<()> {
    check_value(&KeyDays::OFFSETS, key)
}

/// Refuses a String whose value doesn't fit `days`, such as a history page in a call without `ROW`.
pub fn check_value(days: &KeyDays, key: &Key) -> Result<()> {
    match key.value().map(|value| days.check(value)) {
        Some(Err(found)) => Err(messages::wrong_value(key.name(), found)),
        _ => Ok(()),
    }
}

/// Refuses an offset that is so far past the value's end that it must be a mistyped date or timestamp.
pub fn check_plausible(offset: Offset, key: &Key) -> Result<()> {
    if offset >= SUSPECT_OFFSET && !offset.is_inside(key.bytes()) {
        let advice = advice::for_huge_offset(offset, key.lock().now_seconds());
        return Err(error!("offset {offset} is far past the end of {}; {advice}", Quoted(key.name())));
    }
    Ok(())
}

/// Works out from the key's name and the call's clauses which days the key holds.
#[inline(always)]
pub fn key_days<'c>(keyspace: &Keyspace, request: &TimelineRequest<'c>) -> Result<KeyDays<'c>> {
    let days = request.scheme.key_days(request.key.bytes(), request.unit);
    days.map_err(|error| lite_page_or(error.into(), keyspace, request.key))
}

/// Picks the error for a key whose name has no period. If the key is a lite page, it says so, because `error` would
/// advise renaming the key, which would not help.
fn lite_page_or(error: Error, keyspace: &Keyspace, name: Arg) -> Error {
    let key = keyspace.open(name, Kind::String, Mode::Peek).ok();
    key.and_then(|key| check_bitmap(&key).err()).unwrap_or(error)
}

/// The open key of a timeline command, with the days that its bits stand for.
pub struct TimelineKey<'k, 'c> {
    pub key: Key<'k, 'c>,
    /// The days that the key holds, and the bit of each.
    pub days: KeyDays<'c>,
    /// The ledger's copy of the timeline's recent days, if it has one.
    pub backup: Backup<'c>,
    /// The request that names the key.
    pub request: &'c TimelineRequest<'c>,
    /// For opening the timeline's other periods and its `SKIP` key.
    pub keyspace: &'k Keyspace<'c>,
}

impl<'k, 'c> TimelineKey<'k, 'c> {
    /// Opens the request's key.
    #[inline(always)]
    pub fn open(keyspace: &'k Keyspace<'c>, request: &'c TimelineRequest<'c>, mode: Mode) -> Result<Self> {
        Self::open_as(keyspace, request, key_days(keyspace, request)?, mode)
    }

    /// Opens the request's key, given the result of [`key_days`].
    #[inline(always)]
    pub fn open_as(
        keyspace: &'k Keyspace<'c>,
        request: &'c TimelineRequest<'c>,
        days: KeyDays<'c>,
        mode: Mode,
    ) -> Result<Self> {
        let key = keyspace.open(request.key, Kind::String, mode)?;
        check_value(&days, &key)?;
        let backup = Backup::of(request.memory, Holds::SignedDays, &key, &days);
        Ok(Self { key, days, backup, request, keyspace })
    }

    /// Takes an open key whose value has been checked, and from which no day needs to be restored.
    pub fn new(
        key: Key<'k, 'c>,
        days: KeyDays<'c>,
        request: &'c TimelineRequest<'c>,
        keyspace: &'k Keyspace<'c>,
    ) -> Self {
        Self { key, days, backup: Backup::default(), request, keyspace }
    }

    /// The key's value, with any restored days. `None` if the key is missing and there are none.
    pub fn value(&self) -> Option<&[u8]> {
        self.backup.value(&self.key)
    }

    /// Whether `day` may have been signed in a key that has expired, and is too old for the ledger's copy. `timeline`
    /// must be this key's.
    pub fn may_have_lost(
        &self,
        timeline: &mut Timeline<impl OtherKeys<Error = Error>>,
        day: Date,
    ) -> Result<bool> {
        match self.request.memory {
            Some(Memory { habit: Some(habit), copied: Some(copied), .. }) if habit.keys_expire => {
                copied.copies.may_have_lost(timeline, day)
            }
            _ => Ok(false),
        }
    }

    /// The date at `position`. The timeline must be read by dates.
    pub fn date(&self, position: Position) -> Date {
        let Day::Date(date) = self.days.day(position) else { panic!("the timeline is read by offsets") };
        date
    }

    /// Whether the call asks for the best streak of the key's period, counting days in earlier periods too. It does if
    /// it has no range, and the key is named for a year or a month. If so, this also switches the key to being read by
    /// dates.
    pub fn switch_to_whole_period(&mut self, range: Range) -> Result<bool> {
        if range.unit().is_some() {
            return Ok(false);
        }
        let (key, today) = (&self.key, latest_date(self.key.lock()));
        let Some(days) = self.request.scheme.days_of_period(key.name(), key.bytes(), today)? else {
            return Ok(false);
        };
        check_value(&days, key)?;
        self.days = days;
        Ok(true)
    }

    /// The position of `day` in the timeline. `LAST` is the key's last signed day.
    pub fn position(&self, day: AskedDay) -> Result<Position> {
        match day {
            AskedDay::LastSigned => {
                Ok(self.days.last_signed(self.key.bytes()).unwrap_or(self.days.span().first))
            }
            AskedDay::Given(_) => Ok(self.days.position(self.plausible(day)?)?),
        }
    }

    /// The positions of the first and last day of `range`. An end that isn't given is that of the key.
    pub fn span(&self, range: Range) -> Result<Span> {
        let (from, to) = self.ends(range)?;
        Ok(self.days.range(from, to)?)
    }

    /// The ends of `range`. Refuses an offset that is probably a mistyped date.
    pub fn ends(&self, range: Range) -> Result<(Option<Day>, Option<Day>)> {
        let end = |day: Option<AskedDay>| day.map(|day| self.plausible(day)).transpose();
        Ok((end(range.from)?, end(range.to)?))
    }

    fn plausible(&self, day: AskedDay) -> Result<Day> {
        let day = given_day(day)?;
        if let Day::Offset(offset) = day {
            check_plausible(offset, &self.key)?;
        }
        Ok(day)
    }

    /// The offset of the bit for `day`, if that bit is set.
    ///
    /// The key may be a wall, on which a huge offset is a normal user ID. So an offset past the end is refused only if
    /// it looks like a date in the key's period, such as 20261225, or is too large for any String.
    pub fn signed_bit(&self, day: AskedDay) -> Result<Option<Offset>> {
        let day = given_day(day)?;
        if let Day::Offset(offset) = day
            && offset >= SUSPECT_OFFSET
            && (offset.0 > u32::MAX.into() || self.looks_like_own_date(offset))
        {
            check_plausible(offset, &self.key)?;
        }
        let position = self.days.position(day)?;
        Ok(self.days.bit(position).filter(|_| self.is_signed(position)))
    }

    fn looks_like_own_date(&self, offset: Offset) -> bool {
        date_from_digits(offset.0).is_some_and(|date| self.request.scheme.is_key_for(self.key.name(), date))
    }

    /// Whether the day at `position` is signed in this key.
    pub fn is_signed(&self, position: Position) -> bool {
        self.days.is_signed(self.value().unwrap_or_default(), position)
    }

    /// Plans a change to the key, which can't be read afterwards.
    pub fn plan(self, change: Change<'c>) -> Write<'c> {
        self.key.plan(change)
    }

    /// The day at `position` as a reply: a date or an offset, whichever the call uses.
    pub fn show(&self, position: Option<Position>) -> Reply {
        position.map_or(Reply::Nil, |position| show_day(self.days.day(position)))
    }
}

/// A date as `YYYY-MM-DD`, or an offset as an integer.
pub fn show_day(day: Day) -> Reply {
    match day {
        Day::Date(date) => Reply::Short(date.iso()),
        Day::Offset(offset) => Reply::Int(offset.0 as i64),
    }
}
