//! Signing and unsigning one day, or one user of a wall.

use sign_core::calendar::AskedDay;

use super::packed_wall::{ContainerEdit, PackedWall};
use super::signing::Signing;
use super::timeline_key::TimelineKey;
use crate::error::Result;
use crate::host::{Change, Keyspace, Mode, Reply, Write};
use crate::messages::advice::{self, Given};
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
    let mut edit = ContainerEdit::default();
    let write = match Signing::open(&keyspace, &request) {
        Ok(signing) => signing.plan(request.guard, Given::Offset)?,
        Err(error) => {
            let day = AskedDay::Given(request.day);
            let (wall, user) = PackedWall::in_place_of_timeline(error, &keyspace, call, day, Mode::Write)?;
            wall.plan_add(&keyspace, user, request.guard, &mut edit)?
        }
    };
    commit_if_any(keyspace, write)
}

/// `SIGN.DEL key day <calendar>`
pub fn del(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = DayRequest::parse(call, RuleUse::Ignored)?;
    let mut edit = ContainerEdit::default();
    let write = match TimelineKey::open(&keyspace, &request.timeline, Mode::Write) {
        Ok(timeline) => {
            let clear = |offset| Change::Bit { offset, on: false, expire_at: None, whole_size: None };
            timeline.signed_bit(request.day)?.map(|offset| timeline.plan(clear(offset)))
        }
        Err(error) => {
            let (wall, user) =
                PackedWall::in_place_of_timeline(error, &keyspace, call, request.day, Mode::Write)?;
            wall.plan_removal(user, request.timeline.backend, &mut edit)?
        }
    };
    commit_if_any(keyspace, write)
}

/// The reply says whether there was anything to write.
#[inline(always)]
fn commit_if_any(keyspace: Keyspace, write: Option<Write>) -> Result<Reply> {
    let Some(write) = write else { return Ok(Reply::Int(0)) };
    keyspace.commit([Some(write)])?;
    Ok(Reply::Int(1))
}
