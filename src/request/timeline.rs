//! Requests about one timeline.

use sign_core::bits::Backend;
use sign_core::calendar::AskedDay;
use sign_core::grammar::Clause;
use sign_core::timeline::{Scheme, Unit};

use super::calendar::Calendar;
use super::call::Call;
use super::clock::latest_date;
use super::range::Range;
use super::rules::{RULES_WITH_DATES, RuleUse, StreakRules};
use crate::error::{Quoted, Result, error};
use crate::host::Arg;

/// Which timeline a call is about, and how it is to be read.
pub struct TimelineRequest<'a> {
    /// The key of the period that the call names.
    pub key: Arg<'a>,
    /// How the application keeps its timelines.
    pub scheme: Scheme<'a>,
    /// Whether by dates or by offsets.
    pub unit: Unit,
    /// Which days are excused, and what runs are made of.
    pub rules: StreakRules<'a>,
    /// What to compute with.
    pub backend: Backend,
}

impl<'a> TimelineRequest<'a> {
    /// The request of a call that has no clause, by dates.
    pub fn without_clauses(call: &Call<'a>) -> Self {
        let (scheme, rules) = (Scheme::USUAL, StreakRules::NONE);
        Self { key: call.key(), scheme, unit: Unit::Dates, rules, backend: call.settings.backend }
    }

    /// Reads `key <rules>`, for a call whose calendar has been read.
    #[inline(always)]
    pub fn parse(call: &Call<'a>, calendar: &Calendar<'a>, unit: Unit, rule_use: RuleUse) -> Result<Self> {
        let rules = StreakRules::parse(call, &calendar.clock, rule_use, unit)?;
        if let Some(skip) = rules.skip {
            refuse_stray_period(call, &calendar.scheme, skip.bytes())?;
        }
        Ok(Self { key: call.key(), scheme: calendar.scheme, unit, rules, backend: call.settings.backend })
    }
}

fn refuse_stray_period(call: &Call, scheme: &Scheme, skip: &[u8]) -> Result<()> {
    let Some(period) = scheme.stray_period(skip, call.key().bytes(), latest_date(call.lock)) else {
        return Ok(());
    };
    Err(error!(
        "the SKIP key {} is named for the period from {} to {}, but with SINCE it is read as a key for life; write its \
         days with the same SINCE, under a name that ends in no period, or give them to EXCUSE",
        Quoted(skip),
        period.first(),
        period.last()
    ))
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
    pub fn parse(call: &Call<'a>, rule_use: RuleUse) -> Result<Self> {
        let calendar = Calendar::parse(call)?;
        let day = calendar.clock.day(call.parts.day)?;
        Ok(Self { timeline: TimelineRequest::parse(call, &calendar, Unit::of(day), rule_use)?, day })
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
    pub fn parse(call: &Call<'a>, rule_use: RuleUse) -> Result<Self> {
        let calendar = Calendar::parse(call)?;
        let range = Range::parse(call, &calendar.clock)?;
        let unit = range.unit().unwrap_or_else(|| default_unit(call, &calendar.scheme, rule_use));
        Ok(Self { timeline: TimelineRequest::parse(call, &calendar, unit, rule_use)?, range })
    }
}

/// What a call without a range is read by: offsets, unless a clause that counts needs dates.
pub fn default_unit(call: &Call, scheme: &Scheme, rule_use: RuleUse) -> Unit {
    let is_misaligned = |skip| scheme.periods_differ(skip, call.key().bytes());
    let rules_need_dates =
        || call.has_any(RULES_WITH_DATES) || call.value(Clause::Skip).is_some_and(is_misaligned);
    if call.has(Clause::Row) || (rule_use == RuleUse::Applied && rules_need_dates()) {
        Unit::Dates
    } else {
        Unit::Offsets
    }
}
