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

/// What a call asks about the longest run.
#[derive(Clone, Copy)]
enum Question {
    Length,
    IsAtLeast(u64),
}

/// `SIGN.MAXRUN key <range> <calendar> <rules>`
pub fn maxrun(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    answer(call, keyspace, Question::Length)
}

/// `SIGN.HAS30 key <range> <calendar> <rules>`
pub fn has30(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    answer(call, keyspace, Question::IsAtLeast(30))
}

/// `SIGN.HASRUN key n <range> <calendar> <rules>`
pub fn hasrun(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    answer(call, keyspace, Question::IsAtLeast(whole_number("n", call.args[2], 1..=number::MAX)?))
}

fn answer(call: &Call, keyspace: Keyspace, question: Question) -> Result<Reply> {
    if !call.has_clauses() {
        return answer_without_clauses(call, keyspace, question);
    }
    let request = RangeRequest::parse(call, RuleUse::Applied)?;

    let mut key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    if key.asks_for_best_streak(request.range)? {
        return answer_for_period(&key, question);
    }
    let span = key.span(request.range)?;
    let history = History::open(&key, Reads::Within(span))?;

    let mut timeline = history.timeline();
    apply_freezes(&key, &mut timeline, Asked::Range(span))?;
    Ok(match question {
        Question::Length => timeline.longest_run(span)?.into(),
        Question::IsAtLeast(length) => timeline.has_run(span, length)?.into(),
    })
}

/// Answers for a call that has no range, on a key for one year or month. A streak that began in an earlier period
/// counts in full, so that a user who signs from December 20 to January 20 has 30 days in the new year's key.
fn answer_for_period(key: &TimelineKey, question: Question) -> Result<Reply> {
    let history = History::open(key, Reads::AnyDay)?;

    let mut timeline = history.timeline();
    apply_freezes(key, &mut timeline, Asked::Range(key.days.span()))?;
    Ok(match question {
        Question::Length => timeline.best_streak()?.into(),
        Question::IsAtLeast(length) => timeline.had_streak(length)?.into(),
    })
}

/// A fast path for the most common call, such as `SIGN.HAS30 sign:1001:2026`, which keeps it near the cost of `GETBIT`.
///
/// Unless the first day of the key's period is signed, no streak comes in from an earlier key, and this key's bytes
/// alone give the answer.
fn answer_without_clauses(call: &Call, keyspace: Keyspace, question: Question) -> Result<Reply> {
    let (key, backend) = (keyspace.open(call.key(), Kind::String, Mode::Read)?, call.settings.backend);
    // Parsing the period in the name is skipped where it can't matter. In a cluster the hash tag is always checked.
    let period = match call.lock.in_cluster() || Scheme::may_touch_an_end_of_its_period(key.bytes()) {
        true => Scheme::USUAL.days_of_period(key.name(), key.bytes(), latest_date(call.lock))?,
        false => None,
    };
    check_value(period.as_ref().unwrap_or(&KeyDays::OFFSETS), &key)?;
    if let Some(days) = period {
        check_hash_tag(&keyspace, &days)?;
        if days.is_signed(key.bytes(), days.span().first) {
            let request = &TimelineRequest::without_clauses(call);
            return answer_for_period(&TimelineKey { key, days, request, keyspace: &keyspace }, question);
        }
    }
    Ok(match question {
        Question::Length => Bits::all(key.bytes()).longest_run(backend).into(),
        Question::IsAtLeast(length) => Bits::all(key.bytes()).has_run(length, backend).into(),
    })
}
