//! `WALL` and `RANK`: the keys that a check-in or a make-up writes besides the timeline.

use sign_core::grammar::Clause;
use sign_core::keys::DatedName;
use sign_core::timeline::Unit;
use sign_core::{UserId, number};

use super::call::{Call, whole_number};
use super::clock::CallClock;
use super::range::Range;
use super::signing::SigningRequest;
use crate::error::{Quoted, Result, error};
use crate::host::{Arg, require_distinct};

/// `[WALL key id] [RANK key member [BYCOUNT <range>]]`
pub struct Boards<'a> {
    /// `WALL`.
    pub wall: Option<WallClause<'a>>,
    /// `RANK`.
    pub rank: Option<RankClause<'a>>,
    /// With `BYCOUNT`, the range whose signed days are the score. Otherwise the score is the streak.
    pub counted: Option<Range>,
}

/// `WALL key id`
pub struct WallClause<'a> {
    pub key: Arg<'a>,
    pub user: UserId,
}

impl<'a> WallClause<'a> {
    fn parse(key: Arg<'a>, id: Arg) -> Result<Self> {
        Ok(Self { key, user: UserId(whole_number("the WALL id", id, 0..=number::MAX)?) })
    }
}

/// `RANK key member`
pub struct RankClause<'a> {
    pub key: Arg<'a>,
    pub member: Arg<'a>,
}

impl<'a> Boards<'a> {
    /// Parses the clauses, for a call whose day is given in `unit`. Also refuses a call that names one key for two
    /// purposes.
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

    /// Refuses a wall whose name ends in a date more than `allowed_days` after the signed day. An earlier date is
    /// accepted, since a wall for a week or a campaign may be named for its first day.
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
}
