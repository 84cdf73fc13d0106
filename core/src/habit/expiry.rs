//! Predicts the date on which a streak is lost if the user signs nothing more.

use super::freezes::Freezes;
use crate::calendar::Date;
use crate::timeline::{MAX_DAYS_AHEAD, OtherKeys, Position, Span, Timeline};

impl<K: OtherKeys> Timeline<'_, K> {
    /// The first date after `day` on which the streak is 0 even with `GRACE`, if the user signs nothing more.
    ///
    /// Returns `None` if the streak is already 0 on `day`, or lasts more than [`MAX_DAYS_AHEAD`] further days. The
    /// timeline must be read by dates. This spends `freezes` on future days, so call it after every other
    /// query.
    pub fn expiry(&mut self, day: Position, mut freezes: Freezes) -> Result<Option<Date>, K::Error> {
        let end = self.end_under_grace(day)?;
        let Some(mut last_signed) = self.run_ending_on(end)?.days.last() else { return Ok(None) };
        // If the timeline doesn't continue in other keys, the streak ends with this key's period.
        let last = (day + MAX_DAYS_AHEAD).min(self.signed.days.whole_timeline().last);
        freezes.replay_before(self, last.date())?;
        let lapse = loop {
            let later = Span { first: self.rules.interval_around(last_signed).last + 1, last };
            let broken_at = self.continue_run(later, 0)?.broken_at;
            let lapse =
                broken_at.map_or(last, |missed| self.rules.interval_around(missed).last.min(last)) + 1;
            // If the day of the lapse is already signed, a new streak starts at once, so follow that one.
            if lapse > last || self.progress(lapse)? < self.rules.days_needed(lapse) {
                break lapse;
            }
            last_signed = lapse;
        };
        Ok(Date::from_number(lapse.0).filter(|_| lapse - day <= MAX_DAYS_AHEAD))
    }
}
