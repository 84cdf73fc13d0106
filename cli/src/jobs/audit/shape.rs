//! The *shape* of a key's name, which is the name without the values of its numbers. For example, `sign:1001:202612`
//! and `sign:7:202501` have the same shape.

use std::ops::RangeInclusive;

use sign_core::calendar::{Period, date_from_digits};
use sign_core::number::digits;

/// A segment with at least this many runs of digits, and at least [`SHORTEST_HASH`] bytes, is taken for a UUID or a
/// hash.
const NUMBERS_IN_A_HASH: usize = 5;
const SHORTEST_HASH: usize = 20;

/// The kind of date that a number could be, going by its digits alone.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum LooksLike {
    Other,
    Year,
    YearAndMonth,
    Date,
}

/// A run of digits in a name, or a run of anything else.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Text(Vec<u8>),
    Number(LooksLike),
    /// Any text, such as a user's name.
    Name,
}

/// The parts of a name between two separators.
pub type Segment = Vec<Part>;

/// What the names of one family of keys have in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    pub segments: Vec<Segment>,
    pub separator: u8,
    /// Whether the values look like text. Such keys get a shape of their own, apart from bitmaps with similar names.
    pub is_text: bool,
}

/// A summary of the numbers at one position of a shape, over one or more names.
#[derive(Clone)]
pub struct Numbers {
    /// One of the numbers, as it is written.
    pub example: Vec<u8>,
    pub least: i64,
    pub most: i64,
    pub has_leading_zero: bool,
    pub has_one_digit: bool,
    /// The month that the last six digits of `example` give. It is `None` unless every number ends in a month.
    pub month_at_end: Option<Period>,
    /// The year that the last four digits of `example` give. It is `None` unless every number ends in a year.
    pub year_at_end: Option<Period>,
}

impl Numbers {
    fn of(text: &[u8], years: &RangeInclusive<i64>) -> Self {
        let value = digits(text).unwrap_or(i64::MAX);
        let last = |count: usize| digits(&text[text.len().checked_sub(count)?..]);
        let period = |year, month| Period::new(year, month).filter(|_| years.contains(&year));
        Self {
            example: text.to_vec(),
            least: value,
            most: value,
            has_leading_zero: text.len() > 1 && text[0] == b'0',
            has_one_digit: text.len() == 1,
            month_at_end: last(6).and_then(|month| period(month / 100, Some(month % 100))),
            year_at_end: last(4).and_then(|year| period(year, None)),
        }
    }

    fn looks_like(&self, years: &RangeInclusive<i64>) -> LooksLike {
        match self.example.len() {
            4 if self.year_at_end.is_some() => LooksLike::Year,
            6 if self.month_at_end.is_some() => LooksLike::YearAndMonth,
            8 if years.contains(&(self.least / 10_000)) && date_from_digits(self.least as u64).is_some() => {
                LooksLike::Date
            }
            _ => LooksLike::Other,
        }
    }

    /// Whether the numbers are not all equal. A number that is too long to parse is assumed to vary.
    pub fn vary(&self) -> bool {
        self.least != self.most || self.most == i64::MAX
    }

    /// Merges in the numbers at the same position of other names.
    pub fn merge(&mut self, other: &Self) {
        (self.least, self.most) = (self.least.min(other.least), self.most.max(other.most));
        self.has_leading_zero |= other.has_leading_zero;
        self.has_one_digit |= other.has_one_digit;
        self.month_at_end = other.month_at_end.and(self.month_at_end);
        self.year_at_end = other.year_at_end.and(self.year_at_end);
    }
}

/// The separator of `name`: the first of `:`, `/`, `|` and `_`, in that order, that it contains.
fn separator_of(name: &[u8]) -> u8 {
    b":/|_".iter().copied().find(|mark| name.contains(mark)).unwrap_or(b':')
}

/// The shape of `name`, and the numbers in each of its segments. A number is taken for a year only if it lies in
/// `years`.
pub fn split(name: &[u8], is_text: bool, years: &RangeInclusive<i64>) -> (Shape, Vec<Vec<Numbers>>) {
    let split_segment = |text: &[u8]| {
        let (mut parts, mut numbers) = (Vec::new(), Vec::new());
        for run in text.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()) {
            if run[0].is_ascii_digit() {
                let number = Numbers::of(run, years);
                parts.push(Part::Number(number.looks_like(years)));
                numbers.push(number);
            } else {
                parts.push(Part::Text(run.to_vec()));
            }
        }
        let is_hash = numbers.len() >= NUMBERS_IN_A_HASH && text.len() >= SHORTEST_HASH;
        if is_hash { (as_name(&parts), Vec::new()) } else { (parts, numbers) }
    };
    let separator = separator_of(name);
    let (segments, numbers) = name.split(|&byte| byte == separator).map(split_segment).unzip();
    (Shape { segments, separator, is_text }, numbers)
}

/// A segment that matches any user's name. If `segment` is in the braces of a hash tag, the result keeps them.
pub fn as_name(segment: &[Part]) -> Segment {
    match (segment.first(), segment.last()) {
        (Some(Part::Text(first)), Some(Part::Text(last)))
            if first.starts_with(b"{") && last.ends_with(b"}") =>
        {
            vec![Part::Text(b"{".into()), Part::Name, Part::Text(b"}".into())]
        }
        _ => vec![Part::Name],
    }
}

/// Whether `segment` has only digits and punctuation, like `1001`, `{1001}` or `2026-12`.
pub fn is_numeric(segment: &[Part]) -> bool {
    segment.iter().all(|part| match part {
        Part::Text(text) => text.iter().all(u8::is_ascii_punctuation),
        Part::Number(_) => true,
        Part::Name => false,
    })
}

/// Whether some number of `segment` could be a date or a period.
pub fn has_date(segment: &[Part]) -> bool {
    segment.iter().any(|part| matches!(part, Part::Number(looks_like) if *looks_like != LooksLike::Other))
}
