//! Questions about the users of many walls.

use std::iter::once;

use sign_core::cohort::{Pass, Question, Who};

use super::Call;
use crate::error::{Quoted, Result, error};
use crate::host::{Reply, ScannedKeys};
use crate::request::{Clause, WHO};

/// A job that reads no more takes less time than a slice, and answers at once.
const SMALL_JOB_BYTES: usize = 1 << 20;
const DEFAULT_PAGE: u64 = 1000;
const MAX_PAGE: u64 = 100_000;

fn who(call: &Call) -> Result<Who> {
    let walls = call.parts.walls().len();
    let mut given = call.parts.clauses.among(WHO).iter();
    let (Some(clause), None) = (given.next(), given.next()) else {
        let names = call.args[call.parts.walls()].iter().map(|name| name.bytes());
        let cause =
            crate::request::keyword_among_walls(names).map_or(String::new(), |cause| format!("; {cause}"));
        return Err(error!(
            "syntax error: after the {walls} walls give exactly one of ALL, ANY, ATLEAST k and RUN n{cause}"
        ));
    };
    let days = || Ok(call.number(clause, 1..=walls as u64)?.unwrap_or_default() as usize);
    match clause {
        Clause::All => Ok(Who::AtLeast(walls)),
        Clause::Any => Ok(Who::AtLeast(1)),
        Clause::AtLeast => days().map(Who::AtLeast),
        _ => days().map(Who::Run),
    }
}

fn reply(pass: &Pass) -> Reply {
    let numbers = || Reply::Array(pass.answer.iter().map(|&number| number.into()).collect());
    match pass.question {
        Question::Count(_) => pass.answer[0].into(),
        Question::Retention { .. } => numbers(),
        Question::Members { .. } => {
            Reply::Array(vec![Reply::Bytes(pass.next_id().unwrap_or(0).to_string().into()), numbers()])
        }
    }
}

fn scan(call: &Call, question: Question) -> Result<Reply> {
    let names = &call.args[call.parts.walls()];
    let walls = ScannedKeys::open(call.ctx, names, |key| {
        sign_core::timeline::refuse_as_bitmap(key.bytes(), || key.name())
    })?;
    if let Some(missing) = walls.lengths().position(|length| length.is_none())
        && !call.has(Clause::MissingOk)
    {
        let name = names[missing].bytes();
        let advice = crate::request::keyword_among_walls(once(name))
            .unwrap_or("check its name, or give MISSINGOK to take it as empty".into());
        return Err(error!("the wall {} doesn't exist; {advice}", Quoted(name)));
    }
    let mut pass = Pass::new(question, walls.lengths().map(Option::unwrap_or_default).collect());
    let is_small = pass.bytes_left() * names.len() <= SMALL_JOB_BYTES;
    let backend = call.settings.backend;
    let scan = move |walls: &[&[u8]], should_pause: &dyn Fn() -> bool| {
        pass.advance(walls, backend, should_pause).then(|| reply(&pass))
    };
    if is_small { call.ctx.scan_at_once(walls, scan) } else { call.ctx.scan_in_slices(walls, scan) }
}

pub fn cohort(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    scan(call, Question::Count(who(call)?))
}

pub fn members(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    let first_id = crate::request::whole_number("the cursor", call.args[1], 0..=1 << 40)?;
    let most = call.number(Clause::Count, 1..=MAX_PAGE)?.unwrap_or(DEFAULT_PAGE) as usize;
    scan(call, Question::Members { who: who(call)?, first_id, most })
}

pub fn retention(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    scan(call, Question::Retention { rolling: call.has(Clause::Rolling) })
}
