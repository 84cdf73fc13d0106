//! The period in a key's name, and the names of the keys that hold other periods.

use std::ops::Range;

use super::Period;
use super::date::write_padded;
use crate::error::{Quoted, Result, error};
use crate::number::digits;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Padding {
    Padded,
    Unpadded,
    /// October to December look the same either way.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct MonthField {
    pub at: usize,
    pub len: usize,
    pub padding: Padding,
}

/// A key's name, with the place of its period.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PeriodName<'a> {
    pub name: &'a [u8],
    pub period: Period,
    year_at: usize,
    month: Option<MonthField>,
}

impl<'a> PeriodName<'a> {
    /// Nothing unless the fields spell a real period.
    #[inline]
    pub(super) fn new(name: &'a [u8], year_at: usize, month: Option<MonthField>) -> Option<Self> {
        let number = |at: usize, len: usize| digits(name.get(at..at + len)?);
        let month_number = match month {
            Some(field) => Some(number(field.at, field.len)?),
            None => None,
        };
        Some(Self { name, period: Period::new(number(year_at, 4)?, month_number)?, year_at, month })
    }

    /// Reads `:2026`, `:202612`, `:2026-12`, `:2026:12` or `:2026/12` at the end of `name`.
    #[inline]
    pub fn from_suffix(name: &'a [u8]) -> Result<Self> {
        Self::read_suffix(name).ok_or_else(|| {
            error!(
                "a date needs the key's period, but {} doesn't end in one such as :2026, :202612 or :2026-12; \
                 rename the key, or give LAYOUT, SINCE or a bit offset",
                Quoted(name)
            )
        })
    }

    #[inline]
    pub fn read_suffix(name: &'a [u8]) -> Option<Self> {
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

    /// Whether any digit of the period lies in `part` of the name.
    pub fn overlaps(&self, part: Range<usize>) -> bool {
        let touches = |at: usize, len: usize| at < part.end && part.start < at + len;
        touches(self.year_at, 4) || self.month.is_some_and(|month| touches(month.at, month.len))
    }

    /// Gives `visit` each name that the key of `period` may have: two if the month's padding is unknown.
    pub fn spell(
        &self,
        period: Period,
        name: &mut Vec<u8>,
        mut visit: impl FnMut(&[u8]) -> Result<()>,
    ) -> Result<()> {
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
