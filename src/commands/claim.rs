//! `SIGN.CLAIM`: rewards that pay once for each streak.

use sign_core::calendar::{AskedDay, Date, Day};
use sign_core::formats::claim::{self, Counted, Grant};
use sign_core::number;
use sign_core::timeline::{Goal, Per};

use super::history::{History, Reads};
use super::timeline_key::{TimelineKey, key_days};
use crate::error::{Error, Quoted, Result, error};
use crate::host::{Arg, Change, Key, Keyspace, Kind, Mode, Reply, Text, require_distinct};
use crate::request::{Call, Clause, DayRequest, RuleUse, TimelineRequest, whole_number};

const MAX_TOKEN_BYTES: usize = 256;

const TOO_SHORT: Reply = Reply::Nil;
const PAID_BEFORE: Reply = Reply::Int(0);
const GRANTED: Reply = Reply::Int(1);
const RETRIED: Reply = Reply::Int(2);

struct ClaimRequest<'a> {
    timeline: TimelineRequest<'a>,
    claims: Arg<'a>,
    /// The length of the streak that earns the reward.
    milestone: u64,
    day: AskedDay,
    token: Option<&'a [u8]>,
    once: bool,
}

impl<'a> ClaimRequest<'a> {
    fn parse(call: &Call<'a>) -> Result<Self> {
        let (claims, milestone) = (call.args[2], whole_number("n", call.args[3], 1..=number::MAX)?);
        let token = call.value(Clause::Token);
        if token.is_some_and(|token| !(1..=MAX_TOKEN_BYTES).contains(&token.len())) {
            return Err(error!(
                "TOKEN must have 1 to {MAX_TOKEN_BYTES} bytes; use a new UUID for each request"
            ));
        }
        require_distinct([Some(call.key()), Some(claims)])?;
        let DayRequest { timeline, day } = DayRequest::parse(call, RuleUse::Applied)?;
        if day.date().is_none() {
            return Err(error!(
                "a claim needs a date, since offsets repeat in every period; give one, or TODAY"
            ));
        }
        Ok(Self { timeline, claims, milestone, day, token, once: call.has(Clause::Once) })
    }

    fn counted(&self) -> Counted {
        match self.timeline.rules.runs.goal.map(Goal::per) {
            None => Counted::Days,
            Some(Per::Week(_)) => Counted::Weeks,
            Some(Per::Month) => Counted::Months,
        }
    }
}

enum Verdict {
    TooShort,
    PaidBefore,
    /// With the date to record.
    Earned(Date),
}

/// `SIGN.CLAIM key claims n [day] [TOKEN token] [ONCE] <calendar> <rules>`
pub fn claim(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = ClaimRequest::parse(call)?;

    let days = key_days(&keyspace, &request.timeline)?;
    // Declared before the keys, because the write will borrow them.
    let (field, record);
    field = Text::new(claim::field(days.row(), request.counted(), request.milestone).as_bytes());
    let timeline = TimelineKey::open_as(&keyspace, &request.timeline, days, Mode::Read)?;
    let claims = keyspace.open(request.claims, Kind::Hash, Mode::Write)?;
    let stored = claims.field(field.arg());
    let last_grant = match &stored {
        Some(stored) => {
            Some(Grant::parse(stored.arg().bytes()).ok_or_else(|| foreign_field(&claims, field.arg()))?)
        }
        None => None,
    };

    if request.token.is_some() && last_grant.is_some_and(|grant| grant.token == request.token) {
        return Ok(RETRIED);
    }
    let date = match judge(timeline, &request, last_grant)? {
        Verdict::TooShort => return Ok(TOO_SHORT),
        Verdict::PaidBefore => return Ok(PAID_BEFORE),
        Verdict::Earned(date) => date,
    };

    record = Text::new(&Grant { date, token: request.token }.record());
    let write = claims.plan(Change::Field { field: field.arg(), value: record.arg() });
    keyspace.commit([Some(write)])?;
    Ok(GRANTED)
}

/// Takes the timeline's key, which must be closed before a commit.
fn judge(key: TimelineKey, request: &ClaimRequest, last_grant: Option<Grant>) -> Result<Verdict> {
    let day = key.position(request.day)?;
    let history = History::open(&key, Reads::AnyDay)?;
    let mut timeline = history.timeline();
    let streak = timeline.streak(day)?;
    let last_day = streak.days.last().filter(|_| streak.days.count >= request.milestone);
    let Some(Day::Date(date)) = last_day.map(|day| key.days.day(day)) else { return Ok(Verdict::TooShort) };
    match last_grant {
        Some(grant) if request.once || !timeline.began_after(streak, grant.date)? => Ok(Verdict::PaidBefore),
        _ => Ok(Verdict::Earned(date)),
    }
}

fn foreign_field(claims: &Key, field: Arg) -> Error {
    let (field, claims) = (Quoted(field.bytes()), Quoted(claims.name()));
    error!("field {field} of {claims} is not the record of a grant; keep claims in a Hash of their own")
}
