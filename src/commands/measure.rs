//! Questions about a range of a timeline's days.

use sign_core::bits::Bits;
use sign_core::number;
use sign_core::timeline::Unit;

use super::history::{History, Reads};
use super::timeline_key::{TimelineKey, open_bitmap};
use crate::error::{Result, error};
use crate::host::{Keyspace, Mode, Reply};
use crate::request::{Calendar, Call, Clause, Range, RangeRequest, TimelineRequest, whole_number};

const MAX_DAYS_LISTED: usize = 100_000;

/// A question whose answer is one number.
#[derive(Clone, Copy)]
enum Measure {
    LongestRun,
    HasRun(u64),
    Count,
}

/// `SIGN.MAXRUN key <range> <calendar> <rules>`
pub fn maxrun(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    measure(call, keyspace, Measure::LongestRun)
}

/// `SIGN.HAS30 key <range> <calendar> <rules>`
pub fn has30(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    measure(call, keyspace, Measure::HasRun(30))
}

/// `SIGN.HASRUN key n <range> <calendar> <rules>`
pub fn hasrun(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    measure(call, keyspace, Measure::HasRun(whole_number("n", call.args[2], 1..=number::MAX)?))
}

/// `SIGN.COUNT key <range> <calendar>`
pub fn count(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    measure(call, keyspace, Measure::Count)
}

fn measure(call: &Call, keyspace: Keyspace, measure: Measure) -> Result<Reply> {
    if call.is_bare() {
        measure_bytes(call, keyspace, measure)
    } else {
        measure_days(call, keyspace, measure)
    }
}

/// Without a clause the answer is about the key's bytes alone, as that of BITCOUNT is.
fn measure_bytes(call: &Call, keyspace: Keyspace, measure: Measure) -> Result<Reply> {
    let key = open_bitmap(&keyspace, call.key(), Mode::Read)?;
    let (bits, backend) = (Bits::all(key.bytes()), call.settings.backend);
    Ok(match measure {
        Measure::LongestRun => bits.longest_run(backend).into(),
        Measure::HasRun(length) => bits.has_run(length, backend).into(),
        Measure::Count => bits.count(backend).into(),
    })
}

fn measure_days(call: &Call, keyspace: Keyspace, measure: Measure) -> Result<Reply> {
    let request = RangeRequest::parse(call)?;

    let key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    let span = key.span(request.range)?;
    let history = History::open(&key, Reads::Within(span))?;

    let mut timeline = history.timeline();
    Ok(match measure {
        Measure::LongestRun => timeline.longest_run(span)?.into(),
        Measure::HasRun(length) => timeline.has_run(span, length)?.into(),
        Measure::Count => timeline.count(span)?.into(),
    })
}

struct DaysRequest<'a> {
    timeline: TimelineRequest<'a>,
    range: Range,
    as_offsets: bool,
}

impl<'a> DaysRequest<'a> {
    fn parse(call: &Call<'a>) -> Result<Self> {
        let calendar = Calendar::parse(call)?;
        let (range, as_offsets) = (Range::parse(call, &calendar.clock)?, call.has(Clause::Offsets));
        let unit = if as_offsets { range.unit().unwrap_or(Unit::Offsets) } else { Unit::Dates };
        Ok(Self { timeline: TimelineRequest::parse(call, &calendar, unit)?, range, as_offsets })
    }
}

/// `SIGN.DAYS key <range> [OFFSETS] <calendar>`
pub fn days(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = DaysRequest::parse(call)?;

    let key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    let span = key.span(request.range)?;
    if request.as_offsets && key.days.needs_other_periods(span) {
        return Err(error!(
            "OFFSETS are those of this key, but the range leaves its period; drop OFFSETS or give ALONE"
        ));
    }
    let history = History::open(&key, Reads::Within(span))?;

    let Some(days) = history.timeline().signed_days(span, MAX_DAYS_LISTED)? else {
        return Err(error!("more than {MAX_DAYS_LISTED} days are signed; narrow FROM and TO"));
    };

    let show = |day| if request.as_offsets { key.days.offset(day).0.into() } else { key.show(Some(day)) };
    Ok(Reply::Array(days.into_iter().map(show).collect()))
}
