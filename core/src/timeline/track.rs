//! The bits of one timeline, in its own key and in the keys of other periods.

use super::Frame;
use super::frame::{date_at, positions};
use crate::bits::block::{self, Block};
use crate::bits::{self, Bits};
use crate::error::Result;

/// Gives a timeline the keys of its other periods.
pub trait Periods {
    /// Shows `visit` the value of the key `name`, if it exists.
    fn read(&self, name: &[u8], visit: &mut dyn FnMut(&[u8]) -> Result<()>) -> Result<()>;
}

/// Positions `first` to `last`, whose bits lie in one value from offset `lead` on.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'a> {
    pub first: i64,
    pub last: i64,
    lead: u64,
    /// None if the key is missing.
    value: Option<&'a [u8]>,
}

impl<'a> Stretch<'a> {
    pub fn exists(&self) -> bool {
        self.value.is_some()
    }

    #[inline(always)]
    fn offset(&self, position: i64) -> u64 {
        (position - self.first) as u64 + self.lead
    }

    /// The 64 bits from `position` on, which may run past `last`.
    #[inline(always)]
    pub fn word_at(&self, position: i64) -> u64 {
        bits::word_at(self.value.unwrap_or_default(), self.offset(position))
    }

    #[inline(always)]
    pub fn block_at(&self, position: i64) -> Block {
        block::block_at(self.value.unwrap_or_default(), self.offset(position))
    }

    #[inline]
    pub fn bits(&self, first: i64, last: i64) -> Bits<'a> {
        Bits::range(self.value.unwrap_or_default(), self.offset(first), self.offset(last))
    }
}

/// A copy of another period, so that its key is closed before the next is opened.
#[derive(Default)]
struct Neighbour {
    positions: Option<(i64, i64)>,
    words: [[u8; 8]; 6],
    exists: bool,
}

pub struct Track<'a> {
    pub(super) frame: &'a Frame<'a>,
    /// The value of the timeline's own key, if that exists.
    value: Option<&'a [u8]>,
    neighbour: Neighbour,
    name_buffer: Vec<u8>,
}

impl<'a> Track<'a> {
    #[inline]
    pub fn new(frame: &'a Frame<'a>, value: Option<&'a [u8]>) -> Self {
        Self { frame, value, neighbour: Neighbour::default(), name_buffer: Vec::new() }
    }

    /// The last position that can be set; there is none past the value's end unless other keys follow.
    #[inline]
    pub(super) fn last_possible(&self) -> i64 {
        let stored = self.value.unwrap_or_default().len() as i64 * 8 - self.frame.lead as i64;
        if self.frame.continues {
            self.frame.ends().1
        } else {
            self.frame.last.min(self.frame.first + stored - 1)
        }
    }

    /// The stretch that holds `position`.
    #[inline(always)]
    pub(super) fn stretch(&mut self, position: i64, periods: &dyn Periods) -> Result<Stretch<'_>> {
        let Frame { first, last, lead, .. } = *self.frame;
        if (first..=last).contains(&position) {
            return Ok(Stretch { first, last, lead, value: self.value });
        }
        self.other_stretch(position, periods)
    }

    fn other_stretch(&mut self, position: i64, periods: &dyn Periods) -> Result<Stretch<'_>> {
        let frame = self.frame;
        let Some(name) = frame.name.filter(|_| frame.continues) else {
            let (first, last) =
                if position < frame.first { (0, frame.first - 1) } else { (frame.last + 1, i64::MAX) };
            return Ok(Stretch { first, last, lead: 0, value: None });
        };
        let neighbour = &mut self.neighbour;
        let (first, last) = match neighbour.positions {
            Some((first, last)) if (first..=last).contains(&position) => (first, last),
            _ => {
                let period = name.period.around(date_at(position));
                *neighbour = Neighbour::default();
                // If a month exists in both spellings, a day signed in either is signed.
                let mut merge = |name: &[u8], value: &[u8]| {
                    frame.check_size(value, || name)?;
                    neighbour.exists = true;
                    for (word, at) in neighbour.words.iter_mut().zip((0..period.days() as u64).step_by(64)) {
                        *word =
                            (u64::from_be_bytes(*word) | bits::word_at(value, frame.lead + at)).to_be_bytes();
                    }
                    Ok(())
                };
                name.each_name_for(period, &mut self.name_buffer, |name| {
                    periods.read(name, &mut |value| merge(name, value))
                })?;
                *neighbour.positions.insert(positions(period))
            }
        };
        Ok(Stretch {
            first,
            last,
            lead: 0,
            value: neighbour.exists.then_some(neighbour.words.as_flattened()),
        })
    }
}
