//! Signing and unsigning one day.

use super::signing::Signing;
use super::timeline_key::TimelineKey;
use crate::error::Result;
use crate::error::advice::{self, Given};
use crate::host::{Change, Keyspace, Mode, Reply};
use crate::request::{Calendar, Call, DayRequest, RuleUse, SigningRequest};

fn parse_add<'a>(call: &Call<'a>) -> Result<SigningRequest<'a>> {
    let calendar = Calendar::parse(call)?;
    let day = calendar
        .clock
        .day(call.parts.day)
        .map_err(|error| advice::unreadable_day(error, call.key().bytes()))?;
    SigningRequest::parse(call, &calendar, day, RuleUse::Ignored)
}

/// `SIGN.ADD key [day] [WATERMARK w] [EX seconds] [FUTURE] <calendar>`
pub fn add(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = parse_add(call)?;
    let signing = Signing::open(&keyspace, &request)?;
    let Some(write) = signing.plan(request.guard, Given::Offset)? else { return Ok(Reply::Int(0)) };
    keyspace.commit([Some(write)])?;
    Ok(Reply::Int(1))
}

/// `SIGN.DEL key day <calendar>`
pub fn del(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = DayRequest::parse(call, RuleUse::Ignored)?;
    let timeline = TimelineKey::open(&keyspace, &request.timeline, Mode::Write)?;
    let Some(offset) = timeline.signed_bit(request.day)? else { return Ok(Reply::Int(0)) };
    let write = timeline.plan(Change::Bit { offset, on: false, expire_at: None, whole_size: None });
    keyspace.commit([Some(write)])?;
    Ok(Reply::Int(1))
}
