//! `SIGN.CLEAR`: unsigning a range of days.

use sign_core::timeline::{Clearing, Unit};

use super::timeline_key::{TimelineKey, check_value};
use crate::error::{Result, error};
use crate::host::{Change, Keyspace, Mode, Reply};
use crate::request::{Call, Clause, RangeRequest, RuleUse};

fn parse_clear<'a>(call: &Call<'a>) -> Result<RangeRequest<'a>> {
    if !call.has(Clause::From) && !call.has(Clause::To) {
        return Err(error!(
            "syntax error: SIGN.CLEAR needs FROM or TO, as in FROM 2026-03-01 TO 2026-03-31; to unsign every day \
             give FROM 0"
        ));
    }
    RangeRequest::parse(call, RuleUse::Ignored)
}

/// `SIGN.CLEAR key <range> <calendar>`
pub fn clear(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = parse_clear(call)?;

    let timeline = TimelineKey::open(&keyspace, &request.timeline, Mode::Write)?;
    // Offsets need no period. But without a look at it, a forgotten ROW would clear every user of a page.
    if let Ok(days) = request.timeline.scheme.key_days(timeline.key.name(), Unit::Dates) {
        check_value(&days, &timeline.key)?;
    }
    let span = timeline.span_to_write(request.range)?;

    let clearing = Clearing::of(&timeline.days, timeline.key.bytes(), span, request.timeline.backend)?;
    let Some(Clearing { days, at, bytes }) = &clearing else { return Ok(Reply::Int(0)) };
    let write = timeline.plan(Change::Range { at: *at, bytes });
    keyspace.commit([Some(write)])?;
    Ok((*days).into())
}
