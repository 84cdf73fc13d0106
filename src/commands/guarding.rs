//! The guard on the module's own writes: finds the watermark in force for a key, and words a refusal.

use super::Call;
use super::grammar::Clause;
use crate::calendar::spelled_date;
use crate::error::{Quoted, Result, error};
use crate::guard::{self, Limit, Source};
use crate::host::{Arg, Key};
use crate::{config, number};

/// The caller's `WATERMARK`.
#[derive(Clone, Copy)]
pub enum Watermark<'a> {
    Number(u64),
    Counter(Arg<'a>),
}

impl<'a> Watermark<'a> {
    #[inline]
    pub fn of(call: &Call<'a>) -> Result<Option<Self>> {
        let Some(arg) = call.arg(Clause::Watermark) else { return Ok(None) };
        let text = arg.bytes();
        // A mistyped number must not be taken for a missing counter, which means 0.
        if text.iter().all(|byte| b"0123456789+-.,".contains(byte)) {
            return Ok(Some(Self::Number(number::within("WATERMARK", text, 0..=i64::MAX)? as u64)));
        }
        call.reacher.check_slot(text)?;
        Ok(Some(Self::Counter(arg)))
    }

    fn read(self, call: &Call) -> Result<u64> {
        match self {
            Self::Number(number) => Ok(number),
            Self::Counter(name) => counter_value(&call.reacher.open(name)?),
        }
    }
}

/// The value of a counter; a missing one is 0.
pub fn counter_value(key: &Key) -> Result<u64> {
    if !key.exists() {
        return Ok(0);
    }
    number::canonical(key.bytes()).and_then(|value| value.try_into().ok()).ok_or_else(|| {
        error!(
            "the counter {} must hold an integer of 0 or more, not {}",
            Quoted(key.name()),
            Quoted(key.bytes())
        )
    })
}

/// Refuses a write at `offset` that would grow `key` past its limit.
#[inline]
pub fn check(call: &Call, key: &Key, offset: u64, watermark: Option<Watermark>) -> Result<()> {
    if offset / 8 < key.bytes().len() as u64 {
        return Ok(());
    }
    let slack = config::guard_slack();
    let verdict = match watermark {
        Some(watermark) => {
            Limit { watermark: watermark.read(call)?, slack, source: Source::Caller }.judge(offset)
        }
        None => guard::judge_learned(key.bytes(), offset, slack),
    };
    verdict.map_err(|refusal| {
        let hint = spelled_date(offset as i64).map(|date| format!("for a date write {date}; otherwise "));
        error!(
            SPARSE,
            "{refusal} in {}; {}{}",
            Quoted(key.name()),
            hint.unwrap_or_default(),
            refusal.ways_out()
        )
    })
}
