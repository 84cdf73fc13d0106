//! `SIGN.DAYS` and `SIGN.RUNS`: lists of the signed days, and of the runs, in a range.

use sign_core::calendar::Day;
use sign_core::grammar::Clause;
use sign_core::number;
use sign_core::timeline::{Position, Run, RunOrder, RunsWanted, Span, Unit};

use super::MAX_LISTED;
use crate::error::{Result, error};
use crate::host::{Keyspace, Mode, Reply};
use crate::request::{Calendar, Call, Range, Recalled, Role, TimelineRequest, default_unit};
use crate::store::history::{History, Reads};
use crate::store::ledger::{self, Asked, add_frozen_days};
use crate::store::timeline::{TimelineKey, show_day};

const DEFAULT_RUNS_LISTED: u64 = 100;

/// A request whose reply lists days: as dates, or with `OFFSETS` as the key's offsets.
struct ListRequest<'a> {
    timeline: TimelineRequest<'a>,
    range: Range,
    as_offsets: bool,
}

impl<'a> ListRequest<'a> {
    fn parse(call: &Call<'a>, recalled: &'a Recalled) -> Result<Self> {
        let calendar = Calendar::parse(call, recalled)?;
        let (range, as_offsets) = (Range::parse(call, &calendar.clock)?, call.has(Clause::Offsets));
        let unit = match range.unit() {
            _ if !as_offsets => Unit::Dates,
            Some(unit) => unit,
            None => default_unit(call, &calendar),
        };
        Ok(Self { timeline: TimelineRequest::parse(call, &calendar, unit)?, range, as_offsets })
    }

    fn span(&self, key: &TimelineKey) -> Result<Span> {
        let span = key.span(self.range)?;
        if self.as_offsets && key.days.needs_other_periods(span) {
            return Err(error!(
                "OFFSETS can list only this key's days, but the range leaves its period; drop OFFSETS or give ALONE"
            ));
        }
        Ok(span)
    }

    fn show(&self, key: &TimelineKey, day: Position) -> Reply {
        show_day(if self.as_offsets { Day::Offset(key.days.offset(day)) } else { key.days.day(day) })
    }
}

/// `SIGN.DAYS key <range> [OFFSETS] <calendar>`
pub fn days(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let recalled = ledger::recall(call, &keyspace, Role::Counts)?;
    let request = ListRequest::parse(call, &recalled)?;

    let key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    let span = request.span(&key)?;
    let history = History::open(&key, Reads::Within(span))?;

    let Some(days) = history.timeline().signed_days(span, MAX_LISTED)? else {
        return Err(error!("more than {MAX_LISTED} days are signed; narrow FROM and TO"));
    };
    Ok(Reply::Array(days.into_iter().map(|day| request.show(&key, day)).collect()))
}

fn parse_runs_wanted(call: &Call, request: &ListRequest) -> Result<RunsWanted> {
    if request.as_offsets && request.timeline.rules.rules.goal.is_some() {
        return Err(error!(
            "OFFSETS is not supported with PER, as a week may begin in another key; drop OFFSETS"
        ));
    }
    let order = match (call.has(Clause::Rev), call.has(Clause::Longest)) {
        (false, false) => RunOrder::Oldest,
        (true, false) => RunOrder::Newest,
        (false, true) => RunOrder::Longest,
        (true, true) => return Err(error!("syntax error: REV and LONGEST are two orders; keep one")),
    };
    let min_length = call.number(Clause::Min, 1..=number::MAX)?.unwrap_or(1);
    let count = call.number(Clause::Count, 1..=MAX_LISTED as u64)?.unwrap_or(DEFAULT_RUNS_LISTED);
    Ok(RunsWanted { min_length, order, count: count as usize })
}

/// `SIGN.RUNS key <range> [MIN n] [REV|LONGEST] [COUNT n] [OFFSETS] <calendar> <rules>`
pub fn runs(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let (mut ledger, recalled) = ledger::open(call, &keyspace, Role::Asks)?;
    let request = ListRequest::parse(call, &recalled)?;
    let wanted = parse_runs_wanted(call, &request)?;

    let key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    let span = request.span(&key)?;
    let history = History::open(&key, Reads::Within(span))?;

    let mut timeline = history.timeline();
    add_frozen_days(ledger.as_mut(), &key, &mut timeline, Asked::Range(span))?;
    let runs = timeline.runs(span, wanted)?;
    let row = |run: &Run| {
        Reply::Array(vec![request.show(&key, run.first), request.show(&key, run.last), run.length.into()])
    };
    Ok(Reply::Array(runs.iter().map(row).collect()))
}
