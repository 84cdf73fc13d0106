//! The guard on the module's own writes: finds the limit for a key, and refuses a write past it.
//!
//! A limit is a watermark, the highest real offset, plus some slack. A *declared* watermark comes from a rule or from
//! the call's `WATERMARK`. Without one, a watermark is *learned* from the bits that the key has.

use sign_core::Offset;
use sign_core::formats::id_map;
use sign_core::guard::{self, Limit, Refusal, Rule, Source, Watermark};

use crate::error::{Error, Quoted, Result, error};
use crate::host::{Key, Keyspace, Kind, ServerLock, Text};
use crate::info::{self, Outcome};
use crate::messages::advice::{self, Given};
use crate::messages::{self, Growth};
use crate::request::Guard;

/// The database that holds the counters of the operator's rules.
pub const RULES_DATABASE: i32 = 0;

/// In a cluster, refuses a `WATERMARK` counter in another hash slot. This is checked even if the call won't read the
/// counter, so that the mistake shows at once.
pub fn check_counter_slot(keyspace: &Keyspace, guard: Guard) -> Result<()> {
    match guard.watermark {
        Some(Watermark::Counter(name)) => keyspace.check_slot(name),
        _ => Ok(()),
    }
}

/// Refuses a write at `offset` that would grow `key` past its limit.
pub fn check_growth(
    keyspace: &Keyspace,
    guard: Guard,
    key: &Key,
    offset: Offset,
    given: Given,
) -> Result<()> {
    if offset.is_inside(key.bytes()) {
        return Ok(());
    }
    let verdict = match declared_limit(keyspace, guard, key.name())? {
        Some(limit) => limit.check(offset),
        None => guard::check_learned(key.bytes(), offset, guard.settings.guard_slack, guard.settings.backend),
    };
    verdict.map_err(|refusal| refuse(refusal, given, key))
}

/// The declared limit for the key `name`: that of the first rule that matches it, or else that of `WATERMARK`.
pub fn declared_limit(keyspace: &Keyspace, guard: Guard, name: &[u8]) -> Result<Option<Limit>> {
    let slack = guard.settings.guard_slack;
    if let Some(rule) = guard.settings.guard_rules.first_match(name) {
        return rule_limit(keyspace, rule, slack).map(Some);
    }
    let watermark = match guard.watermark {
        None => return Ok(None),
        Some(Watermark::Number(number)) => number,
        Some(Watermark::Counter(name)) => counter_value(&keyspace.open_undeclared(name, Kind::String)?)?,
    };
    Ok(Some(Limit { watermark, slack, source: Source::Caller }))
}

/// The limit of `rule`. If its watermark is a counter, the counter is read now.
pub fn rule_limit(keyspace: &Keyspace, rule: &Rule, default_slack: u64) -> Result<Limit> {
    if let Some(name) = rule.counter() {
        update_rule(rule, keyspace.peek_in(RULES_DATABASE, Text::new(name).arg()))?;
    }
    Ok(rule.limit(default_slack))
}

/// Caches the value of `counter` in `rule`. If the counter can't be read, caches 0 and returns the error.
pub fn update_rule(rule: &Rule, counter: Result<Key>) -> Result<()> {
    let value = counter.and_then(|counter| counter_value(&counter));
    rule.set_counter_value(*value.as_ref().unwrap_or(&0));
    value.map(drop)
}

/// The value of a counter; a missing one is 0.
pub fn counter_value(key: &Key) -> Result<u64> {
    id_map::parse_counter(key.value())
        .ok_or_else(|| error!("the counter {} must hold an integer of 0 or more", Quoted(key.name())))
}

/// Counts and logs the refusal of a write to `key`, and returns the error for the client.
pub fn refuse(refusal: Refusal, given: Given, key: &Key) -> Error {
    let growth = if key.kind() == Kind::String { Growth::From(key.bytes().len()) } else { Growth::Packed };
    refuse_named(key.lock(), refusal, given, key.name(), growth)
}

/// Does what [`refuse`] does, for a key that is not open.
pub fn refuse_named(lock: ServerLock, refusal: Refusal, given: Given, name: &[u8], growth: Growth) -> Error {
    let outcome = if given == Given::NativeOffset { Outcome::RefusedNative } else { Outcome::Refused };
    info::note(lock, outcome, refusal, name, growth);
    let advice = advice::for_sparse_write(refusal, given, name, lock.now_seconds());
    let is_unset = refusal.limit.watermark == 0 && refusal.limit.source != Source::Learned;
    let unset = if is_unset { "; a missing counter counts as 0" } else { "" };
    error!(SPARSE, "{} in {}; {advice}{unset}", messages::refusal(refusal, growth), Quoted(name))
}
