//! Days of the week.

use super::Error;

/// The weekdays, indexed by a date's number modulo 7. 1970-01-01 was a Thursday.
const NAMES: [&str; 7] = ["THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY"];

/// A day of the week.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Weekday(u8);

impl Weekday {
    /// The first day of an ISO week.
    pub const MONDAY: Self = Self(4);

    /// Parses a name such as `SAT` or `SATURDAY`, in upper or lower case.
    pub fn parse(text: &[u8]) -> Option<Self> {
        // Clearing the bit 0x20 turns an ASCII letter into upper case.
        let short = text.first_chunk::<3>()?.map(|byte| byte & !0x20);
        let index = NAMES.iter().position(|name| name.as_bytes().starts_with(&short))?;
        (text.len() == short.len() || text.eq_ignore_ascii_case(NAMES[index].as_bytes()))
            .then_some(Self(index as u8))
    }

    /// How many days before the date `date_number` this weekday last fell: 0 to 6, where 0 is that date itself.
    pub fn days_before(self, date_number: i64) -> i64 {
        (date_number - i64::from(self.0)).rem_euclid(7)
    }
}

/// A set of weekdays. It is stored as a mask of the 64 days from 1970-01-01 on, highest bit first, from which two
/// shifts give the mask of any 64 days.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Weekdays(u64);

impl Weekdays {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// Parses a list such as `SAT,SUN`. Full names and lower case are accepted too. A list of all seven days is
    /// refused.
    pub fn parse(text: &[u8]) -> Result<Self, Error<'_>> {
        const EVERY_THURSDAY: u64 = 0x8102_0408_1020_4081;
        let mut days = 0;
        for name in text.split(|&byte| byte == b',').map(<[u8]>::trim_ascii) {
            let Weekday(weekday) = Weekday::parse(name).ok_or(Error::UnknownWeekday(name))?;
            days |= EVERY_THURSDAY >> weekday;
        }
        if days.leading_ones() >= 7 {
            return Err(Error::EveryWeekday);
        }
        Ok(Self(days))
    }

    /// A mask of the dates in the set among the 64 from `date_number` on, with the earliest in the highest bit.
    pub(crate) fn word_at(self, date_number: i64) -> u64 {
        // The pattern repeats after 63 days, so the days that are shifted out come in again at the end.
        let shift = date_number.rem_euclid(7);
        self.0 << shift | self.0 >> (63 - shift)
    }
}
