//! Parses days, and works out which date a time falls on. The current time is always passed in.
//!
//! An argument is parsed into a [`WrittenDay`], which may still depend on the time, as `TODAY` does. A [`Clock`]
//! resolves that to a [`Day`], which is a [`Date`] or a bit offset. A clock is a [`Zone`] and a *day start*: the local
//! time at which the date changes, such as 04:00 for an application whose users stay up late.
//!
//! An *instant* is a Unix time in seconds. A *date number* is the number of days since 1970-01-01.
//!
//! ```
//! use sign_core::calendar::{Clock, TimeOfDay, Zones};
//!
//! let zone = Zones::default().get(b"Asia/Shanghai").unwrap();
//! let clock = Clock { zone, day_start: TimeOfDay::parse_day_start(b"04:00").unwrap() };
//! // 03:00 on the 26th in Shanghai, so the 25th is not over yet.
//! assert_eq!(clock.date_at(1_798_225_200).unwrap().to_string(), "2026-12-25");
//! ```
//!
//! A [`Period`] is the year or month that one key holds. [`Weekdays`] and [`DateList`] are sets of excused days. A
//! [`Schedule`] is a rule that changes over time.

mod abbreviations;
mod clock;
mod cursor;
mod date;
mod date_bits;
mod date_list;
mod day;
mod error;
mod period;
mod schedule;
mod standard;
mod utc_offset;
mod week;
mod written;
mod zone;

pub use abbreviations::zones_abbreviated_as;
pub use clock::Clock;
pub use date::Date;
pub use date_bits::DateBits;
pub use date_list::DateList;
pub use day::{AskedDay, Day};
pub use error::Error;
pub use period::Period;
pub use schedule::Schedule;
pub use week::{Weekday, Weekdays};
pub use written::{
    TimeOfDay, WrittenDay, date_from_digits, dates_with_year_last, looks_like_period_or_short_date,
    timestamp_date,
};
pub use zone::{NamedZone, ZONE_DATABASE_VERSION, Zone, Zones};

pub(crate) use date::write_padded;

#[cfg(test)]
mod tests;
