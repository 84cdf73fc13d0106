//! A grammar written out for people, as syntax errors show it.

use super::clause::{COUNTED, Clause};
use super::parse::{Grammar, Middle};

impl Grammar {
    /// The arguments in a line, as in `key [day] [TZ zone]`.
    pub fn synopsis(&self) -> String {
        let middle = match self.middle {
            Middle::Nothing => None,
            Middle::OptionalDay => Some("[day]"),
            Middle::Day => Some("day"),
            Middle::AnyArguments => Some("[argument ...]"),
            Middle::Walls => Some("wall [wall ...]"),
        };
        let leading = self.fixed.iter().map(|param| param.0).chain(middle).map(str::to_owned);
        let optional = self.clauses.iter().filter(|&clause| !self.required.contains(clause));
        let optional = optional.map(|clause| format!("[{}]", clause.synopsis()));
        leading
            .chain(self.required.iter().map(Clause::synopsis))
            .chain(optional)
            .collect::<Vec<_>>()
            .join(" ")
    }
}

impl Clause {
    /// The keyword and its values, as in `TZ zone`.
    pub fn synopsis(self) -> String {
        let words = self
            .params()
            .iter()
            .fold(self.keyword().to_owned(), |words, param| format!("{words} {}", param.0));
        if COUNTED.contains(self) { words + " [key ...]" } else { words }
    }
}
