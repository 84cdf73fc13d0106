//! The operator's rules: `glob=watermark` or `glob=watermark+slack`, separated by spaces.

use std::cell::Cell;

use super::glob::{self, Glob};
use super::{Limit, Source};
use crate::error::{Quoted, Result, error};
use crate::number;

/// These bound the work that the rules add to one native write.
const MAX_RULES: usize = 256;
const MAX_RULE_BYTES: usize = glob::MAX_BYTES;

/// A declared watermark.
#[derive(Clone, Copy)]
pub enum Watermark<Name> {
    Number(u64),
    Counter(Name),
}

impl<Name> Watermark<Name> {
    #[inline]
    pub fn parse(text: &[u8], name: impl FnOnce() -> Name) -> Result<Self> {
        // A mistyped number must not be taken for a missing counter, which means 0.
        let is_made_of = |bytes: &[u8]| text.iter().all(|byte| bytes.contains(byte));
        let starts_with_digit = text.first().is_some_and(u8::is_ascii_digit);
        if is_made_of(b"0123456789+-.,") || (starts_with_digit && is_made_of(b"0123456789.,;_eEkKmM")) {
            return Ok(Self::Number(
                number::within(text, 0..=number::MAX)
                    .map_err(|error| crate::wording::bad_number("WATERMARK", &error))?,
            ));
        }
        Ok(Self::Counter(name()))
    }
}

pub struct Rule {
    pub text: Vec<u8>,
    glob: Glob,
    pub watermark: Watermark<Vec<u8>>,
    slack: Option<u64>,
    /// The watermark as it was last read, for judges that can't see the keyspace.
    pub last_read: Cell<u64>,
}

impl Rule {
    fn parse(text: &[u8], counters_allowed: bool) -> Result<Self> {
        if text.len() > MAX_RULE_BYTES {
            return Err(error!("a rule may have {MAX_RULE_BYTES} bytes at most"));
        }
        let split_at_last = |text, separator| {
            let text: &[u8] = text;
            text.iter().rposition(|&byte| byte == separator).map(|at| (&text[..at], &text[at + 1..]))
        };
        let Some((glob, limit)) = split_at_last(text, b'=').filter(|(glob, _)| !glob.is_empty()) else {
            return Err(error!(
                "write glob=watermark or glob=watermark+slack, with spaces only between rules"
            ));
        };
        let is_separator = |byte: &u8| b",;".contains(byte);
        if glob.iter().skip_while(|&&byte| byte != b'=').any(is_separator)
            || limit.last().is_some_and(is_separator)
        {
            return Err(error!("separate rules with spaces only"));
        }
        let (watermark, slack) = match split_at_last(limit, b'+') {
            Some((watermark, slack)) => (
                watermark,
                Some(
                    number::within(slack, 0..=1 << 32)
                        .map_err(|error| crate::wording::bad_number("the slack", &error))?,
                ),
            ),
            None => (limit, None),
        };
        let watermark = Watermark::parse(watermark, || watermark.to_vec())?;
        let last_read = Cell::new(match watermark {
            Watermark::Number(number) => number,
            Watermark::Counter(_) if counters_allowed => 0,
            Watermark::Counter(_) => {
                return Err(error!(
                    "in a cluster only one node holds a counter; give the watermark as a number"
                ));
            }
        });
        Ok(Self { text: text.to_vec(), glob: Glob::new(glob), watermark, slack, last_read })
    }

    #[inline]
    pub fn limit(&self, watermark: u64, default_slack: u64) -> Limit {
        Limit { watermark, slack: self.slack.unwrap_or(default_slack), source: Source::Rule }
    }
}

#[derive(Default)]
pub struct Rules(pub Vec<Rule>);

impl Rules {
    pub fn parse(text: &[u8], counters_allowed: bool) -> Result<Self> {
        let words = || text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
        if words().count() > MAX_RULES {
            return Err(error!("there may be {MAX_RULES} rules at most; use wider globs"));
        }
        let rule = |word| {
            Rule::parse(word, counters_allowed)
                .map_err(|reason| error!("bad rule {}: {}", Quoted(word), reason.sentence()))
        };
        words().map(rule).collect::<Result<_>>().map(Self)
    }

    #[inline]
    pub fn first_match(&self, name: &[u8]) -> Option<&Rule> {
        self.0.iter().find(|rule| rule.glob.matches(name))
    }
}
