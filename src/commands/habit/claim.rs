//! `SIGN.CLAIM`: grants a reward, and records the grant in a Hash so that it is never paid twice.

use sign_core::calendar::{Date, Day};
use sign_core::formats::claim::{self, Counted, Grant, RangeGrant, RecurringGrant};
use sign_core::grammar::Clause;
use sign_core::number;
use sign_core::timeline::{Goal, Per, Position, Streak, Timeline, Unit};

use crate::config::Settings;
use crate::error::{Error, Quoted, Result, error};
use crate::host::{Arg, Change, Key, Keyspace, Kind, Mode, Reply, Text, require_distinct};
use crate::request::{Calendar, Call, Range, RuleUse, TimelineRequest, whole_number};
use crate::store::durability::require_lasting;
use crate::store::history::{History, Reads};
use crate::store::ledger::{Asked, Ledger};
use crate::store::timeline::{TimelineKey, key_days};
use crate::store::wall::refuse_packed_wall;

const MAX_NAME_BYTES: usize = 64;

const TOO_SHORT: Reply = Reply::Nil;
const PAID_BEFORE: Reply = Reply::Int(0);
const GRANTED: Reply = Reply::Int(1);
const RETRIED: Reply = Reply::Int(2);

/// How often a reward is paid.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Recurrence {
    EachStreak,
    Once,
    EachMultiple,
    /// `BYCOUNT`: once for the signed days between these dates, and again for a later range.
    EachRange(Date, Date),
}

struct ClaimRequest<'a> {
    timeline: TimelineRequest<'a>,
    claims: Arg<'a>,
    /// The length of the streak, or the number of days, that earns the reward.
    milestone: u64,
    day: Date,
    token: Option<&'a [u8]>,
    recurrence: Recurrence,
    name: Option<&'a [u8]>,
    settings: &'a Settings,
}

impl<'a> ClaimRequest<'a> {
    fn parse(call: &Call<'a>) -> Result<Self> {
        let (claims, milestone) = (call.args[2], whole_number("n", call.args[3], 1..=number::MAX)?);
        let (token, name) = (call.token()?, call.value(Clause::As));
        if name.is_some_and(|name| !(1..=MAX_NAME_BYTES).contains(&name.len())) {
            return Err(error!("the name after AS must have 1 to {MAX_NAME_BYTES} bytes, as in AS weekly"));
        }
        require_distinct([Some(call.key()), Some(claims)])?;
        let calendar = Calendar::parse(call)?;
        let (day, recurrence) =
            (calendar.clock.date(call.parts.day, "a claim")?, parse_recurrence(call, &calendar)?);
        // `BYCOUNT` counts signed days, which no rule affects.
        let rule_use = if call.has(Clause::ByCount) { RuleUse::Ignored } else { RuleUse::Applied };
        let timeline = TimelineRequest::parse(call, &calendar, Unit::Dates, rule_use)?;
        Ok(Self { timeline, claims, milestone, day, token, recurrence, name, settings: call.settings })
    }

    fn counted(&self) -> Counted {
        match self.timeline.rules.runs.goal.map(Goal::per) {
            None => Counted::Days,
            Some(Per::Week(_)) => Counted::Weeks,
            Some(Per::Month) => Counted::Months,
        }
    }

    fn kind(&self) -> claim::Kind {
        match self.recurrence {
            Recurrence::EachStreak | Recurrence::Once => claim::Kind::Streak,
            Recurrence::EachMultiple => claim::Kind::Every,
            Recurrence::EachRange(..) => claim::Kind::ByCount,
        }
    }

    fn is_retry_of(&self, last_token: Option<&[u8]>) -> bool {
        self.token.is_some() && self.token == last_token
    }
}

fn parse_recurrence(call: &Call, calendar: &Calendar) -> Result<Recurrence> {
    match (call.has(Clause::Once), call.has(Clause::Every), Range::parse_for_count(call, &calendar.clock)?) {
        (false, false, None) => Ok(Recurrence::EachStreak),
        (true, false, None) => Ok(Recurrence::Once),
        (false, true, None) => Ok(Recurrence::EachMultiple),
        (false, false, Some(range)) => match range.dates() {
            Some((first, last)) => Ok(Recurrence::EachRange(first, last)),
            None => {
                Err(error!("BYCOUNT needs both FROM and TO, as dates: BYCOUNT FROM 2026-06-01 TO 2026-06-30"))
            }
        },
        _ => Err(error!("syntax error: ONCE, EVERY and BYCOUNT are three kinds of reward; keep one")),
    }
}

enum Verdict {
    Retried,
    TooShort,
    PaidBefore,
    /// The reward is granted. This is the record to store in the claims Hash.
    Earned(Vec<u8>),
}

/// `SIGN.CLAIM key claims n [day] [ONCE | EVERY | BYCOUNT <range>] [AS name] [TOKEN token] <calendar> <rules>`
pub fn claim(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let request = ClaimRequest::parse(call)?;

    let days = key_days(&keyspace, &request.timeline)?;
    let milestone_field = claim::field(days.row(), request.counted(), request.milestone);
    let field = Text::new(&request.kind().field(milestone_field, request.name));
    let timeline = TimelineKey::open_as(&keyspace, &request.timeline, days, Mode::Read)?;
    let claims = keyspace.open(request.claims, Kind::Hash, Mode::Write)?;
    refuse_packed_wall(&claims)?;
    require_lasting(&claims, &timeline.key, call.settings)?;

    let record = match decide(timeline, &request, &claims, field.arg())? {
        Verdict::Retried => return Ok(RETRIED),
        Verdict::TooShort => return Ok(TOO_SHORT),
        Verdict::PaidBefore => return Ok(PAID_BEFORE),
        Verdict::Earned(record) => Text::new(&record),
    };

    let write = claims.plan(Change::HSet(vec![[field, record]]));
    keyspace.commit([Some(write)])?;
    Ok(GRANTED)
}

