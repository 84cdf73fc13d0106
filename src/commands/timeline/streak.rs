//! `SIGN.STREAK`: the number of consecutive signed days that end on a given day.

use sign_core::{Offset, bits, number};

use crate::error::Result;
use crate::host::{Keyspace, Kind, Mode, Reply};
use crate::request::{Call, DayRequest, Role};
use crate::store::history::{History, Reads};
use crate::store::ledger::{self, Asked, add_frozen_days};
use crate::store::timeline::{TimelineKey, check_bitmap, check_plausible};

/// `SIGN.STREAK key [day] <calendar> <rules>`
pub fn streak(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    if !call.has_clauses()
        && let Some(offset) = call.parts.day.and_then(number::digits)
    {
        return streak_at_offset(call, keyspace, Offset(offset as u64));
    }
    let (mut ledger, recalled) = ledger::open(call, &keyspace, Role::Asks)?;
    let request = DayRequest::parse(call, &recalled)?;

    let key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    let day = key.position(request.day)?;
    let history = History::open(&key, Reads::AnyDay)?;

    let mut timeline = history.timeline();
    add_frozen_days(ledger.as_mut(), &key, &mut timeline, Asked::Day(day))?;
    let streak = timeline.streak(day)?;
    Ok(streak.days.count.into())
}

/// A fast path for `SIGN.STREAK key offset` with no clause, which keeps it near the cost of `GETBIT`. The answer is the
/// number of consecutive set bits that end at `offset`.
fn streak_at_offset(call: &Call, keyspace: Keyspace, offset: Offset) -> Result<Reply> {
    let key = keyspace.open(call.key(), Kind::String, Mode::Read)?;
    check_bitmap(&key)?;
    check_plausible(offset, &key)?;
    Ok(bits::run_ending_at(key.bytes(), offset).into())
}
