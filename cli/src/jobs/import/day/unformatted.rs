//! Parses dates that need no `--date-format`. A form that the module's parser doesn't know is first rewritten into one
//! that it does.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use jiff::fmt::strtime::BrokenDownTime;
use regex::Regex;
use sign_core::calendar::{self, WrittenDay, date_from_digits, zones_abbreviated_as};

use crate::dates::year_last;
use crate::io::escape::quoted;

/// A pattern for a weekday in Chinese, Japanese or English, with the punctuation around it. It needs the flags `(?ix)`.
pub const WEEKDAY: &str = r",? \s* [(（]?
    (?: (?: 星期 | 周 | 週 | 礼拜 ) [一二三四五六日天] | [月火水木金土日] (?: 曜日 | [)）] | $ )
      | (?: mon | tue | wed | thu | fri | sat | sun ) [a-z]* ) [)）]? ,?";

/// Matches a date with the year first, then perhaps a weekday, a time of day and a zone, as spreadsheets and locales
/// write them.
static YEAR_FIRST: LazyLock<Regex> = LazyLock::new(|| {
    let date = r"(?<year> [0-9]{4} )
        (?: [-/.年] \s? (?<month> [0-9]{1,2} ) [-/.月] \s? (?<day> [0-9]{1,2} ) [日号.]? | (?<mm> [0-9]{2} ) (?<dd> [0-9]{2} ) )";
    let time = r"(?<half> [上下]午 )? \s? (?<hour> [0-9]{1,2} )
        (?: [:时]? (?<minute> [0-9]{1,2} ) 分? (?: :? (?<second> [0-9]{1,2} ) (?: [.,] [0-9]+ )? 秒? )? )?
        \s* (?<meridiem> [ap]m )? \s* (?<zone> .* )";
    Regex::new(&format!(r"(?ix) ^ {date} (?: {WEEKDAY} | \s* [月火水木金土日] )? (?: ,? [t\s]+ {time} )? $"))
        .expect("a valid pattern")
});

/// Matches a date with the month by name, such as `1 Mar 2025`, `01-MAR-2025` or `Saturday, March 1, 2025`, and
/// anything after it. The time may come before the year, as Git, Java and `date` write it.
static MONTH_BY_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) ^ (?: (?: mon | tue | wed | thu | fri | sat | sun ) [a-z]* ,? \s+ )?
        (?: (?<day> [0-9]{1,2} ) [-\s] (?<month> [a-z]{3,9} ) | (?<mm> [a-z]{3,9} ) \s+ (?<dd> [0-9]{1,2} ) ) ,? [-\s]
        (?: (?<time> [0-9]{1,2} : [0-9:]+ (?: \s [ap]m )? (?: \s (?: utc | gmt | [+-] [0-9:]+ ) )? ) \s )? (?<year> [0-9]{4} ) (?<rest> [,\s] .* )? $";
    Regex::new(pattern).expect("a valid pattern")
});

/// Parses `text`, and fails unless it has exactly one meaning.
pub fn parse(text: &str) -> Result<WrittenDay> {
    let outcome = match WrittenDay::parse(text.as_bytes()) {
        Ok(day @ (WrittenDay::Date(_) | WrittenDay::Local(..) | WrittenDay::Instant { .. })) => {
            return Ok(day);
        }
        outcome => outcome,
    };
    // Nine digits could be any number, so they count as a time only with `%s`.
    if let Some(instant) = unix_time(text).filter(|_| whole_digits(text) != Some(9)) {
        return Ok(instant);
    }
    if let Some(day) = normalized(text).and_then(|text| WrittenDay::parse(text.as_bytes()).ok()) {
        return Ok(day);
    }
    Err(match (outcome, year_last(text)) {
        (Err(calendar::Error::NoSuchDay(..) | calendar::Error::NoSuchMonth(_)), ..) => {
            anyhow!("{} is not a date: from 1970 to 9999 there is no such day", quoted(text))
        }
        (_, Some(fault)) => {
            anyhow!("{fault}; give --date-format %d/%m/%Y or %m/%d/%Y, with the file's own separators")
        }
        _ => from_a_spreadsheet(text).or_else(|| ambiguous_zone(text)).unwrap_or_else(|| {
            anyhow!(
                "{} is not a date with the year first or the month by name, or its time is invalid; give \
                 --date-format, such as %d/%m/%Y",
                quoted(text)
            )
        }),
    })
}

