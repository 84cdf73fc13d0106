//! `EXPIRY`, which adds to the reply of `SIGN.STATS` or `SIGN.CHECKIN` when the streak is at risk.

use sign_core::calendar::AskedDay;
use sign_core::grammar::Clause;
use sign_core::habit::{Expiry, Freezes};
use sign_core::timeline::Position;

use crate::error::{Result, error};
use crate::host::Reply;
use crate::request::{Call, CallClock};
use crate::store::history::Timeline;

/// A request for the expiry. The clock turns dates into Unix times.
pub struct ExpiryRequest<'a>(CallClock<'a>);

impl<'a> ExpiryRequest<'a> {
    /// Returns `None` if the call, whose day is `day`, has no `EXPIRY`.
    pub fn parse(call: &Call, day: AskedDay, clock: CallClock<'a>) -> Result<Option<Self>> {
        if call.has(Clause::Expiry) && day.date().is_none() {
            return Err(error!("EXPIRY needs dates; give a date, or TODAY, in place of the offset"));
        }
        Ok(call.has(Clause::Expiry).then_some(Self(clock)))
    }

    /// This request for a user who is now in `zone`. A late check-in may come from an earlier one.
    pub fn in_zone(&self, call: &Call, zone: &[u8]) -> Result<Self> {
        self.0.in_zone(call, zone).map(Self)
    }

    /// The fields about the streak on `day`. This spends `freezes` on future days of `timeline`, so it must come last.
    pub fn fields(
        &self,
        timeline: &mut Timeline,
        day: Position,
        freezes: Freezes,
    ) -> Result<[(&'static str, Reply); 2]> {
        let Expiry { lost, due } = timeline.expiry(day, freezes)?;
        let [expires_at, due_at] =
            [lost, due].map(|date| date.map_or(Reply::Nil, |date| Reply::Int(self.0.start_of(date))));
        Ok([("expires_at", expires_at), ("due_at", due_at)])
    }
}
