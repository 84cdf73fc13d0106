//! Questions about many days of a timeline whose answer is one number.

use sign_core::bits::Bits;
use sign_core::number;

use super::history::{History, Reads};
use super::ledger::{Asked, apply_freezes};
use super::packed_wall::Wall;
use super::timeline_key::TimelineKey;
use crate::error::Result;
use crate::host::{Keyspace, Mode, Reply};
use crate::request::{Call, RangeRequest, RuleUse, whole_number};

/// `SIGN.MAXRUN key <range> <calendar> <rules>`
pub fn maxrun(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    longest_run(call, keyspace, None)
}

/// `SIGN.HAS30 key <range> <calendar> <rules>`
pub fn has30(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    longest_run(call, keyspace, Some(30))
}

/// `SIGN.HASRUN key n <range> <calendar> <rules>`
pub fn hasrun(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    longest_run(call, keyspace, Some(whole_number("n", call.args[2], 1..=number::MAX)?))
}

/// Replies with the length of the longest run, or if a length is `wanted`, with whether a run has it.
fn longest_run(call: &Call, keyspace: Keyspace, wanted: Option<u64>) -> Result<Reply> {
    let request = RangeRequest::parse(call, RuleUse::Applied)?;

    let mut key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    let is_best_streak = key.asks_for_best_streak(request.range)?;
    let span = key.span(request.range)?;
    let history = History::open(&key, if is_best_streak { Reads::AnyDay } else { Reads::Within(span) })?;

    let mut timeline = history.timeline();
    apply_freezes(&key, &mut timeline, Asked::Range(span))?;
    Ok(match (is_best_streak, wanted) {
        (true, None) => timeline.best_streak()?.into(),
        (true, Some(length)) => timeline.had_streak(length)?.into(),
        (false, None) => timeline.longest_run(span)?.into(),
        (false, Some(length)) => timeline.has_run(span, length)?.into(),
    })
}

/// `SIGN.COUNT key <range> <calendar>`
pub fn count(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    // Without a clause the answer is about the whole key, as that of BITCOUNT is, so the key may be a wall.
    if call.is_bare() {
        let backend = call.settings.backend;
        return Ok(match Wall::open(&keyspace, call.key(), Mode::Read)? {
            Wall::Bitmap(key) => Bits::all(key.bytes()).count(backend).into(),
            Wall::Packed(wall) => wall.totals(backend)?.users.into(),
        });
    }
    let request = RangeRequest::parse(call, RuleUse::Ignored)?;

    let key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    let span = key.span(request.range)?;
    let history = History::open(&key, Reads::Within(span))?;
    Ok(history.timeline().count(span)?.into())
}
