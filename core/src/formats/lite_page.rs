//! Lite pages, version 1: a streak in one byte for each user.
//!
//! | Bytes | Content |
//! |---|---|
//! | 0 to 7 | `SIGNLIT`, then the version, the byte 1 |
//! | 8 to 11 | The *page's day*, which is the date of its latest check-in, in days since 1970-01-01, big-endian |
//! | 12 to 15 | Bytes 8 to 11 with every bit inverted |
//! | 16 + row | One user |
//!
//! In a user's byte, the low five bits are the streak, and the next bit says that a streak has ever reached 30. The top
//! two bits are the *age*: the days from the user's last check-in to the page's day. Once a streak is too old to be
//! continued, its length and age are cleared, and only the bit for 30 remains.

use std::fmt::{self, Display};

use crate::bits::Backend;
use crate::calendar::Date;
use crate::number::{self, OutOfRange};

/// The number of users in a page.
pub const ROWS: usize = 16_000;
/// How many days a check-in may lie before its page's day. At any one instant, the world's time zones span up to three
/// dates.
pub const MAX_LAG: i64 = 2;

/// The longest streak that a row can hold. A longer streak is reported as this length.
pub const MAX_STREAK: u8 = STREAK;

const MAGIC: &[u8; 8] = b"SIGNLIT\x01";
const HEADER_BYTES: usize = 16;
/// The padding before a new page in its buffer. The server's Strings start a few bytes into their allocations, and AMD
/// processors copy many times slower when the destination is just past the source, modulo 4 KiB.
const STAGGER_BYTES: usize = 128;

const STREAK: u8 = 0x1f;
const HAS_30: u8 = 0x20;
const AGE_SHIFT: u8 = 6;
/// The highest age that is stored. A check-in [`MAX_LAG`] days before the page's day can continue a streak that ended
/// one day before that.
const MAX_AGE: u8 = 3;

/// Why a page can't answer for a user and a day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// This row holds a byte that no check-in writes.
    Damaged(Row),
    /// The day is more than [`MAX_LAG`] days before the page's day.
    TooFarBack {
        /// The day that was given.
        day: Date,
        /// The date of the page's latest check-in.
        page_day: Date,
    },
    /// This day is before the user's last check-in.
    BeforeLastCheckIn(Date),
}

/// A user's place in a lite page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Row(usize);

impl Row {
    /// Parses a row number, which must be below [`ROWS`].
    pub fn parse(text: &[u8]) -> Result<Self, OutOfRange<'_>> {
        number::within(text, 0..=ROWS as u64 - 1).map(|row| Self(row as usize))
    }

    /// Where the row's byte is in the value.
    fn byte_index(self) -> usize {
        HEADER_BYTES + self.0
    }
}

impl Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// One user's byte.
#[derive(Clone, Copy)]
struct State(u8);

impl State {
    fn streak(self) -> u8 {
        self.0 & STREAK
    }

    fn has_30(self) -> bool {
        self.0 & HAS_30 != 0
    }

    fn age(self) -> u8 {
        self.0 >> AGE_SHIFT
    }

    /// Whether no check-in could have written this byte: it has an age but no streak, or a streak of 30 without the bit
    /// for 30.
    fn is_damaged(self) -> bool {
        (self.streak() == 0) & (self.age() > 0) | (self.streak() >= 30) & !self.has_30()
    }

    /// The state after the page's day has advanced by `days`, which must be at most [`MAX_AGE`] + 1.
    fn aged(self, days: u8) -> Self {
        let lives = (self.streak() > 0) & (self.age().wrapping_add(days) <= MAX_AGE);
        Self(if lives { self.0.wrapping_add(days << AGE_SHIFT) } else { self.0 & HAS_30 })
    }
}

