//! The compact notation in which a ledger stores numbers, dates and lists. It is ASCII, so that clients that decode
//! replies as text can read it.
//!
//! A *number* ends in one letter, `A` to `Z` for 0 to 25 and `a` to `z` for 26 to 51. Decimal digits before the letter
//! are multiplied by 52. A *date* is the number of days since 1970-01-01, so `395m`, or 395 × 52 + 38, is 2026-05-05. An
//! *optional* number is `A` if it is absent, and otherwise one higher than its value. A *time* is a date in UTC, and then the
//! milliseconds since it began.
//!
//! A *list* has an entry for each of some ascending dates: the number of days since the previous entry, or for the first
//! its date. A `+` and a second number may follow, which is otherwise 0. In a list of *spans*, that is how many further
//! days the span has. So `395mH+C` is May 5, and May 12 to 14. Most entries take one byte.
//!
//! A *reward* is a number: 4 times its length, plus 1 for `every`, 2 for `once` or 3 for `month`.

use std::mem::replace;

use crate::calendar::{Date, DateBits};
use crate::habit::Fingerprint;
use crate::habit::rewards::{Kind, Reward};
use crate::number;

const DAY_MILLIS: i64 = 86_400_000;
const LETTERS: &[u8; 52] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// The index in [`LETTERS`] of each byte, or `u8::MAX` if it is not a letter. A table avoids an unpredictable branch on
/// the letter's case.
static VALUES: [u8; 256] = {
    let (mut values, mut at) = ([u8::MAX; 256], 0);
    while at < LETTERS.len() {
        values[LETTERS[at] as usize] = at as u8;
        at += 1;
    }
    values
};

/// The part of a record that is still to be read. Each method returns `None` if the text is malformed.
pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    /// Consumes `byte` if it comes next, and returns whether it did.
    pub fn take(&mut self, byte: u8) -> bool {
        self.0.strip_prefix(&[byte]).map(|rest| self.0 = rest).is_some()
    }

    pub fn expect(&mut self, byte: u8) -> Option<()> {
        self.take(byte).then_some(())
    }

    /// Checks that only the `$` at the end of a record is left.
    pub fn end(&self) -> Option<()> {
        (self.0 == b"$").then_some(())
    }

    /// Whether a number comes next.
    pub fn has_number(&self) -> bool {
        self.0.first().is_some_and(|&byte| VALUES[usize::from(byte)] < 52 || byte.is_ascii_digit())
    }

    /// Reads a number, which is below 2³¹.
    #[inline(always)]
    pub fn number(&mut self) -> Option<i64> {
        let mut fifty_twos = 0i64;
        loop {
            let byte = *self.0.split_off_first()?;
            match VALUES[usize::from(byte)] {
                letter @ 0..52 => return Some(fifty_twos.wrapping_mul(52).wrapping_add(letter.into())),
                _ if byte.is_ascii_digit() && fifty_twos <= Date::MAX.number() => {
                    fifty_twos = fifty_twos * 10 + i64::from(byte - b'0');
                }
                _ => return None,
            }
        }
    }

    pub fn optional(&mut self) -> Option<Option<u32>> {
        Some((self.number()? as u32).checked_sub(1))
    }

    pub fn date(&mut self) -> Option<Date> {
        Date::from_number(self.number()?)
    }

    pub fn optional_date(&mut self) -> Option<Option<Date>> {
        self.optional()?.map_or(Some(None), |number| Date::from_number(number.into()).map(Some))
    }

    /// Reads a Unix time in milliseconds.
    pub fn time(&mut self) -> Option<i64> {
        Some(self.number()? * DAY_MILLIS + self.number()?)
    }

    /// Reads a text that is preceded by its length.
    pub fn text(&mut self) -> Option<&'a [u8]> {
        let length = self.number()? as usize;
        self.0.split_off(..length)
    }

    pub fn fingerprint(&mut self) -> Option<Fingerprint> {
        let bytes = *self.0.split_off(..6)?.first_chunk()?;
        bytes.iter().all(|byte| Fingerprint::BYTES.contains(byte)).then_some(Fingerprint(bytes))
    }

    pub fn reward(&mut self) -> Option<Reward> {
        let number = self.number()?;
        Reward::new(number / 4, Kind::ALL[number as usize % 4])
    }

    /// Reads a list, and calls `accept` with the date and the second number of each entry.
    #[inline(always)]
    pub fn list(&mut self, mut accept: impl FnMut(Date, i64) -> Option<()>) -> Option<()> {
        // A copy of the reader can stay in registers during the loop.
        let (mut text, mut day) = (Reader(self.0), 0);
        while let [first, rest @ ..] = text.0 {
            day += match VALUES[usize::from(*first)] {
                // Most entries are one letter.
                letter @ 0..52 => {
                    text.0 = rest;
                    letter.into()
                }
                _ if first.is_ascii_digit() => text.number()?,
                _ => break,
            };
            let second = if text.take(b'+') { text.number()? } else { 0 };
            accept(Date::from_number(day)?, second)?;
        }
        self.0 = text.0;
        Some(())
    }

    /// Reads a list of spans, which must not overlap, and calls `accept` with the first and last date of each.
    #[inline(always)]
    pub fn spans(&mut self, mut accept: impl FnMut(Date, Date)) -> Option<()> {
        let mut latest = -1;
        self.list(|first, further| {
            let is_later = first.number() > replace(&mut latest, first.number() + further);
            accept(first, Date::from_number(latest).filter(|_| is_later)?);
            Some(())
        })
    }

    /// Reads a list of spans. Returns their dates, and the date of the last entry, from which a further one would count.
    pub fn dates(&mut self) -> Option<(DateBits, Date)> {
        let (mut dates, mut last_entry) = (DateBits::EMPTY, Date::MIN);
        self.spans(|first, last| {
            last_entry = first;
            if first == last { dates.push(first) } else { dates.push_span(first, last) }
        })?;
        Some((dates, last_entry))
    }
}

