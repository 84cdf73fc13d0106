//! The commands of lite pages.

use sign_core::calendar::Date;
use sign_core::lite::{Page, ROWS, Row};

use super::Call;
use super::dates::{Calendar, When};
use crate::error::{Quoted, Result, error};
use crate::host::{Key, Mode, Reply};
use crate::request::Clause;

#[inline(always)]
fn row_and_day(call: &Call) -> Result<(usize, Date)> {
    let number = crate::request::whole_number("row", call.args[2], 0..=ROWS as u64 - 1)? as usize;
    let calendar = Calendar::of(call)?;
    let When::Date(day) = calendar.when(call.parts.day)? else {
        return Err(error!("a lite page has no offsets; give a date such as 2026-12-25, or TODAY"));
    };
    calendar.refuse_future(day, "check the date and TZ")?;
    Ok((number, day))
}

#[inline(always)]
fn page<'k>(key: &'k Key, day: Date) -> Result<Page<'k>> {
    key.value().map_or(Some(Page::empty(day)), Page::parse).ok_or_else(|| {
        error!("{} is not a lite page of a known version, or is damaged; use another key", Quoted(key.name()))
    })
}

#[inline(always)]
fn reply(fields: &'static [&'static str; 3], first: bool, streak: u8, row: Row) -> Reply {
    Reply::Numbers(fields, [first.into(), streak, row.has_30().into()])
}

pub fn add(call: &Call) -> Result<Reply> {
    const FIELDS: [&str; 3] = ["added", "streak", "has30"];
    let (number, day) = row_and_day(call)?;
    let key = call.open(Mode::Write)?;
    let page = page(&key, day)?;
    let standing = page.standing(number, day)?;
    if standing.days_since == Some(0) {
        return Ok(reply(&FIELDS, false, standing.row.streak(), standing.row));
    }
    let row = page.signed(standing, day);
    let change = page.change(number, row, day, !key.exists(), call.settings.backend)?;
    let (at, bytes) = change.range();
    call.ctx.commit([Some(key.plan(crate::host::Change::Range { at, bytes }))])?;
    Ok(reply(&FIELDS, true, row.streak(), row))
}

pub fn get(call: &Call) -> Result<Reply> {
    let (number, day) = row_and_day(call)?;
    let standing = page(&call.open(Mode::Read)?, day)?.standing(number, day)?;
    let is_alive = standing.days_since.is_some_and(|days| days <= call.has(Clause::Grace).into());
    let streak = if is_alive { standing.row.streak() } else { 0 };
    Ok(reply(&["signed", "streak", "has30"], standing.days_since == Some(0), streak, standing.row))
}