/// A user's streak, as seen from a given day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Standing {
    /// The streak at the last check-in, capped at [`MAX_STREAK`].
    pub streak: u8,
    /// Whether a streak has ever reached 30.
    pub has_30: bool,
    /// The number of days since the last check-in. `None` if there was none, or it is too old for the page to record.
    pub days_since: Option<i64>,
}

impl Standing {
    /// Whether the user has checked in on the given day.
    pub fn is_signed(self) -> bool {
        self.days_since == Some(0)
    }
}

/// The bytes to write to a page: one user's byte, or the whole page on its first check-in of a new day.
pub struct Patch(PatchBytes);

enum PatchBytes {
    Row(Row, State),
    Page(Vec<u8>),
}

impl Patch {
    /// The byte index in the value at which to write, and the bytes to write there.
    pub fn range(&self) -> (usize, &[u8]) {
        match &self.0 {
            PatchBytes::Row(row, state) => (row.byte_index(), std::slice::from_ref(&state.0)),
            PatchBytes::Page(buffer) => (0, &buffer[STAGGER_BYTES..]),
        }
    }
}

fn header(day: Date) -> [u8; HEADER_BYTES] {
    let (day, mut header) = (day.number() as u32, [0; HEADER_BYTES]);
    header[..8].copy_from_slice(MAGIC);
    header[8..12].copy_from_slice(&day.to_be_bytes());
    header[12..].copy_from_slice(&(!day).to_be_bytes());
    header
}

/// Whether `value` is a lite page of any version. Bitmap commands check this, because a page misread as a bitmap would
/// give plausible but wrong numbers.
pub fn is_any_version(value: &[u8]) -> bool {
    is_start_of_any_version(value, value.len())
}

/// Whether a value with these first bytes and this `length` is a lite page of any version.
pub fn is_start_of_any_version(start: &[u8], length: usize) -> bool {
    length == HEADER_BYTES + ROWS && start.starts_with(&MAGIC[..MAGIC.len() - 1])
}

/// A lite page, read in place.
#[derive(Clone, Copy)]
pub struct LitePage<'a> {
    /// The date of the page's latest check-in, or `None` for a page that is not stored yet.
    day: Option<Date>,
    rows: &'a [u8; ROWS],
}

impl<'a> LitePage<'a> {
    /// The page of a missing key.
    pub const EMPTY: Self = Self { day: None, rows: &[0; ROWS] };

    /// Parses a stored page. Returns `None` if the value has the wrong size or header.
    pub fn parse(value: &'a [u8]) -> Option<Self> {
        let (head, rows) = value.split_first_chunk::<HEADER_BYTES>()?;
        let day = Date::from_number(u32::from_be_bytes(*head[8..].first_chunk()?).into())?;
        (*head == header(day)).then_some(Self { day: Some(day), rows: rows.try_into().ok()? })
    }

    /// The streak of the user in `row`, as seen from `day`.
    pub fn standing(&self, row: Row, day: Date) -> Result<Standing, Error> {
        let (state, page_day) = (State(self.rows[row.0]), self.day.unwrap_or(day));
        let lag = page_day.days_since(day);
        if state.is_damaged() {
            return Err(Error::Damaged(row));
        }
        if lag > MAX_LAG {
            return Err(Error::TooFarBack { day, page_day });
        }
        let days_since = (state.streak() > 0).then(|| i64::from(state.age()) - lag);
        if days_since.is_some_and(|days| days < 0) {
            return Err(Error::BeforeLastCheckIn(day));
        }
        Ok(Standing { streak: state.streak(), has_30: state.has_30(), days_since })
    }