/// Decides the claim. It takes the timeline's key by value, because that key must be closed before the commit.
fn decide(key: TimelineKey, request: &ClaimRequest, claims: &Key, field: Arg) -> Result<Verdict> {
    let stored = claims.field(field);
    let (record, foreign) = (stored.as_ref().map(Text::as_ref), || foreign_field(claims, field));
    match request.recurrence {
        Recurrence::EachStreak | Recurrence::Once => {
            let last = record.map(|record| Grant::parse(record).ok_or_else(foreign)).transpose()?;
            decide_by_streak(&key, request, last.and_then(|last| last.token), |timeline, _, streak| {
                let Some(Day::Date(date)) = streak.days.last().map(|day| key.days.day(day)) else {
                    return Ok(Verdict::TooShort);
                };
                Ok(match last {
                    Some(_) if request.recurrence == Recurrence::Once => Verdict::PaidBefore,
                    Some(last) if !timeline.began_after(streak, last.date)? => Verdict::PaidBefore,
                    _ => Verdict::Earned(Grant { date, token: request.token }.record()),
                })
            })
        }
        Recurrence::EachMultiple => {
            let last = record.map(|record| RecurringGrant::parse(record).ok_or_else(foreign)).transpose()?;
            decide_by_streak(&key, request, last.and_then(|last| last.token), |timeline, day, streak| {
                let paid = last.map(|last| last.multiple);
                Ok(match timeline.unpaid_multiple(day, streak, request.milestone, paid)? {
                    Some(multiple) => {
                        Verdict::Earned(RecurringGrant { multiple, token: request.token }.record())
                    }
                    None => Verdict::PaidBefore,
                })
            })
        }
        Recurrence::EachRange(from, to) => {
            let last = record.map(|record| RangeGrant::parse(record).ok_or_else(foreign)).transpose()?;
            decide_by_count(&key, request, (from, to), last)
        }
    }
}

/// Decides a reward for a streak. If the call is no retry and the streak is long enough, `if_long_enough` decides
/// whether it was paid before.
fn decide_by_streak(
    key: &TimelineKey,
    request: &ClaimRequest,
    last_token: Option<&[u8]>,
    if_long_enough: impl FnOnce(&mut Timeline<Keyspace>, Position, Streak) -> Result<Verdict>,
) -> Result<Verdict> {
    if request.is_retry_of(last_token) {
        return Ok(Verdict::Retried);
    }
    let day = key.days.position(Day::Date(request.day))?;
    let history = History::open(key, Reads::AnyDay)?;
    let mut timeline = history.timeline();
    read_freezes(key, request, &mut timeline, day)?;
    let streak = timeline.streak(day)?;
    if streak.days.count < request.milestone {
        return Ok(Verdict::TooShort);
    }
    if_long_enough(&mut timeline, day, streak)
}

fn decide_by_count(
    key: &TimelineKey,
    request: &ClaimRequest,
    (from, to): (Date, Date),
    last: Option<RangeGrant>,
) -> Result<Verdict> {
    if request.is_retry_of(last.and_then(|last| last.token)) {
        return Ok(Verdict::Retried);
    }
    let span = key.days.range(Some(Day::Date(from)), Some(Day::Date(to)))?;
    let history = History::open(key, Reads::Within(span))?;
    if history.timeline().count(span)? < request.milestone {
        return Ok(Verdict::TooShort);
    }
    match last {
        Some(last) if last.is_for(from, to) => Ok(Verdict::PaidBefore),
        Some(last) if from <= last.to => Err(not_after(last)),
        _ => Ok(Verdict::Earned(RangeGrant { from: Some(from), to, token: request.token }.record())),
    }
}

/// The error for a range that doesn't begin after that of the last grant. Only the last grant is recorded, so there is
/// no way to tell whether an earlier or overlapping range was paid.
fn not_after(last: RangeGrant) -> Error {
    let from = last.from.map_or(String::new(), |from| format!("from {from} "));
    error!(
        "this reward was last granted for the range {from}to {}, and a new range must begin after that; give another \
         reward a name of its own with AS",
        last.to
    )
}

/// Gives `timeline` the frozen days from the request's ledger, if it has one.
///
/// The ledger is usually an undeclared key. If it is the claims Hash itself, it is declared, and is opened as such.
fn read_freezes(
    key: &TimelineKey,
    request: &ClaimRequest,
    timeline: &mut Timeline<Keyspace>,
    day: Position,
) -> Result<()> {
    let rules = &request.timeline.rules;
    let ledger = match rules.ledger {
        Some(ledger) if ledger.key.bytes() == request.claims.bytes() => Ledger::open(key)?,
        _ if rules.use_freezes() => Ledger::open_undeclared(key)?,
        _ => None,
    };
    let Some(ledger) = ledger else { return Ok(()) };
    // If the ledger were lost, a streak that was paid for would split at its frozen days, and could be paid again.
    require_lasting(&ledger.hash, &key.key, request.settings)?;
    ledger.add_frozen_days(key, timeline, Asked::Day(day))
}

fn foreign_field(claims: &Key, field: Arg) -> Error {
    let (field, claims) = (Quoted(field.bytes()), Quoted(claims.name()));
    error!("field {field} of {claims} is not the record of a grant; keep claims in a Hash of their own")
}
