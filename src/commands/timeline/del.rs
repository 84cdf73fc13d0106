//! `SIGN.DEL`: unsigns one day, or takes one user off a wall.

use crate::error::Result;
use crate::host::{Change, Keyspace, Mode, Reply};
use crate::request::{Call, DayRequest, RuleUse};
use crate::store::timeline::TimelineKey;
use crate::store::wall::{ContainerEdit, PackedWall};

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
    let Some(write) = write else { return Ok(Reply::Int(0)) };
    keyspace.commit([Some(write)])?;
    Ok(Reply::Int(1))
}
