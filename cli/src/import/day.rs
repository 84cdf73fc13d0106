//! The date of a row. The module's own parser reads it, after the forms that only files have are put into one of its own.

use std::sync::LazyLock;

use anyhow::{Result, anyhow, bail};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;
use regex::Regex;
use sign_core::Quoted;
use sign_core::calendar::{self, AskedDay, Clock, Date, WrittenDay, spelled_date, zones_abbreviated_as};

use crate::dates::{parse_day_start, parse_zone, year_last};
use crate::options::ClockOptions;

/// A date with the year first, then perhaps a weekday, a time of day and a zone, as spreadsheets and locales write them.
static YEAR_FIRST: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) ^ (?<year> [0-9]{4} )
        (?: [-/.年] \s? (?<month> [0-9]{1,2} ) [-/.月] \s? (?<day> [0-9]{1,2} ) [日号.]? | (?<mm> [0-9]{2} ) (?<dd> [0-9]{2} ) )
        (?: ,? \s* [(（]? (?: (?: 星期 | 周 | 礼拜 ) [一二三四五六日天] | [月火水木金土日] (?: 曜日 )?
                            | (?: mon | tue | wed | thu | fri | sat | sun ) [a-z]* ) [)）]? )?
        (?: ,? [t\s]+ (?<half> [上下]午 )? \s? (?<hour> [0-9]{1,2} )
            (?: [:时]? (?<minute> [0-9]{1,2} ) 分? (?: :? (?<second> [0-9]{1,2} ) (?: [.,] [0-9]+ )? 秒? )? )?
            \s* (?<meridiem> [ap]m )? \s* (?<zone> .* ) )? $";
    Regex::new(pattern).expect("a valid pattern")
});

/// `1 Mar 2025`, `01-MAR-2025` or `Saturday, March 1, 2025`, then anything. Git and `date` put the time before the year.
static MONTH_BY_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) ^ (?: (?: mon | tue | wed | thu | fri | sat | sun ) [a-z]* ,? \s+ )?
        (?: (?<day> [0-9]{1,2} ) [-\s] (?<month> [a-z]{3,9} ) | (?<mm> [a-z]{3,9} ) \s+ (?<dd> [0-9]{1,2} ) ) ,? [-\s]
        (?: (?<time> [0-9]{1,2} : [0-9:]+ ) \s )? (?<year> [0-9]{4} ) (?<rest> [,\s] .* )? $";
    Regex::new(pattern).expect("a valid pattern")
});

/// Puts the cells of the date column on days.
pub struct DayReader {
    clock: Clock,
    has_zone: bool,
    format: Option<String>,
}

impl DayReader {
    /// `format` is that of `--date-format`.
    pub fn new(options: &ClockOptions, format: Option<&str>) -> Result<Self> {
        let zone = options.tz.as_deref().map(parse_zone).transpose()?;
        let day_start = options.day_start.as_deref().map(parse_day_start).transpose()?.unwrap_or_default();
        Ok(Self {
            has_zone: zone.is_some(),
            clock: Clock { zone: zone.unwrap_or_default(), day_start },
            format: format.map(str::to_owned),
        })
    }

    /// The day of `text`, or why it can't be told for certain.
    pub fn read(&self, text: &str) -> Result<Date> {
        let written = match self.format.as_deref() {
            _ if text.is_empty() => bail!("the date is missing"),
            Some("%s") => unix_time(text).ok_or_else(|| no_unix_time(text))?,
            Some(format) => formatted(text, format, self.has_zone)?,
            None => unformatted(text)?,
        };
        if matches!(written, WrittenDay::Instant { .. }) && !self.has_zone {
            bail!("{} is an instant; give --tz to put it on a date", quoted(text));
        }
        let day = self.clock.resolve(written, || unreachable!("a file can't say TODAY"));
        day.ok()
            .and_then(AskedDay::date)
            .ok_or_else(|| anyhow!("{} is not a date from 1970 to 9999", quoted(text)))
    }
}

fn quoted(text: &str) -> Quoted<'_> {
    Quoted(text.as_bytes())
}

