//! `SIGN.CLAIM`: grants a reward, and records the grant in a Hash so that it is never paid twice.

use sign_core::calendar::{Date, Day, Period};
use sign_core::formats::claim::{self, Grant, Judges, RangeGrant, RecurringGrant};
use sign_core::grammar::Clause;
use sign_core::habit::Habit;
use sign_core::habit::rewards::{self, Reward};
use sign_core::number;
use sign_core::timeline::{Position, Streak, Unit};

use crate::config::Settings;
use crate::error::{Error, Quoted, Result, error};
use crate::host::{Arg, Change, Key, Keyspace, Kind, Mode, Reply, Text, require_distinct};
use crate::request::{Calendar, Call, ClaimRules, Range, Recalled, Role, TimelineRequest, whole_number};
use crate::store::durability::{refuse_expiring_days, require_lasting};
use crate::store::history::{History, Reads, Timeline};
use crate::store::ledger::{self, Asked, Ledger, add_frozen_days};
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
    rules: ClaimRules,
    /// The length of the streak, or the number of days, that earns the reward.
    milestone: u64,
    day: Date,
    token: Option<&'a [u8]>,
    recurrence: Recurrence,
    name: Option<&'a [u8]>,
    settings: &'a Settings,
}

impl<'a> ClaimRequest<'a> {
    fn parse(call: &Call<'a>, recalled: &'a Recalled) -> Result<Self> {
        let milestone = whole_number("n", call.args[3], 1..=number::MAX)?;
        let (token, name) = (call.token()?, call.value(Clause::As));
        if name.is_some_and(|name| !(1..=MAX_NAME_BYTES).contains(&name.len())) {
            return Err(error!("the name after AS must have 1 to {MAX_NAME_BYTES} bytes, as in AS weekly"));
        }
        let calendar = Calendar::parse(call, recalled)?;
        let (day, recurrence) =
            (calendar.clock.date(call.parts.day, "a claim")?, parse_recurrence(call, &calendar)?);
        let timeline = TimelineRequest::parse(call, &calendar, Unit::Dates)?;
        let rules = ClaimRules::of(call, &timeline);
        Ok(Self { timeline, rules, milestone, day, token, recurrence, name, settings: call.settings })
    }

    /// Refuses to claim a reward that check-ins grant, since it would be paid twice.
    fn refuse_listed(&self, call: &Call, habit: Option<&Habit>) -> Result<()> {
        let is_own_unit =
            habit.is_none_or(|habit| habit.rules.counted() == self.timeline.rules.rules.counted());
        let is_month =
            |from, to| (from, to) == (Period::month_of(from).first(), Period::month_of(from).last());
        let kind = match self.recurrence {
            _ if self.name.is_some() => return Ok(()),
            Recurrence::EachRange(from, to) if is_month(from, to) => rewards::Kind::Month,
            Recurrence::EachStreak if is_own_unit => rewards::Kind::Streak,
            Recurrence::Once if is_own_unit => rewards::Kind::Once,
            Recurrence::EachMultiple if is_own_unit => rewards::Kind::Every,
            _ => return Ok(()),
        };
        let given = call.value(Clause::Rewards).map(Reward::parse_list).transpose()?;
        let mut listed = given
            .as_deref()
            .into_iter()
            .chain(habit.and_then(|habit| habit.rules.rewards.as_deref()))
            .flatten();
        match listed.find(|reward| (reward.kind, reward.length.into()) == (kind, self.milestone)) {
            Some(reward) => Err(error!(
                "the habit's REWARDS has {reward}, so check-ins grant it; pay the rewards in their replies, or name \
                 another reward with AS"
            )),
            None => Ok(()),
        }
    }

    fn kind(&self) -> claim::Kind {
        match self.recurrence {
            Recurrence::EachStreak | Recurrence::Once => claim::Kind::Streak,
            Recurrence::EachMultiple => claim::Kind::Every,
            Recurrence::EachRange(..) => claim::Kind::ByCount,
        }
    }