/// Rewrites `text` in the form `2025-03-01` or `2025-03-01 15:00:00+08:00`. Returns `None` if it has no known,
/// unambiguous form.
fn normalized(text: &str) -> Option<String> {
    match (whole_digits(text), text.len()) {
        (Some(8), 8) => return Some(date_from_digits(text.parse().ok()?)?.to_string()),
        (Some(14), 14) => return normalized(&format!("{} {}", &text[..8], &text[8..])),
        _ => {}
    }
    let Some(parts) = YEAR_FIRST.captures(text) else { return normalized(&with_month_as_number(text)?) };
    let part = |name| parts.name(name).map(|part| part.as_str());
    let date = format!("{}-{}-{}", part("year")?, part("month").or(part("mm"))?, part("day").or(part("dd"))?);
    let Some(hour) = part("hour") else { return Some(date) };
    let hour =
        match (hour.parse::<u8>().ok()?, part("half").or(part("meridiem")).map(str::to_lowercase).as_deref())
        {
            (hour @ ..12, Some("pm" | "下午")) => hour + 12,
            (12, Some("am" | "上午")) => 0,
            (hour, _) => hour,
        };
    let [minute, second] = ["minute", "second"].map(|name| part(name).unwrap_or("0"));
    Some(format!("{date} {hour}:{minute:0>2}:{second:0>2}{}", part("zone")?))
}

/// Rewrites a date that has the month by name, with the year first and the month as a number.
fn with_month_as_number(text: &str) -> Option<String> {
    let parts = MONTH_BY_NAME.captures(text)?;
    let part = |name| parts.name(name).map(|part| part.as_str());
    let name = part("month").or(part("mm"))?;
    let month =
        BrokenDownTime::parse("%B", name).or_else(|_| BrokenDownTime::parse("%b", name)).ok()?.month()?;
    let time = part("time").map(|time| format!(" {time}")).unwrap_or_default();
    Some(format!(
        "{}-{month}-{}{time}{}",
        part("year")?,
        part("day").or(part("dd"))?,
        part("rest").unwrap_or_default()
    ))
}

/// The number of digits before the decimal mark, if `text` is a number.
fn whole_digits(text: &str) -> Option<usize> {
    let (whole, fraction) = text.split_once(['.', ',']).unwrap_or((text, ""));
    whole.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit()).then_some(whole.len())
}

/// Parses a Unix time: seconds from 1973 on, or milliseconds, microseconds or nanoseconds from 2001 on.
pub fn unix_time(text: &str) -> Option<WrittenDay> {
    let seconds = match whole_digits(text)? {
        9 => &text[..9],
        10 | 13 | 16 | 19 => &text[..10],
        _ => return None,
    };
    seconds.parse().ok().map(|seconds| WrittenDay::Instant { seconds, utc_offset: 0 })
}

/// The error for an ambiguous zone abbreviation such as `CST`, if `text` has one.
pub fn ambiguous_zone(text: &str) -> Option<anyhow::Error> {
    let zones = text.split(' ').skip(1).find_map(|word| zones_abbreviated_as(word.as_bytes()))?;
    Some(anyhow!(
        "the zone of {} may mean {zones}; put the abbreviation in --date-format as literal text, and give --source-tz",
        quoted(text)
    ))
}

/// The error for a date that a spreadsheet has turned into a serial number, scientific notation or `###`, if `text` is
/// one of those.
pub fn from_a_spreadsheet(text: &str) -> Option<anyhow::Error> {
    if whole_digits(text) == Some(5) {
        return Some(anyhow!(
            "{} is a spreadsheet's serial date; format the column as a date, and save it again",
            quoted(text)
        ));
    }
    (text.contains("E+") || text.starts_with("###")).then(|| {
        anyhow!(
            "{} was cut short by a spreadsheet; widen the column or make it text, and save it again",
            quoted(text)
        )
    })
}
