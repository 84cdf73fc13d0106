//! `SIGN.CHECKIN`: the timeline, the day's wall and a leaderboard, all or none.

use sign_core::formats::bitmap;
use sign_core::{UserId, number};

use super::guarding::check_growth;
use super::history::{History, Reads};
use super::signing::Signing;
use super::timeline_key::open_bitmap;
use crate::error::advice::Given;
use crate::error::{Quoted, Result, error};
use crate::host::{Arg, Change, Keyspace, Kind, Mode, Reply, Write, require_distinct};
use crate::request::{Calendar, Call, Clause, Guard, RuleUse, SigningRequest, latest_date, whole_number};

struct CheckinRequest<'a> {
    signing: SigningRequest<'a>,
    wall: Option<Wall<'a>>,
    rank: Option<Rank<'a>>,
}

struct Wall<'a> {
    key: Arg<'a>,
    /// A bad ID is reported only after the timeline's errors, as programs may rely on their codes coming first.
    user: Result<UserId>,
}

struct Rank<'a> {
    key: Arg<'a>,
    member: Arg<'a>,
    by_count: bool,
}

impl<'a> CheckinRequest<'a> {
    fn parse(call: &Call<'a>) -> Result<Self> {
        let by_count = call.has(Clause::ByCount);
        if by_count && !call.has(Clause::Rank) {
            return Err(error!("syntax error: BYCOUNT has no effect without RANK; leave it out"));
        }
        require_distinct([Some(call.key()), call.arg(Clause::Wall), call.arg(Clause::Rank)])?;
        let calendar = Calendar::parse(call)?;
        let user = |id| whole_number("the WALL id", id, 0..=number::MAX).map(UserId);
        let day = calendar.clock.day(call.parts.day)?;
        Ok(Self {
            signing: SigningRequest::parse(call, &calendar, day, RuleUse::Applied)?,
            wall: call.pair(Clause::Wall).map(|(key, id)| Wall { key, user: user(id) }),
            rank: call.pair(Clause::Rank).map(|(key, member)| Rank { key, member, by_count }),
        })
    }
}

/// `SIGN.CHECKIN key [day] [WALL key id] [RANK key member [BYCOUNT]] [WATERMARK w] [EX seconds] [FUTURE] <calendar>
/// <rules>`
pub fn checkin(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let CheckinRequest { signing: request, wall, rank } = CheckinRequest::parse(call)?;

    let signing = Signing::open(&keyspace, &request)?;

    // Other periods can refuse, so the answer is worked out before the write.
    let (added, day) = (signing.is_new(), signing.timeline.show(Some(signing.day)));
    let (streak, score) = streak_and_score(&signing, rank.as_ref())?;

    let on_timeline = match wall {
        // The watermark is then one of user IDs, and would let any offset into the timeline.
        Some(_) => signing.plan(Guard { watermark: None, ..request.guard }, Given::DayOffset)?,
        None => signing.plan(request.guard, Given::Offset)?,
    };
    let on_wall = wall.map_or(Ok(None), |wall| plan_wall(&keyspace, wall, request.guard))?;
    let on_board = rank.map_or(Ok(None), |rank| plan_rank(&keyspace, rank, score))?;
    keyspace.commit([on_timeline, on_wall, on_board])?;

    Ok(Reply::Map(vec![("added", added.into()), ("day", day), ("streak", streak.into())]))
}

/// The whole run that contains the day, and the user's score on the leaderboard, once the day is signed.
fn streak_and_score(signing: &Signing, rank: Option<&Rank>) -> Result<(u64, u64)> {
    let history = History::open(&signing.timeline, Reads::AnyDay)?;
    let mut timeline = history.timeline();
    let streak = timeline.run_through(signing.day, || latest_date(signing.timeline.key.lock()))?;
    if rank.is_some_and(|rank| rank.by_count) {
        return Ok((streak, timeline.count(signing.timeline.days.span())? + u64::from(signing.is_new())));
    }
    Ok((streak, streak))
}

fn plan_wall<'c>(keyspace: &Keyspace<'c>, wall: Wall<'c>, guard: Guard) -> Result<Option<Write<'c>>> {
    let offset = wall.user?.offset();
    // The learned watermark would pass every test, and fail only once IDs outgrow the slack.
    if guard.watermark.is_none() && guard.settings.guard_rules.first_match(wall.key.bytes()).is_none() {
        return Err(error!(
            "WALL needs WATERMARK with the highest ID or its counter, or a rule in sign.guard-rules that matches {}",
            Quoted(wall.key.bytes())
        ));
    }
    let key = open_bitmap(keyspace, wall.key, Mode::Write)?;
    if bitmap::get(key.bytes(), offset) {
        return Ok(None);
    }
    check_growth(keyspace, guard, &key, offset, Given::UserId)?;
    Ok(Some(key.plan(Change::Bit { offset, on: true, expire_at: None, whole_size: None })))
}

/// A score is never lowered.
fn plan_rank<'c>(keyspace: &Keyspace<'c>, rank: Rank<'c>, score: u64) -> Result<Option<Write<'c>>> {
    let key = keyspace.open(rank.key, Kind::SortedSet, Mode::Write)?;
    let old = key.score(rank.member);
    let is_higher = old.is_none_or(|old| score as f64 > old);
    Ok(is_higher.then(|| key.plan(Change::Score { member: rank.member, score, old })))
}
