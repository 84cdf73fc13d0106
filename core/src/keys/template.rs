//! Patterns from which key names are built, for a program such as the command-line tool that must generate the names.

use super::layout::{Token, next_token};
use super::period_name::Padding;
use crate::calendar::Date;
use crate::number;

/// How much of a date the names of a template contain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dated {
    /// No date, as for a key for life.
    Not,
    /// The year.
    ByYear,
    /// The year and the month.
    ByMonth,
    /// The year, the month and the day, as for a wall.
    ByDay,
}

#[derive(Clone, Copy)]
enum Part {
    Literal(u8),
    Year,
    Month(Padding),
    Day(Padding),
}

/// A pattern for building key names. It is written like a [`Layout`](super::Layout), but has at most one `*`, and may
/// have a day (`%d` or `%-d`) or no date at all.
///
/// ```
/// use sign_core::calendar::Date;
/// use sign_core::keys::Template;
///
/// let (template, date) = (Template::parse(b"sign:{*}:%Y%m").unwrap(), Date::from_parts(2026, 3, 9).unwrap());
/// assert_eq!(template.name_for(b"1001", date), b"sign:{1001}:202603");
/// assert_eq!(template.star_in(b"sign:{1001}:202603", date), Some(&b"1001"[..]));
/// ```
#[derive(Clone)]
pub struct Template {
    parts: Vec<Part>,
    /// The number of parts before the `*`.
    star_at: Option<usize>,
    dated: Dated,
}

impl Template {
    /// Parses a pattern. Returns `None` if a `%` field is unknown, a field or `*` appears twice, or there is a day
    /// without a month or a month without a year.
    pub fn parse(mut pattern: &[u8]) -> Option<Self> {
        let (mut parts, mut star_at) = (Vec::new(), None);
        while !pattern.is_empty() {
            let part;
            (part, pattern) = next_part(pattern)?;
            match part {
                Some(part) => parts.push(part),
                None if star_at.is_none() => star_at = Some(parts.len()),
                None => return None,
            }
        }
        let count = |is_wanted: fn(&&Part) -> bool| parts.iter().filter(is_wanted).count();
        let years = count(|part| matches!(part, Part::Year));
        let months = count(|part| matches!(part, Part::Month(_)));
        let dated = match (years, months, count(|part| matches!(part, Part::Day(_)))) {
            (0, 0, 0) => Dated::Not,
            (1, 0, 0) => Dated::ByYear,
            (1, 1, 0) => Dated::ByMonth,
            (1, 1, 1) => Dated::ByDay,
            _ => return None,
        };
        Some(Self { parts, star_at, dated })
    }

    /// How much of a date the template's names contain.
    pub fn dated(&self) -> Dated {
        self.dated
    }

    /// Whether the pattern has a `*`.
    pub fn has_star(&self) -> bool {
        self.star_at.is_some()
    }

    /// A copy of the template with the opposite padding: `%m` and `%-m` are swapped, and so are `%d` and `%-d`.
    pub fn padded_otherwise(&self) -> Self {
        let other = |padding| if padding == Padding::Padded { Padding::Unpadded } else { Padding::Padded };
        let swapped = |part: &Part| match *part {
            Part::Month(padding) => Part::Month(other(padding)),
            Part::Day(padding) => Part::Day(other(padding)),
            part => part,
        };
        Self { parts: self.parts.iter().map(swapped).collect(), ..*self }
    }

    /// The name for `date`, with `star` in the place of the `*`.
    pub fn name_for(&self, star: &[u8], date: Date) -> Vec<u8> {
        let (before, after) = self.parts_around_star();
        let mut name = Vec::with_capacity(self.parts.len() + star.len() + "YYYYMMDD".len());
        append(before, date, &mut name);
        name.extend_from_slice(star);
        append(after, date, &mut name);
        name
    }

    /// The text before the `*` and the text after it, in every name for `date`.
    pub fn around_star(&self, date: Date) -> (Vec<u8>, Vec<u8>) {
        let ((before, after), mut ends) = (self.parts_around_star(), (Vec::new(), Vec::new()));
        append(before, date, &mut ends.0);
        append(after, date, &mut ends.1);
        ends
    }

    /// The part of `name` that the `*` matches, or `None` if `name` is not one of the template's names for `date`.
    pub fn star_in<'n>(&self, name: &'n [u8], date: Date) -> Option<&'n [u8]> {
        let (before, after) = self.around_star(date);
        name.strip_prefix(&before[..])?.strip_suffix(&after[..])
    }

    /// A pattern for `SCAN MATCH` that matches all the template's names, and perhaps other names too.
    pub fn glob(&self) -> Vec<u8> {
        let of_part = |part: &Part| match *part {
            Part::Literal(byte @ (b'?' | b'[' | b'\\')) => vec![b'\\', byte],
            Part::Literal(byte) => vec![byte],
            Part::Year => b"????".to_vec(),
            Part::Month(Padding::Padded) | Part::Day(Padding::Padded) => b"??".to_vec(),
            Part::Month(_) | Part::Day(_) => b"*".to_vec(),
        };
        let (before, after) = self.parts_around_star();
        let star = self.star_at.map(|_| b'*');
        before.iter().flat_map(of_part).chain(star).chain(after.iter().flat_map(of_part)).collect()
    }

    fn parts_around_star(&self) -> (&[Part], &[Part]) {
        self.parts.split_at(self.star_at.unwrap_or(self.parts.len()))
    }
}

/// Splits the first part off `pattern`. The part is `None` for a `*`.
fn next_part(pattern: &[u8]) -> Option<(Option<Part>, &[u8])> {
    Some(match pattern {
        [b'%', b'd', rest @ ..] => (Some(Part::Day(Padding::Padded)), rest),
        [b'%', b'-', b'd', rest @ ..] => (Some(Part::Day(Padding::Unpadded)), rest),
        _ => match next_token(pattern)? {
            (Token::Literal(byte), rest) => (Some(Part::Literal(byte)), rest),
            (Token::Year, rest) => (Some(Part::Year), rest),
            (Token::Month(padding), rest) => (Some(Part::Month(padding)), rest),
            (Token::Star, rest) => (None, rest),
        },
    })
}

fn append(parts: &[Part], date: Date, name: &mut Vec<u8>) {
    let (year, month, day) = date.parts();
    for part in parts {
        let (number, padding) = match *part {
            Part::Literal(byte) => {
                name.push(byte);
                continue;
            }
            Part::Year => (year, Padding::Unpadded),
            Part::Month(padding) => (month, padding),
            Part::Day(padding) => (day, padding),
        };
        if number < 10 && padding == Padding::Padded {
            name.push(b'0');
        }
        number::append(number as u64, name);
    }
}
