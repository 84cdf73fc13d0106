//! Works out what day it is for a user.

use super::{AskedDay, Date, Day, Error, TimeOfDay, WrittenDay, Zone};

/// Converts instants to a user's dates, given a time zone and the time of day at which a new date begins.
#[derive(Clone, Default)]
pub struct Clock {
    /// The user's time zone.
    pub zone: Zone,
    /// A day begins when the local time first reaches or passes this.
    pub day_start: TimeOfDay,
}

impl Clock {
    /// The clock on which each date begins sooner than on any other: midnight at UTC+14.
    pub const EARLIEST: Self = Self { zone: Zone::EARLIEST, day_start: TimeOfDay::MIDNIGHT };

    /// The date at `instant`, which is in Unix seconds. Returns `None` outside the years 1970 to 9999.
    #[inline(always)]
    pub fn date_at(&self, instant: i64) -> Option<Date> {
        self.zone.date_at(instant, self.day_start)
    }

    /// The Unix time, in seconds, at which `date` begins.
    pub fn start_of(&self, date: Date) -> i64 {
        self.zone.start_of(date, self.day_start)
    }

    /// The day that `written` means on this clock. `now` returns the Unix time in seconds, and is called only for
    /// `TODAY` and `YESTERDAY`.
    #[inline(always)]
    pub fn resolve(
        &self,
        written: WrittenDay,
        now: impl FnOnce() -> i64,
    ) -> Result<AskedDay, Error<'static>> {
        let date = match written {
            WrittenDay::Offset(offset) => return Ok(AskedDay::Given(Day::Offset(offset))),
            WrittenDay::Last => return Ok(AskedDay::LastSigned),
            WrittenDay::Date(date) => Some(date),
            WrittenDay::Today => self.date_at(now()),
            WrittenDay::Yesterday => self.date_at(now()).and_then(Date::previous),
            WrittenDay::Instant { seconds, .. } => self.date_at(seconds),
            WrittenDay::Local(date, time) if time < self.day_start => date.previous(),
            WrittenDay::Local(date, _) => Some(date),
        };
        date.map(|date| AskedDay::Given(Day::Date(date))).ok_or(Error::OutsideYears)
    }
}