    /// Whether the call has a ledger that check-ins keep, which copies the days that the claim depends on.
    fn has_copies(&self) -> bool {
        let habit = self.timeline.memory.and_then(|memory| memory.habit.as_ref());
        habit.is_some_and(|habit| habit.latest_check_in.is_some())
            && self.timeline.rules.ledger.as_ref().is_none_or(|ledger| ledger.is_own_unit)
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
    require_distinct([Some(call.key()), Some(call.args[2])])?;
    // `BYCOUNT` counts signed days, which no rule affects.
    let role = if call.has(Clause::ByCount) { Role::Counts } else { Role::Asks };
    let (ledger, recalled) = ledger::open_for_claim(call, &keyspace, role, call.args[2])?;
    let request = ClaimRequest::parse(call, &recalled)?;
    request.refuse_listed(call, recalled.habit())?;

    let days = key_days(&keyspace, &request.timeline)?;
    let milestone_field = claim::field(days.row(), request.timeline.rules.rules.counted(), request.milestone);
    let field = Text::new(&request.kind().field(milestone_field, request.name));
    let timeline = TimelineKey::open_as(&keyspace, &request.timeline, days, Mode::Read)?;
    let claims = keyspace.open(call.args[2], Kind::Hash, Mode::Write)?;
    refuse_packed_wall(&claims)?;
    require_lasting(&claims, &timeline.key, call.settings)?;

    let record = match decide(timeline, ledger, &request, &claims, field.arg())? {
        Verdict::Retried => return Ok(RETRIED),
        Verdict::TooShort => return Ok(TOO_SHORT),
        Verdict::PaidBefore => return Ok(PAID_BEFORE),
        Verdict::Earned(record) => Text::new(&record),
    };

    let write = claims.plan(Change::HSet(vec![[field, record]]));
    keyspace.commit([Some(write)])?;
    Ok(GRANTED)
}

/// Decides the claim. It takes the timeline's key and the ledger by value, because they must be closed before the commit.
fn decide(
    key: TimelineKey,
    mut ledger: Option<Ledger>,
    request: &ClaimRequest,
    claims: &Key,
    field: Arg,
) -> Result<Verdict> {
    let stored = claims.field(field);
    let (record, foreign) = (stored.as_ref().map(Text::as_ref), || foreign_field(claims, field));
    let (judges, token, ledger) = (request.rules.judges, request.token, ledger.as_mut());
    match request.recurrence {
        Recurrence::EachStreak | Recurrence::Once => {
            let last = record.map(|record| Grant::parse(record).ok_or_else(foreign)).transpose()?;
            let last_call = last.map(|last| (last.judges, last.token));
            decide_by_streak(&key, ledger, request, last_call, |timeline, _, streak| {
                let Some(date) = streak.days.last().map(|day| key.date(day)) else {
                    return Ok(Verdict::TooShort);
                };
                Ok(match last {
                    Some(_) if request.recurrence == Recurrence::Once => Verdict::PaidBefore,
                    Some(last) if !timeline.began_after(streak, last.date)? => Verdict::PaidBefore,
                    _ => Verdict::Earned(Grant { judges, date, token }.record()),
                })
            })
        }
        Recurrence::EachMultiple => {
            let last = record.map(|record| RecurringGrant::parse(record).ok_or_else(foreign)).transpose()?;
            let last_call = last.map(|last| (last.judges, last.token));
            decide_by_streak(&key, ledger, request, last_call, |timeline, day, streak| {
                let paid = last.map(|last| last.multiple);
                Ok(match timeline.unpaid_multiple(day, streak, request.milestone, paid)? {
                    Some(multiple) => Verdict::Earned(RecurringGrant { judges, multiple, token }.record()),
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
/// whether it was paid before. `last_call` has the rules and the token of the last grant.
fn decide_by_streak(
    key: &TimelineKey,
    ledger: Option<&mut Ledger>,
    request: &ClaimRequest,
    last_call: Option<(Judges, Option<&[u8]>)>,
    if_long_enough: impl FnOnce(&mut Timeline, Position, Streak) -> Result<Verdict>,
) -> Result<Verdict> {
    if request.is_retry_of(last_call.and_then(|(_, token)| token)) {
        return Ok(Verdict::Retried);
    }
    last_call.map_or(Ok(()), |(judges, _)| request.rules.require(judges))?;
    // If the ledger were lost, a streak that was paid for would split at its frozen days, and could be paid again.
    if let Some(ledger) = ledger.as_ref().filter(|_| key.request.rules.freezes_until().is_some()) {
        require_lasting(ledger.hash(), &key.key, request.settings)?;
    }
    let day = key.days.position(Day::Date(request.day))?;
    let history = open_history(key, request, Reads::AnyDay)?;
    let mut timeline = history.timeline();
    add_frozen_days(ledger, key, &mut timeline, Asked::Day(day))?;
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
    let history = open_history(key, request, Reads::Within(span))?;
    let mut timeline = history.timeline();
    if timeline.count(span)? < request.milestone {
        if key.may_have_lost(&mut timeline, from)? {
            return Err(error!(
                "the key for {from} may have expired, and the ledger's copy doesn't go back so far; claim a range before \
                 its keys expire, or give them a longer TTL"
            ));
        }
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

/// Opens the keys that the claim reads. Unless a ledger copies their days, none of them may have a TTL.
fn open_history<'a>(
    key: &'a TimelineKey<'a, 'a>,
    request: &ClaimRequest,
    reads: Reads,
) -> Result<History<'a>> {
    let mut history = History::open(key, reads)?;
    if !request.has_copies() {
        history.check_each_key(refuse_expiring_days)?;
    }
    Ok(history)
}

fn foreign_field(claims: &Key, field: Arg) -> Error {
    let (field, claims) = (Quoted(field.bytes()), Quoted(claims.name()));
    error!("field {field} of {claims} is not the record of a grant; keep claims in a Hash of their own")
}
