//! The request to sign a day, which `SIGN.ADD`, `SIGN.CHECKIN` and `SIGN.MAKEUP` share.

use sign_core::calendar::{AskedDay, Day};
use sign_core::timeline::Unit;

use super::calendar::Calendar;
use super::call::Call;
use super::clause::Clause;
use super::clock::given_day;
use super::guard::Guard;
use super::rules::RuleUse;
use super::timeline::TimelineRequest;
use crate::error::{Result, error};

/// A request to sign one day.
pub struct SigningRequest<'a> {
    /// It is read in the unit of the day.
    pub timeline: TimelineRequest<'a>,
    /// The day.
    pub day: Day,
    /// The TTL of a key that the call creates.
    pub ttl_seconds: Option<u64>,
    /// What a write that grows a key is judged by.
    pub guard: Guard<'a>,
}

impl<'a> SigningRequest<'a> {
    /// Reads `[WATERMARK w] [EX seconds] [FUTURE]`, for a call whose calendar and day have been read.
    #[inline(always)]
    pub fn parse(call: &Call<'a>, calendar: &Calendar<'a>, day: AskedDay, rule_use: RuleUse) -> Result<Self> {
        if let Some(date) = day.date()
            && !call.has(Clause::Future)
        {
            calendar.clock.refuse_future(date, "give FUTURE if that is meant")?;
        }
        Self::parse_for_any_day(call, calendar, day, rule_use)
    }

    /// The same for a command that has its own answer to a future day.
    #[inline(always)]
    pub fn parse_for_any_day(
        call: &Call<'a>,
        calendar: &Calendar<'a>,
        day: AskedDay,
        rule_use: RuleUse,
    ) -> Result<Self> {
        let timeline = TimelineRequest::parse(call, calendar, Unit::of(day), rule_use)?;
        let day = given_day(day)?;
        if call.has(Clause::Row) && call.has(Clause::Watermark) && !call.has(Clause::Wall) {
            return Err(error!(
                "syntax error: WATERMARK has no effect on a page, which has a fixed size; leave it out"
            ));
        }
        let ttl_seconds = call.ttl_seconds()?;
        Ok(Self { timeline, day, ttl_seconds, guard: Guard::parse(call)? })
    }
}
