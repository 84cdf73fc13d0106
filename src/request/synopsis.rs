//! A grammar as people and `COMMAND DOCS` see it.

use super::clause::{COUNTED, Clause, Param, WHO, text};
use super::grammar::{Grammar, Middle};
use crate::host::{ArgDoc, ArgKind};

/// What the keys in a command's clauses are. `LEDGER` names a declared key where it is written, and elsewhere a reached
/// one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClauseKeys {
    /// The server is told of them.
    Declared,
    /// The server must not take them for keys.
    Reached,
}

impl Grammar {
    /// The arguments in a line, as in `key [day] [TZ zone]`.
    pub fn synopsis(&self) -> String {
        let middle = match self.middle {
            Middle::Nothing => None,
            Middle::OptionalDay => Some("[day]"),
            Middle::Day => Some("day"),
            Middle::Words => Some("[argument ...]"),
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

    /// The arguments for `COMMAND DOCS`.
    pub fn docs(&self, clause_keys: ClauseKeys) -> Vec<ArgDoc> {
        let mut docs: Vec<_> = self.fixed.iter().map(Param::doc).collect();
        match self.middle {
            Middle::Nothing => {}
            Middle::OptionalDay => docs.push(ArgDoc { optional: true, ..text("day").doc() }),
            Middle::Day => docs.push(text("day").doc()),
            Middle::Words => docs.push(ArgDoc { optional: true, multiple: true, ..text("argument").doc() }),
            Middle::Walls => {
                // The walls have the key spec after that of any key before them.
                let spec = docs.iter().filter(|doc| matches!(doc.kind, ArgKind::Key(_))).count();
                docs.push(ArgDoc { multiple: true, ..Param("wall", ArgKind::Key(spec as i32)).doc() });
            }
        }
        let is_who = |clause: &Clause| self.middle == Middle::Walls && WHO.contains(*clause);
        let (who, others): (Vec<_>, Vec<_>) = self.clauses.iter().partition(is_who);
        if !who.is_empty() {
            let parts = who.into_iter().map(|clause| ArgDoc { optional: false, ..clause.doc() }).collect();
            docs.push(ArgDoc { parts, ..Param("who", ArgKind::OneOf).doc() });
        }
        for clause in others {
            let mut doc = ArgDoc { optional: !self.required.contains(clause), ..clause.doc() };
            if clause_keys == ClauseKeys::Reached && matches!(doc.kind, ArgKind::Key(_)) {
                doc.kind = ArgKind::Text;
            }
            docs.push(doc);
        }
        docs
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

    fn doc(self) -> ArgDoc {
        let (kind, name, mut parts) = match self.params() {
            [] => (ArgKind::Token, self.keyword().to_lowercase(), Vec::new()),
            [Param(name, kind)] => (*kind, (*name).to_owned(), Vec::new()),
            several => {
                (ArgKind::Block, self.keyword().to_lowercase(), several.iter().map(Param::doc).collect())
            }
        };
        if let Some(last) = parts.last_mut() {
            last.multiple = COUNTED.contains(self);
        }
        ArgDoc { name, kind, token: Some(self.keyword()), optional: true, multiple: false, parts }
    }
}

impl Param {
    fn doc(&self) -> ArgDoc {
        let Self(name, kind) = *self;
        ArgDoc {
            name: name.to_owned(),
            kind,
            token: None,
            optional: false,
            multiple: false,
            parts: Vec::new(),
        }
    }
}
