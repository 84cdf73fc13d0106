//! The period in a key's name, and the names of the keys that hold other periods.

use std::convert::Infallible;

use super::{FIRST_YEAR, hash_tag};
use crate::calendar::{Date, Period, write_padded};
use crate::number::digits;

/// Whether a month before October is written with a leading zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Padding {
    Padded,
    Unpadded,
    /// The name has a month from October to December, which looks the same either way.
    Unknown,
}

/// Where the month is in a name, and how it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct MonthField {
    /// The index in the name of the month's first digit.
    pub at: usize,
    /// The number of digits: 1 or 2.
    pub len: usize,
    /// Whether the names of other months have a leading zero.
    pub padding: Padding,
}

/// A key's name, with the period that it contains and the location of that period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PeriodName<'a> {
    /// The whole name.
    pub name: &'a [u8],
    /// The period that the name contains.
    pub period: Period,
    year_at: usize,
    month: Option<MonthField>,
}

impl<'a> PeriodName<'a> {
    /// Parses the year at the index `year_at`, and the optional `month`. Returns `None` unless they form a valid
    /// period.
    #[inline(always)]
    pub(super) fn new(name: &'a [u8], year_at: usize, month: Option<MonthField>) -> Option<Self> {
        let month_number = match month {
            Some(field) => Some(digits(name.get(field.at..field.at + field.len)?)?),
            None => None,
        };
        let year = digits(name.get(year_at..)?.first_chunk::<4>()?)?;
        Some(Self { name, period: Period::new(year, month_number)?, year_at, month })
    }

    /// Reads `:2026`, `:202612`, `:2026-12`, `:2026:12` or `:2026/12` at the end of `name`.
    #[inline(always)]
    pub fn from_suffix(name: &'a [u8]) -> Option<Self> {
        let len = name.iter().rev().take(7).take_while(|byte| byte.is_ascii_digit()).count();
        let at = name.len() - len;
        let (year_at, month) = match len {
            4 => (at, None),
            6 => (at, Some(MonthField { at: at + 4, len: 2, padding: Padding::Padded })),
            1 | 2 if at >= 5 && b"-:/".contains(&name[at - 1]) => {
                let padding = match name[at..] {
                    [_] => Padding::Unpadded,
                    [b'0', _] => Padding::Padded,
                    _ => Padding::Unknown,
                };
                (at - 5, Some(MonthField { at, len, padding }))
            }
            _ => return None,
        };
        name[..year_at].ends_with(b":").then(|| Self::new(name, year_at, month))?
    }

    /// Parses a name that by itself shows that it is one period of one user, as `sign:1001:2026` does. Returns `None`
    /// for `sign:2026` and `sign:7:5000`, in which the number is more likely an ID.
    pub fn of_user(name: &'a [u8], today: Date) -> Option<Self> {
        Self::from_suffix(name).filter(|name| name.is_in_use_by(today) && name.has_part_for_user())
    }

    /// Finds the plausible period at the end of `name`. A number that is also in `other_name`, another key of the same
    /// user, is taken for the user's ID and not for a period.
    pub fn from_suffix_beside(name: &'a [u8], other_name: &[u8], today: Date) -> Option<Self> {
        Self::from_suffix(name).filter(|name| name.is_in_use_by(today) && !name.is_number_in(other_name))
    }

    /// Whether the period is a plausible one for check-ins: its year is from 2000 to the year after `today`.
    fn is_in_use_by(&self, today: Date) -> bool {
        let year = i64::from(self.period.year);
        year >= FIRST_YEAR && (self.period.first() <= today || year <= today.parts().0 + 1)
    }

    /// Whether the text before the period could identify a user. Its first part names the kind of key, so it must also
    /// have a second part, a digit or a hash tag.
    fn has_part_for_user(&self) -> bool {
        let before_period = &self.name[..self.year_at - 1];
        before_period.iter().rev().any(|byte| matches!(byte, b'0'..=b'9' | b':' | b'}'))
    }

    /// Whether the number that starts the period, such as 2026 or 202603, is also one of the numbers in `other_name`.
    pub fn is_number_in(&self, other_name: &[u8]) -> bool {
        let is_no_digit = |byte: &u8| !byte.is_ascii_digit();
        let number = self.name[self.year_at..].split(is_no_digit).next();
        other_name.split(is_no_digit).any(|other| Some(other) == number)
    }

    /// The name without the digits of its period, followed by `Y` for a year or `M` for a month. It is the same for all
    /// the periods of one timeline.
    pub(crate) fn without_period(self) -> impl Iterator<Item = u8> {
        let year = (self.year_at, self.year_at + 4);
        let month = self.month.map_or((year.1, year.1), |month| (month.at, month.at + month.len));
        let (earlier, later, unit) =
            (year.min(month), year.max(month), if self.month.is_some() { b'M' } else { b'Y' });
        let parts = [&self.name[..earlier.0], &self.name[earlier.1..later.0], &self.name[later.1..]];
        parts.into_iter().flatten().copied().chain([unit])
    }

    /// Whether the keys of all periods lie in one hash slot, which is so if the name has a hash tag that excludes the
    /// period.
    pub fn periods_share_a_slot(&self) -> bool {
        hash_tag::find(self.name).is_some_and(|tag| {
            let is_outside = |at: usize, len: usize| tag.end <= at || at + len <= tag.start;
            is_outside(self.year_at, 4) && self.month.is_none_or(|month| is_outside(month.at, month.len))
        })
    }

    /// The name of the same user's key for `period`. If the month's padding is unknown, the name has no leading zero.
    pub fn name_for(&self, period: Period) -> Vec<u8> {
        let mut name = Vec::new();
        let Ok(()) = self.each_name_for(period, &mut name, |_| Ok::<(), Infallible>(()));
        name
    }

    /// Calls `visit` with each name that the key of `period` may have. There are two, such as `:2026:09` and `:2026:9`,
    /// if the month's padding is unknown. The names are built in the buffer `name`, which is left holding the last.
    pub fn each_name_for<E>(
        &self,
        period: Period,
        name: &mut Vec<u8>,
        mut visit: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<(), E> {
        name.clear();
        name.extend_from_slice(self.name);
        write_padded(&mut name[self.year_at..][..4], period.year);
        let (Some(field), Some(month)) = (self.month, period.month) else { return visit(name) };
        if field.len == 1 {
            name.insert(field.at, 0);
        }
        write_padded(&mut name[field.at..][..2], month.into());
        if month >= 10 || field.padding != Padding::Unpadded {
            visit(name)?;
        }
        if month < 10 && field.padding != Padding::Padded {
            name.remove(field.at);
            visit(name)?;
        }
        Ok(())
    }
}
