//! `SIGN.CHECKIN`: signs a day, and updates the day's wall, a leaderboard and the ledger with its rewards. It writes
//! all of them or none.

use sign_core::calendar::{Date, Day};
use sign_core::grammar::Clause;
use sign_core::habit::Freezes;
use sign_core::timeline::Unit;

use crate::commands::expiry::ExpiryRequest;
use crate::error::Result;
use crate::host::{Keyspace, Reply};
use crate::request::{Boards, Calendar, Call, Recalled, Role, SigningRequest, latest_date};
use crate::store::boards;
use crate::store::durability::require_outlasting;
use crate::store::history::{History, Reads, Timeline};
use crate::store::ledger::{self, Granted, Ledger, Replayed};
use crate::store::signing::Signing;
use crate::store::timeline::show_day;

struct CheckinRequest<'a> {
    signing: SigningRequest<'a>,
    boards: Boards<'a>,
    may_be_future: bool,
    expiry: Option<ExpiryRequest<'a>>,
}

impl<'a> CheckinRequest<'a> {
    fn parse(call: &Call<'a>, recalled: &'a Recalled) -> Result<Self> {
        let calendar = Calendar::parse(call, recalled)?;
        let day = calendar.clock.day(call.parts.day)?;
        let boards = Boards::parse(call, &calendar.clock, Unit::of(day))?;
        let signing = SigningRequest::parse(call, &calendar, day)?;
        // Allow a wall for the next day, since walls may be named by a time zone that is ahead of the user's.
        boards.check_wall_date(&signing, 1)?;
        let expiry = ExpiryRequest::parse(call, day, calendar.clock)?;
        Ok(Self { signing, boards, may_be_future: call.has(Clause::Future), expiry })
    }
}

/// `SIGN.CHECKIN key [day] [EXPIRY] [WALL key id] [RANK key member [BYCOUNT <range>]] [WATERMARK w] [EX seconds] [FUTURE]
/// <calendar> <rules>`
pub fn checkin(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let (mut ledger, recalled) = ledger::open(call, &keyspace, Role::ChecksIn)?;
    let request = CheckinRequest::parse(call, &recalled)?;

    let signing = Signing::open(&keyspace, &request.signing)?;
    let rules = request.signing.timeline.rules.rules;
    if let Some(ledger) = ledger.as_ref().filter(|_| rules.rewards.is_some() || rules.supply.is_some()) {
        require_outlasting(ledger.hash(), &signing, call.settings)?;
    }
    // Reading other periods can fail, for example on an ACL. So the answer is computed before anything is written.
    let (reply, score) = answer(call, &request, &signing, ledger.as_mut())?;

    let [on_timeline, on_wall, on_board] =
        boards::plan(&request.boards, signing, request.signing.guard, score)?;
    let on_ledger = ledger.and_then(Ledger::plan);
    keyspace.commit([on_timeline, on_wall, on_board, on_ledger])?;
    Ok(reply)
}

/// Works out the reply and the score for the leaderboard, and records the check-in in `ledger`.
fn answer(
    call: &Call,
    request: &CheckinRequest,
    signing: &Signing,
    ledger: Option<&mut Ledger>,
) -> Result<(Reply, u64)> {
    let (key, signed_value) = (&signing.timeline, request.expiry.as_ref().map(|_| signing.signed_value()));
    let history = History::open(key, Reads::AnyDay)?;
    let mut timeline = history.timeline();
    let mut recorded = match ledger {
        Some(ledger) => {
            Some((ledger.check_in(signing, &history, &mut timeline, request.may_be_future)?, ledger))
        }
        None => None,
    };
    let run = timeline.run_through(signing.day, || latest_date(call.lock))?;
    let score = boards::score(&request.boards, signing, &mut timeline, run.count)?;

    let mut fields = Vec::with_capacity(8);
    let day = show_day(key.days.day(signing.day));
    fields.extend([("added", signing.is_new().into()), ("day", day), ("streak", run.count.into())]);
    if let Some((replayed, ledger)) = &mut recorded {
        let granted = ledger.grant(
            &history,
            &mut timeline,
            replayed,
            signing.date(),
            signing.is_new().then_some(run),
        )?;
        fields.push(("freezes", Reply::Int(replayed.stock.into())));
        fields.extend(granted.into_iter().flat_map(Granted::fields));
    }
    if let Some((expiry, value)) = request.expiry.as_ref().zip(signed_value.as_ref()) {
        timeline.signed.replace_value(value);
        fields.extend(expiry_fields(
            call,
            expiry,
            signing,
            &mut timeline,
            recorded.map(|(replayed, _)| replayed),
        )?);
    }
    Ok((Reply::Map(fields), score))
}

/// The fields of `EXPIRY`. After a late check-in they are still about the current streak, in the user's current zone.
fn expiry_fields(
    call: &Call,
    expiry: &ExpiryRequest,
    signing: &Signing,
    timeline: &mut Timeline,
    replayed: Option<Replayed>,
) -> Result<[(&'static str, Reply); 2]> {
    let Some(Replayed { freezes, habit, .. }) = replayed else {
        return expiry.fields(timeline, signing.day, Freezes::NONE);
    };
    let latest = signing.date().max(habit.latest_check_in.unwrap_or(Date::MIN));
    let day = signing.timeline.days.position_anywhere(Day::Date(latest));
    let moved = habit.travels.zone.as_ref().map(|zone| expiry.in_zone(call, zone)).transpose()?;
    moved.as_ref().unwrap_or(expiry).fields(timeline, day, freezes.unwrap_or(Freezes::NONE))
}
