//! Questions about a range of a timeline's days whose answer is one number.

use sign_core::bits::Bits;
use sign_core::number;

use super::history::{History, Reads};
use super::ledger::{Asked, apply_freezes};
use super::packed_wall::Wall;
use super::timeline_key::{TimelineKey, open_bitmap};
use crate::error::Result;
use crate::host::{Keyspace, Mode, Reply};
use crate::request::{Call, RangeRequest, RuleUse, whole_number};

#[derive(Clone, Copy)]
enum Measure {
    LongestRun,
    HasRun(u64),
    Count,
}

/// `SIGN.MAXRUN key <range> <calendar> <rules>`
pub fn maxrun(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    measure(call, keyspace, Measure::LongestRun)
}

/// `SIGN.HAS30 key <range> <calendar> <rules>`
pub fn has30(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    measure(call, keyspace, Measure::HasRun(30))
}

/// `SIGN.HASRUN key n <range> <calendar> <rules>`
pub fn hasrun(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    measure(call, keyspace, Measure::HasRun(whole_number("n", call.args[2], 1..=number::MAX)?))
}

/// `SIGN.COUNT key <range> <calendar>`
pub fn count(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    measure(call, keyspace, Measure::Count)
}

fn measure(call: &Call, keyspace: Keyspace, measure: Measure) -> Result<Reply> {
    if call.is_bare() {
        measure_bytes(call, keyspace, measure)
    } else {
        measure_days(call, keyspace, measure)
    }
}

/// Without a clause the answer is about the key's bytes alone, as that of BITCOUNT is.
fn measure_bytes(call: &Call, keyspace: Keyspace, measure: Measure) -> Result<Reply> {
    let backend = call.settings.backend;
    let key = match measure {
        Measure::Count => match Wall::open(&keyspace, call.key(), Mode::Read)? {
            Wall::Bitmap(key) => key,
            Wall::Packed(wall) => return Ok(wall.totals(backend)?.users.into()),
        },
        _ => open_bitmap(&keyspace, call.key(), Mode::Read)?,
    };
    let bits = Bits::all(key.bytes());
    Ok(match measure {
        Measure::LongestRun => bits.longest_run(backend).into(),
        Measure::HasRun(length) => bits.has_run(length, backend).into(),
        Measure::Count => bits.count(backend).into(),
    })
}

fn measure_days(call: &Call, keyspace: Keyspace, measure: Measure) -> Result<Reply> {
    let rule_use = if matches!(measure, Measure::Count) { RuleUse::Ignored } else { RuleUse::Applied };
    let request = RangeRequest::parse(call, rule_use)?;

    let key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    let span = key.span(request.range)?;
    let history = History::open(&key, Reads::Within(span))?;

    let mut timeline = history.timeline();
    apply_freezes(&key, &mut timeline, Asked::Range(span))?;
    Ok(match measure {
        Measure::LongestRun => timeline.longest_run(span)?.into(),
        Measure::HasRun(length) => timeline.has_run(span, length)?.into(),
        Measure::Count => timeline.count(span)?.into(),
    })
}
