//! A list of dates and spans of dates, such as outages and holidays.

use std::fmt::{self, Display};

use super::{Date, Error, WrittenDay};
use crate::bits::bits_before;

/// A set of dates.
///
/// ```
/// use sign_core::calendar::DateList;
///
/// let joined = DateList::parse(b"2026-03-01..2026-03-04");
/// assert_eq!(DateList::parse(b"2026-03-04,2026-03-01..2026-03-03"), joined);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DateList {
    /// The first and last date of each span. The spans are sorted, and neither overlap nor adjoin.
    spans: Vec<(Date, Date)>,
}

impl DateList {
    /// The most dates and spans that a list may name.
    pub const MAX_ITEMS: usize = 256;

    /// No dates.
    pub const EMPTY: Self = Self { spans: Vec::new() };

    /// Parses a list such as `2026-03-01..2026-03-03,2026-05-01`. Items may overlap and come in any order. Empty items
    /// are allowed, because applications join lists of which some are empty.
    pub fn parse(text: &[u8]) -> Result<Self, Error<'_>> {
        let mut spans = Vec::new();
        for item in text.split(|&byte| byte == b',').map(<[u8]>::trim_ascii).filter(|item| !item.is_empty()) {
            let (first, last) = parse_span(item)?;
            if spans.len() == Self::MAX_ITEMS {
                return Err(Error::ListTooLong);
            }
            if last < first {
                return Err(Error::BackwardSpan(first, last));
            }
            spans.push((first, last));
        }
        Ok(Self::of(spans))
    }

    /// The list of these spans, each a first and a last date. They may overlap and come in any order.
    pub fn of(mut spans: Vec<(Date, Date)>) -> Self {
        spans.sort_unstable();
        spans.dedup_by(|later, earlier| {
            let touches = later.0.days_since(earlier.1) <= 1;
            if touches {
                earlier.1 = earlier.1.max(later.1);
            }
            touches
        });
        Self { spans }
    }

    /// The dates of this list before `date`, and those of `later` from then on.
    pub fn replaced_from(&self, date: Date, later: &Self) -> Self {
        let before =
            self.spans.iter().filter(|span| span.0 < date).map(|span| (span.0, span.1.min(date.plus(-1))));
        let after = later.spans.iter().filter(|span| span.1 >= date).map(|span| (span.0.max(date), span.1));
        Self::of(before.chain(after).collect())
    }

    /// The first and last date of each span, in ascending order.
    pub fn spans(&self) -> &[(Date, Date)] {
        &self.spans
    }

    /// Whether the list is empty.
    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The latest date, or `None` if the list is empty.
    pub(crate) fn last(&self) -> Option<Date> {
        self.spans.last().map(|span| span.1)
    }

    /// A mask of the dates in the list among the 64 from `date_number` on, with the earliest in the highest bit.
    pub(crate) fn word_at(&self, date_number: i64) -> u64 {
        let earlier = self.spans.partition_point(|(_, last)| last.number() < date_number);
        let inside = self.spans[earlier..].iter().take_while(|(first, _)| first.number() < date_number + 64);
        let before = |number: i64| bits_before(number - date_number);
        inside.fold(0, |word, (first, last)| word | before(last.number() + 1) & !before(first.number()))
    }
}

impl Display for DateList {
    /// Writes the list as [`DateList::parse`] reads it.
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let item = |&(first, last): &(Date, Date)| match first == last {
            true => first.to_string(),
            false => format!("{first}..{last}"),
        };
        f.write_str(&self.spans.iter().map(item).collect::<Vec<_>>().join(","))
    }
}

/// Parses one item of a list into its first and last date.
fn parse_span(item: &[u8]) -> Result<(Date, Date), Error<'_>> {
    match item.windows(2).position(|pair| pair == b"..") {
        Some(dots) => Ok((parse_date(&item[..dots], item)?, parse_date(&item[dots + 2..], item)?)),
        None => parse_date(item, item).map(|date| (date, date)),
    }
}

/// Parses one date of a list. Only plain dates are accepted: an application sends the same list with every command, so
/// its meaning must not depend on the time or the zone.
fn parse_date<'t>(text: &'t [u8], item: &'t [u8]) -> Result<Date, Error<'t>> {
    match WrittenDay::parse(text.trim_ascii()) {
        Ok(WrittenDay::Date(date)) => Ok(date),
        Ok(_) | Err(Error::UnreadableDay(_)) => Err(Error::BadListItem(item)),
        Err(error) => Err(error),
    }
}
