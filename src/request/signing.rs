//! The request to sign a day, which `SIGN.ADD`, `SIGN.CHECKIN` and `SIGN.MAKEUP` share.

use sign_core::calendar::{AskedDay, Date, Day};
use sign_core::grammar::Clause;
use sign_core::timeline::Unit;

use super::calendar::Calendar;
use super::call::Call;
use super::clock::given_day;
use super::guard::Guard;
use super::timeline::TimelineRequest;
use crate::error::{Error, Result, error};

/// A request to sign one day.
pub struct SigningRequest<'a> {
    /// The timeline. It is read by dates if the day is a date, and otherwise by offsets.
    pub timeline: TimelineRequest<'a>,
    /// The day to sign.
    pub day: Day,
    /// The error to return if the day is an offset that stands for a future date. It is held back until the guard has
    /// checked the write, because for a hashed ID or a timestamp the guard's message is more helpful.
    pub future_offset: Option<Error>,
    /// `EX`.
    pub ttl_seconds: Option<u64>,
    /// The guard's inputs, for a write that would grow a key.
    pub guard: Guard<'a>,
}

impl<'a> SigningRequest<'a> {
    /// Parses `[WATERMARK w] [EX seconds] [FUTURE]`, for a call whose calendar and day are already parsed. A future day
    /// is refused unless `FUTURE` is given.
    #[inline(always)]
    pub fn parse(call: &Call<'a>, calendar: &Calendar<'a>, day: AskedDay) -> Result<Self> {
        let future_offset = if call.has(Clause::Future) { None } else { check_future(call, calendar, day)? };
        Ok(Self { future_offset, ..Self::parse_for_any_day(call, calendar, day)? })
    }

    /// Parses like [`Self::parse`], but accepts a future day. `SIGN.MAKEUP` answers one with a status, not an error.
    #[inline(always)]
    pub fn parse_for_any_day(call: &Call<'a>, calendar: &Calendar<'a>, day: AskedDay) -> Result<Self> {
        let timeline = TimelineRequest::parse(call, calendar, Unit::of(day))?;
        let day = given_day(day)?;
        if call.has(Clause::Row) && call.has(Clause::Watermark) && !call.has(Clause::Wall) {
            return Err(error!(
                "syntax error: WATERMARK has no effect on a page, which has a fixed size; leave it out"
            ));
        }
        let ttl_seconds = call.ttl_seconds()?;
        Ok(Self { timeline, day, future_offset: None, ttl_seconds, guard: Guard::parse_for_write(call)? })
    }

    /// The date of the day to sign. `None` if the day is an offset, and the call doesn't say which date offset 0 is.
    pub fn date(&self) -> Option<Date> {
        self.timeline.scheme.date_of(self.timeline.key.bytes(), self.day)
    }
}

/// Refuses a future date. For an offset that stands for a future date, it returns the error for `future_offset`.
#[inline(always)]
fn check_future<'a>(call: &Call<'a>, calendar: &Calendar<'a>, day: AskedDay) -> Result<Option<Error>> {
    let day = given_day(day)?;
    let Some(date) = calendar.scheme.date_of(call.key().bytes(), day) else { return Ok(None) };
    match day {
        Day::Date(_) => calendar.clock.refuse_future(date, "give FUTURE if that is meant").map(|()| None),
        Day::Offset(_) => {
            let way_out =
                "an offset counts from the key's first day, so give a date, or FUTURE if that is meant";
            Ok(calendar.clock.refuse_future(date, way_out).err())
        }
    }
}
