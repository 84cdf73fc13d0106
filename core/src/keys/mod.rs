//! Reads the period or date in a key's name, and builds the names of the same user's other periods.
//!
//! A *period* is the year or month that one key holds, such as `2026` in `sign:1001:2026`. A [`PeriodName`] is a name
//! whose period has been found: at the end of the name, or anywhere in it by a *layout*, a pattern such as
//! `signins:%Y:*`.
//!
//! A number at the end of a name could also be a user's ID. If a command gives a date, the number is taken for a
//! period. For other commands, [`PeriodName::of_user`] decides.
//!
//! ```
//! use sign_core::calendar::Period;
//! use sign_core::keys::Layout;
//!
//! let name = Layout::parse(b"signins:%Y:*").unwrap().read(b"signins:2026:1001").unwrap();
//! assert_eq!(name.period, Period::new(2026, None).unwrap());
//! assert_eq!(name.name_for(Period::new(2025, None).unwrap()), b"signins:2025:1001");
//! ```
//!
//! A [`DatedName`] is the name of a wall, split at its date. A [`Template`] goes the other way, from a user and a date
//! to a name. [`hash_tag`] finds the part of a name that decides its hash slot in a cluster.

mod dated_name;
pub mod hash_tag;
mod layout;
mod period_name;
mod template;

pub use dated_name::{DatedName, Precision};
pub use layout::Layout;
pub use period_name::PeriodName;
pub use template::{Dated, Template};

/// The first year that is recognized when only a key's name tells a date from an ID. A lower number is taken for an ID.
const FIRST_YEAR: i64 = 2000;

/// Why no period is found in a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error<'a> {
    /// There is no layout, and this name doesn't end in a period.
    NoPeriod(&'a [u8]),
    /// A layout is longer than [`Layout::MAX_BYTES`].
    LayoutTooLong,
    /// This layout lacks `%Y`, has a field twice, or has an unknown one.
    BadLayout(&'a [u8]),
    /// The layout doesn't match this name.
    NoMatch(Layout<'a>, &'a [u8]),
    /// The layout matches this name in several ways.
    SeveralMatches(Layout<'a>, &'a [u8]),
    /// The layout has so many `*` that matching this name would take too long.
    TooSlow(Layout<'a>, &'a [u8]),
}

#[cfg(test)]
mod tests;
