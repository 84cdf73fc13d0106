//! Predicts the date on which a streak is lost if the user signs nothing more.

use super::freezes::Freezes;
use crate::calendar::Date;
use crate::timeline::{MAX_DAYS_AHEAD, OtherKeys, Position, Span, Timeline};

/// What becomes of a streak if the user signs nothing more. Each date is `None` if the streak is already 0, or if it is
/// more than [`MAX_DAYS_AHEAD`] days away.
#[derive(Clone, Copy, Debug, Default)]
pub struct Expiry {
    /// The first date on which the streak is 0 even with `GRACE`.
    pub lost: Option<Date>,
    /// The first date by which it is lost, or has taken a further freeze.
    pub due: Option<Date>,
}

impl<K: OtherKeys> Timeline<'_, K> {
    /// The expiry of the streak on `day`, which may be in another period's key.
    ///
    /// The timeline must be read by dates. This spends `freezes` on future days, so call it after every other query.
    pub fn expiry(&mut self, day: Position, mut freezes: Freezes) -> Result<Expiry, K::Error> {
        let end = self.end_under_grace(day)?;
        let Some(mut last_signed) = self.run_ending_on(end)?.days.last() else {
            return Ok(Expiry::default());
        };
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
        let next_frozen = self.excuses.frozen.first_from(day.date()).map(Position::of);
        let due = next_frozen.map_or(lapse, |frozen| lapse.min(frozen + 1));
        let [lost, due] =
            [lapse, due].map(|at| Date::from_number(at.0).filter(|_| at - day <= MAX_DAYS_AHEAD));
        Ok(Expiry { lost, due })
    }
}
