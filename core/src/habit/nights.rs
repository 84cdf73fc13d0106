//! Spends streak freezes on demand, with the same result as a job that had run every night.
//!
//! The rule is that when a day ends missed, and that would end a streak, one freeze makes the day frozen. Only missed
//! days need a look, so the nights are read 64 at a time.

use std::mem::take;

use super::freezes::{Fact, Freezes};
use crate::bits::first_bits;
use crate::calendar::DateBits;
use crate::timeline::{DayWord, OtherKeys, PeriodDays, Position, RunRules, Span, Timeline};

/// How many days a streak has missed since its last signed one, or `None` if no streak is alive.
type Missed = Option<u32>;

impl Freezes {
    /// Replays `nights`, during which no fact happens, until the stock runs out.
    pub(super) fn spend<K: OtherKeys>(
        &mut self,
        timeline: &mut Timeline<K>,
        nights: Span,
    ) -> Result<(), K::Error> {
        let starts_signed = timeline.signed.own_key_has(nights.first)
            && self.facts.iter().all(|fact| fact.1 != Fact::MakeUp(nights.first.date()));
        // A daily check-in makes just one night final, and that day is usually signed.
        if starts_signed && nights.days() == 1 {
            return Ok(());
        }
        let mut missed = if starts_signed { Some(0) } else { self.missed_before(timeline, nights.first)? };
        let rules = timeline.rules;
        // All days frozen so far lie before `nights`, so the walk doesn't need them, and the set can be moved out to
        // extend it.
        let (mut stock, mut frozen) = (self.stock, take(&mut timeline.excuses.frozen));
        let walk = timeline.each_period_until(nights, |period| {
            period.words().any(|word| {
                missed = freeze(self.as_it_was(word, period), missed, rules, &mut stock, &mut frozen);
                stock == 0
            })
        });
        (self.stock, timeline.excuses.frozen) = (stock, frozen);
        walk
    }

    /// The days of `word` as the nights before the next fact saw them. The day that the call signs is signed, and a day
    /// that is made up later is not.
    fn as_it_was(&self, word: DayWord, period: &PeriodDays) -> DayWord {
        let mut signed = word.signed | self.signing.map_or(0, |day| word.bit_of(Position::of(day)));
        for (_, fact) in &self.facts {
            if let Fact::MakeUp(day) = *fact {
                signed &= !word.bit_of(Position::of(day));
            }
        }
        if signed == word.signed {
            return word;
        }
        DayWord { signed, kept: signed | period.excused.word_at(word.first) & first_bits(word.len), ..word }
    }

    /// The state of the streak as the night of `day` begins.
    fn missed_before<K: OtherKeys>(
        &self,
        timeline: &mut Timeline<K>,
        day: Position,
    ) -> Result<Missed, K::Error> {
        let (rules, start) = (timeline.rules, timeline.signed.days.whole_timeline().first);
        // `spare` is how many more missed days the gap allows, further back.
        let (mut at, mut periods, mut missed, mut spare) = (day - 1, 0, 0, u32::MAX);
        while at >= start {
            Timeline::<K>::count_period(&mut periods)?;
            let period = timeline.period_around(at)?;
            while at >= period.span.first {
                let word = self.as_it_was(period.word(period.span.first.max(at - 63), at), &period);
                let mut unseen = word.missed() & !word.signed & word.signed.wrapping_sub(1);
                while unseen != 0 {
                    let gap = rules.gap_on(word.first + i64::from(63 - unseen.trailing_zeros()));
                    let Some(left) = spare.min(gap).checked_sub(1) else { return Ok(None) };
                    (missed, spare, unseen) = (missed + 1, left, unseen & (unseen - 1));
                }
                if word.signed != 0 {
                    return Ok(Some(missed));
                }
                at = word.first - 1;
            }
        }
        Ok(None)
    }
}

/// Freezes the days of `word` that would end a streak, earliest first, until `stock` runs out. `missed` is the state of
/// the streak before the word. Returns its state after the word, which is meaningless once the stock is empty.
fn freeze(
    word: DayWord,
    mut missed: Missed,
    rules: RunRules,
    stock: &mut u32,
    frozen: &mut DateBits,
) -> Missed {
    let mut seen = 0;
    while *stock > 0 {
        let next = (word.missed() & !first_bits(seen)).leading_zeros();
        if word.signed & first_bits(next) & !first_bits(seen) != 0 {
            missed = Some(0);
        }
        if next == 64 {
            break;
        }
        let (day, in_a_row) = (word.first + next.into(), (word.missed() << next).leading_ones());
        seen = match missed {
            None => next + in_a_row,
            Some(count) if count < rules.gap_on(day) => {
                missed = Some(count + 1);
                next + 1
            }
            Some(_) => {
                // A frozen day leaves `missed` as it is, so the next missed day needs a freeze too, unless the gap grows.
                let days = if rules.gap.constant().is_some() { in_a_row.min(*stock) } else { 1 };
                frozen.push_span(day.date(), (day + i64::from(days - 1)).date());
                *stock -= days;
                next + days
            }
        };
    }
    missed
}