fn unformatted(text: &str) -> Result<WrittenDay> {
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
    if let Some(day) = respelled(text).and_then(|text| WrittenDay::parse(text.as_bytes()).ok()) {
        return Ok(day);
    }
    let ambiguous_zone = text.split(' ').skip(1).find_map(|word| zones_abbreviated_as(word.as_bytes()));
    Err(match (outcome, year_last(text), ambiguous_zone) {
        (Err(calendar::Error::NoSuchDay(..) | calendar::Error::NoSuchMonth(_)), ..) => {
            anyhow!("{} is not a date: from 1970 to 9999 there is no such day", quoted(text))
        }
        (_, Some(fault), _) => {
            anyhow!("{fault}; give --date-format %d/%m/%Y or %m/%d/%Y, with the file's own separators")
        }
        (.., Some(zones)) => {
            anyhow!("the zone of {} may mean {zones}; write its offset from UTC", quoted(text))
        }
        _ => from_a_spreadsheet(text).unwrap_or_else(|| {
            anyhow!(
                "{} is not a date with the year first or the month by name, and a valid time; give --date-format, such as %d/%m/%Y",
                quoted(text)
            )
        }),
    })
}

/// `text` as `2025-03-01` or `2025-03-01 15:00:00+08:00`, if it can be read in only one way.
fn respelled(text: &str) -> Option<String> {
    match (whole_digits(text), text.len()) {
        (Some(8), 8) => return Some(spelled_date(text.parse().ok()?)?.to_string()),
        (Some(14), 14) => return respelled(&format!("{} {}", &text[..8], &text[8..])),
        _ => {}
    }
    let Some(parts) = YEAR_FIRST.captures(text) else { return respelled(&with_month_as_number(text)?) };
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

/// `text` with the year first, if it names its month.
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

/// A time from 1973 on in seconds, or from 2001 on in thousandths, millionths or billionths of them.
fn unix_time(text: &str) -> Option<WrittenDay> {
    let seconds = match whole_digits(text)? {
        9 => &text[..9],
        10 | 13 | 16 | 19 => &text[..10],
        _ => return None,
    };
    seconds.parse().ok().map(|seconds| WrittenDay::Instant { seconds, utc_offset: 0 })
}

fn no_unix_time(text: &str) -> anyhow::Error {
    from_a_spreadsheet(text).unwrap_or_else(|| {
        anyhow!(
            "{} is no Unix time, which has 10 or 13 digits; for a date, leave out --date-format",
            quoted(text)
        )
    })
}

/// The error for what a spreadsheet makes of a date or a long number, if `text` is that.
fn from_a_spreadsheet(text: &str) -> Option<anyhow::Error> {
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

/// Reads `text` by a format of `strptime`. If that has no offset, `takes_utc` lets a final `Z` or `UTC` mean what it says.
fn formatted(text: &str, format: &str, takes_utc: bool) -> Result<WrittenDay> {
    // In C and Python `%z` takes each way to write an offset, and `%Z` a name.
    let spellings = [("%z", "%:::z"), ("%z", "Z"), ("%Z", "UTC"), ("%Z", "GMT")];
    let respelled = |(field, spelling)| BrokenDownTime::parse(format.replace(field, spelling), text).ok();
    let parts =
        BrokenDownTime::parse(format, text).ok().or_else(|| spellings.into_iter().find_map(respelled));
    let is_utc =
        (takes_utc || format.contains("%z")) && ["Z", "UTC", "GMT"].iter().any(|name| text.ends_with(name));
    let day = parts.and_then(|parts| {
        let mut spelled = parts.to_date().ok()?.to_string();
        if let Some(time) = parts.hour().and_then(|_| parts.to_time().ok()) {
            let offset = parts.offset().or(is_utc.then_some(Offset::UTC));
            spelled += &format!(" {time}{}", offset.map(|offset| offset.to_string()).unwrap_or_default());
        }
        WrittenDay::parse(spelled.as_bytes()).ok()
    });
    day.ok_or_else(|| {
        from_a_spreadsheet(text).unwrap_or_else(|| {
            anyhow!(
                "{} is not a date of the form {format}, which must cover any time and zone too",
                quoted(text)
            )
        })
    })
}
