//! `SIGN.LITEADD`, `SIGN.LITEGET` and `SIGN.LITEDEL`: streaks on lite pages, which keep one byte for each user and no
//! history.

use sign_core::calendar::Date;
use sign_core::formats::lite_page::{LitePage, MAX_STREAK, Row};
use sign_core::grammar::Clause;

use crate::error::{Quoted, Result, error};
use crate::host::{Arg, Change, Key, Keyspace, Kind, Mode, Reply};
use crate::messages;
use crate::request::{Call, CallClock};

struct LiteRequest<'a> {
    key: Arg<'a>,
    row: Row,
    day: Date,
    grace: bool,
}

impl<'a> LiteRequest<'a> {
    fn parse(call: &Call<'a>) -> Result<Self> {
        let row = parse_row(call)?;
        let clock = CallClock::parse(call, None)?;
        let Some(day) = clock.day(call.parts.day)?.date() else {
            return Err(error!("a lite page has no offsets; give a date such as 2026-12-25, or TODAY"));
        };
        clock.refuse_future(day, "check the date and TZ")?;
        Ok(Self { key: call.key(), row, day, grace: call.has(Clause::Grace) })
    }
}

fn parse_row(call: &Call) -> Result<Row> {
    Row::parse(call.args[2].bytes()).map_err(|error| messages::bad_number("row", &error))
}

fn page_in<'v>(key: &'v Key) -> Result<LitePage<'v>> {
    key.value().map_or(Some(LitePage::EMPTY), LitePage::parse).ok_or_else(|| {
        error!("{} is not a lite page of a known version, or is damaged; use another key", Quoted(key.name()))
    })
}

/// `SIGN.LITEADD key row [day]`
pub fn add(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = LiteRequest::parse(call)?;
    let key = keyspace.open(request.key, Kind::String, Mode::Write)?;
    let (standing, patch) = page_in(&key)?.sign(request.row, request.day, call.settings.backend)?;
    if let Some(patch) = &patch {
        let (at, bytes) = patch.range();
        let write = key.plan(Change::SetRange { at, bytes });
        keyspace.commit([Some(write)])?;
    }
    Ok(reply(&["added", "streak", "has30", "capped"], patch.is_some(), standing.streak, standing.has_30))
}

/// The reply of `SIGN.LITEADD` or `SIGN.LITEGET`. `capped` is 1 if the streak is the longest that a row can store, so
/// that the real one may be longer.
fn reply(names: &'static [&'static str; 4], first: bool, streak: u8, has_30: bool) -> Reply {
    Reply::ShortMap(names, [first.into(), streak, has_30.into(), (streak == MAX_STREAK).into()])
}

/// `SIGN.LITEGET key row [day]`
pub fn get(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = LiteRequest::parse(call)?;
    let key = keyspace.open(request.key, Kind::String, Mode::Read)?;
    let standing = page_in(&key)?.standing(request.row, request.day)?;
    let is_alive = standing.is_signed() || (request.grace && standing.days_since == Some(1));
    let streak = if is_alive { standing.streak } else { 0 };
    Ok(reply(&["signed", "streak", "has30", "capped"], standing.is_signed(), streak, standing.has_30))
}

/// `SIGN.LITEDEL key row`
pub fn del(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let row = parse_row(call)?;
    let key = keyspace.open(call.key(), Kind::String, Mode::Write)?;
    let Some(patch) = &page_in(&key)?.reset(row) else { return Ok(Reply::Int(0)) };
    let (at, bytes) = patch.range();
    let write = key.plan(Change::SetRange { at, bytes });
    keyspace.commit([Some(write)])?;
    Ok(Reply::Int(1))
}
