//! What a command accepts, and the one parser that finds each part of it among the arguments.

use std::ops::Range;

use sign_core::number;

use super::advice;
use super::clause::{Clause, Clauses, Param, WHO, key, text};
use crate::error::{Error, Quoted, Result, error};
use crate::host::{ArgDoc, ArgKind};

const MAX_WALLS: i64 = 1024;

/// What stands between the fixed arguments and the clauses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Middle {
    Nothing,
    OptionalDay,
    Day,
    /// Any words, which the handler reads itself.
    Words,
    /// As many keys as the last fixed argument says.
    Walls,
}

pub struct Grammar {
    pub fixed: &'static [Param],
    pub middle: Middle,
    pub clauses: Clauses,
}

/// Where the parts of one call stand among its arguments.
#[derive(Default)]
pub struct Parsed<'a> {
    pub day: Option<&'a [u8]>,
    /// The positions of the first wall and of the argument after the last.
    walls: (u16, u16),
    pub given: Clauses,
    /// For each clause given, the position of its first value.
    values: [u16; Clause::KINDS],
}

impl Parsed<'_> {
    pub fn walls(&self) -> Range<usize> {
        self.walls.0.into()..self.walls.1.into()
    }

    /// Whether the call has no clause.
    #[inline]
    pub fn is_bare(&self) -> bool {
        self.given.is_empty()
    }

    #[inline]
    pub fn has(&self, clause: Clause) -> bool {
        self.given.contains(clause)
    }

    #[inline]
    pub fn has_any(&self, clauses: Clauses) -> bool {
        !self.given.among(clauses).is_empty()
    }

    #[inline]
    pub fn position(&self, clause: Clause) -> Option<usize> {
        self.has(clause).then(|| self.values[clause as usize].into())
    }
}

impl Grammar {
    /// The fewest arguments, the command's name included.
    pub fn minimum(&self) -> usize {
        1 + self.fixed.len() + usize::from(matches!(self.middle, Middle::Day | Middle::Walls))
    }

    /// Parses `count` arguments, of which `word` gives each. It reads no value, setting or key, so the
    /// server's requests for key positions can use it too.
    #[inline(always)]
    pub fn parse<'a>(&self, count: usize, word: impl Fn(usize) -> &'a [u8]) -> Result<Parsed<'a>> {
        if count < self.minimum() {
            return Err(error!("wrong number of arguments; expected {}", self.usage()));
        }
        let mut parsed = Parsed::default();
        let mut at = if self.middle == Middle::Words { count } else { 1 + self.fixed.len() };
        if self.middle == Middle::Walls {
            let walls = wall_count(word(at - 1), count - at)
                .map_err(|error| error!("{}; expected {}", error.sentence(), self.usage()))?;
            parsed.walls = (at as u16, (at + walls) as u16);
            at += walls;
        } else if self.middle != Middle::Nothing && at < count {
            let day = word(at);
            if self.middle == Middle::Day || Clause::named(day).is_none() {
                parsed.day = Some(day);
                at += 1;
            }
        }
        while at < count {
            let keyword = word(at);
            let Some(clause) = Clause::named(keyword) else {
                return Err(self.unknown_word(at, parsed.walls(), &word));
            };
            if !self.clauses.contains(clause) {
                return Err(advice::misplaced(clause, self));
            }
            if parsed.has(clause) {
                return Err(error!("syntax error: {} is given twice; keep one", clause.keyword()));
            }
            parsed.given.insert(clause);
            parsed.values[clause as usize] = (at + 1) as u16;
            at += 1 + clause.params().len();
            if at > count {
                return Err(error!("syntax error: a value is missing; write {}", clause.usage()));
            }
        }
        Ok(parsed)
    }

    /// Where the declared keys of a parsed call stand.
    #[inline]
    pub fn each_key(&self, parsed: &Parsed, mut visit: impl FnMut(usize)) {
        let mut visit_params = |first: usize, params: &[Param]| {
            for (at, param) in (first..).zip(params) {
                if matches!(param.1, ArgKind::Key(_)) {
                    visit(at);
                }
            }
        };
        visit_params(1, self.fixed);
        parsed
            .given
            .iter()
            .for_each(|clause| visit_params(parsed.values[clause as usize].into(), clause.params()));
    }

    #[cold]
    fn unknown_word<'a>(&self, at: usize, walls: Range<usize>, word: impl Fn(usize) -> &'a [u8]) -> Error {
        let hint = if at == walls.end { "if it is a wall, raise numkeys; otherwise " } else { "" };
        let advice = advice::keyword_among_walls(walls.map(&word))
            .unwrap_or_else(|| format!("{hint}expected {}", self.usage()));
        error!("syntax error at {}; {advice}", Quoted(word(at)))
    }

    #[cold]
    fn usage(&self) -> String {
        let middle = match self.middle {
            Middle::Nothing => None,
            Middle::OptionalDay => Some("[day]"),
            Middle::Day => Some("day"),
            Middle::Words => Some("[argument ...]"),
            Middle::Walls => Some("wall [wall ...]"),
        };
        let leading = self.fixed.iter().map(|param| param.0).chain(middle).map(str::to_owned);
        leading
            .chain(self.clauses.iter().map(|clause| format!("[{}]", clause.usage())))
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn docs(&self) -> Vec<ArgDoc> {
        let mut docs: Vec<_> = self.fixed.iter().map(Param::doc).collect();
        match self.middle {
            Middle::Nothing => {}
            Middle::OptionalDay => docs.push(ArgDoc { optional: true, ..text("day").doc() }),
            Middle::Day => docs.push(text("day").doc()),
            Middle::Words => docs.push(ArgDoc { optional: true, multiple: true, ..text("argument").doc() }),
            Middle::Walls => docs.push(ArgDoc { multiple: true, ..key("wall").doc() }),
        }
        let (who, others): (Vec<_>, Vec<_>) = self.clauses.iter().partition(|&clause| WHO.contains(clause));
        if !who.is_empty() {
            let parts = who.into_iter().map(|clause| ArgDoc { optional: false, ..clause.doc() }).collect();
            docs.push(ArgDoc { parts, ..Param("who", ArgKind::OneOf).doc() });
        }
        docs.extend(others.into_iter().map(Clause::doc));
        docs
    }
}

/// Reads `numkeys` exactly as the server does when it looks for keys.
fn wall_count(text: &[u8], arguments_left: usize) -> Result<usize> {
    match number::canonical(text).filter(|count| (1..=MAX_WALLS).contains(count)) {
        Some(count) if count as usize <= arguments_left => Ok(count as usize),
        Some(count) => Err(error!("numkeys is {count}, but only {arguments_left} arguments follow")),
        None => {
            Err(error!("numkeys must be the number of walls, from 1 to {MAX_WALLS}, not {}", Quoted(text)))
        }
    }
}
