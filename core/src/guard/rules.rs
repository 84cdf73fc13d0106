//! The operator's rules: `glob=watermark` or `glob=watermark+slack`, separated by spaces.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::glob::{self, Glob};
use super::limit::{Limit, Source};
use crate::number::{self, OutOfRange};

/// Why a list of rules is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error<'a> {
    /// There are more than [`Rules::MAX`] rules.
    TooManyRules,
    /// One rule is invalid. The fields are its text and what is wrong with it.
    BadRule(&'a [u8], RuleFault<'a>),
}

/// What is wrong with one rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum RuleFault<'a> {
    /// The rule is longer than [`Rule::MAX_BYTES`].
    TooLong,
    /// The rule has no `=`, or no pattern before it.
    NoGlobOrLimit,
    /// The text looks like several rules joined by commas or semicolons, where spaces are required.
    WrongSeparator,
    /// The slack is not a number in the allowed range.
    BadSlack(OutOfRange<'a>),
    /// The watermark looks like a number, but is malformed or out of range.
    BadWatermark(OutOfRange<'a>),
    /// The watermark names a counter key, but [`Counters::Refused`] was given.
    CounterNotAllowed,
}

/// Whether a rule's watermark may be a counter key. In a cluster it may not, because only one node would hold the key.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Counters {
    /// A watermark may be a number or a counter key.
    Allowed,
    /// A watermark must be a number.
    Refused,
}

/// A watermark that a rule or a command declares.
#[derive(Clone, Copy)]
pub enum Watermark<Name> {
    /// The highest legitimate offset, given as a number.
    Number(u64),
    /// The name of a counter key that holds the highest legitimate offset.
    Counter(Name),
}

impl<Name> Watermark<Name> {
    /// Parses `text` as a number. If it doesn't look like one, it is the name of a counter key, and the result holds
    /// `name`.
    pub fn parse(text: &[u8], name: Name) -> Result<Self, OutOfRange<'_>> {
        if let Some(number) = number::digits(text) {
            return Ok(Self::Number(number as u64));
        }
        // Text such as `1e6` or `10M` is a mistyped number. Taken as a counter's name, it would be a missing key and
        // silently mean 0.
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
    /// The counter's value when it was last read, for checks that run where the keyspace can't be accessed.
    counter_value: AtomicU64,
}

fn split_at_last(text: &[u8], separator: u8) -> Option<(&[u8], &[u8])> {
    text.iter().rposition(|&byte| byte == separator).map(|at| (&text[..at], &text[at + 1..]))
}

impl Rule {
    /// The longest rule, in bytes. Together with [`Rules::MAX`], it bounds the work that the rules add to one write.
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
        Ok(Self {
            text: text.to_vec(),
            glob: Glob::new(glob),
            watermark,
            slack,
            counter_value: AtomicU64::new(0),
        })
    }

    /// The rule as it was written.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// The name of the counter key that holds the rule's watermark, if the watermark is not a number.
    pub fn counter(&self) -> Option<&[u8]> {
        match &self.watermark {
            Watermark::Number(_) => None,
            Watermark::Counter(name) => Some(name),
        }
    }

    /// Stores the current value of the rule's counter. Until the first call, the counter counts as 0.
    pub fn set_counter_value(&self, value: u64) {
        self.counter_value.store(value, Relaxed);
    }

    /// The rule's limit, with `default_slack` if the rule has no slack of its own.
    pub fn limit(&self, default_slack: u64) -> Limit {
        let watermark = match self.watermark {
            Watermark::Number(number) => number,
            Watermark::Counter(_) => self.counter_value.load(Relaxed),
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

    /// Parses rules that are separated by white space. The text may be empty.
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

    /// The first rule whose pattern matches the key `name`.
    pub fn first_match(&self, name: &[u8]) -> Option<&Rule> {
        self.0.iter().find(|rule| rule.glob.matches(name))
    }
}
