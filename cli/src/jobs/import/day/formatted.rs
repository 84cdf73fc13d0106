//! Parses dates with the format of `--date-format`. `jiff` does the parsing, and this file makes it as lenient as C's
//! `strptime`.

use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use jiff::fmt::strtime::BrokenDownTime;
use regex::{Captures, Regex};
use sign_core::calendar::{Date, TimeOfDay, WrittenDay, Zone, Zones};

use super::unformatted::{WEEKDAY, ambiguous_zone, from_a_spreadsheet, unix_time};
use crate::io::escape::quoted;
use crate::options::usage;

/// A field of a format: `%`, any flags and width, and its letter.
static FIELD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"%[-_0^#:.0-9]*(?<letter>.?)").expect("a valid pattern"));

/// The letters of the fields that are supported. Most of the other fields depend on the locale.
const LETTERS: &str = "%AaBbCDdeFfGgHhIjklMmNnPpQRSsTtUuVWwYyZz";

/// Groups of letters that `strptime` treats as the same field, each with the `jiff` fields that together accept the
/// same texts. For example, `%b` and `%B` both accept `Mar` and `March`.
const EQUIVALENTS: [(&str, &[&str]); 3] =
    [("Aa", &["%A", "%a"]), ("Bbh", &["%B", "%b"]), ("QZz", &["%:::z", "%Q", "GMT%:::z", "UTC%:::z"])];

/// A checked `--date-format`.
pub struct DateFormat {
    given: String,
    /// The format with every combination of the [`EQUIVALENTS`]. They are tried in turn.
    variants: Vec<String>,
    /// A time zone that the format contains as literal text, such as `Z`, `UTC` or `GMT+8`.
    literal_zone: Option<Zone>,
    zones: Zones,
}

impl DateFormat {
    /// Checks `format`, and fails if it has an unsupported field.
    pub fn new(format: &str) -> Result<Self> {
        let is_unknown = |field: &Captures| field["letter"].is_empty() || !LETTERS.contains(&field["letter"]);
        if let Some(field) = FIELD.captures_iter(format).find(is_unknown) {
            return Err(usage!(
                "--date-format can't read {}; write each field separately, as in '%d/%m/%Y %H:%M'",
                &field[0]
            ));
        }
        let mut variants = vec![format.to_owned()];
        for (letters, choices) in EQUIVALENTS {
            let normalized = |format: &str, choice: &str| {
                let field_or_choice = |field: &Captures| {
                    if letters.contains(&field["letter"]) { choice } else { &field[0] }.to_owned()
                };
                FIELD.replace_all(format, field_or_choice).into_owned()
            };
            variants = variants
                .iter()
                .flat_map(|format| choices.iter().map(|choice| normalized(format, choice)))
                .collect();
            variants.dedup();
        }
        let (zones, literals) = (Zones::default(), FIELD.replace_all(format, " "));
        let written = Regex::new(r"\b(?:Z|(?:UTC|GMT)(?: ?[+-][0-9:]+)?)\b")?.find(&literals);
        let literal_zone = written.and_then(|zone| zones.get(zone.as_str().replace(' ', "").as_bytes()).ok());
        Ok(Self { given: format.to_owned(), variants, literal_zone, zones })
    }

    /// Parses `text`. A weekday in it is ignored if the format has none.
    pub fn parse(&self, text: &str) -> Result<WrittenDay> {
        static ANY_WEEKDAY: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(&format!("(?ix){WEEKDAY}")).expect("a valid pattern"));
        if self.given == "%s" {
            return unix_time(text).ok_or_else(|| not_a_unix_time(text));
        }
        let day =
            self.parse_exactly(text).or_else(|| self.parse_exactly(ANY_WEEKDAY.replace(text, "").trim()));
        day.ok_or_else(|| {
            from_a_spreadsheet(text).or_else(|| ambiguous_zone(text)).unwrap_or_else(|| {
                let is_iso = matches!(WrittenDay::parse(text.as_bytes()), Ok(WrittenDay::Date(_) | WrittenDay::Local(..)));
                let (text, format) = (quoted(text), &self.given);
                if is_iso {
                    return anyhow!(
                        "{text} is not of the form {format}; if a spreadsheet converted it, check that it didn't \
                         swap the day and the month, and import such rows without --date-format"
                    );
                }
                anyhow!("{text} is not a date of the form {format}, which must cover any time and zone too")
            })
        })
    }

    fn parse_exactly(&self, text: &str) -> Option<WrittenDay> {
        let parts = self.variants.iter().find_map(|format| BrokenDownTime::parse(format, text).ok())?;
        let date = parts.to_date().ok()?;
        let written = match parts.hour() {
            Some(_) => format!("{date} {}", parts.to_time().ok()?),
            None => date.to_string(),
        };
        let zone = match (parts.offset(), parts.iana_time_zone()) {
            (Some(offset), _) => Some(Zone::Fixed(offset.seconds().into())),
            (None, Some(name)) => Some(self.zones.get(name.as_bytes()).ok()?),
            (None, None) => self.literal_zone.clone(),
        };
        match (WrittenDay::parse(written.as_bytes()).ok()?, zone) {
            (WrittenDay::Local(date, time), Some(zone)) => Some(instant_in(&zone, date, time)),
            (day, _) => Some(day),
        }
    }
}

fn not_a_unix_time(text: &str) -> anyhow::Error {
    from_a_spreadsheet(text).unwrap_or_else(|| {
        anyhow!(
            "{} is not a Unix time, which has 10 or 13 digits; for a date, leave out --date-format",
            quoted(text)
        )
    })
}

/// The first instant at which the clocks of `zone` show that `date` and `time`.
pub fn instant_in(zone: &Zone, date: Date, time: TimeOfDay) -> WrittenDay {
    WrittenDay::Instant { seconds: zone.start_of(date, time), utc_offset: 0 }
}
