//! What happens when a call gives another time zone than the ledger has.
//!
//! A user who flies east may get no whole day on some date. The first call from the new zone shows that: its instant has
//! a later date there than in the old zone. The dates in between are excused.

use std::rc::Rc;

use crate::calendar::{Clock, Date, DateList, TimeOfDay, Zones};

/// When a call's fact happened.
#[derive(Clone, Copy)]
pub struct Moment {
    /// The user's date.
    pub day: Date,
    /// The Unix time in seconds, unless the call gives only a date that is not today.
    pub instant: Option<i64>,
}

/// A user's time zone, and their moves between zones.
///
/// ```
/// use sign_core::calendar::{Date, TimeOfDay, Zones};
/// use sign_core::habit::{Moment, Travels};
///
/// let march = |day| Date::from_parts(2026, 3, day).unwrap();
/// let mut travels = Travels { zone: Some(b"America/Los_Angeles"[..].into()), ..Travels::default() };
/// // 08:00 on March 12 in Sydney is 14:00 on March 11 in Los Angeles.
/// let landing = Moment { day: march(12), instant: Some(1_773_262_800) };
/// travels.follow(b"Australia/Sydney", landing, Some(march(10)), TimeOfDay::MIDNIGHT, &Zones::default());
/// assert_eq!(travels.skipped.to_string(), "2026-03-11");
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Travels {
    /// `TZ`, as it was written.
    pub zone: Option<Rc<[u8]>>,
    /// The dates that the moves have skipped.
    pub skipped: DateList,
    /// The latest move, for as long as calls from before it may still arrive.
    pub last_move: Option<Box<Move>>,
}

/// A move to the user's current time zone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    /// The zone that the user left.
    pub(crate) from: Rc<[u8]>,
    /// The latest check-in from that zone.
    pub(crate) left_after: Option<Date>,
    /// The Unix time of the earliest known call from the new zone.
    pub(crate) arrived_at: i64,
}

impl Travels {
    /// Whether a call from `zone` can change anything.
    pub fn may_change_by(&self, zone: &[u8]) -> bool {
        self.zone.as_deref() != Some(zone) || self.last_move.is_some()
    }

    /// The zone in which the user was at the Unix time `instant`, as far as the latest move shows. So a check-in that is
    /// repeated after a move keeps its date.
    pub fn zone_at(&self, instant: i64, day_start: TimeOfDay, zones: &Zones) -> Option<&[u8]> {
        let was_before = |last: &&Move| {
            let old_date = zones.get(&last.from).ok().and_then(|zone| zone.date_at(instant, day_start));
            instant < last.arrived_at && old_date.is_some() && old_date <= last.left_after
        };
        self.last_move.as_deref().filter(was_before).map(|last| &*last.from).or(self.zone.as_deref())
    }

    /// Takes note of a call from `zone` at `moment`.
    ///
    /// A call from before the latest check-in or move is a late fact, and no sign that the user has gone back. If it is
    /// from the current zone, it shows that the move happened earlier.
    pub fn follow(
        &mut self,
        zone: &[u8],
        moment: Moment,
        latest_check_in: Option<Date>,
        day_start: TimeOfDay,
        zones: &Zones,
    ) {
        let Some(current) = &self.zone else { return self.zone = Some(zone.into()) };
        let earlier_move =
            self.last_move.as_ref().filter(|last| moment.instant.is_some_and(|at| at < last.arrived_at));
        let (from, left_after) = match (earlier_move, **current == *zone) {
            (None, false) => (current.clone(), latest_check_in),
            (Some(last), true) => (last.from.clone(), last.left_after),
            _ => return,
        };
        // A name that a later zone database has dropped skips no date, and doesn't keep the user from moving on.
        let old_clock = zones.get(&from).ok().map(|zone| Clock { zone, day_start });
        let old_date_at = |instant| old_clock.as_ref()?.date_at(instant);
        let old_day = moment.instant.and_then(old_date_at).unwrap_or(moment.day);
        if Some(old_day) < left_after {
            return;
        }
        let mut skipped = self.skipped.spans().to_vec();
        if let Some(assumed) = earlier_move.and_then(|last| old_date_at(last.arrived_at)) {
            skipped.retain(|span| span.0 < assumed);
        }
        skipped.extend((old_day < moment.day).then(|| (old_day, moment.day.plus(-1))));
        let last_move = moment.instant.map(|arrived_at| Box::new(Move { from, left_after, arrived_at }));
        *self = Self { zone: Some(zone.into()), skipped: DateList::of(skipped), last_move };
    }

    /// Forgets the latest move if it was before `first_open`, since no late fact can change it any more.
    pub fn forget_move_before(&mut self, first_open: Date) {
        self.last_move.take_if(|last| last.arrived_at < Clock::EARLIEST.start_of(first_open));
    }
}
