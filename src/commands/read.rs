//! Questions about one day of a timeline.

use sign_core::calendar::AskedDay;
use sign_core::timeline::{Summary, Unit};
use sign_core::{Offset, bits, number};

use super::history::{History, Reads};
use super::timeline_key::{TimelineKey, check_plausible, open_bitmap};
use crate::error::{Result, error};
use crate::host::{Keyspace, Mode, Reply};
use crate::request::{Calendar, Call, DayRequest, Range, TimelineRequest};

/// `SIGN.GET key [day] <calendar>`
pub fn get(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = DayRequest::parse(call)?;
    let key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    Ok(key.signed_bit(request.day)?.is_some().into())
}

/// `SIGN.STREAK key [day] <calendar> <rules>`
pub fn streak(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    if call.is_bare()
        && let Some(offset) = call.parts.day.and_then(number::digits)
    {
        return streak_at_offset(call, keyspace, Offset(offset as u64));
    }
    let request = DayRequest::parse(call)?;

    let key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    let day = key.position(request.day)?;
    let history = History::open(&key, Reads::AnyDay)?;

    let streak = history.timeline().streak(day)?;
    Ok(streak.days.count.into())
}

/// The same answer without a calendar or rules, at nearly the cost of GETBIT.
fn streak_at_offset(call: &Call, keyspace: Keyspace, offset: Offset) -> Result<Reply> {
    let key = open_bitmap(&keyspace, call.key(), Mode::Read)?;
    check_plausible(offset, &key)?;
    Ok(bits::run_ending_at(key.bytes(), offset).into())
}

struct StatsRequest<'a> {
    timeline: TimelineRequest<'a>,
    day: AskedDay,
    range: Range,
}

impl<'a> StatsRequest<'a> {
    fn parse(call: &Call<'a>) -> Result<Self> {
        let calendar = Calendar::parse(call)?;
        let (day, range) = (calendar.clock.day(call.parts.day)?, Range::parse(call, &calendar.clock)?);
        if range.unit().is_some_and(|unit| unit != Unit::of(day)) {
            return Err(error!(
                "the day, which is TODAY by default, and the range must be all dates or all offsets"
            ));
        }
        Ok(Self { timeline: TimelineRequest::parse(call, &calendar, Unit::of(day))?, day, range })
    }
}

/// `SIGN.STATS key [day] <range> <calendar> <rules>`
pub fn stats(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = StatsRequest::parse(call)?;

    let key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    let (day, span) = (key.position(request.day)?, key.span(request.range)?);
    let history = History::open(&key, Reads::AnyDay)?;

    let mut timeline = history.timeline();
    let streak = timeline.streak(day)?.days;
    let Summary { all, longest, .. } = timeline.summary(span)?;

    Ok(Reply::Map(vec![
        ("signed", key.is_signed(day).into()),
        ("streak", streak.count.into()),
        ("streak_start", key.show(streak.first())),
        ("count", all.count.into()),
        ("first", key.show(all.first())),
        ("last", key.show(all.last())),
        ("maxrun", longest.count.into()),
        ("maxrun_start", key.show(longest.first())),
        ("maxrun_end", key.show(longest.last())),
    ]))
}
