//! Questions about one user's days, across periods and with excused days.

mod frame;
mod run;
mod track;
mod view;

use bitvec::{order::Msb0, view::BitView};

pub use frame::{Frame, date_at, refuse_as_bitmap};
pub use run::{Signed, Summary};
use run::{Word, Words};
pub use track::{Periods, Track};
use view::View;

use crate::bits::{Backend, Bits};
use crate::calendar::Weekdays;
use crate::error::{Result, error};

/// Bounds the keys that one call opens: a century of months.
const MAX_PERIODS: usize = 1200;

/// Positions, inclusive.
pub type Range = (i64, i64);

pub struct Timeline<'a> {
    pub signed: Track<'a>,
    pub skip: Option<Track<'a>>,
    pub rest: Weekdays,
    pub backend: Backend,
    pub periods: &'a dyn Periods,
}

#[inline]
fn count_period(visited: &mut usize) -> Result<()> {
    *visited += 1;
    if *visited > MAX_PERIODS {
        return Err(error!(
            "the answer spans more than {MAX_PERIODS} periods; narrow FROM and TO, or give ALONE"
        ));
    }
    Ok(())
}

impl Timeline<'_> {
    #[inline(always)]
    fn view(&mut self, position: i64) -> Result<View<'_>> {
        let signed = self.signed.stretch(position, self.periods)?;
        let skip = self.skip.as_mut().map(|skip| skip.stretch(position, self.periods)).transpose()?;
        let other = skip.unwrap_or(signed);
        Ok(View {
            first: signed.first.max(other.first),
            last: signed.last.min(other.last),
            signed,
            skip,
            rest: self.rest,
            backend: self.backend,
        })
    }

    /// Shows `stop` the views that cover `range`, cut to it and ascending, until it returns true.
    #[inline(always)]
    fn any_view(&mut self, (first, last): Range, mut stop: impl FnMut(View) -> bool) -> Result<bool> {
        let (mut at, last) = (first.max(self.signed.frame.ends().0), last.min(self.signed.last_possible()));
        let mut visited = 0;
        while at <= last {
            count_period(&mut visited)?;
            let view = self.view(at)?;
            let view = View { first: at, last: view.last.min(last), ..view };
            at = view.last + 1;
            if stop(view) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(always)]
    fn any_word(&mut self, range: Range, mut stop: impl FnMut(Word) -> bool) -> Result<bool> {
        self.any_view(range, |view| {
            (view.first..view.last + 1).step_by(64).any(|at| stop(view.word(at, view.last.min(at + 63))))
        })
    }

    /// The range's bits, if no day is excused and the key itself holds them all. The plain kernels are faster.
    #[inline]
    fn plain(&mut self, (first, last): Range) -> Result<Option<Bits<'_>>> {
        let frame = self.signed.frame;
        let is_inside = frame.offset(first).is_some() && frame.offset(last).is_some();
        if self.skip.is_some() || self.rest != Weekdays::default() || !is_inside {
            return Ok(None);
        }
        Ok(Some(self.signed.stretch(frame.first, self.periods)?.bits(first, last)))
    }

    /// The run that ends on `position`.
    #[inline]
    pub fn streak(&mut self, position: i64) -> Result<Signed> {
        Ok(self.streak_and_break(position)?.0)
    }

    /// The same, and the position before it, which is neither signed nor excused.
    #[inline]
    pub fn streak_and_break(&mut self, position: i64) -> Result<(Signed, i64)> {
        let (mut run, mut at, mut visited) = (Signed::default(), position, 0);
        while at >= self.signed.frame.ends().0 {
            count_period(&mut visited)?;
            let view = self.view(at)?;
            while at >= view.first {
                let word = view.word(view.first.max(at - 63), at);
                let tail = word.tail();
                run = word.part(word.len - tail, word.len).followed_by(run);
                if tail < word.len {
                    return Ok((run, at - i64::from(tail)));
                }
                at = word.at - 1;
                if position - at > Words::DAYS {
                    (run, at) = view.back_over_unbroken_blocks(run, at);
                }
            }
        }
        Ok((run, at))
    }

    /// The signed days in the whole run that contains `position`, once that is signed.
    #[inline]
    pub fn run_through(&mut self, position: i64) -> Result<u64> {
        let mut count = self.streak(position - 1)?.count + 1;
        self.any_word((position + 1, i64::MAX), |word| {
            count += word.part(0, word.head()).count;
            word.head() < word.len
        })?;
        Ok(count)
    }

    /// Whether a key that holds some of the range exists. The latest is tried first. A page with an empty row
    /// doesn't count, since any of its other users may have made it again after it expired.
    pub fn has_key_in(&mut self, (first, last): Range) -> Result<bool> {
        let (mut at, mut visited, is_row) = (last, 0, self.signed.frame.row.is_some());
        while at >= first {
            count_period(&mut visited)?;
            let stretch = self.signed.stretch(at, self.periods)?;
            if stretch.exists()
                && (!is_row || stretch.bits(stretch.first, stretch.last).count(self.backend) > 0)
            {
                return Ok(true);
            }
            at = stretch.first - 1;
        }
        Ok(false)
    }

    #[inline]
    pub fn longest_run(&mut self, range: Range) -> Result<u64> {
        let backend = self.backend;
        match self.plain(range)? {
            Some(bits) => Ok(bits.longest_run(backend)),
            None => Ok(self.summary(range)?.best.count),
        }
    }

    #[inline]
    pub fn has_run(&mut self, range: Range, length: u64) -> Result<bool> {
        let backend = self.backend;
        if let Some(bits) = self.plain(range)? {
            return Ok(bits.has_run(length, backend));
        }
        Ok(self.summary_until(range, length)?.best.count >= length)
    }

    pub fn summary(&mut self, range: Range) -> Result<Summary> {
        self.summary_until(range, u64::MAX)
    }

    /// Stops early once a run has `enough` days.
    fn summary_until(&mut self, range: Range, enough: u64) -> Result<Summary> {
        let mut summary = Summary::default();
        self.any_view(range, |view| {
            view.summarize(&mut summary, enough);
            summary.best.count >= enough
        })?;
        Ok(summary)
    }

    pub fn count(&mut self, range: Range) -> Result<u64> {
        let mut count = 0;
        self.any_view(range, |view| {
            count += view.signed.bits(view.first, view.last).count(view.backend);
            false
        })?;
        Ok(count)
    }

    /// The signed positions, ascending; nothing if there are more than `most`.
    pub fn days(&mut self, range: Range, most: usize) -> Result<Option<Vec<i64>>> {
        let mut days = Vec::new();
        let too_many = self.any_word(range, |word| {
            if word.signed != 0 {
                let bytes = word.signed.to_be_bytes();
                days.extend(bytes.view_bits::<Msb0>().iter_ones().map(|day| word.at + day as i64));
            }
            days.len() > most
        })?;
        Ok((!too_many).then_some(days))
    }
}
