//! The compact text encoding in which a [ledger](super::ledger) stores its lists of days.
//!
//! Each entry is the number of days since the previous entry, or for the first entry since 1970-01-01. A `+` and a
//! second number may follow, whose meaning depends on the list. If they are absent, the second number is 0.
//!
//! A number ends in one letter, `A` to `Z` for 0 to 25 and `a` to `z` for 26 to 51. Decimal digits before the letter
//! are multiplied by 52. So `395m` is 395 × 52 + 38 days, or 2026-05-05. `395mH+C` adds an entry 7 days later, whose
//! second number is 2.
//!
//! Most entries take one byte. That matters because a Hash takes twice the memory once a value has over 64 bytes. The
//! encoding is ASCII so that clients that decode replies as text can read it.

use crate::calendar::Date;
use crate::number;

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

/// Calls `accept` with the date and the second number of each entry in `text`, in order. Returns `None` if the text is
/// malformed or `accept` returns `None`.
pub(super) fn read(mut text: &[u8], mut accept: impl FnMut(Date, i64) -> Option<()>) -> Option<()> {
    let mut day = 0;
    while !text.is_empty() {
        day += take_number(&mut text)?;
        let extra = match text {
            [b'+', rest @ ..] => {
                text = rest;
                take_number(&mut text)?
            }
            _ => 0,
        };
        accept(Date::from_number(day)?, extra)?;
    }
    Some(())
}

/// Appends the encoded `entries` to `text`. Their dates must be ascending, and their numbers must not be negative.
pub(super) fn write(entries: impl Iterator<Item = (Date, i64)>, text: &mut Vec<u8>) {
    let mut previous = Date::MIN;
    for (day, extra) in entries {
        put_number(day.days_since(previous), text);
        if extra != 0 {
            text.push(b'+');
            put_number(extra, text);
        }
        previous = day;
    }
}

fn take_number(text: &mut &[u8]) -> Option<i64> {
    let mut fifty_twos = 0i64;
    loop {
        let byte = *text.split_off_first()?;
        match VALUES[usize::from(byte)] {
            letter @ 0..52 => return Some(fifty_twos.wrapping_mul(52).wrapping_add(letter.into())),
            _ if byte.is_ascii_digit() && fifty_twos <= Date::MAX.number() => {
                fifty_twos = fifty_twos * 10 + i64::from(byte - b'0');
            }
            _ => return None,
        }
    }
}

fn put_number(value: i64, text: &mut Vec<u8>) {
    let value = value.unsigned_abs();
    if value >= 52 {
        number::append(value / 52, text);
    }
    text.push(LETTERS[(value % 52) as usize]);
}
