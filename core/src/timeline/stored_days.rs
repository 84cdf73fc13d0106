//! Reads a timeline's bits from the key that the command named (its *own key*), and from the keys of other periods.

use super::copied_days::CopiedDays;
use super::error::Error;
use super::key_days::KeyDays;
use super::position::{Position, Span};
use crate::bits::block::{self, Block};
use crate::bits::{self, Bits};
use crate::keys::PeriodName;

/// Lets a timeline read the keys of its other periods when a query needs them.
pub trait OtherKeys {
    /// The error type of every query on the timeline.
    type Error;

    /// Calls `visit` with the value of the key `name`, and a way to get the Unix time in milliseconds at which it expires.
    /// Does nothing if the key doesn't exist.
    fn read(
        &self,
        name: &[u8],
        visit: impl FnOnce(&[u8], &dyn Fn() -> Option<i64>) -> Result<(), Self::Error>,
    ) -> Result<(), Self::Error>;

    /// Converts an error of the timeline into [`Self::Error`].
    fn error(error: Error) -> Self::Error;
}

/// The bits of the days that one key holds.
#[derive(Clone, Copy)]
pub(crate) struct PeriodBits<'a> {
    /// The days that the key holds.
    pub span: Span,
    /// The offset in `value` of the span's first day.
    first_bit: u64,
    /// The key's value, or an empty slice if the key is missing. This is not an `Option`, because the compiler would
    /// test that before a loop even when there is no `SKIP` key, and valgrind reports the test.
    value: &'a [u8],
    exists: bool,
}

impl<'a> PeriodBits<'a> {
    /// The bits of the key that holds `days`, whose `value` is `None` if the key is missing.
    pub(super) fn of_key(days: &KeyDays, value: Option<&'a [u8]>) -> Self {
        let (exists, value) = (value.is_some(), value.unwrap_or_default());
        Self { span: days.span(), first_bit: days.first_bit(), value, exists }
    }

    /// Whether the key exists.
    pub fn exists(&self) -> bool {
        self.exists
    }

    fn bit(&self, position: Position) -> u64 {
        (position - self.span.first) as u64 + self.first_bit
    }

    /// The 64 bits from `position` on, which may run past the span.
    #[inline(always)]
    pub fn word_at(&self, position: Position) -> u64 {
        bits::word_at(self.value, self.bit(position))
    }

    /// The block of 2,048 bits from `position` on, which may run past the span.
    #[inline(always)]
    pub fn block_at(&self, position: Position) -> Block {
        block::block_at(self.value, self.bit(position))
    }

    /// The bits of the days in `span`, which must lie within the key's days.
    pub fn bits(&self, span: Span) -> Bits<'a> {
        Bits::range(self.value, self.bit(span.first), self.bit(span.last))
    }

    /// The days of `span` whose bits are set, in ascending order.
    pub fn days(&self, span: Span) -> impl Iterator<Item = Position> {
        self.bits(span).ones().map(|bit| self.span.first + (bit - self.first_bit) as i64)
    }
}

/// A copy of the bits of another period. Copying lets each key be closed before the next is opened.
struct OtherPeriod {
    span: Span,
    /// The period's days as big-endian words. Six words hold a year.
    words: [[u8; 8]; 6],
    exists: bool,
}

impl OtherPeriod {
    fn bits(&self) -> PeriodBits<'_> {
        PeriodBits { span: self.span, first_bit: 0, value: self.words.as_flattened(), exists: self.exists }
    }

    /// Sets the days that `word_at` gives for each 64 days, counted from the period's first day.
    fn add(&mut self, word_at: impl Fn(i64) -> u64) {
        for (word, day) in self.words.iter_mut().zip((0..self.span.days()).step_by(64)) {
            *word = (u64::from_be_bytes(*word) | word_at(day)).to_be_bytes();
        }
    }
}

/// A set of days that is stored in keys: either a user's signed days, or the excused days of a `SKIP` key.
pub struct StoredDays<'a> {
    pub(crate) days: &'a KeyDays<'a>,
    value: Option<&'a [u8]>,
    pub(crate) copy: Option<CopiedDays<'a>>,
    /// A cache of the other period that was read last.
    last_read: Option<OtherPeriod>,
    /// The periods that were read before it. They are kept only if there is a copy, whose renewal walks over them again.
    read_before: Vec<OtherPeriod>,
    name_buffer: Vec<u8>,
}

