//! `SIGN.CHECKIN`: signs a day, and updates the day's wall, a leaderboard and the ledger. It writes all of them or
//! none.

use sign_core::grammar::Clause;
use sign_core::timeline::Unit;

use crate::error::Result;
use crate::host::{Keyspace, Reply};
use crate::request::{Boards, Calendar, Call, Recalled, Role, SigningRequest, latest_date};
use crate::store::boards;
use crate::store::history::{History, Reads};
use crate::store::ledger::{self, Ledger};
use crate::store::signing::Signing;
use crate::store::timeline::show_day;

struct CheckinRequest<'a> {
    signing: SigningRequest<'a>,
    boards: Boards<'a>,
    may_be_future: bool,
}

impl<'a> CheckinRequest<'a> {
    fn parse(call: &Call<'a>, recalled: &'a Recalled) -> Result<Self> {
        let calendar = Calendar::parse(call, recalled)?;
        let day = calendar.clock.day(call.parts.day)?;
        let boards = Boards::parse(call, &calendar.clock, Unit::of(day))?;
        let signing = SigningRequest::parse(call, &calendar, day)?;
        // Allow a wall for the next day, since walls may be named by a time zone that is ahead of the user's.
        boards.check_wall_date(&signing, 1)?;
        Ok(Self { signing, boards, may_be_future: call.has(Clause::Future) })
    }
}

/// `SIGN.CHECKIN key [day] [WALL key id] [RANK key member [BYCOUNT <range>]] [WATERMARK w] [EX seconds] [FUTURE]
/// <calendar> <rules>`
pub fn checkin(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let (mut ledger, recalled) = ledger::open(call, &keyspace, Role::ChecksIn)?;
    let CheckinRequest { signing: request, boards, may_be_future } = CheckinRequest::parse(call, &recalled)?;

    let signing = Signing::open(&keyspace, &request)?;

    // Reading other periods can fail, for example on an ACL. So the answer is computed before anything is written.
    let day = show_day(signing.timeline.days.day(signing.day));
    let mut reply = vec![("added", signing.is_new().into()), ("day", day)];
    let score = {
        let history = History::open(&signing.timeline, Reads::AnyDay)?;
        let mut timeline = history.timeline();
        let replayed = match &mut ledger {
            Some(ledger) => Some(ledger.check_in(&signing, &history, &mut timeline, may_be_future)?),
            None => None,
        };
        let streak = timeline.run_through(signing.day, || latest_date(call.lock))?;
        reply.push(("streak", streak.into()));
        reply.extend(replayed.map(|replayed| ("freezes", Reply::Int(replayed.stock.into()))));
        boards::score(&boards, &signing, &mut timeline, streak)?
    };

    let [on_timeline, on_wall, on_board] = boards::plan(boards, signing, request.guard, score)?;
    let on_ledger = ledger.and_then(Ledger::plan);
    keyspace.commit([on_timeline, on_wall, on_board, on_ledger])?;

    Ok(Reply::Map(reply))
}
