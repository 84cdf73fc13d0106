//! `SIGN.FREEZE`: gives a user streak freezes, or takes them back.

use sign_core::calendar::Day;
use sign_core::grammar::Clause;
use sign_core::habit::{Fingerprint, Gift};
use sign_core::number;
use sign_core::timeline::Unit;

use crate::error::{Error, Quoted, Result, error};
use crate::host::{Keyspace, Mode, Reply};
use crate::request::{Calendar, Call, Recalled, Role, TimelineRequest};
use crate::store::durability::require_lasting;
use crate::store::history::{History, Reads};
use crate::store::ledger::{self, Granted};
use crate::store::timeline::TimelineKey;

struct FreezeRequest<'a> {
    timeline: TimelineRequest<'a>,
    gift: Gift,
}

impl<'a> FreezeRequest<'a> {
    fn parse(call: &Call<'a>, recalled: &'a Recalled) -> Result<Self> {
        let count = number::signed(call.args[2].bytes()).ok_or_else(|| {
            let text = Quoted(call.args[2].bytes());
            error!("n must be a whole number of freezes, such as 2, or -1 to take one back, not {text}")
        })?;
        let calendar = Calendar::parse(call, recalled)?;
        let day = calendar.clock.date(call.parts.day, "a freeze")?;
        calendar.clock.refuse_future(day, "give the day of the gift")?;
        let most =
            call.number(Clause::Max, 0..=Gift::MAX_STOCK.into())?.map_or(Gift::MAX_STOCK, |most| most as u16);
        let token = call.token()?.map(|token| Fingerprint::of(token.iter().copied()));
        if call.value(Clause::Per).is_some_and(|unit| !unit.eq_ignore_ascii_case(b"DAY")) {
            return Err(no_freezes_with_goal());
        }
        let timeline = TimelineRequest::parse(call, &calendar, Unit::Dates)?;
        if timeline.rules.rules.goal.is_some() {
            return Err(no_freezes_with_goal());
        }
        Ok(Self { timeline, gift: Gift { count, most, day, token } })
    }
}

fn no_freezes_with_goal() -> Error {
    error!(
        "SIGN.FREEZE is not supported with PER, as a freeze covers a day; use GAP to forgive a week or month"
    )
}

/// `SIGN.FREEZE key n [day] [MAX m] [TOKEN token] <calendar> <rules>`
pub fn freeze(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let (mut ledger, recalled) = ledger::open_required(call, &keyspace, Role::Gives)?;
    let FreezeRequest { timeline: request, gift } = FreezeRequest::parse(call, &recalled)?;

    // The timeline's key is only read, and must be closed before the commit.
    let reply = {
        let key = TimelineKey::open(&keyspace, &request, Mode::Read)?;
        require_lasting(ledger.hash(), &key.key, call.settings)?;
        key.days.position(Day::Date(gift.day))?;
        let history = History::open(&key, Reads::AnyDay)?;
        let mut timeline = history.timeline();
        let (added, mut replayed) = ledger.give(&key, &mut timeline, gift)?;
        let granted = ledger.grant(&history, &mut timeline, &mut replayed, gift.day, None)?;
        let mut reply = vec![("added", Reply::Int(added)), ("freezes", Reply::Int(replayed.stock.into()))];
        reply.extend(granted.into_iter().flat_map(Granted::fields));
        reply
    };

    let write = ledger.plan();
    keyspace.commit([write])?;
    Ok(Reply::Map(reply))
}
