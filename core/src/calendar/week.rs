//! Days of the week.

use std::fmt::{self, Display};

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

    /// The weekday with this [number](Weekday::number), or `None` unless it is from 0 to 6.
    pub(crate) fn from_number(number: i64) -> Option<Self> {
        (0..7).contains(&number).then(|| Self((number as u8 + Self::MONDAY.0) % 7))
    }

    /// 0 for Monday, up to 6 for Sunday.
    pub(crate) fn number(self) -> i64 {
        ((self.0 + 7 - Self::MONDAY.0) % 7).into()
    }

    /// How many days before the date `date_number` this weekday last fell: 0 to 6, where 0 is that date itself.
    pub fn days_before(self, date_number: i64) -> i64 {
        (date_number - i64::from(self.0)).rem_euclid(7)
    }
}

impl Display for Weekday {
    /// Writes the short name, such as `SAT`.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&NAMES[usize::from(self.0)][..3])
    }
}

/// A set of weekdays. It is stored as a mask of the 64 days from 1970-01-01 on, highest bit first, from which two
/// shifts give the mask of any 64 days.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Weekdays(u64);

impl Weekdays {
    /// The empty set.
    pub const NONE: Self = Self(0);

    /// Parses a list such as `SAT,SUN`, or `NONE`. Full names and lower case are accepted too. A list of all seven days
    /// is refused.
    pub fn parse(text: &[u8]) -> Result<Self, Error<'_>> {
        if text.eq_ignore_ascii_case(b"NONE") {
            return Ok(Self::NONE);
        }
        let mut bits = 0;
        for name in text.split(|&byte| byte == b',').map(<[u8]>::trim_ascii) {
            bits |= 1 << Weekday::parse(name).ok_or(Error::UnknownWeekday(name))?.number();
        }
        Self::from_bits(bits).ok_or(Error::EveryWeekday)
    }

    /// The set that has these [bits](Weekdays::bits). Returns `None` for all seven days, or for any higher number.
    pub(crate) fn from_bits(bits: i64) -> Option<Self> {
        const EVERY_SEVENTH_BIT: u64 = 0x0102_0408_1020_4081;
        let from_monday = u64::from(u8::try_from(bits).ok().filter(|&bits| bits < 0x7f)?.reverse_bits() >> 1);
        let from_thursday = (from_monday << 3 | from_monday >> 4) & 0x7f;
        // Nine weeks fill 63 bits, and the 64th day is a Thursday again.
        Some(Self((from_thursday * EVERY_SEVENTH_BIT) << 1 | from_thursday >> 6))
    }

    /// The set as a sum: 1 for Monday, 2 for Tuesday, and so on up to 64 for Sunday.
    pub(crate) fn bits(self) -> i64 {
        (self.word_at(Weekday::MONDAY.0.into()).reverse_bits() & 0x7f) as i64
    }

    /// A mask of the dates in the set among the 64 from `date_number` on, with the earliest in the highest bit.
    pub(crate) fn word_at(self, date_number: i64) -> u64 {
        // The pattern repeats after 63 days, so the days that are shifted out come in again at the end.
        let shift = date_number.rem_euclid(7);
        self.0 << shift | self.0 >> (63 - shift)
    }
}

impl Display for Weekdays {
    /// Writes the set as [`Weekdays::parse`] reads it.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let days = (0..7).filter(|number| self.bits() >> number & 1 == 1).filter_map(Weekday::from_number);
        let names: Vec<_> = days.map(|day| day.to_string()).collect();
        if names.is_empty() { f.write_str("NONE") } else { f.write_str(&names.join(",")) }
    }
}
