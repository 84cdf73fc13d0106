//! The `<range>` of one call.

use sign_core::timeline::{Range, date_at};

use super::Call;
use super::dates::{Calendar, When};
use super::subject::{Subject, plausible_offset};
use crate::error::{Result, error};
use crate::host::Key;
use crate::request::Clause;

/// `FROM` and `TO`, as far as they are given.
#[derive(Clone, Copy)]
pub struct Ends {
    from: Option<When>,
    to: Option<When>,
}

impl Ends {
    #[inline(always)]
    pub fn of(call: &Call, calendar: &Calendar) -> Result<Self> {
        let end = |clause| call.value(clause).map(|text| calendar.when(Some(text))).transpose();
        let ends = Self { from: end(Clause::From)?, to: end(Clause::To)? };
        if let (Some(from), Some(to)) = (ends.from, ends.to) {
            if from.is_date() != to.is_date() {
                return Err(error!("FROM and TO must be both dates or both offsets"));
            }
            if from.position()? > to.position()? {
                return Err(error!("FROM is after TO; swap them"));
            }
        }
        Ok(ends)
    }

    /// Whether the ends are dates; unknown if there are none.
    #[inline(always)]
    pub fn are_dates(self) -> Option<bool> {
        self.from.or(self.to).map(When::is_date)
    }

    /// The positions in the subject's frame. An end that is not given is that of the key.
    #[inline(always)]
    pub fn range(self, subject: &Subject, key: &Key) -> Result<Range> {
        let frame = &subject.frame;
        let position = |end: Option<When>, default: i64| match end {
            None => Ok(default),
            Some(When::Offset(offset)) => Ok(frame.position(plausible_offset(offset, key)?)),
            Some(when) => when.position(),
        };
        let (first, last) = (position(self.from, frame.first)?, position(self.to, frame.last)?);
        if self.are_dates() == Some(false) {
            return Ok((first.max(frame.first), last.min(frame.last)));
        }
        if first > last && frame.continues {
            return Err(error!(
                "the range from {} to {} runs backwards, as an end that is not given is that of the key's period; \
                 give both FROM and TO",
                date_at(first),
                date_at(last)
            ));
        }
        Ok((first, last))
    }
}
