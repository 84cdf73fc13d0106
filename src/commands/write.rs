//! Signing and unsigning one day.

use sign_core::timeline::date_at;

use super::advice::{self, Given};
use super::dates::{Calendar, When};
use super::subject::{SUSPECT_OFFSET, Subject};
use super::{Call, guarding};
use crate::error::{Result, error};
use crate::host::{Key, Mode, Reply, Write};
use crate::request::{Clause, Guard};

/// About 3,000 years: far from any overflow, and well under a timestamp in milliseconds.
const MAX_TTL_SECONDS: u64 = 100_000_000_000;

/// A checked request to sign a day on the subject's timeline.
pub struct Signing {
    offset: u64,
    ttl: Option<u64>,
}

impl Signing {
    #[inline(always)]
    pub fn of(subject: &Subject, when: When) -> Result<Self> {
        let Subject { call, calendar, frame } = subject;
        let position = when.position()?;
        if let When::Date(date) = when
            && !call.has(Clause::Future)
        {
            calendar.refuse_future(date, "give FUTURE if that is meant")?;
        }
        frame.check_in_period(position)?;
        let offset = frame.offset(position).ok_or_else(|| match frame.row {
            Some(_) => {
                let hint = if position >= SUSPECT_OFFSET {
                    format!("; {}", advice::for_huge_offset(position, call.ctx.lock().now_seconds()))
                } else {
                    String::new()
                };
                error!(
                    "offset {position} is past the period's last day, which is offset {}{hint}",
                    frame.last
                )
            }
            None => error!(
                "day {} is before SINCE {}, the key's first day",
                date_at(position),
                date_at(frame.first)
            ),
        })?;
        if frame.row.is_some() && call.has(Clause::Watermark) && !call.has(Clause::Wall) {
            return Err(error!(
                "syntax error: WATERMARK has no effect on a page, which has a fixed size; leave it out"
            ));
        }
        Ok(Self { offset, ttl: call.number(Clause::Ex, 1..=MAX_TTL_SECONDS)? })
    }

    /// The write, unless the day is signed already.
    #[inline(always)]
    pub fn plan<'k>(
        self,
        subject: &Subject,
        key: Key<'_, 'k>,
        watermark: Guard,
    ) -> Result<Option<Write<'k>>> {
        let Self { offset, ttl } = self;
        if sign_core::formats::bitmap::get(key.bytes(), sign_core::Offset(offset)) {
            return Ok(None);
        }
        let whole_size = subject.frame.row.map(|_| subject.frame.page_bytes as u32);
        if whole_size.is_none() {
            let given = match (subject.frame.dated, subject.call.has(Clause::Wall)) {
                (true, _) => Given::Date,
                (false, true) => Given::DayOffset,
                (false, false) => Given::Offset,
            };
            guarding::check_growth(subject.call.ctx, watermark, &key, sign_core::Offset(offset), given)?;
        }
        let expire_at = ttl
            .filter(|_| !key.exists())
            .map(|seconds| subject.call.ctx.lock().now_millis() + seconds as i64 * 1000);
        Ok(Some(key.plan(crate::host::Change::Bit {
            offset: sign_core::Offset(offset),
            on: true,
            expire_at,
            whole_size,
        })))
    }
}

pub fn add(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    let calendar = Calendar::of(call)?;
    let when =
        calendar.when(call.parts.day).map_err(|error| advice::unreadable_day(error, call.args[1].bytes()))?;
    call.about(&calendar, when.is_date(), |subject| {
        let (signing, watermark) = (Signing::of(subject, when)?, Guard::parse(call)?);
        guarding::check_counter_slot(ctx, watermark)?;
        let Some(write) = signing.plan(subject, subject.open(Mode::Write)?, watermark)? else {
            return Ok(false.into());
        };
        call.ctx.commit([Some(write)])?;
        Ok(true.into())
    })
}

pub fn del(request: &crate::request::Call, ctx: &crate::host::Keyspace) -> Result<Reply> {
    let call = &Call { request, ctx };
    let calendar = Calendar::of(call)?;
    let when = calendar.when(call.parts.day)?;
    call.about(&calendar, when.is_date(), |subject| {
        let key = subject.open(Mode::Write)?;
        let Some(offset) = subject
            .bit_of(when, &key)?
            .filter(|&offset| sign_core::formats::bitmap::get(key.bytes(), sign_core::Offset(offset)))
        else {
            return Ok(false.into());
        };
        call.ctx.commit([Some(key.plan(crate::host::Change::Bit {
            offset: sign_core::Offset(offset),
            on: false,
            expire_at: None,
            whole_size: None,
        }))])?;
        Ok(true.into())
    })
}