/// A record that is being written. Each method is the counterpart of one of [`Reader`].
pub(super) struct Writer(pub Vec<u8>);

impl Writer {
    /// Starts a record with `head`, which begins with its version.
    pub fn new(head: &[u8]) -> Self {
        let mut record = Vec::with_capacity(head.len() + 128);
        record.extend_from_slice(head);
        Self(record)
    }

    pub fn byte(&mut self, byte: u8) {
        self.0.push(byte);
    }

    pub fn end(mut self) -> Vec<u8> {
        self.byte(b'$');
        self.0
    }

    /// Writes `value`, which must not be negative.
    pub fn number(&mut self, value: impl Into<i64>) {
        let value = value.into().unsigned_abs();
        if value >= 52 {
            number::append(value / 52, &mut self.0);
        }
        self.byte(LETTERS[(value % 52) as usize]);
    }

    pub fn optional(&mut self, value: Option<u32>) {
        self.number(value.map_or(0, |value| value + 1));
    }

    pub fn date(&mut self, date: Date) {
        self.number(date.number());
    }

    pub fn optional_date(&mut self, date: Option<Date>) {
        self.optional(date.map(|date| date.number() as u32));
    }

    pub fn time(&mut self, millis: i64) {
        let millis = millis.clamp(0, Date::MAX.number() * DAY_MILLIS);
        self.number(millis / DAY_MILLIS);
        self.number(millis % DAY_MILLIS);
    }

    pub fn text(&mut self, text: &[u8]) {
        self.number(text.len() as i64);
        self.0.extend_from_slice(text);
    }

    pub fn fingerprint(&mut self, fingerprint: Fingerprint) {
        self.0.extend_from_slice(&fingerprint.0);
    }

    pub fn reward(&mut self, reward: Reward) {
        self.number(reward.length * 4 + reward.kind as u32);
    }

    /// Writes the entries of a list that come after the one for `previous`, which is [`Date::MIN`] for a new list.
    pub fn list(&mut self, mut previous: Date, entries: impl Iterator<Item = (Date, i64)>) {
        for (day, second) in entries {
            self.number(day.days_since(replace(&mut previous, day)));
            if second != 0 {
                self.byte(b'+');
                self.number(second);
            }
        }
    }

    /// Writes the spans that come after the entry for `previous`, which is [`Date::MIN`] for a new list.
    pub fn spans(&mut self, previous: Date, spans: impl Iterator<Item = (Date, Date)>) {
        self.list(previous, spans.map(|(first, last)| (first, last.days_since(first))));
    }
}

/// Checks that `parse` accepts `record`, but not if it is cut short, added to or of a later version.
#[cfg(test)]
pub(super) fn assert_damage_shows<T>(record: &[u8], parse: impl Fn(&[u8]) -> Option<T>) {
    assert!(parse(record).is_some());
    assert!((0..record.len()).all(|len| parse(&record[..len]).is_none()));
    assert!((0..=255).all(|byte| parse(&[record, &[byte]].concat()).is_none()));
    assert!(parse(&[b"3", &record[1..]].concat()).is_none());
}

#[cfg(test)]
pub(super) fn date(text: &str) -> Date {
    Date::from_iso(text.as_bytes()).unwrap()
}

/// The dates of a list such as `2026-05-05,2026-05-12..2026-05-14`.
#[cfg(test)]
pub(super) fn dates(list: &str) -> DateBits {
    let (mut dates, list) = (DateBits::EMPTY, crate::calendar::DateList::parse(list.as_bytes()).unwrap());
    list.spans().iter().for_each(|&(first, last)| dates.push_span(first, last));
    dates
}
