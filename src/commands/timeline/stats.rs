//! `SIGN.STATS`: a user's streak, number of signed days and longest run, in one reply.

use sign_core::calendar::AskedDay;
use sign_core::timeline::{Summary, Unit};

use crate::commands::expiry::ExpiryRequest;
use crate::error::{Result, error};
use crate::host::{Keyspace, Mode, Reply};
use crate::request::{Calendar, Call, Range, Recalled, Role, TimelineRequest};
use crate::store::history::{History, Reads};
use crate::store::ledger::{self, Asked, add_frozen_days};
use crate::store::timeline::TimelineKey;

struct StatsRequest<'a> {
    timeline: TimelineRequest<'a>,
    day: AskedDay,
    range: Range,
    expiry: Option<ExpiryRequest<'a>>,
}

impl<'a> StatsRequest<'a> {
    fn parse(call: &Call<'a>, recalled: &'a Recalled) -> Result<Self> {
        let calendar = Calendar::parse(call, recalled)?;
        let (day, range) = (calendar.clock.day(call.parts.day)?, Range::parse(call, &calendar.clock)?);
        if range.unit().is_some_and(|unit| unit != Unit::of(day)) {
            return Err(error!(
                "the day, which is TODAY by default, and the range must be all dates or all offsets"
            ));
        }
        let timeline = TimelineRequest::parse(call, &calendar, Unit::of(day))?;
        Ok(Self { timeline, day, range, expiry: ExpiryRequest::parse(call, day, calendar.clock)? })
    }
}

/// `SIGN.STATS key [day] <range> [EXPIRY] <calendar> <rules>`
pub fn stats(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let (mut ledger, recalled) = ledger::open(call, &keyspace, Role::Asks)?;
    let request = StatsRequest::parse(call, &recalled)?;

    let mut key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    let is_best_streak = request.day.date().is_some() && key.switch_to_whole_period(request.range)?;
    let (day, span) = (key.position(request.day)?, key.span(request.range)?);
    let history = History::open(&key, Reads::AnyDay)?;

    let mut timeline = history.timeline();
    let freezes = add_frozen_days(ledger.as_mut(), &key, &mut timeline, Asked::Stock(day))?;
    let streak = timeline.streak(day)?.days;
    let Summary { all, longest, .. } =
        if is_best_streak { timeline.summary_with_best_streak(streak)? } else { timeline.summary(span)? };

    let mut fields = vec![
        ("signed", key.is_signed(day).into()),
        ("streak", streak.count.into()),
        ("streak_start", key.show(streak.first())),
        ("count", all.count.into()),
        ("first", key.show(all.first())),
        ("last", key.show(all.last())),
        ("maxrun", longest.count.into()),
        ("maxrun_start", key.show(longest.first())),
        ("maxrun_end", key.show(longest.last())),
    ];
    if timeline.rules.goal.is_some() {
        fields.push(("progress", timeline.progress(day)?.into()));
    }
    if let Some(ledger) = &ledger {
        fields.push(("freezes", Reply::Int(freezes.stock().into())));
        fields.push(("cards", Reply::Int(ledger.cards()?)));
    }
    if let Some(expiry) = &request.expiry {
        fields.extend(expiry.fields(&mut timeline, day, freezes)?);
    }
    Ok(Reply::Map(fields))
}
