//! The guard on the module's own writes: finds the limit in force for a key, and words a refusal.

use sign_core::bits::Bits;
use sign_core::formats::lite_page::LitePage;
use sign_core::formats::{history_page, id_map};
use sign_core::guard::{self, Limit, Refusal, Rule, Source, Watermark};
use sign_core::keys::PeriodName;

use super::Call;
use super::advice::{self, Given};
use crate::config::Settings;
use crate::error::{Error, Quoted, Result, error};
use crate::host::{Arg, Key, Keyspace, Mode, Reply, ServerLock, Text};
use crate::info::{self, Outcome};
use crate::request::Clause;

/// The caller's `WATERMARK`, if there is one.
#[derive(Clone, Copy, Default)]
pub struct Declared<'a>(Option<Watermark<Arg<'a>>>);

impl<'a> Declared<'a> {
    #[inline]
    pub fn of(call: &Call<'a>) -> Result<Self> {
        let Some(arg) = call.arg(Clause::Watermark) else { return Ok(Self(None)) };
        let watermark = Watermark::parse(arg.bytes(), || arg)?;
        if let Watermark::Counter(name) = watermark {
            call.ctx.check_slot(name)?;
        }
        Ok(Self(Some(watermark)))
    }

    /// The limit that the first matching rule declares for `name`, or else the caller.
    #[inline]
    fn limit(self, call: &Call, name: &[u8]) -> Result<Option<Limit>> {
        if let Some(rule) = call.settings.guard_rules.first_match(name) {
            return rule_limit(call.ctx, call.settings, rule).map(Some);
        }
        let watermark = match self.0 {
            None => return Ok(None),
            Some(Watermark::Number(number)) => number,
            Some(Watermark::Counter(name)) => counter_value(&call.ctx.open_reached(name)?)?,
        };
        Ok(Some(Limit { watermark, slack: call.settings.guard_slack, source: Source::Caller }))
    }

    /// Refuses a wall that would rely on the learned watermark, which fails only once IDs pass the slack.
    #[inline]
    pub fn require_for(self, call: &Call, wall: &[u8]) -> Result<()> {
        if self.0.is_none() && call.settings.guard_rules.first_match(wall).is_none() {
            return Err(error!(
                "WALL needs WATERMARK with the highest ID or its counter, or a rule in sign.guard-rules that matches {}",
                Quoted(wall)
            ));
        }
        Ok(())
    }

    /// Refuses a write at `offset` that would grow `key` past its limit.
    #[inline]
    pub fn check(self, call: &Call, key: &Key, offset: u64, given: Given) -> Result<()> {
        if offset / 8 < key.bytes().len() as u64 {
            return Ok(());
        }
        let verdict = match self.limit(call, key.name())? {
            Some(limit) => limit.judge(offset),
            None => {
                guard::judge_learned(key.bytes(), offset, call.settings.guard_slack, call.settings.backend)
            }
        };
        verdict.map_err(|refusal| refuse(call.ctx.lock(), refusal, given, key))
    }
}

/// The rule's limit as it is now. Its counter is the operator's, so the caller's ACL has no say.
pub fn rule_limit(keyspace: &Keyspace, settings: &Settings, rule: &Rule) -> Result<Limit> {
    if let Watermark::Counter(name) = &rule.watermark {
        remember_counter(rule, keyspace.peek_in(0, Text::new(name).arg()))?;
    }
    Ok(rule.limit(rule.last_read.get(), settings.guard_slack))
}

/// The value of a counter; a missing one is 0.
pub fn counter_value(key: &Key) -> Result<u64> {
    id_map::parse_counter(key.value())
        .ok_or_else(|| error!("the counter {} must hold an integer of 0 or more", Quoted(key.name())))
}

#[cold]
pub fn refuse(lock: ServerLock, refusal: Refusal, given: Given, key: &Key) -> Error {
    let outcome = if given == Given::NativeOffset { Outcome::RefusedNative } else { Outcome::Refused };
    info::note(lock, outcome, refusal, key.name(), key.bytes().len());
    let advice = advice::for_sparse_write(refusal, given, key.name(), lock.now_seconds());
    let is_unset = refusal.limit.watermark == 0 && refusal.limit.source != Source::Learned;
    let unset = if is_unset { "; a missing counter counts as 0" } else { "" };
    error!(SPARSE, "{refusal} in {}; {advice}{unset}", Quoted(key.name()))
}

/// A page is allocated whole, however few bits it has yet.
fn is_page(key: &Key) -> bool {
    PeriodName::from_suffix(key.name())
        .is_some_and(|name| history_page::page_bytes(name.period) == key.bytes().len())
        || LitePage::parse(key.bytes()).is_some()
}

pub fn inspect(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    let (declared, key) = (Declared::of(call)?, call.open(Mode::Read)?);
    let (declared, bits_set) =
        (declared.limit(call, key.name())?, Bits::all(key.bytes()).count(call.settings.backend));
    let limit = declared.unwrap_or_else(|| Limit::learned(key.bytes(), bits_set, call.settings.guard_slack));
    let rule = call
        .settings
        .guard_rules
        .first_match(key.name())
        .map_or(Reply::Nil, |rule| Reply::Bytes(rule.text.clone()));
    Ok(Reply::Map(vec![
        ("bytes", (key.bytes().len() as u64).into()),
        ("bits_set", bits_set.into()),
        ("watermark", limit.watermark.into()),
        ("limit", limit.offset().into()),
        ("rule", rule),
        ("sparse", (limit.is_passed_by(key.bytes().len()) && !is_page(&key)).into()),
    ]))
}

pub fn remember_counter(rule: &Rule, counter: Result<Key>) -> Result<()> {
    let value = counter.and_then(|counter| counter_value(&counter));
    rule.last_read.set(*value.as_ref().unwrap_or(&0));
    value.map(drop)
}
