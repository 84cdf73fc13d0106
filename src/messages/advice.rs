//! Suggestions for error messages, based on a guess at what the caller meant.

use sign_core::Offset;
use sign_core::calendar::{Date, date_from_digits, timestamp_date};
use sign_core::guard::{Refusal, Source};
use sign_core::keys::{DatedName, PeriodName, Precision};

use crate::error::Error;

/// The lowest offset that may be a mistyped date or timestamp. A date such as 20261225 has eight digits.
pub const SUSPECT_OFFSET: Offset = Offset(10_000_000);

/// What the caller gave as the position of a refused write. It decides which advice fits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Given {
    /// A date.
    Date,
    /// An offset that must be a day, because the call names its wall separately with `WALL`.
    DayOffset,
    /// An offset that may be a day on a timeline, or a user's ID on a wall.
    Offset,
    /// The offset of a native command such as `SETBIT`. It too may be a day or a user's ID.
    NativeOffset,
    /// The ID after `WALL`.
    UserId,
    /// The highest ID of a cohort that is to be stored.
    Cohort,
}

/// If `offset` looks like a date (20261225) or a recent Unix time, returns that date and advice on how to write it.
fn day_meant_by(offset: Offset, now: i64) -> Option<(Date, String)> {
    const A_YEAR: i64 = 366 * 86_400;
    if let Some(date) = date_from_digits(offset.0) {
        return Some((date, format!("for a date write {date}")));
    }
    let (date, digits) = (timestamp_date(offset.0, now + A_YEAR)?, offset.to_string());
    let (seconds, fraction) = digits.split_at(10);
    Some((
        date,
        format!("for a timestamp write @{seconds}{}", if fraction.is_empty() { "" } else { ", in seconds" }),
    ))
}

/// Advice for an offset that is probably a mistyped date or timestamp. `now` is in Unix seconds.
pub fn for_huge_offset(offset: Offset, now: i64) -> String {
    let otherwise =
        "an offset counts from 0; write a date as 2026-12-25, and a timestamp in seconds as @1798214400";
    day_meant_by(offset, now).map_or(otherwise.into(), |(_, suggestion)| suggestion)
}

/// Whether a name ends in a whole date, as that of a wall does.
fn names_a_day(key_name: &[u8]) -> bool {
    DatedName::from_suffix(key_name).is_some_and(|name| name.precision == Precision::Day)
}

/// Adds a hint to the error for a day that can't be parsed. If the key is named like a wall, the caller probably gave a
/// user's name where the ID belongs.
pub fn unreadable_day(error: Error, key_name: &[u8]) -> Error {
    if !names_a_day(key_name) {
        return error;
    }
    error.with_advice("on a wall give the user's ID, which SIGN.ID makes from a name")
}

/// Advice for a write that the guard refused. `now` is in Unix seconds.
pub fn for_sparse_write(refusal: Refusal, given: Given, key_name: &[u8], now: i64) -> String {
    let (raise, for_a_wall) = match refusal.limit.source {
        Source::Rule => ("raise the limit in sign.guard-rules", ""),
        Source::Caller => ("raise WATERMARK", ""),
        Source::Learned => ("raise sign.guard-slack", "pass WATERMARK with the highest real ID, "),
    };
    let for_ids = format!("get dense IDs from SIGN.ID, {for_a_wall}or {raise}");
    let (offset, period) = (refusal.offset, PeriodName::from_suffix(key_name).map(|name| name.period));
    match (given, day_meant_by(offset, now)) {
        (Given::Date, _) => format!("{raise}, or check the date and SINCE"),
        (Given::DayOffset, Some((_, suggestion))) => suggestion,
        (Given::DayOffset, None) => format!("an offset counts days from 0; give a date, or {raise}"),
        (Given::Cohort, _) if refusal.limit.source == Source::Learned => format!("give PACKED, {for_ids}"),
        (Given::Cohort, _) => format!("{raise} to the highest real ID"),
        _ if given == Given::UserId || names_a_day(key_name) => for_ids,
        (_, Some((date, suggestion))) => {
            let command = if given == Given::NativeOffset { ", with SIGN.ADD" } else { "" };
            let is_certain = period.is_some_and(|period| period.contains(date));
            if is_certain {
                format!("{suggestion}{command}")
            } else {
                format!("{suggestion}{command}; otherwise {for_ids}")
            }
        }
        (_, None) if period.is_some() => {
            format!("on a timeline an offset counts days from 0; on a wall {for_ids}")
        }
        (_, None) => for_ids,
    }
}
