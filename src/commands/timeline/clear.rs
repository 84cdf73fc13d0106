//! `SIGN.CLEAR`: unsigns a range of days.

use sign_core::calendar::{AskedDay, Day, looks_like_period_or_short_date};
use sign_core::formats::history_page;
use sign_core::grammar::Clause;
use sign_core::timeline::{self, Clearing, Unit, WrongValue};

use crate::error::{Error, Quoted, Result, error};
use crate::host::{Change, Keyspace, Mode, Reply};
use crate::messages;
use crate::request::{Call, Range, RangeRequest, Recalled, Role};
use crate::store::ledger;
use crate::store::timeline::TimelineKey;

fn parse_clear<'a>(call: &Call<'a>, recalled: &'a Recalled) -> Result<RangeRequest<'a>> {
    if !call.has(Clause::From) && !call.has(Clause::To) {
        return Err(error!("syntax error: SIGN.CLEAR needs FROM or TO, as in FROM 2026-03-01 TO 2026-03-31"));
    }
    RangeRequest::parse(call, recalled)
}

/// `SIGN.CLEAR key <range> <calendar>`
pub fn clear(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let recalled = ledger::recall(call, &keyspace, Role::Clears)?;
    let request = parse_clear(call, &recalled)?;

    let timeline = TimelineKey::open(&keyspace, &request.timeline, Mode::Write)?;
    let (from, to) = timeline.ends(request.range)?;
    if timeline.days.unit() == Unit::Offsets {
        refuse_likely_mistakes(&timeline, request.range)?;
    }
    let span = timeline.days.range_to_write(from, to).map_err(outside_key)?;

    let clearing = Clearing::of(&timeline.days, timeline.key.bytes(), span, request.timeline.backend)?;
    let Some(Clearing { days, at, bytes }) = &clearing else { return Ok(Reply::Int(0)) };
    let write = timeline.plan(Change::SetRange { at: *at, bytes });
    keyspace.commit([Some(write)])?;
    Ok((*days).into())
}

/// Refuses a range of offsets that is probably a mistake, because this command would erase data. Without `ROW`, it
/// would clear every user of a page. And `TO 202601`, meant as a month, would clear a whole year.
fn refuse_likely_mistakes(timeline: &TimelineKey, range: Range) -> Result<()> {
    let (name, value) = (timeline.key.name(), timeline.key.bytes());
    if timeline.days.row().is_none() && history_page::is_page_size(value.len()) {
        return Err(messages::wrong_value(name, WrongValue::HistoryPage));
    }
    let has_dates = timeline.request.scheme.key_days(name, Unit::Dates).is_ok();
    for end in [range.from, range.to] {
        if let Some(AskedDay::Given(Day::Offset(offset))) = end
            && has_dates
            && !offset.is_inside(value)
            && looks_like_period_or_short_date(offset.0)
        {
            return Err(error!(
                "offset {offset} is past the end of {}, and looks like a year, a month or a date; write a whole date \
                 such as 2026-03-31",
                Quoted(name)
            ));
        }
    }
    Ok(())
}

fn outside_key(error: timeline::Error) -> Error {
    match error {
        timeline::Error::OutsidePeriod(date, key) => error!(
            "day {date} is outside the period of {}; make one call for each key, here from {} to {} at most",
            Quoted(key.name),
            key.period.first(),
            key.period.last()
        ),
        _ => Error::from(error).with_advice("leave that end out to clear as far as the key goes"),
    }
}
