//! `LAYOUT` patterns, for keys whose period is not at the end of the name.

use super::period_name::{MonthField, Padding};
use super::{Error, PeriodName};

/// The most steps for matching one name. Several `*` could otherwise make the search take exponential time.
const MAX_STEPS: u32 = 100_000;

/// A validated `LAYOUT` pattern, made of literal bytes, `*`, `%Y`, `%m`, `%-m` and `%%`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout<'a>(&'a [u8]);

pub(super) enum Token {
    Literal(u8),
    Star,
    Year,
    Month(Padding),
}

/// Splits the first token off `pattern`. Returns `None` at the pattern's end, or at an unknown `%` field.
pub(super) fn next_token(pattern: &[u8]) -> Option<(Token, &[u8])> {
    Some(match pattern {
        [b'%', b'Y', rest @ ..] => (Token::Year, rest),
        [b'%', b'm', rest @ ..] => (Token::Month(Padding::Padded), rest),
        [b'%', b'-', b'm', rest @ ..] => (Token::Month(Padding::Unpadded), rest),
        [b'%', b'%', rest @ ..] => (Token::Literal(b'%'), rest),
        [b'%', ..] | [] => return None,
        [b'*', rest @ ..] => (Token::Star, rest),
        [byte, rest @ ..] => (Token::Literal(*byte), rest),
    })
}

impl<'a> Layout<'a> {
    /// The longest pattern, in bytes. It bounds the depth of recursion when a name is matched.
    pub const MAX_BYTES: usize = 256;

    /// Validates a pattern. It must have exactly one `%Y`, and at most one `%m` or `%-m`.
    pub fn parse(pattern: &'a [u8]) -> Result<Self, Error<'a>> {
        if pattern.len() > Self::MAX_BYTES {
            return Err(Error::LayoutTooLong);
        }
        let (mut rest, mut years, mut months) = (pattern, 0, 0);
        while let Some((token, after)) = next_token(rest) {
            years += usize::from(matches!(token, Token::Year));
            months += usize::from(matches!(token, Token::Month(_)));
            rest = after;
        }
        if !rest.is_empty() || years != 1 || months > 1 {
            return Err(Error::BadLayout(pattern));
        }
        Ok(Self(pattern))
    }

    /// The pattern as it was written.
    pub fn pattern(self) -> &'a [u8] {
        self.0
    }

    /// Matches `name` against the pattern, and returns its period. Fails if it doesn't match, or if the period could be
    /// in several places.
    pub fn read(self, name: &'a [u8]) -> Result<PeriodName<'a>, Error<'a>> {
        let mut search = Search { name, steps: 0, found: None, ambiguous: false };
        search.explore(self.0, 0, 0, None);
        match search.found {
            _ if search.ambiguous => Err(Error::SeveralMatches(self, name)),
            _ if search.steps > MAX_STEPS => Err(Error::TooSlow(self, name)),
            found => found.ok_or(Error::NoMatch(self, name)),
        }
    }
}

/// A search for every way in which a pattern matches one name.
struct Search<'n> {
    name: &'n [u8],
    steps: u32,
    found: Option<PeriodName<'n>>,
    ambiguous: bool,
}

impl Search<'_> {
    fn is_over(&self) -> bool {
        self.ambiguous || self.steps > MAX_STEPS
    }

    /// Matches `pattern` against the name from the index `at` on, and records each full match. `year_at` and `month`
    /// say where the fields matched so far are.
    fn explore(
        &mut self,
        mut pattern: &[u8],
        mut at: usize,
        mut year_at: usize,
        mut month: Option<MonthField>,
    ) {
        while let Some((token, rest)) = next_token(pattern) {
            self.steps += 1;
            pattern = rest;
            match (token, self.name.get(at..).unwrap_or_default()) {
                (Token::Literal(byte), [next, ..]) if byte == *next => at += 1,
                (Token::Star, _) if pattern.is_empty() => at = self.name.len(),
                (Token::Star, _) => {
                    for resume in at..=self.name.len() {
                        if self.is_over() {
                            break;
                        }
                        self.explore(pattern, resume, year_at, month);
                    }
                    return;
                }
                (Token::Year, [b'1'..=b'9', _, _, _, ..]) => (year_at, at) = (at, at + 4),
                (Token::Month(padding @ Padding::Padded), [b'0' | b'1', _, ..]) => {
                    (month, at) = (Some(MonthField { at, len: 2, padding }), at + 2);
                }
                (Token::Month(padding @ Padding::Unpadded), [b'1'..=b'9', more @ ..]) => {
                    if !more.is_empty() {
                        self.explore(pattern, at + 2, year_at, Some(MonthField { at, len: 2, padding }));
                    }
                    (month, at) = (Some(MonthField { at, len: 1, padding }), at + 1);
                }
                _ => return,
            }
        }
        if at == self.name.len()
            && let Some(reading) = PeriodName::new(self.name, year_at, month)
        {
            self.ambiguous |= *self.found.get_or_insert(reading) != reading;
        }
    }
}
