//! Works out the write that unsigns a range of days.

use bitvec::order::Msb0;
use bitvec::view::BitView;

use super::error::Error;
use super::key_days::KeyDays;
use super::position::Span;
use super::walks::MAX_DAYS;
use crate::bits::{Backend, Bits};

/// The write that unsigns a range of days. It covers the bytes from the first that changes to the last that changes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clearing {
    /// How many of the days were signed.
    pub days: u64,
    /// The index in the value at which to write `bytes`. The write never grows the value.
    pub at: usize,
    /// The new bytes.
    pub bytes: Vec<u8>,
}

impl Clearing {
    /// The write that unsigns the days of `span` in `value`, or `None` if none of them is signed. Days outside the key
    /// are ignored.
    pub fn of(
        days: &KeyDays,
        value: &[u8],
        span: Span,
        backend: Backend,
    ) -> Result<Option<Self>, Error<'static>> {
        let span = span.within(days.stored_span(value));
        if span.days() > MAX_DAYS {
            return Err(Error::TooManyDays);
        }
        let Some((first, last)) = days.bit(span.first).zip(days.bit(span.last)) else { return Ok(None) };
        let signed = Bits::range(value, first.0, last.0);
        let Some(last) = signed.last_one().map(|last| last as usize) else { return Ok(None) };
        let first = first.0 as usize + value.view_bits::<Msb0>()[first.0 as usize..].leading_zeros();

        let at = first / 8;
        let mut bytes = value[at..=last / 8].to_vec();
        bytes.view_bits_mut::<Msb0>()[first - at * 8..=last - at * 8].fill(false);
        Ok(Some(Self { days: signed.count(backend), at, bytes }))
    }
}
