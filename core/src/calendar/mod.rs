//! Dates, zones, periods and the key names that spell them. The clock is always passed in.

mod date;
mod day;
mod layout;
mod naming;
mod period;
mod week;
mod zone;

pub use date::Date;
pub use day::{Day, TimeOfDay, spelled_date, timestamp_date};
pub use layout::Layout;
pub use naming::PeriodName;
pub use period::Period;
pub use week::Weekdays;
pub use zone::{ZONE_DATABASE_VERSION, Zone, Zones};

#[cfg(test)]
mod tests;
