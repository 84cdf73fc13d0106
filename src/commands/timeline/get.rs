//! `SIGN.GET`: whether a day is signed, or a user is on a wall.

use crate::error::Result;
use crate::host::{Keyspace, Mode, Reply};
use crate::request::{Call, DayRequest, Role};
use crate::store::ledger;
use crate::store::timeline::key_days;
use crate::store::wall::BitmapKey;

/// `SIGN.GET key [day] <calendar>`
pub fn get(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let recalled = ledger::recall(call, &keyspace, Role::Counts)?;
    let request = DayRequest::parse(call, &recalled)?;

    let days = key_days(&keyspace, &request.timeline)?;
    match BitmapKey::open(&keyspace, &request.timeline, days, request.day, Mode::Read)? {
        BitmapKey::Timeline(key) => Ok(key.signed_bit(request.day)?.is_some().into()),
        BitmapKey::Packed(wall, user) => Ok(wall.has(user)?.into()),
    }
}
