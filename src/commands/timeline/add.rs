//! `SIGN.ADD`: signs one day, or puts one user on a wall.

use crate::error::Result;
use crate::host::{Keyspace, Mode, Reply};
use crate::messages::advice::{self, Given};
use crate::request::{Calendar, Call, Role, SigningRequest};
use crate::store::ledger;
use crate::store::signing::{Place, Signing};
use crate::store::wall::BitmapKey;

/// `SIGN.ADD key [day] [WATERMARK w] [EX seconds] [FUTURE] <calendar>`
pub fn add(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let recalled = &ledger::recall(call, &keyspace, Role::Adds)?;
    let calendar = Calendar::parse(call, recalled)?;
    let day = calendar.clock.day(call.parts.day);
    let day = day.map_err(|error| advice::unreadable_day(error, call.key().bytes()))?;
    let request = SigningRequest::parse(call, &calendar, day)?;

    let place = Place::find(&keyspace, &request)?;
    let write = match BitmapKey::open(&keyspace, &request.timeline, place.days, day, Mode::Write)? {
        BitmapKey::Timeline(key) => Signing::new(key, place, &request).plan(request.guard, Given::Offset)?,
        BitmapKey::Packed(wall, user) => wall.plan_add(&keyspace, user, request.guard)?,
    };

    let Some(write) = write else { return Ok(Reply::Int(0)) };
    keyspace.commit([Some(write)])?;
    Ok(Reply::Int(1))
}
