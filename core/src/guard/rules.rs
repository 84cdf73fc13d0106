//! The operator's rules: `glob=watermark` or `glob=watermark+slack`, separated by spaces.

use std::cell::Cell;

use super::glob::{self, Glob};
use super::limit::{Limit, Source};
use crate::number::{self, OutOfRange};

/// Why some rules are refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error<'a> {
    /// There are more than [`Rules::MAX`].
    TooManyRules,
    /// This rule has this fault.
    BadRule(&'a [u8], RuleFault<'a>),
}

/// What is wrong with one rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RuleFault<'a> {
    /// It has more than [`Rule::MAX_BYTES`].
    TooLong,
    /// It has no `=`, or nothing before it.
    NoGlobOrLimit,
    /// It seems to be several rules, joined by commas or semicolons.
    WrongSeparator,
    /// The slack is no number in its range.
    BadSlack(OutOfRange<'a>),
    /// The watermark looks like a number, but is none in its range.
    BadWatermark(OutOfRange<'a>),
    /// The watermark is a counter, and those are not allowed.
    CounterNotAllowed,
}

/// Whether a rule's watermark may be a counter. In a cluster it can't, as only one node would hold that.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counters {
    /// It may.
    Allowed,
    /// It must be a number.
    Refused,
}

/// A declared watermark.
#[derive(Clone, Copy)]
pub enum Watermark<Name> {
    /// The highest real offset itself.
    Number(u64),
    /// The key of a counter that holds it.
    Counter(Name),
}

impl<Name> Watermark<Name> {
    /// Reads a number, or else takes `text` for a counter's key, which `name` gives.
    pub fn parse(text: &[u8], name: Name) -> Result<Self, OutOfRange<'_>> {
        if let Some(number) = number::digits(text) {
            return Ok(Self::Number(number as u64));
        }
        // A mistyped number must not be taken for a missing counter, which means 0.
        let is_made_of = |bytes: &[u8]| text.iter().all(|byte| bytes.contains(byte));
        let starts_with_digit = text.first().is_some_and(u8::is_ascii_digit);
        if is_made_of(b"0123456789+-.,") || (starts_with_digit && is_made_of(b"0123456789.,;_eEkKmM")) {
            return number::within(text, 0..=number::MAX).map(Self::Number);
        }
        Ok(Self::Counter(name))
    }
}

/// The limit for the keys that match one pattern.
pub struct Rule {
    text: Vec<u8>,
    glob: Glob,
    watermark: Watermark<Vec<u8>>,
    slack: Option<u64>,
    /// The counter as it was last read, for judges that can't see the keyspace.
    counter_value: Cell<u64>,
}

fn split_at_last(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    text.iter().rposition(|&byte| byte == separator).map(|at| (&text[..at], &text[at + 1..]))
}

impl Rule {
    /// The longest rule. With [`Rules::MAX`] it bounds the work that the rules add to one write.
    pub const MAX_BYTES: usize = glob::MAX_BYTES;

    fn parse(text: &[u8], counters: Counters) -> Result<Self, RuleFault<'_>> {
        if text.len() > Self::MAX_BYTES {
            return Err(RuleFault::TooLong);
        }
        let (glob, limit) =
            split_at_last(text, b'=').filter(|(glob, _)| !glob.is_empty()).ok_or(RuleFault::NoGlobOrLimit)?;
        let is_separator = |byte: &u8| b",;".contains(byte);
        if glob.iter().skip_while(|&&byte| byte != b'=').any(is_separator)
            || limit.last().is_some_and(is_separator)
        {
            return Err(RuleFault::WrongSeparator);
        }
        let (watermark, slack) = match split_at_last(limit, b'+') {
            Some((watermark, slack)) => {
                (watermark, Some(number::within(slack, 0..=1 << 32).map_err(RuleFault::BadSlack)?))
            }
            None => (limit, None),
        };
        let watermark = Watermark::parse(watermark, watermark.to_vec()).map_err(RuleFault::BadWatermark)?;
        if matches!(watermark, Watermark::Counter(_)) && counters == Counters::Refused {
            return Err(RuleFault::CounterNotAllowed);
        }
        Ok(Self { text: text.to_vec(), glob: Glob::new(glob), watermark, slack, counter_value: Cell::new(0) })
    }

    /// The rule as it was written.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The key of the counter that is the rule's watermark, if it has one.
    pub fn counter(&self) -> Option<&[u8]> {
        match &self.watermark {
            Watermark::Number(_) => None,
            Watermark::Counter(name) => Some(name),
        }
    }

    /// Tells the rule what its counter holds now. Until then that counts as 0.
    pub fn set_counter_value(&self, value: u64) {
        self.counter_value.set(value);
    }

    /// The rule's limit. `default_slack` applies unless it has a slack of its own.
    pub fn limit(&self, default_slack: u64) -> Limit {
        let watermark = match self.watermark {
            Watermark::Number(number) => number,
            Watermark::Counter(_) => self.counter_value.get(),
        };
        Limit { watermark, slack: self.slack.unwrap_or(default_slack), source: Source::Rule }
    }
}

/// The rules in the order in which they were written.
#[derive(Default)]
pub struct Rules(Vec<Rule>);

impl Rules {
    /// The most rules that there may be.
    pub const MAX: usize = 256;

    /// Reads rules that are separated by white space. There may be none.
    pub fn parse(text: &[u8], counters: Counters) -> Result<Self, Error<'_>> {
        let rule_texts = || text.split(u8::is_ascii_whitespace).filter(|rule| !rule.is_empty());
        if rule_texts().count() > Self::MAX {
            return Err(Error::TooManyRules);
        }
        let parse = |rule| Rule::parse(rule, counters).map_err(|fault| Error::BadRule(rule, fault));
        rule_texts().map(parse).collect::<Result<_, _>>().map(Self)
    }

    /// Every rule.
    pub fn all(&self) -> &[Rule] {
        &self.0
    }

    /// The rule that applies to the key `name`.
    pub fn first_match(&self, name: &[u8]) -> Option<&Rule> {
        self.0.iter().find(|rule| rule.glob.matches(name))
    }
}
