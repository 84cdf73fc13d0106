//! Spends streak freezes as a nightly job would have, for all the nights since that was last done.
//!
//! The job's rule is: when a day ends missed, and that would end a streak, one freeze makes the day frozen. So from the
//! first day on which a streak is alive, every break is frozen until the stock runs out. Breaks come 64 days at a time.

use std::mem::take;

use crate::bits::first_bits;
use crate::calendar::DateBits;
use crate::timeline::{MarkReader, OtherKeys, Position, Span, Timeline};

impl<K: OtherKeys> Timeline<'_, K> {
    /// Decides for each unsettled day before `day` whether it takes a freeze, and notes that in `excuses.freezes`.
    ///
    /// The timeline is read by dates. Under a goal it has no freezes.
    #[inline(always)]
    pub fn settle_before(&mut self, day: Position) -> Result<(), K::Error> {
        let unsettled = Span { first: Position::of(self.excuses.freezes.first_unsettled), last: day - 1 };
        if unsettled.is_empty() {
            return Ok(());
        }
        // Someone who comes every day has one such day: that of the last check-in.
        let is_all_signed = unsettled.days() == 1 && self.signed.own_key_has(unsettled.first);
        if self.excuses.freezes.stock > 0 && !is_all_signed {
            self.spend_freezes(unsettled)?;
        }
        self.excuses.freezes.first_unsettled = day.date();
        Ok(())
    }

    fn spend_freezes(&mut self, span: Span) -> Result<(), K::Error> {
        let missed = self.missed_in_live_streak(span.first)?;
        let (mut is_alive, mut reader) =
            (missed.is_some(), MarkReader::going_forward(self.rules, span, missed.unwrap_or(0)));
        // The days that are frozen already lie before the span, so the walk can do without them.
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

    /// If a streak is alive on `day`, the days that it has missed since its last signed one, `day` aside.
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

/// Freezes as many of `breaks` as the stock allows, earliest first. The highest bit is the day `first`.
#[inline(always)]
fn freeze(first: Position, mut breaks: u64, stock: &mut u16, frozen: &mut DateBits) {
    while breaks != 0 && *stock > 0 {
        let start = breaks.leading_zeros();
        let days = (breaks << start).leading_ones().min((*stock).into());
        frozen.push_span((first + start.into()).date(), (first + (start + days - 1).into()).date());
        *stock -= days as u16;
        breaks &= !first_bits(start + days);
    }
}
