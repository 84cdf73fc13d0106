//! The short spelling of many days, in which a [ledger](super::ledger) keeps its lists.
//!
//! Each entry is the number of days since the entry before it, or for the first since 1970-01-01. `+` and a second
//! number may follow, whose meaning is up to the list; without them it is 0.
//!
//! A number ends in one letter, `A` to `Z` for 0 to 25 and `a` to `z` for 26 to 51. Decimal digits before the letter
//! count 52s. So `395m` is 395 × 52 + 38 days, or 2026-05-05, and `395mH+C` has a second entry a week later, with a 2.
//!
//! Most entries thus take one byte. That matters because a Hash takes twice the memory once a value has over 64
//! bytes. And it is text, which a client that decodes its replies can read.

use crate::calendar::Date;
use crate::number;

const LETTERS: &[u8; 52] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// The place of each byte among [`LETTERS`], if it has one. A table spares a branch on a letter's case, which can't be
/// predicted.
static VALUES: [u8; 256] = {
    let (mut values, mut at) = ([u8::MAX; 256], 0);
    while at < LETTERS.len() {
        values[LETTERS[at] as usize] = at as u8;
        at += 1;
    }
    values
};

/// Shows `accept` each entry of `text`, ascending. Gives none if the text is no such list, or `accept` gives none.
#[inline(always)]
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

/// Appends the entries, which are ascending and have no negative number.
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

#[inline(always)]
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

#[inline(always)]
fn put_number(value: i64, text: &mut Vec<u8>) {
    let value = value.unsigned_abs();
    if value >= 52 {
        number::append(value / 52, text);
    }
    text.push(LETTERS[(value % 52) as usize]);
}
