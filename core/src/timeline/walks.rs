//! The questions that a timeline answers.

use bitvec::order::Msb0;
use bitvec::view::BitView;

use super::error::Error;
use super::excuses::Excuses;
use super::marked_days::MarkedDays;
use super::position::{Position, Span};
use super::stored_days::{OtherKeys, StoredDays};
use super::summary::Summary;
use super::words::{DayBlock, SignedDays};
use crate::bits::{Backend, Bits};
use crate::calendar::{Date, Day};

/// The most periods that one question reads: a century of months.
pub const MAX_PERIODS: usize = 1200;

/// The run that ends on some day.
#[derive(Clone, Copy, Debug)]
pub struct Streak {
    /// Its signed days.
    pub days: SignedDays,
    /// The day before it, which is neither signed nor excused.
    broken_at: Position,
}

/// One user's days, ready for questions.
pub struct Timeline<'a, K> {
    /// The days that the user signed.
    pub signed: StoredDays<'a>,
    /// The days that the user need not have signed.
    pub excuses: Excuses<'a>,
    /// Where the other periods of both come from.
    pub other_keys: &'a K,
    /// What to compute with.
    pub backend: Backend,
}

impl<K: OtherKeys> Timeline<'_, K> {
    /// The run that ends on `day`.
    pub fn streak(&mut self, day: Position) -> Result<Streak, K::Error> {
        let is_excused = self.excuses.grace && !self.signed.own_key_has(day);
        self.run_ending_on(if is_excused { day - 1 } else { day })
    }

    /// The signed days in the whole run that contains `day`, once that is signed.
    pub fn run_through(&mut self, day: Position) -> Result<u64, K::Error> {
        let mut count = self.run_ending_on(day - 1)?.days.count + 1;
        self.each_period_until(Span { first: day + 1, last: Position::MAX }, |days| {
            days.words().any(|word| {
                count += word.part(0, word.head()).count;
                word.head() < word.len
            })
        })?;
        Ok(count)
    }

    /// Whether `streak` began after a break that came after `date`, and so is not the streak of that date.
    ///
    /// A break before every surviving key may be signed days that expired, so a key must exist for some day from
    /// `date` to the break. An older one proves nothing, as it outlived that of `date`. Nor does a page with an empty
    /// row, since any of its other users may have made it again.
    pub fn began_after(&mut self, streak: Streak, date: Date) -> Result<bool, K::Error> {
        let (first, mut at) = (self.signed.days.position_anywhere(Day::Date(date)), streak.broken_at);
        if at <= first {
            return Ok(false);
        }
        let (mut periods, is_row) = (0, self.signed.days.row().is_some());
        while at >= first {
            Self::count_period(&mut periods)?;
            let period = self.signed.bits_around(at, self.other_keys)?;
            if period.exists() && (!is_row || period.bits(period.span).count(self.backend) > 0) {
                return Ok(true);
            }
            at = period.span.first - 1;
        }
        Ok(false)
    }

    /// The signed days of the longest run in `span`. Runs are cut at its ends.
    pub fn longest_run(&mut self, span: Span) -> Result<u64, K::Error> {
        match self.plain_bits(span) {
            Some(bits) => Ok(bits.longest_run(self.backend)),
            None => Ok(self.summary(span)?.longest.count),
        }
    }

    /// Whether some run in `span` has `length` signed days, which is at least 1. It reads no further than that run.
    pub fn has_run(&mut self, span: Span, length: u64) -> Result<bool, K::Error> {
        match self.plain_bits(span) {
            Some(bits) => Ok(bits.has_run(length, self.backend)),
            None => Ok(self.summary_until(span, length)?.longest.count >= length),
        }
    }

    /// The signed days of `span`, and its longest run.
    pub fn summary(&mut self, span: Span) -> Result<Summary, K::Error> {
        self.summary_until(span, u64::MAX)
    }

    /// The number of signed days in `span`.
    pub fn count(&mut self, span: Span) -> Result<u64, K::Error> {
        let (mut count, backend) = (0, self.backend);
        self.each_period_until(span, |days| {
            count += days.signed.bits(days.span).count(backend);
            false
        })?;
        Ok(count)
    }

    /// The signed days in `span`, ascending; none if there are more than `most`.
    pub fn signed_days(&mut self, span: Span, most: usize) -> Result<Option<Vec<Position>>, K::Error> {
        let mut signed = Vec::new();
        self.each_period_until(span, |days| {
            days.words().filter(|word| word.signed != 0).any(|word| {
                let bytes = word.signed.to_be_bytes();
                signed.extend(bytes.view_bits::<Msb0>().iter_ones().map(|day| word.first + day as i64));
                signed.len() > most
            })
        })?;
        Ok(Some(signed).filter(|signed| signed.len() <= most))
    }

    fn run_ending_on(&mut self, end: Position) -> Result<Streak, K::Error> {
        let (mut run, mut at, mut periods, backend) = (SignedDays::default(), end, 0, self.backend);
        while at >= self.signed.days.whole_timeline().first {
            Self::count_period(&mut periods)?;
            let days = self.days_around(at)?;
            while at >= days.span.first {
                let word = days.word(days.span.first.max(at - 63), at);
                let tail = word.tail();
                run = word.part(word.len - tail, word.len).followed_by(run);
                if tail < word.len {
                    return Ok(Streak { days: run, broken_at: at - i64::from(tail) });
                }
                at = word.first - 1;
                if end - at > DayBlock::DAYS {
                    (run, at) = days.back_over_unbroken_blocks(run, at, backend);
                }
            }
        }
        Ok(Streak { days: run, broken_at: at })
    }

    /// Stops early once a run has `enough` days.
    fn summary_until(&mut self, span: Span, enough: u64) -> Result<Summary, K::Error> {
        let (mut summary, backend) = (Summary::default(), self.backend);
        self.each_period_until(span, |days| {
            days.summarize(&mut summary, enough, backend);
            summary.longest.count >= enough
        })?;
        Ok(summary)
    }

    /// The span's bits, if no day is excused and the timeline's own key holds them all. The plain kernels are faster.
    fn plain_bits(&self, span: Span) -> Option<Bits<'_>> {
        let own = self.signed.own_bits();
        let is_inside = own.span.contains(span.first) && own.span.contains(span.last);
        (is_inside && self.excuses.are_none()).then(|| own.bits(span))
    }

    /// Shows `is_done` the days of `span`, ascending and a period at a time, until it returns true.
    fn each_period_until(
        &mut self,
        span: Span,
        mut is_done: impl FnMut(&MarkedDays) -> bool,
    ) -> Result<(), K::Error> {
        let (mut left, mut periods) = (span.within(self.signed.possible()), 0);
        while !left.is_empty() {
            Self::count_period(&mut periods)?;
            let mut days = self.days_around(left.first)?;
            days.span = days.span.within(left);
            if is_done(&days) {
                break;
            }
            left.first = days.span.last + 1;
        }
        Ok(())
    }

    /// The days on both sides of `position`, as far as they come from the same keys.
    #[inline(always)]
    fn days_around(&mut self, position: Position) -> Result<MarkedDays<'_>, K::Error> {
        let signed = self.signed.bits_around(position, self.other_keys)?;
        let excused = self.excuses.bits_around(position, self.other_keys)?;
        Ok(MarkedDays { span: excused.part_of(signed.span), signed, excused })
    }

    fn count_period(periods: &mut usize) -> Result<(), K::Error> {
        *periods += 1;
        if *periods > MAX_PERIODS { Err(K::error(Error::TooManyPeriods)) } else { Ok(()) }
    }
}