    /// Checks in the user of `row` on `day`. Returns the new standing, and the bytes to write unless the day was
    /// already signed.
    pub fn sign(&self, row: Row, day: Date, backend: Backend) -> Result<(Standing, Option<Patch>), Error> {
        let before = self.standing(row, day)?;
        if before.is_signed() {
            return Ok((before, None));
        }
        let streak = if before.days_since == Some(1) { STREAK.min(before.streak + 1) } else { 1 };
        let has_30 = before.has_30 || streak >= 30;
        let state = |age: i64| State((age as u8) << AGE_SHIFT | if has_30 { HAS_30 } else { 0 } | streak);
        let patch = match self.day {
            Some(page_day) if day <= page_day => PatchBytes::Row(row, state(page_day.days_since(day))),
            _ => {
                let mut buffer = self.aged_to(day, backend)?;
                buffer[STAGGER_BYTES + row.byte_index()] = state(0).0;
                PatchBytes::Page(buffer)
            }
        };
        Ok((Standing { streak, has_30, days_since: Some(0) }, Some(Patch(patch))))
    }

    /// The write that resets `row` to zero, even if it is damaged. `None` if the row is already zero.
    pub fn reset(&self, row: Row) -> Option<Patch> {
        (self.rows[row.0] != 0).then_some(Patch(PatchBytes::Row(row, State(0))))
    }

    /// A copy of the page with its day advanced to `day` and every row aged to match, preceded by [`STAGGER_BYTES`] of
    /// padding.
    fn aged_to(&self, day: Date, backend: Backend) -> Result<Vec<u8>, Error> {
        let days = day.days_since(self.day.unwrap_or(day)).min(i64::from(MAX_AGE) + 1) as u8;
        let mut buffer = [&[0; STAGGER_BYTES][..], &header(day), self.rows].concat();
        let rows = &mut buffer[STAGGER_BYTES + HEADER_BYTES..];
        let any_damaged = backend.run(
            #[inline(always)]
            || {
                let mut any_damaged = 0;
                for byte in rows.iter_mut() {
                    any_damaged |= u8::from(State(*byte).is_damaged());
                    *byte = State(*byte).aged(days).0;
                }
                any_damaged
            },
        );
        if any_damaged != 0 {
            let whole_rows = self.rows.iter().take_while(|&&byte| !State(byte).is_damaged()).count();
            return Err(Error::Damaged(Row(whole_rows)));
        }
        Ok(buffer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sign(value: &mut Vec<u8>, row: usize, day: i64, backend: Backend) {
        let page = if value.is_empty() { LitePage::EMPTY } else { LitePage::parse(value).unwrap() };
        let patch = page.sign(Row(row), Date::from_number(day).unwrap(), backend).unwrap().1.unwrap();
        let (at, bytes) = patch.range();
        value.resize(value.len().max(at + bytes.len()), 0);
        value[at..][..bytes.len()].copy_from_slice(bytes);
    }

    #[test]
    fn the_format_is_pinned() {
        // 20,091 is 2025-01-03.
        let mut stored = b"SIGNLIT\x01\x00\x00\x4e\x7b\xff\xff\xb1\x84\x20\x81\x02\x7f".to_vec();
        stored.resize(16_016, 0);
        let check_ins = [20_050..=20_079, 20_089..=20_089, 20_090..=20_091, 20_050..=20_090];
        for backend in Backend::available() {
            let mut written = Vec::new();
            for day in 20_050..=20_091 {
                let rows = (0..check_ins.len()).filter(|&row| check_ins[row].contains(&day));
                rows.for_each(|row| sign(&mut written, row, day, backend));
            }
            assert!(written == stored, "{:x?}", &written[..20]);
        }
        let page = LitePage::parse(&stored).unwrap();
        let standing = page.standing(Row(3), Date::from_number(20_091).unwrap());
        assert_eq!(standing, Ok(Standing { streak: 31, has_30: true, days_since: Some(1) }));
    }

    #[test]
    fn there_are_242_states_and_ageing_stays_among_them() {
        let states: Vec<_> = (0..=u8::MAX).map(State).filter(|state| !state.is_damaged()).collect();
        assert_eq!(states.len(), 242);
        assert!(states.iter().all(|state| (0..=MAX_AGE + 1).all(|days| !state.aged(days).is_damaged())));
    }
}
