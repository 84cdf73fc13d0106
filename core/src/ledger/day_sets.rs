//! The notation for a set of days that may be dense, or irregular. A year takes a byte or two for each gap, and never
//! much over 61 bytes.
//!
//! A set starts with its first day, as the number of days after some base date, or with `-` before it. Each byte then
//! stands for the next days, up to a comma. An empty set is just the comma.
//!
//! | Byte | Stands for |
//! |---|---|
//! | `0` to `o` | Six days, as the bits of the byte's distance from `0`, with the earliest day in the highest bit |
//! | `p` to `~` | 6 to 20 days that are in the set, and then one that is not |
//! | `+` | 21 days that are in the set |
//! | `*` and a number | That many days that are not in the set |

use super::text::{Reader, Writer};
use crate::bits::{bits_before, first_bits};
use crate::calendar::{Date, DateBits};

impl Reader<'_> {
    /// Reads a set of days. Calls `accept` with masks of them in ascending order, each with the number of the date in its
    /// highest bit.
    pub fn day_set(&mut self, base: Date, mut accept: impl FnMut(i64, u64) -> Option<()>) -> Option<()> {
        if self.take(b',') {
            return Some(());
        }
        let mut at =
            if self.take(b'-') { base.number() - self.number()? } else { base.number() + self.number()? };
        let mut accept_dates = |first: i64, word: u64| {
            (first >= 0 && word & !bits_before(Date::MAX.number() + 1 - first) == 0)
                .then(|| accept(first, word))?
        };
        // The days that are not accepted yet, as a mask from the date `first` on.
        let (mut first, mut word) = (at, 0);
        loop {
            let (mask, days) = match *self.0.split_off_first()? {
                b',' => return accept_dates(first, word),
                byte @ b'0'..=b'o' => (u64::from(byte - b'0') << 58, 6),
                byte @ b'p'..=b'~' => (first_bits(u32::from(byte - b'p') + 6), i64::from(byte - b'p') + 7),
                b'+' => (first_bits(21), 21),
                b'*' => (0, self.number()?),
                _ => return None,
            };
            if at - first > mask.trailing_zeros().into() {
                accept_dates(first, word)?;
                (first, word) = (at, 0);
            }
            word |= mask.unbounded_shr((at - first) as u32);
            at += days;
        }
    }

    /// Reads a set of days as [`Reader::day_set`] does, into a bitmap.
    pub fn date_bits(&mut self, base: Date) -> Option<DateBits> {
        let mut dates = DateBits::EMPTY;
        self.day_set(base, |first, mask| {
            dates.add_word(first, mask);
            Some(())
        })?;
        Some(dates)
    }
}

impl Writer {
    /// Writes the days of a set from `first`, which must be in it, to `last`. Both are numbers of dates. `word_at` gives a
    /// mask of the 64 days from a date on.
    pub fn day_set(&mut self, base: Date, (first, last): (i64, i64), word_at: impl Fn(i64) -> u64) {
        if first < base.number() {
            self.byte(b'-');
        }
        self.number((first - base.number()).abs());
        let (mut at, mut skipped) = (first, 0);
        while at <= last {
            let word = word_at(at) & bits_before(last + 1 - at);
            if word.leading_zeros() >= 18 {
                (at, skipped) = (at + i64::from(word.leading_zeros()), skipped + word.leading_zeros());
                continue;
            }
            if skipped > 0 {
                self.byte(b'*');
                self.number(std::mem::take(&mut skipped));
            }
            let (byte, days) = match word.leading_ones() {
                ..6 => (b'0' + (word >> 58) as u8, 6),
                days @ 6..21 => (b'p' + (days - 6) as u8, days + 1),
                _ => (b'+', 21),
            };
            self.byte(byte);
            at += i64::from(days);
        }
        self.byte(b',');
    }

    /// Writes the `dates` from `first` to `last`.
    pub fn date_bits(&mut self, base: Date, dates: &DateBits, (first, last): (Date, Date)) {
        match dates.first_from(first).filter(|&first| first <= last).zip(dates.ends()) {
            Some((first, ends)) => {
                self.day_set(base, (first.number(), ends.1.min(last.number())), |at| dates.word_at(at));
            }
            None => self.byte(b','),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_set_is_read_back_and_a_year_stays_small() {
        let mut rng = fastrand::Rng::with_seed(4);
        for (base, percent) in [0, 20_100, 30_000].into_iter().cycle().zip((0..=100).cycle()).take(600) {
            let (base, mut dates) = (Date::MIN.plus(base), DateBits::EMPTY);
            (20_000..20_366)
                .filter(|_| rng.u8(..100) < percent)
                .for_each(|day| dates.push(Date::MIN.plus(day)));
            let mut record = Writer::new(b"");
            record.date_bits(base, &dates, (Date::MIN, Date::MAX));
            assert!(record.0.len() <= 67, "{percent}%: {} bytes", record.0.len());
            assert_eq!(Reader(&record.0).date_bits(base), Some(dates));
        }
    }
}
