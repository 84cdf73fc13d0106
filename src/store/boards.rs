//! The wall and the leaderboard that a check-in or a make-up writes besides the timeline.

use sign_core::formats::bitmap;

use super::guard::check_growth;
use super::history::Timeline;
use super::signing::Signing;
use super::wall::Wall;
use crate::error::{Quoted, Result, error};
use crate::host::{Change, Keyspace, Kind, Mode, Write};
use crate::messages::advice::Given;
use crate::request::{Boards, Guard, RankClause, WallClause};

/// The user's score on the leaderboard after this check-in: `streak`, or with `BYCOUNT` the signed days in the range.
pub fn score(boards: &Boards, signing: &Signing, timeline: &mut Timeline, streak: u64) -> Result<u64> {
    let Some(range) = boards.counted else { return Ok(streak) };
    let span = signing.timeline.span(range)?;
    Ok(timeline.count(span)? + u64::from(signing.is_new() && span.contains(signing.day)))
}

/// Plans the writes to the timeline, the wall and the leaderboard, in that order. A key that is up to date gets `None`.
pub fn plan<'a>(
    boards: &Boards<'a>,
    signing: Signing<'_, 'a>,
    guard: Guard,
    score: u64,
) -> Result<[Option<Write<'a>>; 3]> {
    let keyspace = signing.timeline.keyspace;
    let on_timeline = match boards.wall {
        // With `WALL`, the watermark is the highest user ID. Applied to the timeline, it would allow absurd offsets.
        Some(_) => signing.plan(Guard { watermark: None, ..guard }, Given::DayOffset)?,
        None => signing.plan(guard, Given::Offset)?,
    };
    let on_wall = match &boards.wall {
        Some(wall) => plan_wall(keyspace, wall, guard)?,
        None => None,
    };
    let on_board = match &boards.rank {
        Some(rank) => plan_rank(keyspace, rank, score)?,
        None => None,
    };
    Ok([on_timeline, on_wall, on_board])
}

fn plan_wall<'c>(keyspace: &Keyspace<'c>, wall: &WallClause<'c>, guard: Guard) -> Result<Option<Write<'c>>> {
    let user = wall.user;
    // Without a declared watermark the guard would learn one from the wall. That works with the small IDs of a test,
    // and then refuses check-ins in production. So require one from the start.
    if guard.watermark.is_none() && guard.settings.guard_rules.first_match(wall.key.bytes()).is_none() {
        return Err(error!(
            "WALL needs WATERMARK with the highest ID or its counter, or a rule in sign.guard-rules that matches {}",
            Quoted(wall.key.bytes())
        ));
    }
    let (key, offset) = match Wall::open(keyspace, wall.key, Mode::Write)? {
        Wall::Bitmap(key) => (key, user.offset()),
        Wall::Packed(wall) => return wall.plan_add(keyspace, user, guard),
    };
    if bitmap::get(key.bytes(), offset) {
        return Ok(None);
    }
    check_growth(keyspace, guard, &key, offset, Given::UserId)?;
    Ok(Some(key.plan(Change::SetBit { offset: offset.0, on: true, expire_at: None, min_size: None })))
}

/// Plans to raise the member's score to `score`. Like `ZADD GT`, it never lowers a score.
fn plan_rank<'c>(keyspace: &Keyspace<'c>, rank: &RankClause<'c>, score: u64) -> Result<Option<Write<'c>>> {
    let key = keyspace.open(rank.key, Kind::SortedSet, Mode::Write)?;
    let old = key.score(rank.member);
    let is_higher = old.is_none_or(|old| score as f64 > old);
    Ok(is_higher.then(|| key.plan(Change::ZAdd { member: rank.member, score, old })))
}
