//! `SIGN.CALENDAR`: a letter for each date of a range.

use super::MAX_LISTED;
use crate::error::{Result, error};
use crate::host::{Keyspace, Mode, Reply};
use crate::request::{Calendar, Call, Range, Recalled, Role, TimelineRequest};
use crate::store::history::{History, Reads};
use crate::store::ledger::{self, Asked, Ledger, add_frozen_days};
use crate::store::timeline::TimelineKey;
use sign_core::calendar::{AskedDay, Day};
use sign_core::timeline::{Storage, Unit};

struct CalendarRequest<'a> {
    timeline: TimelineRequest<'a>,
    range: Range,
}

impl<'a> CalendarRequest<'a> {
    fn parse(call: &Call<'a>, recalled: &'a Recalled) -> Result<Self> {
        let calendar = Calendar::parse(call, recalled)?;
        let mut range = Range::parse(call, &calendar.clock)?;
        // A key for life has no period, and so no last day. Its calendar ends today.
        if range.to.is_none() && matches!(calendar.scheme.storage, Storage::KeyForLife { .. }) {
            let today = calendar.clock.day(None)?;
            if let Some(AskedDay::Given(Day::Date(from))) = range.from
                && Some(from) > today.date()
            {
                return Err(error!(
                    "FROM {from} is after today, where the calendar of a key for life ends; give TO"
                ));
            }
            range.to = Some(today);
        }
        Ok(Self { timeline: TimelineRequest::parse(call, &calendar, Unit::Dates)?, range })
    }
}

/// `SIGN.CALENDAR key <range> <calendar> <rules>`
pub fn calendar(call: &Call, keyspace: Keyspace) -> Result<Reply> {
    let (mut ledger, recalled) = ledger::open(call, &keyspace, Role::Asks)?;
    let request = CalendarRequest::parse(call, &recalled)?;

    let key = TimelineKey::open(&keyspace, &request.timeline, Mode::Read)?;
    let span = key.span(request.range)?;
    if span.days() > MAX_LISTED as i64 {
        return Err(error!(
            "the range has {} days, and a calendar {MAX_LISTED} at most; narrow FROM and TO",
            span.days()
        ));
    }
    let history = History::open(&key, Reads::Within(span))?;

    let mut timeline = history.timeline();
    add_frozen_days(ledger.as_mut(), &key, &mut timeline, Asked::Range(span))?;
    let make_ups = ledger.as_ref().map(Ledger::make_ups).transpose()?.unwrap_or_default();
    Ok(Reply::Bytes(timeline.letters(span, make_ups.days())?))
}
