//! The shape of a name: what is left of it without its numbers. `sign:1001:202612` has that of `sign:7:202501`.

use std::ops::RangeInclusive;

use sign_core::calendar::{Period, spelled_date};
use sign_core::number::digits;

/// A segment with so many numbers is a UUID or a hash, if it is also long.
const NUMBERS_IN_A_HASH: usize = 5;
const SHORTEST_HASH: usize = 20;

/// What a number could be, judged by itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Spells {
    Nothing,
    Year,
    YearAndMonth,
    Date,
}

/// A run of digits in a name, or a run of anything else.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Part {
    Text(Vec<u8>),
    Number(Spells),
    /// Any text, such as a user's name.
    Name,
}

/// What stands between two separators.
pub type Segment = Vec<Part>;

/// What the names of one family of keys have in common.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    pub segments: Vec<Segment>,
    pub separator: u8,
    /// Keys that hold text are kept apart from those that don't.
    pub is_text: bool,
}

/// One number of one name, or all that stand in that place of a shape.
#[derive(Clone)]
pub struct Numbers {
    /// One of them, as it is written.
    pub example: Vec<u8>,
    pub least: i64,
    pub most: i64,
    pub has_leading_zero: bool,
    pub has_one_digit: bool,
    /// The month and the year that the last digits spell, if they do in every one; that of the example.
    pub month_at_end: Option<Period>,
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

    fn spells(&self, years: &RangeInclusive<i64>) -> Spells {
        match self.example.len() {
            4 if self.year_at_end.is_some() => Spells::Year,
            6 if self.month_at_end.is_some() => Spells::YearAndMonth,
            8 if years.contains(&(self.least / 10_000)) && spelled_date(self.least as u64).is_some() => {
                Spells::Date
            }
            _ => Spells::Nothing,
        }
    }

    /// Whether they are not all the same. One too long to read is taken to vary.
    pub fn vary(&self) -> bool {
        self.least != self.most || self.most == i64::MAX
    }

    /// Takes in those of further names.
    pub fn merge(&mut self, other: &Self) {
        (self.least, self.most) = (self.least.min(other.least), self.most.max(other.most));
        self.has_leading_zero |= other.has_leading_zero;
        self.has_one_digit |= other.has_one_digit;
        self.month_at_end = other.month_at_end.and(self.month_at_end);
        self.year_at_end = other.year_at_end.and(self.year_at_end);
    }
}

/// What divides `name`: a colon, as in most names, or else another mark that it has.
fn separator_of(name: &[u8]) -> u8 {
    b":/|_".iter().copied().find(|mark| name.contains(mark)).unwrap_or(b':')
}

/// The shape of `name`, and the numbers in each of its segments. Only one of `years` is taken for a year.
pub fn split(name: &[u8], is_text: bool, years: &RangeInclusive<i64>) -> (Shape, Vec<Vec<Numbers>>) {
    let split_segment = |text: &[u8]| {
        let (mut parts, mut numbers) = (Vec::new(), Vec::new());
        for run in text.chunk_by(|one, next| one.is_ascii_digit() == next.is_ascii_digit()) {
            if run[0].is_ascii_digit() {
                let number = Numbers::of(run, years);
                parts.push(Part::Number(number.spells(years)));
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

/// A segment that stands for any text, but keeps the braces of a hash tag around `segment`.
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

/// Whether `segment` has no letters, as `1001`, `{1001}` and `2026-12` have none.
pub fn is_numeric(segment: &[Part]) -> bool {
    segment.iter().all(|part| match part {
        Part::Text(text) => text.iter().all(u8::is_ascii_punctuation),
        Part::Number(_) => true,
        Part::Name => false,
    })
}

/// Whether some number of `segment` could be a date or a period.
pub fn has_date(segment: &[Part]) -> bool {
    segment.iter().any(|part| matches!(part, Part::Number(spells) if *spells != Spells::Nothing))
}
