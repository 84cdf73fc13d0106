//! Requests about one timeline.

use sign_core::bits::Backend;
use sign_core::calendar::AskedDay;
use sign_core::timeline::{Scheme, Unit};

use super::calendar::Calendar;
use super::call::Call;
use super::clause::Clause;
use super::range::Range;
use super::rules::StreakRules;
use crate::error::Result;
use crate::host::Arg;

/// Which timeline a call is about, and how it is to be read.
pub struct TimelineRequest<'a> {
    /// The key of the period that the call names.
    pub key: Arg<'a>,
    /// How the application keeps its timelines.
    pub scheme: Scheme<'a>,
    /// Whether by dates or by offsets.
    pub unit: Unit,
    /// Which days are excused.
    pub rules: StreakRules<'a>,
    /// What to compute with.
    pub backend: Backend,
}

impl<'a> TimelineRequest<'a> {
    /// Reads `key <rules>`, for a call whose calendar has been read.
    #[inline(always)]
    pub fn parse(call: &Call<'a>, calendar: &Calendar<'a>, unit: Unit) -> Result<Self> {
        let rules = StreakRules::parse(call)?;
        Ok(Self { key: call.key(), scheme: calendar.scheme, unit, rules, backend: call.settings.backend })
    }
}

/// A request about one day.
pub struct DayRequest<'a> {
    /// It is read in the unit of the day.
    pub timeline: TimelineRequest<'a>,
    /// Today, unless another is given.
    pub day: AskedDay,
}

impl<'a> DayRequest<'a> {
    /// Reads `key [day] <calendar> <rules>`.
    #[inline(always)]
    pub fn parse(call: &Call<'a>) -> Result<Self> {
        let calendar = Calendar::parse(call)?;
        let day = calendar.clock.day(call.parts.day)?;
        Ok(Self { timeline: TimelineRequest::parse(call, &calendar, Unit::of(day))?, day })
    }
}

/// A request about a range of days.
pub struct RangeRequest<'a> {
    /// It is read in the unit of the range. Without one it is read by offsets, unless a clause needs dates.
    pub timeline: TimelineRequest<'a>,
    /// The days.
    pub range: Range,
}

impl<'a> RangeRequest<'a> {
    /// Reads `key <range> <calendar> <rules>`.
    #[inline(always)]
    pub fn parse(call: &Call<'a>) -> Result<Self> {
        let calendar = Calendar::parse(call)?;
        let range = Range::parse(call, &calendar.clock)?;
        let unit = match range.unit() {
            Some(unit) => unit,
            None if defaults_to_dates(call, &calendar.scheme) => Unit::Dates,
            None => Unit::Offsets,
        };
        Ok(Self { timeline: TimelineRequest::parse(call, &calendar, unit)?, range })
    }
}

/// Whether a call without a range is read by dates.
fn defaults_to_dates(call: &Call, scheme: &Scheme) -> bool {
    call.has(Clause::Rest)
        || call.has(Clause::Row)
        || call.value(Clause::Skip).is_some_and(|skip| scheme.periods_differ(skip, call.key().bytes()))
}
