//! The clock of one call: the server's time, with `TZ` and `DAYSTART` from the call, its ledger or the settings.

use sign_core::calendar::{self, AskedDay, Clock, Date, Day, TimeOfDay, WrittenDay};
use sign_core::grammar::{Clause, Clauses};
use sign_core::habit::{Habit, Moment, Travels};

use super::call::Call;
use crate::error::{Quoted, Result, error};
use crate::host::ServerLock;

/// The clauses that say what time it is.
pub const CLOCK: Clauses = Clauses::of(&[Clause::Tz, Clause::DayStart]);

/// How far a client's clock may run ahead of the server's.
const ALLOWANCE_SECONDS: i64 = 5 * 60;

/// Turns a call's day arguments, such as `TODAY` or a timestamp, into dates.
pub struct CallClock<'a> {
    clock: Clock,
    /// Whether the zone is the user's own, from `TZ`, and not just the server's default.
    is_users_zone: bool,
    /// Whether `TZ` or `sign.timezone` names the zone. Otherwise it is UTC.
    is_zone_chosen: bool,
    /// Whether `DAYSTART` sets the start of the day, and not the server's default.
    is_users_day_start: bool,
    lock: ServerLock<'a>,
}

impl<'a> CallClock<'a> {
    /// Reads the [`CLOCK`] clauses. Those that the call leaves out are taken from `habit`.
    #[inline(always)]
    pub fn parse(call: &Call<'a>, habit: Option<&Habit>) -> Result<Self> {
        let day_start = match call.value(Clause::DayStart) {
            Some(time) => Some(TimeOfDay::parse_day_start(time)?),
            None => habit.and_then(|habit| habit.day_start),
        };
        let users_zone = call.value(Clause::Tz).or_else(|| stored_zone(call, &habit?.travels, day_start));
        let zone = match users_zone {
            Some(name) => Some(call.settings.zones.get(name)?),
            None => call.settings.zone.clone(),
        };
        Ok(Self {
            is_users_zone: users_zone.is_some(),
            is_zone_chosen: zone.is_some(),
            is_users_day_start: day_start.is_some(),
            clock: Clock {
                zone: zone.unwrap_or_default(),
                day_start: day_start.unwrap_or(call.settings.day_start),
            },
            lock: call.lock,
        })
    }

    /// Parses a day argument, which may be a date, an offset or `LAST`. Without an argument the day is today.
    #[inline(always)]
    pub fn day(&self, text: Option<&[u8]>) -> Result<AskedDay> {
        let written = if let Some(text) = text { WrittenDay::parse(text)? } else { WrittenDay::Today };
        if matches!(written, WrittenDay::Instant { utc_offset, .. } if utc_offset != 0)
            && !self.is_zone_chosen
        {
            return Err(error!(
                "{} is not in UTC, and no time zone is set to decide which date it falls on; give TZ with the user's zone, or set \
                 sign.timezone, to UTC if that is meant",
                Quoted(text.unwrap_or_default())
            ));
        }
        Ok(self.clock.resolve(written, || self.lock.now_seconds())?)
    }

    /// Parses a day argument that must be a date. Without an argument the day is today. `what` names, for the error
    /// message, the thing that needs a date.
    pub fn date(&self, text: Option<&[u8]>, what: &str) -> Result<Date> {
        let date = self.day(text)?.date();
        date.ok_or_else(|| {
            error!("{what} needs a date, since offsets repeat in every period; give one such as 2026-12-25")
        })
    }

    /// The date and the instant of a day argument. A plain date has the server's instant if it is today, and otherwise
    /// none.
    pub fn moment(&self, text: Option<&[u8]>) -> Result<Moment> {
        let day = self.date(text, "LEDGER")?;
        let instant = match text.map(WrittenDay::parse).transpose()? {
            Some(WrittenDay::Instant { seconds, .. }) => Some(seconds),
            Some(WrittenDay::Local(date, time)) => Some(self.clock.zone.start_of(date, time)),
            _ => (day == self.today()?).then(|| self.lock.now_seconds()),
        };
        Ok(Moment { day, instant })
    }

    /// This clock in the time zone `name`.
    pub fn in_zone(&self, call: &Call, name: &[u8]) -> Result<Self> {
        Ok(Self {
            clock: Clock { zone: call.settings.zones.get(name)?, day_start: self.clock.day_start },
            ..*self
        })
    }

    /// The time at which a day begins.
    pub fn day_start(&self) -> TimeOfDay {
        self.clock.day_start
    }

    /// The value of `DAYSTART`, if the call or its ledger has one.
    pub fn chosen_day_start(&self) -> Option<TimeOfDay> {
        self.is_users_day_start.then_some(self.clock.day_start)
    }

    /// Today's date by this clock.
    pub fn today(&self) -> Result<Date> {
        Ok(self.clock.date_at(self.lock.now_seconds()).ok_or(calendar::Error::OutsideYears)?)
    }

    /// The Unix time, in seconds, at which `date` begins.
    pub fn start_of(&self, date: Date) -> i64 {
        self.clock.start_of(date)
    }

    /// Refuses a date that has not begun in the time zone of `TZ`. Without `TZ` the user may be anywhere, so the date
    /// is refused only if it has not begun in any zone. `way_out` is the advice at the end of the message.
    pub fn refuse_future(&self, date: Date, way_out: &str) -> Result<()> {
        let clock = if self.is_users_zone { &self.clock } else { &Clock::EARLIEST };
        // Try the present first, because a zone caches the date of just one instant.
        let now = self.lock.now_seconds();
        if Some(date) <= clock.date_at(now) {
            return Ok(());
        }
        match clock.date_at(now + ALLOWANCE_SECONDS) {
            Some(latest) if date > latest => {
                Err(error!("day {date} is in the future, as the latest date is now {latest}; {way_out}"))
            }
            _ => Ok(()),
        }
    }
}

/// The user's zone for a call without `TZ`. If its day is an instant from before a move, that is the old zone.
fn stored_zone<'h>(call: &Call, travels: &'h Travels, day_start: Option<TimeOfDay>) -> Option<&'h [u8]> {
    match call.parts.day.filter(|_| travels.last_move.is_some()).map(WrittenDay::parse) {
        Some(Ok(WrittenDay::Instant { seconds, .. })) => {
            travels.zone_at(seconds, day_start.unwrap_or(call.settings.day_start), &call.settings.zones)
        }
        _ => travels.zone.as_deref(),
    }
}

/// The latest date that has begun in any time zone.
pub fn latest_date(lock: ServerLock) -> Date {
    Clock::EARLIEST.date_at(lock.now_seconds()).unwrap_or(Date::MAX)
}

/// Unwraps a day for a command or clause that doesn't accept `LAST`.
pub fn given_day(day: AskedDay) -> Result<Day> {
    match day {
        AskedDay::Given(day) => Ok(day),
        AskedDay::LastSigned => Err(error!(
            "LAST is allowed only as the day of SIGN.STREAK and SIGN.STATS; give a date or an offset"
        )),
    }
}
