//! The steps of signing a day, which `SIGN.ADD`, `SIGN.CHECKIN` and `SIGN.MAKEUP` share.

use sign_core::Offset;
use sign_core::calendar::{Date, Day};
use sign_core::formats::bitmap;
use sign_core::timeline::{self, KeyDays, Position};

use super::guard::{check_counter_slot, check_growth};
use super::timeline::{TimelineKey, key_days};
use crate::error::{Error, Result};
use crate::host::{Change, Keyspace, Mode, ServerLock, Write};
use crate::messages::advice::{self, Given, SUSPECT_OFFSET};
use crate::request::{Guard, SigningRequest, TimelineRequest, latest_date};

/// Where the day that a call signs lies in its key. This follows from the key's name, without opening the key.
#[derive(Clone, Copy)]
pub struct Place<'c> {
    /// The days that the key holds.
    pub days: KeyDays<'c>,
    day: Position,
    bit: Offset,
}

impl<'c> Place<'c> {
    /// Finds the request's day in its key. Fails if the key can't hold that day.
    #[inline(always)]
    pub fn find(keyspace: &Keyspace, request: &SigningRequest<'c>) -> Result<Self> {
        let days = key_days(keyspace, &request.timeline)?;
        let (day, bit) = days.place_to_sign(request.day).map_err(|error| no_place(error, keyspace))?;
        check_counter_slot(keyspace, request.guard)?;
        Ok(Self { days, day, bit })
    }
}

/// A timeline's key, open for writing, with the day that is to be signed.
pub struct Signing<'k, 'c> {
    pub timeline: TimelineKey<'k, 'c>,
    pub day: Position,
    bit: Offset,
    request: &'c SigningRequest<'c>,
}

impl<'k, 'c> Signing<'k, 'c> {
    /// Opens the request's key. Fails if the key can't hold the request's day.
    pub fn open(keyspace: &'k Keyspace<'c>, request: &'c SigningRequest<'c>) -> Result<Self> {
        let place = Place::find(keyspace, request)?;
        Ok(Self::new(
            TimelineKey::open_as(keyspace, &request.timeline, place.days, Mode::Write)?,
            place,
            request,
        ))
    }

    /// Takes a timeline that is already open for writing.
    pub fn new(timeline: TimelineKey<'k, 'c>, place: Place, request: &'c SigningRequest<'c>) -> Self {
        Self { timeline, day: place.day, bit: place.bit, request }
    }

    /// Whether the day is not signed yet.
    pub fn is_new(&self) -> bool {
        !bitmap::get(self.timeline.value().unwrap_or_default(), self.bit)
    }

    /// A copy of the key's value in which the day is signed. The timeline must be read by dates, which bounds its size.
    pub fn signed_value(&self) -> Vec<u8> {
        let mut value = self.timeline.value().unwrap_or_default().to_vec();
        value.resize(value.len().max(self.bit.bytes_needed() as usize), 0);
        bitmap::set(&mut value, self.bit, true);
        value
    }

    /// The date that is to be signed. The timeline must be read by dates.
    pub fn date(&self) -> Date {
        self.timeline.date(self.day)
    }

    /// The expiry that `EX` gives the key, in Unix milliseconds. `None` unless this call creates the key or renews its
    /// TTL.
    pub fn new_expiry(&self) -> Option<i64> {
        let (key, ttl_seconds) = (&self.timeline.key, self.request.ttl_seconds?);
        let wanted = key.lock().expiry_after(ttl_seconds);
        let renews = |expiry| {
            expiry < wanted
                && self.is_new()
                && needs_renewal(&self.request.timeline, key.lock(), expiry, ttl_seconds)
        };
        (!key.exists() || key.expiry().is_some_and(renews)).then_some(wanted)
    }

    /// Plans the write, unless the day is signed already. Fails if the guard refuses it; `offset_is` picks the advice
    /// in that error.
    #[inline(always)]
    pub fn plan(self, guard: Guard, offset_is: Given) -> Result<Option<Write<'c>>> {
        if !self.is_new() && self.request.future_offset.is_none() {
            return Ok(None);
        }
        let expire_at = self.new_expiry();
        let TimelineKey { key, days, keyspace, .. } = self.timeline;
        let min_size = days.fixed_size().map(|size| size as u32);
        if min_size.is_none() {
            let given = if matches!(self.request.day, Day::Date(_)) { Given::Date } else { offset_is };
            check_growth(keyspace, guard, &key, self.bit, given)?;
        }
        if let Some(error) = &self.request.future_offset {
            return Err(error.clone());
        }
        Ok(Some(key.plan(Change::SetBit { offset: self.bit.0, on: true, expire_at, min_size })))
    }
}

/// Whether a check-in should renew the TTL of a key that expires at `expiry`, in Unix milliseconds.
///
/// It should while the key's period is still running, if the key would expire before the period ends. A TTL that is
/// shorter than the period is renewed by every check-in of the period, so that it counts from the last one.
fn needs_renewal(timeline: &TimelineRequest, lock: ServerLock, expiry: i64, ttl_seconds: u64) -> bool {
    const DAY_MILLIS: i64 = 86_400_000;
    /// A date is over everywhere this many days after it starts in UTC, whatever the zone and `DAYSTART`.
    const DAYS_UNTIL_OVER: i64 = 3;
    let Some(dates) = timeline.scheme.dates_held(timeline.key.bytes(), timeline.unit, latest_date(lock))
    else {
        return false;
    };
    let end = (dates.end().number() + DAYS_UNTIL_OVER) * DAY_MILLIS;
    let length = (dates.end().days_since(*dates.start()) + 1) * DAY_MILLIS;
    lock.now_millis() < end && (expiry < end || ttl_seconds as i64 * 1000 < length)
}

fn no_place(error: timeline::Error, keyspace: &Keyspace) -> Error {
    match error {
        timeline::Error::PastLastDay { offset, .. } if offset >= SUSPECT_OFFSET => {
            Error::from(error).with_advice(&advice::for_huge_offset(offset, keyspace.lock().now_seconds()))
        }
        _ => error.into(),
    }
}
