//! Rewards that pay once for each streak.

use sign_core::formats::claim::{self, Grant};
use sign_core::number;

use super::Call;
use super::dates::Calendar;
use crate::error::{Quoted, Result, error};
use crate::host::{Kind, Mode, Reply, Text};
use crate::request::Clause;

const MAX_TOKEN_BYTES: usize = 256;

const PAID_BEFORE: Reply = Reply::Int(0);
const GRANTED: Reply = Reply::Int(1);
const RETRIED: Reply = Reply::Int(2);

pub fn claim(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    let milestone = crate::request::whole_number("n", call.args[3], 1..=number::MAX)?;
    let token = call.value(Clause::Token);
    if token.is_some_and(|token| !(1..=MAX_TOKEN_BYTES).contains(&token.len())) {
        return Err(error!("TOKEN must have 1 to {MAX_TOKEN_BYTES} bytes; use a new UUID for each request"));
    }
    crate::host::require_distinct([Some(call.args[1]), Some(call.args[2])])?;
    let calendar = Calendar::of(call)?;
    let when = calendar.when(call.parts.day)?;
    if !when.is_date() {
        return Err(error!("a claim needs a date, since offsets repeat in every period; give one, or TODAY"));
    }
    call.about(&calendar, true, |subject| {
        let field = claim::field(subject.frame.row, milestone);
        let field = Text::new(field.as_bytes());
        let (key, claims) =
            (subject.open(Mode::Read)?, call.ctx.open(call.args[2], Kind::Hash, Mode::Write)?);
        let stored = claims.field(field.arg());
        let foreign = || {
            let (field, claims) = (Quoted(field.arg().bytes()), Quoted(claims.name()));
            error!(
                "field {field} of {claims} is not the record of a grant; keep claims in a Hash of their own"
            )
        };
        let last = stored
            .as_ref()
            .map(|stored| Grant::parse(stored.arg().bytes()).ok_or_else(foreign))
            .transpose()?;
        if token.is_some() && last.as_ref().is_some_and(|last| last.token == token) {
            return Ok(RETRIED);
        }
        let end = subject.streak_end(subject.asked_day(when, &key)?, &key);
        let (streak, is_unpaid) = subject.ask(&key, true, |timeline| {
            let (streak, gap) = timeline.streak_and_break(end)?;
            let may_be_new = streak.count >= milestone && !call.has(Clause::Once);
            Ok((
                streak,
                last.map_or(Result::Ok(true), |last| {
                    Ok(may_be_new
                        && gap > last.date.number()
                        && timeline.has_key_in((last.date.number(), gap))?)
                })?,
            ))
        })?;
        let Some(last_day) = streak.last().filter(|_| streak.count >= milestone) else {
            return Ok(Reply::Nil);
        };
        if !is_unpaid {
            return Ok(PAID_BEFORE);
        }
        drop(key);
        let record = Text::new(&Grant { date: sign_core::timeline::date_at(last_day), token }.record());
        call.ctx.commit([Some(
            claims.plan(crate::host::Change::Field { field: field.arg(), value: record.arg() }),
        )])?;
        Ok(GRANTED)
    })
}
