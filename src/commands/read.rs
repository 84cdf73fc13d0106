//! Questions about one day of a timeline.

use sign_core::{Offset, bits, number};

use super::history::{History, Reads};
use super::ledger::{Asked, apply_freezes};
use super::packed_wall::PackedWall;
use super::timeline_key::{TimelineKey, check_plausible, open_bitmap};
use crate::error::Result;
use crate::host::{Keyspace, Mode, Reply};
use crate::request::{Call, DayRequest, RuleUse};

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

/// `SIGN.STREAK key [day] <calendar> <rules>`
pub fn streak(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    if call.is_bare()
        && let Some(offset) = call.parts.day.and_then(number::digits)
    {
        return streak_at_offset(call, keyspace, Offset(offset as u64));
    }
    let request = DayRequest::parse(call, RuleUse::Applied)?;

    let key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    let day = key.position(request.day)?;
    let history = History::open(&key, Reads::AnyDay)?;

    let mut timeline = history.timeline();
    apply_freezes(&key, &mut timeline, Asked::Day(day))?;
    let streak = timeline.streak(day)?;
    Ok(streak.days.count.into())
}

/// The same answer without a calendar or rules, at nearly the cost of GETBIT.
fn streak_at_offset(call: &Call, keyspace: Keyspace, offset: Offset) -> Result<Reply> {
    let key = open_bitmap(&keyspace, call.key(), Mode::Read)?;
    check_plausible(offset, &key)?;
    Ok(bits::run_ending_at(key.bytes(), offset).into())
}
