//! `SIGN.GET`: whether a day is signed, or a user is on a wall.

use crate::error::Result;
use crate::host::{Keyspace, Mode, Reply};
use crate::request::{Call, DayRequest, RuleUse};
use crate::store::timeline::TimelineKey;
use crate::store::wall::PackedWall;

/// `SIGN.GET key [day] <calendar>`
pub fn get(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = DayRequest::parse(call, RuleUse::Ignored)?;
    match TimelineKey::open(&keyspace, &request.timeline, Mode::Read) {
        Ok(key) => Ok(key.signed_bit(request.day)?.is_some().into()),
        Err(error) => {
            let (wall, user) =
                PackedWall::in_place_of_timeline(error, &keyspace, call, request.day, Mode::Peek)?;
            Ok(wall.has(user)?.into())
        }
    }
}
