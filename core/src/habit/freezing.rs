//! Spends streak freezes on demand, with the same result as a job that had run every night.
//!
//! The rule is that when a day ends missed, and that would end a streak, one freeze makes the day frozen. So from the
//! first day on which a streak is alive, every break is frozen until the stock runs out. That lets the breaks be
//! handled 64 days at a time.

use std::mem::take;

use crate::bits::first_bits;
use crate::calendar::DateBits;
use crate::timeline::{MarkReader, OtherKeys, Position, Span, Timeline};

impl<K: OtherKeys> Timeline<'_, K> {
    /// Spends freezes on the unsettled days before `day` that need one, and records the result in `excuses.freezes`.
    ///
    /// The timeline must be read by dates. A timeline with a goal must have no freezes.
    pub fn settle_before(&mut self, day: Position) -> Result<(), K::Error> {
        let unsettled = Span { first: Position::of(self.excuses.freezes.first_unsettled), last: day - 1 };
        if unsettled.is_empty() {
            return Ok(());
        }
        // A user who checks in daily has just one unsettled day, the day of the last check-in, which needs no freeze.
        let is_all_signed = unsettled.days() == 1 && self.signed.own_key_has(unsettled.first);
        if self.excuses.freezes.stock > 0 && !is_all_signed {
            self.spend_freezes(unsettled)?;
        }
        self.excuses.freezes.first_unsettled = day.date();
        Ok(())
    }

    /// Freezes the breaks in `span`, oldest first, until the stock runs out. Days before any streak starts take no
    /// freeze.
    fn spend_freezes(&mut self, span: Span) -> Result<(), K::Error> {
        let missed = self.missed_in_live_streak(span.first)?;
        let (mut is_alive, mut reader) =
            (missed.is_some(), MarkReader::going_forward(self.rules, span, missed.unwrap_or(0)));
        // All days frozen so far lie before `span`, so the walk doesn't need them, and the set can be moved out to
        // extend it.
        let (mut stock, mut frozen) = (self.excuses.freezes.stock, take(&mut self.excuses.freezes.frozen));
        let walk = self.each_period_until(span, |period| {
            reader.any_step(period, period.span.first, |step| {
                let Some(marks) = step.marks else { return false };
                let without_streak = if is_alive { 0 } else { first_bits(marks.signed.leading_zeros()) };
                is_alive |= marks.signed != 0;
                freeze(marks.first, marks.missed() & !without_streak, &mut stock, &mut frozen);
                stock == 0
            })
        });
        (self.excuses.freezes.stock, self.excuses.freezes.frozen) = (stock, frozen);
        walk
    }

    /// How many days the streak has missed between its last signed day and `day`, not counting `day`. Returns `None` if
    /// no streak is alive when `day` begins and `day` itself is unsigned.
    fn missed_in_live_streak(&mut self, day: Position) -> Result<Option<u32>, K::Error> {
        if self.signed.own_key_has(day) {
            return Ok(Some(0));
        }
        let (mut missed, mut has_signed, gap) = (0, false, u32::from(self.rules.gap));
        self.each_word_back_until(day - 1, |word| {
            let after_last_signed = !word.signed & word.signed.wrapping_sub(1);
            missed += (word.missed() & after_last_signed).count_ones();
            has_signed = word.signed != 0;
            has_signed || missed > gap
        })?;
        Ok((has_signed && missed <= gap).then_some(missed))
    }
}

/// Freezes as many of the days in the mask `breaks` as `stock` allows, earliest first. The mask's highest bit is the
/// day `first`.
fn freeze(first: Position, mut breaks: u64, stock: &mut u16, frozen: &mut DateBits) {
    while breaks != 0 && *stock > 0 {
        let start = breaks.leading_zeros();
        let days = (breaks << start).leading_ones().min((*stock).into());
        frozen.push_span((first + start.into()).date(), (first + (start + days - 1).into()).date());
        *stock -= days as u16;
        breaks &= !first_bits(start + days);
    }
}
