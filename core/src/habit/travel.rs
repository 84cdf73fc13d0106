//! What happens when a call gives another time zone than the ledger has.

use crate::calendar::{Clock, Date};

/// When a call's fact happened.
#[derive(Clone, Copy)]
pub struct Moment {
    /// The user's date.
    pub day: Date,
    /// The Unix time in seconds, unless the call gives only a date that is not today.
    pub instant: Option<i64>,
}

/// A user's move to another time zone.
#[derive(Debug, PartialEq, Eq)]
pub struct Move {
    /// The first and last date that the user had no whole day for, if the move was eastward across midnight.
    pub skipped: Option<(Date, Date)>,
}

impl Move {
    /// The move from the clock `old` to the clock of a call at `moment`. Returns `None` if the call is from before the day
    /// of the latest check-in. It is then a late fact from an earlier zone, and no sign that the user has gone back.
    ///
    /// ```
    /// use sign_core::calendar::{Clock, Date, Zones};
    /// use sign_core::habit::{Moment, Move};
    ///
    /// let march = |day| Date::from_parts(2026, 3, day).unwrap();
    /// let los_angeles = Clock { zone: Zones::default().get(b"America/Los_Angeles").unwrap(), ..Clock::default() };
    /// // 08:00 on March 12 in Sydney is 14:00 on March 11 in Los Angeles.
    /// let landing = Moment { day: march(12), instant: Some(1_773_262_800) };
    /// let skipped = Some((march(11), march(11)));
    /// assert_eq!(Move::leaving(&los_angeles, landing, Some(march(10))), Some(Move { skipped }));
    /// ```
    pub fn leaving(old: &Clock, moment: Moment, latest_check_in: Option<Date>) -> Option<Self> {
        let old_day = moment.instant.and_then(|instant| old.date_at(instant)).unwrap_or(moment.day);
        let skipped = (old_day < moment.day).then(|| (old_day, moment.day.plus(-1)));
        (latest_check_in <= Some(old_day)).then_some(Self { skipped })
    }
}
