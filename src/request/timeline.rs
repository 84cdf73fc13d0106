//! Requests about one timeline.

use sign_core::bits::Backend;
use sign_core::calendar::AskedDay;
use sign_core::grammar::Clause;
use sign_core::timeline::{Scheme, Unit};

use super::calendar::Calendar;
use super::call::Call;
use super::clock::latest_date;
use super::range::Range;
use super::recalled::{Memory, Recalled};
use super::rules::{RULES_WITH_DATES, StreakRules};
use crate::error::{Quoted, Result, error};
use crate::host::Arg;

/// Which timeline a call is about, and how it is to be read.
pub struct TimelineRequest<'a> {
    /// The key that the call names.
    pub key: Arg<'a>,
    /// How the application keeps its timelines.
    pub scheme: Scheme<'a>,
    /// Whether the call's days are dates or offsets.
    pub unit: Unit,
    /// Which days are excused, and what runs are made of.
    pub rules: StreakRules<'a>,
    /// What the call's ledger remembers, if it has one.
    pub memory: Option<&'a Memory>,
    /// The instruction set to compute with.
    pub backend: Backend,
}

impl<'a> TimelineRequest<'a> {
    /// The request for a call that has no clauses, with the key read by dates.
    pub fn without_clauses(call: &Call<'a>) -> Self {
        let (scheme, rules) = (Scheme::USUAL, StreakRules::NONE);
        Self {
            key: call.key(),
            scheme,
            unit: Unit::Dates,
            rules,
            memory: None,
            backend: call.settings.backend,
        }
    }

    /// Parses `key <rules>`, for a call whose calendar is already parsed.
    #[inline(always)]
    pub fn parse(call: &Call<'a>, calendar: &Calendar<'a>, unit: Unit) -> Result<Self> {
        let rules = StreakRules::parse(call, calendar, unit)?;
        if let Some(skip) = rules.skip {
            refuse_stray_period(call, &calendar.scheme, skip.bytes())?;
        }
        let (memory, backend) = (calendar.recalled.memory.as_ref(), call.settings.backend);
        Ok(Self { key: call.key(), scheme: calendar.scheme, unit, rules, memory, backend })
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
    /// The timeline. It is read by dates if the day is a date, and otherwise by offsets.
    pub timeline: TimelineRequest<'a>,
    /// The day that the call gives, or else today.
    pub day: AskedDay,
}

impl<'a> DayRequest<'a> {
    /// Reads `key [day] <calendar> <rules>`.
    #[inline(always)]
    pub fn parse(call: &Call<'a>, recalled: &'a Recalled) -> Result<Self> {
        let calendar = Calendar::parse(call, recalled)?;
        let day = calendar.clock.day(call.parts.day)?;
        Ok(Self { timeline: TimelineRequest::parse(call, &calendar, Unit::of(day))?, day })
    }
}

/// A request about a range of days.
pub struct RangeRequest<'a> {
    /// The timeline. It is read by dates or by offsets, as the range is; without a range, see [`default_unit`].
    pub timeline: TimelineRequest<'a>,
    /// `FROM` and `TO`.
    pub range: Range,
}

impl<'a> RangeRequest<'a> {
    /// Reads `key <range> <calendar> <rules>`.
    pub fn parse(call: &Call<'a>, recalled: &'a Recalled) -> Result<Self> {
        let calendar = Calendar::parse(call, recalled)?;
        let range = Range::parse(call, &calendar.clock)?;
        let unit = range.unit().unwrap_or_else(|| default_unit(call, &calendar));
        Ok(Self { timeline: TimelineRequest::parse(call, &calendar, unit)?, range })
    }
}

/// The unit for a call that has no range. It is offsets, which work on a key of any name, unless `ROW` or a rule that
/// applies needs dates.
pub fn default_unit(call: &Call, calendar: &Calendar) -> Unit {
    let is_misaligned = |skip| calendar.scheme.periods_differ(skip, call.key().bytes());
    let rules_need_dates =
        || call.has_any(RULES_WITH_DATES) || call.value(Clause::Skip).is_some_and(is_misaligned);
    if call.has(Clause::Row) || (calendar.recalled.role.applies_rules() && rules_need_dates()) {
        Unit::Dates
    } else {
        Unit::Offsets
    }
}
