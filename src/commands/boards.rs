//! `WALL` and `RANK`: what a check-in or a make-up writes beside the timeline.

use sign_core::formats::bitmap;
use sign_core::keys::DatedName;
use sign_core::timeline::{Timeline, Unit};
use sign_core::{UserId, number};

use super::guarding::check_growth;
use super::packed_wall::{ContainerEdit, Wall};
use super::signing::Signing;
use crate::error::{Quoted, Result, error};
use crate::host::{Arg, Change, Keyspace, Kind, Mode, Write, require_distinct};
use crate::messages::advice::Given;
use crate::request::{Call, CallClock, Clause, Guard, Range, SigningRequest, whole_number};

/// `[WALL key id] [RANK key member [BYCOUNT <range>]]`
pub struct Boards<'a> {
    wall: Option<WallClause<'a>>,
    rank: Option<RankClause<'a>>,
    /// With `BYCOUNT`, the days that make the score.
    counted: Option<Range>,
}

struct WallClause<'a> {
    key: Arg<'a>,
    user: UserId,
}

impl<'a> WallClause<'a> {
    fn parse(key: Arg<'a>, id: Arg) -> Result<Self> {
        Ok(Self { key, user: UserId(whole_number("the WALL id", id, 0..=number::MAX)?) })
    }
}

struct RankClause<'a> {
    key: Arg<'a>,
    member: Arg<'a>,
}

impl<'a> Boards<'a> {
    /// Reads the clauses, for a call whose day is given in `unit`. It also sees that the call's keys differ.
    #[inline(always)]
    pub fn parse(call: &Call<'a>, clock: &CallClock, unit: Unit) -> Result<Self> {
        if call.has(Clause::ByCount) && !call.has(Clause::Rank) {
            return Err(error!("syntax error: BYCOUNT has no effect without RANK; leave it out"));
        }
        let counted = Range::parse_for_count(call, clock)?;
        if counted.and_then(Range::unit).is_some_and(|range_unit| range_unit != unit) {
            return Err(error!("the day and the range of BYCOUNT must be all dates or all offsets"));
        }
        require_distinct([
            Some(call.key()),
            call.arg(Clause::Wall),
            call.arg(Clause::Rank),
            call.arg(Clause::Ledger),
        ])?;
        Ok(Self {
            wall: call.pair(Clause::Wall).map(|(key, id)| WallClause::parse(key, id)).transpose()?,
            rank: call.pair(Clause::Rank).map(|(key, member)| RankClause { key, member }),
            counted,
        })
    }

    /// Refuses a wall that is named for a later day than the one signed, by more than `allowed_days`. An earlier one
    /// may be the first day of a week or a campaign.
    pub fn check_wall_date(&self, signing: &SigningRequest, allowed_days: i64) -> Result<()> {
        if let Some(wall) = &self.wall
            && let Some(day) = signing.date()
            && DatedName::from_suffix(wall.key.bytes())
                .is_some_and(|name| name.is_later_than(day, allowed_days))
        {
            return Err(error!(
                "the WALL {} is named for a later date than {day}, the day that is signed; give that day's wall, \
                 or if this one is meant, write it with SIGN.ADD",
                Quoted(wall.key.bytes())
            ));
        }
        Ok(())
    }

    /// The user's score on the leaderboard once the day is signed, which then is in a run of `streak`.
    #[inline(always)]
    pub fn score(&self, signing: &Signing, timeline: &mut Timeline<Keyspace>, streak: u64) -> Result<u64> {
        let Some(range) = self.counted else { return Ok(streak) };
        let span = signing.timeline.span(range)?;
        Ok(timeline.count(span)? + u64::from(signing.is_new() && span.contains(signing.day)))
    }

    /// Whichever of the writes to the timeline, the wall and the leaderboard are still missing.
    #[inline(always)]
    pub fn plan(
        self,
        signing: Signing<'_, 'a>,
        guard: Guard,
        score: u64,
        edit: &'a mut ContainerEdit,
    ) -> Result<[Option<Write<'a>>; 3]> {
        let keyspace = signing.timeline.keyspace;
        let on_timeline = match self.wall {
            // The watermark is then one of user IDs, and would let any offset into the timeline.
            Some(_) => signing.plan(Guard { watermark: None, ..guard }, Given::DayOffset)?,
            None => signing.plan(guard, Given::Offset)?,
        };
        let on_wall = match self.wall {
            Some(wall) => plan_wall(keyspace, wall, guard, edit)?,
            None => None,
        };
        let on_board = match self.rank {
            Some(rank) => plan_rank(keyspace, rank, score)?,
            None => None,
        };
        Ok([on_timeline, on_wall, on_board])
    }
}

#[inline(always)]
fn plan_wall<'c>(
    keyspace: &Keyspace<'c>,
    wall: WallClause<'c>,
    guard: Guard,
    edit: &'c mut ContainerEdit,
) -> Result<Option<Write<'c>>> {
    let user = wall.user;
    // The learned watermark would pass every test, and fail only once IDs outgrow the slack.
    if guard.watermark.is_none() && guard.settings.guard_rules.first_match(wall.key.bytes()).is_none() {
        return Err(error!(
            "WALL needs WATERMARK with the highest ID or its counter, or a rule in sign.guard-rules that matches {}",
            Quoted(wall.key.bytes())
        ));
    }
    let (key, offset) = match Wall::open(keyspace, wall.key, Mode::Write)? {
        Wall::Bitmap(key) => (key, user.offset()),
        Wall::Packed(wall) => return wall.plan_add(keyspace, user, guard, edit),
    };
    if bitmap::get(key.bytes(), offset) {
        return Ok(None);
    }
    check_growth(keyspace, guard, &key, offset, Given::UserId)?;
    Ok(Some(key.plan(Change::Bit { offset, on: true, expire_at: None, whole_size: None })))
}

/// A score is never lowered.
#[inline(always)]
fn plan_rank<'c>(keyspace: &Keyspace<'c>, rank: RankClause<'c>, score: u64) -> Result<Option<Write<'c>>> {
    let key = keyspace.open(rank.key, Kind::SortedSet, Mode::Write)?;
    let old = key.score(rank.member);
    let is_higher = old.is_none_or(|old| score as f64 > old);
    Ok(is_higher.then(|| key.plan(Change::Score { member: rank.member, score, old })))
}
