//! Predicts the date on which a streak is lost if the user signs nothing more.

use crate::calendar::Date;
use crate::timeline::{MAX_DAYS_AHEAD, OtherKeys, Position, Span, Timeline};

impl<K: OtherKeys> Timeline<'_, K> {
    /// The first date after `day` on which the streak is 0 in spite of grace, if nothing more is signed.
    ///
    /// There is none if it is 0 on `day`, or lasts more than [`MAX_DAYS_AHEAD`]. The timeline is read by dates. This
    /// spends its freezes on the days ahead, so it is the last question to ask.
    pub fn expiry(&mut self, day: Position) -> Result<Option<Date>, K::Error> {
        let end = self.end_under_grace(day)?;
        let Some(mut last_signed) = self.run_ending_on(end)?.days.last() else { return Ok(None) };
        // A timeline that stands alone starts again with the next period.
        let last = (day + MAX_DAYS_AHEAD).min(self.signed.days.whole_timeline().last);
        self.settle_before(last)?;
        let lapse = loop {
            let later = Span { first: self.rules.interval_around(last_signed).last + 1, last };
            let broken_at = self.continue_run(later, 0)?.broken_at;
            let lapse =
                broken_at.map_or(last, |missed| self.rules.interval_around(missed).last.min(last)) + 1;
            // A day that is signed already may start a new streak at once.
            if lapse > last || self.progress(lapse)? < self.rules.days_needed() {
                break lapse;
            }
            last_signed = lapse;
        };
        Ok(Date::from_number(lapse.0).filter(|_| lapse - day <= MAX_DAYS_AHEAD))
    }
}
