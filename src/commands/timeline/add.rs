//! `SIGN.ADD`: signs one day, or puts one user on a wall.

use sign_core::calendar::AskedDay;

use crate::error::Result;
use crate::host::{Keyspace, Mode, Reply};
use crate::messages::advice::{self, Given};
use crate::request::{Calendar, Call, RuleUse, SigningRequest};
use crate::store::signing::Signing;
use crate::store::wall::{ContainerEdit, PackedWall};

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
    let Some(write) = write else { return Ok(Reply::Int(0)) };
    keyspace.commit([Some(write)])?;
    Ok(Reply::Int(1))
}
