//! `SIGN.DEL`: unsigns one day, or takes one user off a wall.

use sign_core::Offset;

use crate::error::Result;
use crate::host::{Change, Keyspace, Mode, Reply};
use crate::request::{Call, DayRequest, Role};
use crate::store::ledger;
use crate::store::timeline::key_days;
use crate::store::wall::BitmapKey;

/// `SIGN.DEL key day <calendar>`
pub fn del(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let recalled = ledger::recall(call, &keyspace, Role::Clears)?;
    let request = DayRequest::parse(call, &recalled)?;

    let days = key_days(&keyspace, &request.timeline)?;
    let write = match BitmapKey::open(&keyspace, &request.timeline, days, request.day, Mode::Write)? {
        BitmapKey::Timeline(timeline) => {
            let clear =
                |Offset(offset)| Change::SetBit { offset, on: false, expire_at: None, min_size: None };
            timeline.signed_bit(request.day)?.map(|offset| timeline.plan(clear(offset)))
        }
        BitmapKey::Packed(wall, user) => wall.plan_removal(user, request.timeline.backend)?,
    };

    let Some(write) = write else { return Ok(Reply::Int(0)) };
    keyspace.commit([Some(write)])?;
    Ok(Reply::Int(1))
}