impl<'a> StoredDays<'a> {
    /// Wraps the own key's `value`, which is `None` if the key is missing. The value must have passed
    /// [`KeyDays::check`].
    ///
    /// `copy` stands in for other periods' keys that have expired. For the own key, pass the result of
    /// [`CopiedDays::restore`] as `value`.
    pub fn new(days: &'a KeyDays<'a>, value: Option<&'a [u8]>, copy: Option<CopiedDays<'a>>) -> Self {
        Self { days, value, copy, last_read: None, read_before: Vec::new(), name_buffer: Vec::new() }
    }

    /// Reads the own key's days from `value` from now on, such as the value that a write is about to give it.
    pub fn replace_value(&mut self, value: &'a [u8]) {
        self.value = Some(value);
    }

    /// The value of the timeline's own key, or an empty slice if the key is missing.
    pub(super) fn own_value(&self) -> &'a [u8] {
        self.value.unwrap_or_default()
    }

    /// Whether the day at `position` is set in the timeline's own key. False for a day of another period.
    pub(crate) fn own_key_has(&self, position: Position) -> bool {
        self.days.is_signed(self.own_value(), position)
    }

    /// Cuts `span` to the days that could be set: any date if the timeline continues in other keys, and otherwise the
    /// days up to the end of the value.
    pub(crate) fn stored_part(&self, span: Span) -> Span {
        span.within(match self.days.name_of_other_periods() {
            Some(_) => Span::ALL_DATES,
            None => self.days.stored_span(self.own_value()),
        })
    }

    pub(super) fn own_bits(&self) -> PeriodBits<'a> {
        PeriodBits::of_key(self.days, self.value)
    }

    /// The bits of the key that holds `position`.
    pub(crate) fn bits_around<K: OtherKeys>(
        &mut self,
        position: Position,
        keys: &K,
    ) -> Result<PeriodBits<'_>, K::Error> {
        if self.days.span().contains(position) {
            Ok(self.own_bits())
        } else {
            self.other_bits_around(position, keys)
        }
    }

    /// The bits around a `position` outside the own key. If the timeline has no other keys, they are all clear.
    #[inline(never)]
    fn other_bits_around<K: OtherKeys>(
        &mut self,
        position: Position,
        keys: &K,
    ) -> Result<PeriodBits<'_>, K::Error> {
        let own = self.days.span();
        let Some(name) = self.days.name_of_other_periods() else {
            let span = match position < own.first {
                true => Span { first: Position(0), last: own.first - 1 },
                false => Span { first: own.last + 1, last: Position::MAX },
            };
            return Ok(PeriodBits { span, first_bit: 0, value: &[], exists: false });
        };
        let has_position = |other: &OtherPeriod| other.span.contains(position);
        let other = match self.last_read.take() {
            Some(other) if has_position(&other) => other,
            last_read => {
                let cached =
                    self.read_before.iter().position(has_position).map(|at| self.read_before.swap_remove(at));
                self.read_before.extend(last_read.filter(|_| self.copy.is_some()));
                cached.map_or_else(|| self.read_other_period(name, position, keys), Ok)?
            }
        };
        Ok(self.last_read.insert(other).bits())
    }

    /// Reads, checks and copies the key of the period that contains `position`.
    fn read_other_period<K: OtherKeys>(
        &mut self,
        own_name: &PeriodName,
        position: Position,
        keys: &K,
    ) -> Result<OtherPeriod, K::Error> {
        let (days, period) = (self.days, own_name.period.around(position.date()));
        let mut other = OtherPeriod { span: Span::of(period), words: [[0; 8]; 6], exists: false };
        let mut is_created_again = false;
        // A month may exist both with and without a leading zero (`:09` and `:9`). A day set in either key counts.
        own_name.each_name_for(period, &mut self.name_buffer, |name| {
            keys.read(name, |value, expiry| {
                days.check_period(other.span, value)
                    .map_err(|wrong| K::error(Error::WrongValue(name, wrong)))?;
                other.exists = true;
                other.add(|day| bits::word_at(value, days.first_bit() + day as u64));
                is_created_again =
                    self.copy.is_some_and(|copy| copy.is_created_again(other.bits(), value, expiry));
                Ok(())
            })
        })?;
        if let Some(copy) = &mut self.copy {
            let (first, lost) = (other.span.first, copy.lost_by(other.bits(), is_created_again));
            if !lost.is_empty() {
                other.add(|day| copy.word_within(lost, first + day));
            }
        }
        Ok(other)
    }
}
