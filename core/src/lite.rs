//! Lite pages: a streak in one byte for each user.
//!
//! A row's low five bits are its streak, the next says that it has had 30 in a row, and the top two count the
//! days from its last check-in to the page's day. A streak too old to go on has only the middle bit.

use crate::bits::Backend;
use crate::calendar::Date;
use crate::error::{Quoted, Result, error};

pub const ROWS: usize = 16_000;
const MAGIC: &[u8; 8] = b"SIGNLIT\x01";
const HEADER_BYTES: usize = 16;
/// Local dates span three days at one instant. Such a day can continue a streak that is one day older still.
const MAX_LAG: i64 = 2;
/// A new page starts this far into its buffer. The server's Strings start a few bytes into theirs, and AMD
/// processors copy many times slower to an address just past the source's, modulo 4 KiB.
const STAGGER_BYTES: usize = 128;

const STREAK: u8 = 0x1f;
const HAS_30: u8 = 0x20;
const AGE_SHIFT: u8 = 6;
const MAX_AGE: u8 = 3;

#[derive(Clone, Copy)]
pub struct Row(u8);

impl Row {
    #[inline(always)]
    pub fn streak(self) -> u8 {
        self.0 & STREAK
    }

    #[inline(always)]
    pub fn has_30(self) -> bool {
        self.0 & HAS_30 != 0
    }

    #[inline(always)]
    fn age(self) -> u8 {
        self.0 >> AGE_SHIFT
    }

    #[inline(always)]
    fn is_damaged(self) -> bool {
        (self.streak() == 0) & (self.age() > 0) | (self.streak() >= 30) & !self.has_30()
    }

    /// The row `days` later, where `days` is at most one past [`MAX_AGE`].
    #[inline(always)]
    fn aged(self, days: u8) -> Self {
        let lives = (self.streak() > 0) & (self.age().wrapping_add(days) <= MAX_AGE);
        Self(if lives { self.0.wrapping_add(days << AGE_SHIFT) } else { self.0 & HAS_30 })
    }
}

fn header(day: Date) -> [u8; HEADER_BYTES] {
    let (day, mut header) = (day.number() as u32, [0; HEADER_BYTES]);
    header[..8].copy_from_slice(MAGIC);
    header[8..12].copy_from_slice(&day.to_be_bytes());
    header[12..].copy_from_slice(&(!day).to_be_bytes());
    header
}

/// Refuses a lite page of any version where a bitmap is expected, as its bits would give a plausible number.
#[inline(always)]
pub fn refuse_as_bitmap<'n>(value: &[u8], name: impl FnOnce() -> &'n [u8]) -> Result<()> {
    if value.len() == HEADER_BYTES + ROWS && value.starts_with(&MAGIC[..MAGIC.len() - 1]) {
        return Err(error!(
            "{} is a lite page, which holds no days and no IDs; use SIGN.LITEGET and SIGN.LITEADD on it",
            Quoted(name())
        ));
    }
    Ok(())
}

#[derive(Clone, Copy)]
pub struct Page<'a> {
    /// The newest day that it has seen.
    day: Date,
    rows: &'a [u8; ROWS],
}

/// How a user stands on some day.
pub struct Standing {
    pub row: Row,
    /// The days since the last check-in, unless that is too long ago to matter.
    pub days_since: Option<i64>,
}

pub enum Change {
    Row(usize, Row),
    Page(Vec<u8>),
}

impl Change {
    /// The offset in the value, and the bytes to write there.
    pub fn range(&self) -> (usize, &[u8]) {
        match self {
            Self::Row(number, row) => (HEADER_BYTES + number, std::slice::from_ref(&row.0)),
            Self::Page(buffer) => (0, &buffer[STAGGER_BYTES..]),
        }
    }
}

impl<'a> Page<'a> {
    pub fn empty(day: Date) -> Self {
        Self { day, rows: &[0; ROWS] }
    }

    #[inline]
    pub fn parse(value: &'a [u8]) -> Option<Self> {
        let (head, rows) = value.split_first_chunk::<HEADER_BYTES>()?;
        let day = Date::from_number(u32::from_be_bytes(*head[8..].first_chunk()?).into())?;
        (*head == header(day)).then_some(Self { day, rows: rows.try_into().ok()? })
    }

    #[inline]
    pub fn standing(&self, number: usize, day: Date) -> Result<Standing> {
        let (row, lag) = (Row(self.rows[number]), self.day.number() - day.number());
        if row.is_damaged() {
            return Err(damaged(number));
        }
        if lag > MAX_LAG {
            return Err(error!(
                "day {day} is more than {MAX_LAG} days before {}, the newest that its page has seen; lite pages \
                 keep no history, so import day by day",
                self.day
            ));
        }
        let days_since = (row.streak() > 0).then(|| i64::from(row.age()) - lag);
        if days_since.is_some_and(|days| days < 0) {
            return Err(error!(
                "day {day} is before the user's last check-in; lite pages have no history or make-up"
            ));
        }
        Ok(Standing { row, days_since })
    }

    /// The user's row after a new check-in on `day`, for the page as it will then be.
    pub fn signed(&self, Standing { row, days_since }: Standing, day: Date) -> Row {
        let streak = if days_since == Some(1) { STREAK.min(row.streak() + 1) } else { 1 };
        let has_30 = if streak >= 30 { HAS_30 } else { row.0 & HAS_30 };
        Row(((self.day.number() - day.number()).max(0) as u8) << AGE_SHIFT | has_30 | streak)
    }

    /// What to write so that row `number` is `row` on `day`: one byte, or else the whole page, aged.
    pub fn change(
        &self,
        number: usize,
        row: Row,
        day: Date,
        is_new: bool,
        backend: Backend,
    ) -> Result<Change> {
        if day <= self.day && !is_new {
            return Ok(Change::Row(number, row));
        }
        let days = (day.number() - self.day.number()).min(i64::from(MAX_AGE) + 1) as u8;
        let mut buffer = [&[0; STAGGER_BYTES][..], &header(day), self.rows].concat();
        let rows = &mut buffer[STAGGER_BYTES + HEADER_BYTES..];
        let any_damaged = backend.run(
            #[inline(always)]
            || {
                let mut any_damaged = 0;
                for byte in rows.iter_mut() {
                    any_damaged |= u8::from(Row(*byte).is_damaged());
                    *byte = Row(*byte).aged(days).0;
                }
                any_damaged
            },
        );
        if any_damaged != 0 {
            return Err(damaged(self.rows.iter().take_while(|&&byte| !Row(byte).is_damaged()).count()));
        }
        rows[number] = row.0;
        Ok(Change::Page(buffer))
    }
}

#[cold]
fn damaged(number: usize) -> crate::error::Error {
    error!(
        "row {number} of this lite page is damaged; restore the page, or reset the row with SETRANGE at {} to a zero byte",
        HEADER_BYTES + number
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn there_are_242_states_and_ageing_stays_among_them() {
        let states: Vec<_> = (0..=u8::MAX).map(Row).filter(|row| !row.is_damaged()).collect();
        assert_eq!(states.len(), 242);
        assert!(states.iter().all(|row| (0..=MAX_AGE + 1).all(|days| !row.aged(days).is_damaged())));
    }
}
