//! The error messages for a day, a time or a time zone that can't be parsed.

use sign_core::calendar::{self, DateList, dates_with_year_last, zones_abbreviated_as};

use crate::error::{Error, Quoted, error};

impl From<calendar::Error<'_>> for Error {
    fn from(error: calendar::Error) -> Self {
        use calendar::Error::*;
        match error {
            UnreadableDay(text) => unreadable_day(text),
            AmbiguousDay(text) => ambiguous_day(text),
            NotInSeconds(text) => {
                let in_seconds = text[.."@1798214400".len()].escape_ascii();
                error!("day {} is not in seconds; drop the milliseconds, as in {in_seconds}", Quoted(text))
            }
            NoSuchMonth(text) => {
                error!("day {} needs a year from 1970 to 9999, then a month from 1 to 12", Quoted(text))
            }
            NoSuchDay(text, month) => {
                error!(
                    "day {} does not exist; write a date from {} to {}",
                    Quoted(text),
                    month.first(),
                    month.last()
                )
            }
            OutsideYears => error!("that time falls on a day outside the years 1970 to 9999"),
            BadDayStart(text) => {
                error!("a day start must be hh:mm from 00:00 to 23:59, not {}", Quoted(text))
            }
            UnknownZone(text) => unknown_zone(text),
            UnknownWeekday(word) => {
                error!("REST takes weekdays joined by commas, as in SAT,SUN, not {}", Quoted(word))
            }
            EveryWeekday => error!("REST may name six weekdays at most, or no run would ever end"),
            BadListItem(item) if item.ends_with(b"..") => {
                error!("the EXCUSE span {} has no end; give one, or 9999-12-31 for never", Quoted(item))
            }
            BadListItem(item) => error!(
                "EXCUSE takes plain dates and spans joined by commas, as in 2026-03-01..2026-03-03,2026-05-01, not {}",
                Quoted(item)
            ),
            BackwardSpan(first, last) => {
                error!("the EXCUSE span {first}..{last} ends before it starts; write {last}..{first}")
            }
            ListTooLong => error!(
                "EXCUSE may have {} dates and spans at most; join neighbours into spans, or keep the days in a SKIP key",
                DateList::MAX_ITEMS
            ),
        }
    }
}

fn unreadable_day(text: &[u8]) -> Error {
    let abbreviation = |word| Some((word, zones_abbreviated_as(word)?));
    match text.split(|&byte| byte == b' ').skip(1).find_map(abbreviation) {
        Some((word, zones)) => error!(
            "can't read {} as a day, since {} may mean {zones}; give the offset, as in 2026-12-25T08:30:00+08:00",
            Quoted(text),
            Quoted(word)
        ),
        None => error!(
            "can't read {} as a day; write a bit offset such as 5, a date such as 2026-12-25, TODAY, YESTERDAY, \
             2026-12-25T16:00:00Z, 2026-12-25 08:30:00 or @1798214400",
            Quoted(text)
        ),
    }
}

fn ambiguous_day(text: &[u8]) -> Error {
    let suggestion = match dates_with_year_last(text)[..] {
        [month_first, day_first] => format!("{month_first} or {day_first}, whichever is meant"),
        [date] => date.to_string(),
        _ => "2026-12-25".into(),
    };
    error!(
        "day {} has the year last, a form that is ambiguous; put the year first, as in {suggestion}",
        Quoted(text)
    )
}

fn unknown_zone(text: &[u8]) -> Error {
    match zones_abbreviated_as(text) {
        Some(zones) => error!(
            "unknown time zone {}, an abbreviation that may mean {zones}; write the zone's IANA name",
            Quoted(text)
        ),
        None => error!(
            "unknown time zone {}; write an IANA name such as Asia/Shanghai, or an offset from -14:00 to +14:00 \
             such as +08:00",
            Quoted(text)
        ),
    }
}
