//! Questions about the users of many walls.

use std::iter::once;

use sign_core::UserId;
use sign_core::cohort::{Answer, Pass, Question};

use super::timeline_key::check_bitmap;
use crate::error::{Error, Quoted, Result, error};
use crate::host::{Keyspace, Reply, ScannedKeys};
use crate::request::{Call, Clause, WallsRequest, keyword_among_walls, parse_who, whole_number};

/// A job that reads no more takes less time than a slice, and answers at once.
const SMALL_JOB_BYTES: usize = 1 << 20;
const DEFAULT_PAGE: u64 = 1000;
const MAX_PAGE: u64 = 100_000;

/// `SIGN.COHORT numkeys wall... <who>`
pub fn cohort(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    answer(WallsRequest::new(call, Question::Count(parse_who(call)?)), keyspace)
}

/// `SIGN.MEMBERS cursor numkeys wall... <who> [COUNT n]`
pub fn members(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let from = UserId(whole_number("the cursor", call.args[1], 0..=1 << 40)?);
    let most = call.number(Clause::Count, 1..=MAX_PAGE)?.unwrap_or(DEFAULT_PAGE) as usize;
    answer(WallsRequest::new(call, Question::Members { who: parse_who(call)?, from, most }), keyspace)
}

/// `SIGN.RETENTION numkeys wall... [ROLLING]`
pub fn retention(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    answer(WallsRequest::new(call, Question::Retention { rolling: call.has(Clause::Rolling) }), keyspace)
}

fn answer(request: WallsRequest, keyspace: Keyspace) -> Result<Reply> {
    let WallsRequest { walls: names, question, missing_ok, backend } = request;

    let walls = ScannedKeys::open(&keyspace, names, check_bitmap)?;
    if !missing_ok && let Some(missing) = walls.lengths().position(|length| length.is_none()) {
        return Err(missing_wall(names[missing].bytes()));
    }

    let mut pass = Pass::new(question, walls.lengths().map(Option::unwrap_or_default).collect());
    let is_small = pass.bytes_left() * names.len() <= SMALL_JOB_BYTES;
    let scan = move |walls: &[&[u8]], should_pause: &dyn Fn() -> bool| {
        pass.advance(walls, backend, should_pause).map(reply)
    };
    if is_small { keyspace.scan_at_once(walls, scan) } else { keyspace.scan_in_slices(walls, scan) }
}

fn missing_wall(name: &[u8]) -> Error {
    let advice = keyword_among_walls(once(name))
        .unwrap_or("check its name, or give MISSINGOK to take it as empty".into());
    error!("the wall {} doesn't exist; {advice}", Quoted(name))
}

fn reply(answer: Answer) -> Reply {
    match answer {
        Answer::Count(users) => users.into(),
        Answer::Retention(counts) => Reply::Array(counts.iter().map(|&count| count.into()).collect()),
        Answer::Members { ids, next } => {
            let cursor = Reply::Bytes(next.map_or(0, |id| id.0).to_string().into());
            Reply::Array(vec![cursor, Reply::Array(ids.iter().map(|id| id.0.into()).collect())])
        }
    }
}
