//! A user's idea of what day it is.

use super::{AskedDay, Date, Day, Error, TimeOfDay, WrittenDay, Zone};

/// Puts times on dates.
#[derive(Clone, Default)]
pub struct Clock {
    /// Where the user is.
    pub zone: Zone,
    /// A day begins when the local time first reaches or passes this.
    pub day_start: TimeOfDay,
}

impl Clock {
    /// The clock on which each date begins first.
    pub const EARLIEST: Self = Self { zone: Zone::EARLIEST, day_start: TimeOfDay::MIDNIGHT };

    /// The date at `instant`, in Unix seconds; none outside the years 1970 to 9999.
    #[inline(always)]
    pub fn date_at(&self, instant: i64) -> Option<Date> {
        self.zone.date_at(instant, self.day_start)
    }

    /// The Unix seconds at which `date` begins.
    pub fn start_of(&self, date: Date) -> i64 {
        self.zone.start_of(date, self.day_start)
    }

    /// The day that `written` means. `now` gives the Unix seconds, and is called only if they matter.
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
