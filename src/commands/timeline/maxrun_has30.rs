//! `SIGN.MAXRUN`, `SIGN.HAS30` and `SIGN.HASRUN`: how long the longest run is, and whether it is long enough.

use sign_core::bits::Bits;
use sign_core::number;
use sign_core::timeline::{KeyDays, Scheme};

use crate::error::Result;
use crate::host::{Key, Keyspace, Kind, Mode, Reply};
use crate::request::{Call, RangeRequest, Role, TimelineRequest, latest_date, whole_number};
use crate::store::history::{History, Reads, check_hash_tag};
use crate::store::ledger::{self, Asked, Ledger, add_frozen_days};
use crate::store::timeline::{TimelineKey, check_bitmap, check_value};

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
    let (mut ledger, recalled) = ledger::open(call, &keyspace, Role::Asks)?;
    let request = RangeRequest::parse(call, &recalled)?;

    let mut key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    // Without a range, a key that is named for a year or a month is asked about that period.
    if key.switch_to_whole_period(request.range)? {
        return answer_for_period(ledger.as_mut(), &key, question);
    }
    // Otherwise only the days of the range count, and a run that crosses one of its ends is cut there.
    let span = key.span(request.range)?;
    let history = History::open(&key, Reads::Within(span))?;

    let mut timeline = history.timeline();
    add_frozen_days(ledger.as_mut(), &key, &mut timeline, Asked::Range(span))?;
    Ok(match question {
        Question::Length => timeline.longest_run(span)?.into(),
        Question::IsAtLeast(length) => timeline.has_run(span, length)?.into(),
    })
}

/// Answers for a call that has no range, on a key for one year or month. A streak that began in an earlier period
/// counts in full, so that a user who signs from December 20 to January 20 has 30 days in the new year's key.
fn answer_for_period(ledger: Option<&mut Ledger>, key: &TimelineKey, question: Question) -> Result<Reply> {
    let history = History::open(key, Reads::AnyDay)?;

    let mut timeline = history.timeline();
    add_frozen_days(ledger, key, &mut timeline, Asked::Range(key.days.span()))?;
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
    let key = keyspace.open(call.key(), Kind::String, Mode::Read)?;
    if let Some(days) = check_and_find_period(&keyspace, &key)?
        && days.is_signed(key.bytes(), days.span().first)
    {
        let request = &TimelineRequest::without_clauses(call);
        return answer_for_period(None, &TimelineKey::new(key, days, request, &keyspace), question);
    }
    let bits = Bits::all(key.bytes());
    Ok(match question {
        Question::Length => bits.longest_run(call.settings.backend).into(),
        Question::IsAtLeast(length) => bits.has_run(length, call.settings.backend).into(),
    })
}

/// Makes the checks that the general path makes as it opens `key`, and returns the days of the key's period.
///
/// Parsing the period from the key's name is a large part of so short a call. It is skipped, and the result is `None`,
/// unless one of three things needs it: the first day may be signed; the bit after the last day may be set, which is
/// an error; or this is a cluster, where the name's hash tag must be checked.
fn check_and_find_period<'c>(keyspace: &Keyspace, key: &Key<'_, 'c>) -> Result<Option<KeyDays<'c>>> {
    let lock = keyspace.lock();
    if (lock.in_cluster() || Scheme::may_touch_an_end_of_its_period(key.bytes()))
        && let Some(days) = Scheme::USUAL.days_of_period(key.name(), key.bytes(), latest_date(lock))?
    {
        check_value(&days, key)?;
        check_hash_tag(keyspace, &days)?;
        return Ok(Some(days));
    }
    check_bitmap(key)?;
    Ok(None)
}
