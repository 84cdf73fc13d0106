//! Questions about one timeline.

use sign_core::bits::{self, Bits};
use sign_core::number;
use sign_core::timeline::{Range, Summary, Timeline};

use super::Call;
use super::dates::Calendar;
use super::range::Ends;
use super::subject::plausible_offset;
use crate::error::{Result, error};
use crate::host::{Mode, Reply};
use crate::request::Clause;

const MAX_DAYS_LISTED: usize = 100_000;

pub fn get(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    let calendar = Calendar::of(call)?;
    let when = calendar.when(call.parts.day)?;
    call.about(&calendar, when.is_date(), |subject| {
        let key = subject.open(Mode::Read)?;
        Ok(subject
            .bit_of(when, &key)?
            .is_some_and(|offset| sign_core::formats::bitmap::get(key.bytes(), sign_core::Offset(offset)))
            .into())
    })
}

pub fn streak(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    if call.is_bare()
        && let Some(offset) = call.parts.day.and_then(number::digits)
    {
        let key = call.open_bitmap(call.args[1], Mode::Read)?;
        return Ok(bits::run_ending_at(
            key.bytes(),
            sign_core::Offset(plausible_offset(offset, &key)? as u64),
        )
        .into());
    }
    let calendar = Calendar::of(call)?;
    let when = calendar.when(call.parts.day)?;
    call.about(&calendar, when.is_date(), |subject| {
        let key = subject.open(Mode::Read)?;
        let end = subject.streak_end(subject.asked_day(when, &key)?, &key);
        subject.ask(&key, true, |timeline| Ok(timeline.streak(end)?.count.into()))
    })
}

/// Answers with `bare` on the key's bytes if the call has no clause, and otherwise with `question`.
#[inline(always)]
fn over_range<T: Into<Reply>>(
    call: &Call,
    bare: impl FnOnce(Bits) -> T,
    question: impl FnOnce(&mut Timeline, Range) -> Result<T>,
) -> Result<Reply> {
    if call.is_bare() {
        return Ok(bare(Bits::all(call.open_bitmap(call.args[1], Mode::Read)?.bytes())).into());
    }
    let calendar = Calendar::of(call)?;
    let ends = Ends::of(call, &calendar)?;
    let dated = ends.are_dates().unwrap_or_else(|| {
        call.has(Clause::Rest) || call.has(Clause::Row) || call.skip_is_misaligned(&calendar)
    });
    call.about(&calendar, dated, |subject| {
        let key = subject.open(Mode::Read)?;
        let range = ends.range(subject, &key)?;
        subject.ask(&key, subject.is_left_by(range), |timeline| question(timeline, range).map(Into::into))
    })
}

pub fn maxrun(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    over_range(
        call,
        |bits| bits.longest_run(call.settings.backend),
        |timeline, range| timeline.longest_run(range),
    )
}

pub fn has30(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    over_range(
        call,
        |bits| bits.has_run(30, call.settings.backend),
        |timeline, range| timeline.has_run(range, 30),
    )
}

pub fn hasrun(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    let length = crate::request::whole_number("n", call.args[2], 1..=number::MAX)?;
    over_range(
        call,
        |bits| bits.has_run(length, call.settings.backend),
        |timeline, range| timeline.has_run(range, length),
    )
}

pub fn count(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    over_range(call, |bits| bits.count(call.settings.backend), |timeline, range| timeline.count(range))
}

pub fn days(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    let calendar = Calendar::of(call)?;
    let (ends, as_offsets) = (Ends::of(call, &calendar)?, call.has(Clause::Offsets));
    call.about(&calendar, !as_offsets || ends.are_dates() == Some(true), |subject| {
        let key = subject.open(Mode::Read)?;
        let range = ends.range(subject, &key)?;
        if as_offsets && subject.is_left_by(range) {
            return Err(error!(
                "OFFSETS are those of this key, but the range leaves its period; drop OFFSETS or give ALONE"
            ));
        }
        let days =
            subject.ask(&key, subject.is_left_by(range), |timeline| timeline.days(range, MAX_DAYS_LISTED))?;
        let days =
            days.ok_or_else(|| error!("more than {MAX_DAYS_LISTED} days are signed; narrow FROM and TO"))?;
        let show = |day| {
            if as_offsets { Reply::Int(subject.frame.own_offset(day)) } else { subject.show(Some(day)) }
        };
        Ok(Reply::Array(days.into_iter().map(show).collect()))
    })
}

pub fn stats(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    let calendar = Calendar::of(call)?;
    let (when, ends) = (calendar.when(call.parts.day)?, Ends::of(call, &calendar)?);
    if ends.are_dates().is_some_and(|dates| dates != when.is_date()) {
        return Err(error!(
            "the day, which is TODAY by default, and the range must be all dates or all offsets"
        ));
    }
    call.about(&calendar, when.is_date(), |subject| {
        let key = subject.open(Mode::Read)?;
        let (day, range) = (subject.asked_day(when, &key)?, ends.range(subject, &key)?);
        let end = subject.streak_end(day, &key);
        let (streak, Summary { all, best: longest, .. }) =
            subject.ask(&key, true, |timeline| Ok((timeline.streak(end)?, timeline.summary(range)?)))?;
        Ok(Reply::Map(vec![
            ("signed", subject.is_signed(day, &key).into()),
            ("streak", streak.count.into()),
            ("streak_start", subject.show(streak.first())),
            ("count", all.count.into()),
            ("first", subject.show(all.first())),
            ("last", subject.show(all.last())),
            ("maxrun", longest.count.into()),
            ("maxrun_start", subject.show(longest.first())),
            ("maxrun_end", subject.show(longest.last())),
        ]))
    })
}
