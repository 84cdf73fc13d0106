//! `SIGN.FREEZE`: gives a user streak freezes, or takes them back.

use sign_core::calendar::{Date, Day};
use sign_core::formats::ledger::{Field, Freezes, Gift};
use sign_core::grammar::Clause;
use sign_core::number;
use sign_core::timeline::Unit;

use crate::error::{Quoted, Result, error};
use crate::host::{Keyspace, Mode, Reply, require_distinct};
use crate::request::{Calendar, Call, RuleUse, TimelineRequest};
use crate::store::durability::require_lasting;
use crate::store::history::{History, Reads};
use crate::store::ledger::Ledger;
use crate::store::timeline::TimelineKey;

struct FreezeRequest<'a> {
    timeline: TimelineRequest<'a>,
    /// The user's today, and the first day that the new freezes can cover.
    day: Date,
    /// The number of freezes to add. It is negative for a refund.
    wanted: i64,
    most: u16,
    token: Option<&'a [u8]>,
}

impl<'a> FreezeRequest<'a> {
    fn parse(call: &Call<'a>) -> Result<Self> {
        let wanted = number::signed(call.args[2].bytes()).ok_or_else(|| {
            let text = Quoted(call.args[2].bytes());
            error!("n must be a whole number of freezes, such as 2, or -1 to take one back, not {text}")
        })?;
        if call.has(Clause::Per) {
            return Err(error!(
                "SIGN.FREEZE is not supported with PER, as a freeze covers a day; use GAP to forgive a week or month"
            ));
        }
        require_distinct([Some(call.key()), call.arg(Clause::Ledger)])?;
        let calendar = Calendar::parse(call)?;
        let day = calendar.clock.date(call.parts.day, "a freeze")?;
        calendar.clock.refuse_future(day, "give the day of the gift")?;
        let most = call.number(Clause::Max, 0..=Freezes::MAX_STOCK.into())?;
        Ok(Self {
            timeline: TimelineRequest::parse(call, &calendar, Unit::Dates, RuleUse::Applied)?,
            day,
            wanted,
            most: most.map_or(Freezes::MAX_STOCK, |most| most as u16),
            token: call.token()?,
        })
    }
}

/// `SIGN.FREEZE key n [day] [MAX m] [TOKEN token] <calendar> <rules>`
pub fn freeze(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = FreezeRequest::parse(call)?;

    let key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    let mut ledger = Ledger::open_required(&key)?;
    require_lasting(&ledger.hash, &key.key, call.settings)?;
    let (mut freezes, is_newly_settled) = settle(key, &ledger, request.day)?;

    let added_before = request.token.map_or(Ok(None), |token| ledger.added_by(token))?;
    let added = if added_before.is_some() { 0 } else { freezes.add(request.wanted, request.most) };
    if is_newly_settled || added != 0 {
        ledger.set(Field::Freezes, &freezes.record());
    }
    // Record the token even if the stock was full. Otherwise a retry could add freezes once there is room.
    if let (Some(token), None) = (request.token, added_before) {
        ledger.set(Field::Gift, &Gift { added, token }.record());
    }
    let write = ledger.plan();
    keyspace.commit([write])?;

    let added = Reply::Int(added_before.unwrap_or(added));
    Ok(Reply::Map(vec![("added", added), ("freezes", Reply::Int(freezes.stock().into()))]))
}

/// Spends freezes on the missed days before `day`. Returns the resulting freezes, and whether they differ from the
/// stored ones. It takes the timeline's key by value, because that key must be closed before the commit.
fn settle(key: TimelineKey, ledger: &Ledger, day: Date) -> Result<(Freezes, bool)> {
    let day = key.days.position(Day::Date(day))?;
    let history = History::open(&key, Reads::AnyDay)?;
    let mut timeline = history.timeline();
    let is_new = ledger.settle(&mut timeline, day)?.is_some();
    Ok((timeline.excuses.freezes, is_new))
}
