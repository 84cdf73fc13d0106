//! One check-in: the timeline, the day's wall and a leaderboard, all or none.

use sign_core::number;

use super::advice::Given;
use super::dates::Calendar;
use super::write::Signing;
use super::{Call, guarding};
use crate::error::{Result, error};
use crate::host::{Arg, Kind, Mode, Reply, Write};
use crate::request::{Clause, Guard};

#[inline(always)]
fn plan_wall<'a>(call: &Call<'a>, (name, id): (Arg<'a>, Arg), watermark: Guard) -> Result<Option<Write<'a>>> {
    let offset = crate::request::whole_number("the WALL id", id, 0..=number::MAX)?;
    if watermark.watermark.is_none() && call.settings.guard_rules.first_match(name.bytes()).is_none() {
        return Err(error!(
            "WALL needs WATERMARK with the highest ID or its counter, or a rule in sign.guard-rules that matches {}",
            crate::error::Quoted(name.bytes())
        ));
    }
    let key = call.open_bitmap(name, Mode::Write)?;
    if sign_core::formats::bitmap::get(key.bytes(), sign_core::Offset(offset)) {
        return Ok(None);
    }
    guarding::check_growth(call.ctx, watermark, &key, sign_core::Offset(offset), Given::UserId)?;
    Ok(Some(key.plan(crate::host::Change::Bit {
        offset: sign_core::Offset(offset),
        on: true,
        expire_at: None,
        whole_size: None,
    })))
}

#[inline(always)]
fn plan_rank<'a>(
    call: &Call<'a>,
    (name, member): (Arg<'a>, Arg<'a>),
    score: u64,
) -> Result<Option<Write<'a>>> {
    let key = call.ctx.open(name, Kind::SortedSet, Mode::Write)?;
    let old = key.score(member);
    Ok(old.is_none_or(|old| score as f64 > old).then_some(key.plan(crate::host::Change::Score {
        member,
        score,
        old,
    })))
}

pub fn checkin(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    let (wall, rank, by_count) =
        (call.pair(Clause::Wall), call.pair(Clause::Rank), call.has(Clause::ByCount));
    if by_count && rank.is_none() {
        return Err(error!("syntax error: BYCOUNT has no effect without RANK; leave it out"));
    }
    crate::host::require_distinct([Some(call.args[1]), wall.map(|wall| wall.0), rank.map(|rank| rank.0)])?;
    let calendar = Calendar::of(call)?;
    let when = calendar.when(call.parts.day)?;
    call.about(&calendar, when.is_date(), |subject| {
        let (signing, watermark, day) = (Signing::of(subject, when)?, Guard::parse(call)?, when.position()?);
        guarding::check_counter_slot(ctx, watermark)?;
        let key = subject.open(Mode::Write)?;
        let added = !subject.is_signed(day, &key);
        // Other periods can refuse, so the answer is worked out before the write.
        let (streak, score) = subject.ask(&key, true, |timeline| {
            let (streak, whole_key) = (timeline.run_through(day)?, (subject.frame.first, subject.frame.last));
            Ok((streak, if by_count { timeline.count(whole_key)? + u64::from(added) } else { streak }))
        })?;
        // A watermark of user IDs would let any offset into the timeline.
        let own_watermark = if wall.is_some() { Guard { watermark: None, ..watermark } } else { watermark };
        call.ctx.commit([
            signing.plan(subject, key, own_watermark)?,
            wall.map_or(Ok(None), |wall| plan_wall(call, wall, watermark))?,
            rank.map_or(Ok(None), |rank| plan_rank(call, rank, score))?,
        ])?;
        Ok(Reply::Map(vec![
            ("added", added.into()),
            ("day", subject.show(Some(day))),
            ("streak", streak.into()),
        ]))
    })
}
