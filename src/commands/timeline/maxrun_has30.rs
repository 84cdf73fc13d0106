//! `SIGN.MAXRUN`, `SIGN.HAS30` and `SIGN.HASRUN`: how long the longest run is, and whether it is long enough.

use sign_core::bits::Bits;
use sign_core::number;
use sign_core::timeline::{KeyDays, Scheme};

use crate::error::Result;
use crate::host::{Keyspace, Kind, Mode, Reply};
use crate::request::{Call, RangeRequest, RuleUse, TimelineRequest, latest_date, whole_number};
use crate::store::history::{History, Reads, check_hash_tag};
use crate::store::ledger::{Asked, apply_freezes};
use crate::store::timeline::{TimelineKey, check_value};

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
    if call.is_bare() {
        return without_clauses(call, keyspace, wanted);
    }
    let request = RangeRequest::parse(call, RuleUse::Applied)?;

    let mut key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    if key.asks_for_best_streak(request.range)? {
        return best_streak(&key, wanted);
    }
    let span = key.span(request.range)?;
    let history = History::open(&key, Reads::Within(span))?;

    let mut timeline = history.timeline();
    apply_freezes(&key, &mut timeline, Asked::Range(span))?;
    Ok(match wanted {
        None => timeline.longest_run(span)?.into(),
        Some(length) => timeline.has_run(span, length)?.into(),
    })
}

/// The longest streak on any day of the key's period.
fn best_streak(key: &TimelineKey, wanted: Option<u64>) -> Result<Reply> {
    let history = History::open(key, Reads::AnyDay)?;

    let mut timeline = history.timeline();
    apply_freezes(key, &mut timeline, Asked::Range(key.days.span()))?;
    Ok(match wanted {
        None => timeline.best_streak()?.into(),
        Some(length) => timeline.had_streak(length)?.into(),
    })
}

/// The usual call, at nearly the cost of GETBIT. Unless a period's 1st is signed, the key's bytes alone give the answer.
fn without_clauses(call: &Call, keyspace: Keyspace, wanted: Option<u64>) -> Result<Reply> {
    let (key, backend) = (keyspace.open(call.key(), Kind::String, Mode::Read)?, call.settings.backend);
    let period = match call.lock.in_cluster() || Scheme::may_touch_an_end_of_its_period(key.bytes()) {
        true => Scheme::USUAL.days_of_period(key.name(), key.bytes(), latest_date(call.lock))?,
        false => None,
    };
    check_value(period.as_ref().unwrap_or(&KeyDays::OFFSETS), &key)?;
    if let Some(days) = period {
        check_hash_tag(&keyspace, &days)?;
        if days.is_signed(key.bytes(), days.span().first) {
            let request = &TimelineRequest::without_clauses(call);
            return best_streak(&TimelineKey { key, days, request, keyspace: &keyspace }, wanted);
        }
    }
    Ok(match wanted {
        None => Bits::all(key.bytes()).longest_run(backend).into(),
        Some(length) => Bits::all(key.bytes()).has_run(length, backend).into(),
    })
}
