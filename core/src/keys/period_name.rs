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
    /// October to December look the same either way.
    Unknown,
}

/// Where the month stands in a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct MonthField {
    /// The index of its first digit.
    pub at: usize,
    /// One digit or two.
    pub len: usize,
    /// How other months would be written.
    pub padding: Padding,
}

/// A key's name, with the place of its period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PeriodName<'a> {
    /// The whole name.
    pub name: &'a [u8],
    /// The period that it spells.
    pub period: Period,
    year_at: usize,
    month: Option<MonthField>,
}

impl<'a> PeriodName<'a> {
    /// Nothing unless the fields spell a real period.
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

    /// Reads a name that by itself says that it is one period of one user, as `sign:1001:2026` does. In `sign:2026` and
    /// `sign:7:5000` the number is more likely an ID.
    #[inline(always)]
    pub fn of_user(name: &'a [u8], today: Date) -> Option<Self> {
        Self::from_suffix(name).filter(|name| name.is_in_use_by(today) && name.has_part_for_user())
    }

    /// Whether check-ins may be kept for the period on `today`: it is from 2000 to next year.
    pub fn is_in_use_by(&self, today: Date) -> bool {
        let year = i64::from(self.period.year);
        year >= FIRST_YEAR && (self.period.first() <= today || year <= today.parts().0 + 1)
    }

    /// A name starts with the kind of key, so the user needs a second part, a number or a hash tag.
    fn has_part_for_user(&self) -> bool {
        let before_period = &self.name[..self.year_at - 1];
        before_period.iter().rev().any(|byte| matches!(byte, b'0'..=b'9' | b':' | b'}'))
    }

    /// Whether the number that starts the period, such as 2026 or 202603, is also one of the numbers in `other_name`.
    pub(crate) fn is_number_in(&self, other_name: &[u8]) -> bool {
        let is_no_digit = |byte: &u8| !byte.is_ascii_digit();
        let number = self.name[self.year_at..].split(is_no_digit).next();
        other_name.split(is_no_digit).any(|other| Some(other) == number)
    }

    /// Whether every period's key lies in one slot of a cluster, as it does with a hash tag that leaves the period out.
    pub fn periods_share_a_slot(&self) -> bool {
        hash_tag::find(self.name).is_some_and(|tag| {
            let is_outside = |at: usize, len: usize| tag.end <= at || at + len <= tag.start;
            is_outside(self.year_at, 4) && self.month.is_none_or(|month| is_outside(month.at, month.len))
        })
    }

    /// A name for the key of `period`.
    pub fn name_for(&self, period: Period) -> Vec<u8> {
        let mut name = Vec::new();
        let Ok(()) = self.each_name_for(period, &mut name, |_| Ok::<(), Infallible>(()));
        name
    }

    /// Gives `visit` each name that the key of `period` may have: two if the month's padding is unknown.
    /// They are built in `name`, which is left holding the last.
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
