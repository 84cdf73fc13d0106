//! Parses timestamps in the standard formats that `jiff` reads.

use jiff::civil::DateTime;
use jiff::fmt::rfc2822;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;

use super::{Date, WrittenDay, utc_offset};

/// Parses `text` as RFC 9557, RFC 2822 or JavaScript's date format. The text must include a UTC offset.
#[cold]
pub(super) fn instant(text: &[u8]) -> Option<WrittenDay> {
    rfc_9557(text).or_else(|| rfc_2822(text)).or_else(|| javascript(text))
}

/// Parses `2025-12-25T08:30:00+08:00[Asia/Shanghai]`, as Java and Temporal print it. The offset is used, and the zone's
/// name is ignored.
fn rfc_9557(text: &[u8]) -> Option<WrittenDay> {
    let pieces = Pieces::parse(text).ok()?;
    at_offset(pieces.date().to_datetime(pieces.time()?), pieces.to_numeric_offset()?)
}

/// Parses `Thu, 25 Dec 2025 08:30:00 +0800`, as used in mail and HTTP.
fn rfc_2822(text: &[u8]) -> Option<WrittenDay> {
    // RFC 2822 reads CST as Chicago and JST as UTC, which would silently give a wrong day. So refuse zone
    // abbreviations.
    let utc_offset = utc_offset::parse(without_comment(text).rsplit(|&byte| byte == b' ').next()?)?;
    let seconds = rfc2822::DateTimeParser::new().parse_timestamp(text).ok()?.as_second();
    Some(WrittenDay::Instant { seconds, utc_offset })
}

/// Parses `Thu Dec 25 2025 08:30:00 GMT+0800 (China Standard Time)`, as JavaScript prints it.
fn javascript(text: &[u8]) -> Option<WrittenDay> {
    let parts = BrokenDownTime::parse("%a %b %d %Y %H:%M:%S GMT%z", without_comment(text)).ok()?;
    at_offset(parts.to_datetime().ok()?, parts.offset()?)
}

fn without_comment(text: &[u8]) -> &[u8] {
    let start = text.iter().position(|&byte| byte == b'(').filter(|_| text.ends_with(b")"));
    start.map_or(text, |start| text[..start].trim_ascii_end())
}

fn at_offset(local: DateTime, offset: Offset) -> Option<WrittenDay> {
    let offset =
        Some(i64::from(offset.seconds())).filter(|offset| offset.abs() <= utc_offset::MAX_SECONDS)?;
    let time = local.time().duration_since(jiff::civil::Time::midnight()).as_secs();
    Some(WrittenDay::instant(Date::from_civil(local.date())?, time, offset))
}
