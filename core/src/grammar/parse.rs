//! The grammar of a command, and the parser that finds each part of it among a call's arguments.

use std::ops::Range;

use super::clause::{COUNTED, Clause, Clauses, Param, ParamKind};
use crate::number;

/// The most walls in one list, which is eleven years of days. A scan opens each of them for every slice.
pub const MAX_WALLS: i64 = 4096;

/// What stands between the fixed arguments and the clauses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Middle {
    /// Nothing: the clauses directly follow the fixed arguments.
    Nothing,
    /// An optional day. It is absent if the argument there is a keyword.
    OptionalDay,
    /// A day.
    Day,
    /// Any arguments, which the handler parses itself.
    AnyArguments,
    /// As many keys as the last fixed argument says.
    Walls,
}

/// The arguments of one command: fixed ones, a middle part, then clauses in any order.
pub struct Grammar {
    /// The arguments that always come first.
    pub fixed: &'static [Param],
    /// What follows the fixed arguments.
    pub middle: Middle,
    /// The clauses that the command takes.
    pub clauses: Clauses,
    /// The clauses that every call must have.
    pub required: Clauses,
}

/// Why some arguments don't fit a grammar. A position counts from the command's name, which is 0.
pub enum SyntaxError {
    /// A required argument is missing.
    TooFewArguments,
    /// `numkeys`, at this position, is not a number from 1 to [`MAX_WALLS`]. If it belongs to a clause, that is given
    /// too.
    BadWallCount(usize, Option<Clause>),
    /// `numkeys` is higher than the number of arguments after it.
    TooFewWalls {
        /// The value of `numkeys`.
        numkeys: usize,
        /// The number of arguments after `numkeys`.
        found: usize,
        /// The clause that `numkeys` belongs to, if any.
        clause: Option<Clause>,
    },
    /// An argument stands where a keyword must, but is not one.
    UnknownKeyword {
        /// The argument's position.
        at: usize,
        /// The positions of the last list of walls before the argument.
        walls: Range<usize>,
    },
    /// Only other commands take this clause.
    NotSupported(Clause),
    /// The clause is given twice.
    Repeated(Clause),
    /// The arguments end before the clause's last value.
    MissingValue(Clause),
    /// A required clause is not given.
    MissingClause(Clause),
}

/// Where the parts of one call stand among its arguments.
///
/// Positions fit in 16 bits, because lists of walls are limited and no clause may be repeated.
pub struct Parts<'a> {
    /// The day, if one is given.
    pub day: Option<&'a [u8]>,
    /// The clauses that are given.
    pub clauses: Clauses,
    /// The positions of the first wall and of the argument after the last.
    walls: (u16, u16),
    /// For each clause given, the position of its first value.
    values: [u16; Clause::KINDS],
}

impl Parts<'_> {
    /// The positions of the walls.
    pub fn walls(&self) -> Range<usize> {
        self.walls.0.into()..self.walls.1.into()
    }

    /// The position of the clause's first value, if the clause is given.
    pub fn position(&self, clause: Clause) -> Option<usize> {
        self.clauses.contains(clause).then(|| self.values[clause as usize].into())
    }

    /// The positions of the walls of a [`COUNTED`] clause, if it is given. `arg(i)` returns the argument at position
    /// `i`.
    pub fn listed<'a>(&self, clause: Clause, arg: impl Fn(usize) -> &'a [u8]) -> Option<Range<usize>> {
        let numkeys = self.position(clause)?;
        Some(numkeys + 1..numkeys + 1 + wall_count(arg(numkeys))?)
    }

    #[cold]
    fn last_list<'a>(&self, arg: impl Fn(usize) -> &'a [u8]) -> Range<usize> {
        let lists = COUNTED.iter().filter_map(|clause| self.listed(clause, &arg));
        lists.max_by_key(|list| list.start).unwrap_or(self.walls())
    }
}

impl Grammar {
    /// A grammar whose clauses are all optional.
    pub const fn new(fixed: &'static [Param], middle: Middle, clauses: Clauses) -> Self {
        Self { fixed, middle, clauses, required: Clauses::NONE }
    }

    /// Adds clauses that every call must have.
    pub const fn requiring(self, required: &[Clause]) -> Self {
        Self { clauses: self.clauses.with(required), required: Clauses::of(required), ..self }
    }

    /// The fewest arguments, the command's name included.
    pub fn minimum(&self) -> usize {
        1 + self.fixed.len() + usize::from(matches!(self.middle, Middle::Day | Middle::Walls))
    }

    /// Parses a call of `count` arguments, where `arg(i)` returns the argument at position `i`.
    ///
    /// It needs no setting or key, so it also serves when the server asks for the positions of a call's keys.
    pub fn parse<'a>(&self, count: usize, arg: impl Fn(usize) -> &'a [u8]) -> Result<Parts<'a>, SyntaxError> {
        if count < self.minimum() {
            return Err(SyntaxError::TooFewArguments);
        }
        let mut parts =
            Parts { day: None, clauses: Clauses::NONE, walls: (0, 0), values: [0; Clause::KINDS] };
        let mut at = 1 + self.fixed.len();
        match self.middle {
            Middle::AnyArguments => at = count,
            Middle::Walls => {
                let walls = counted_walls(at - 1, arg(at - 1), count, None)?;
                parts.walls = (walls.start as u16, walls.end as u16);
                at = walls.end;
            }
            Middle::Day | Middle::OptionalDay if at < count => {
                parts.day =
                    Some(arg(at)).filter(|day| self.middle == Middle::Day || Clause::named(day).is_none());
                at += usize::from(parts.day.is_some());
            }
            _ => {}
        }
        while at < count {
            let Some(clause) = Clause::named(arg(at)) else {
                return Err(SyntaxError::UnknownKeyword { at, walls: parts.last_list(&arg) });
            };
            if !self.clauses.contains(clause) {
                return Err(SyntaxError::NotSupported(clause));
            }
            if parts.clauses.contains(clause) {
                return Err(SyntaxError::Repeated(clause));
            }
            parts.clauses.insert(clause);
            parts.values[clause as usize] = (at + 1) as u16;
            at += 1 + clause.params().len();
            if at > count {
                return Err(SyntaxError::MissingValue(clause));
            }
            if COUNTED.contains(clause) {
                at = counted_walls(at - 2, arg(at - 2), count, Some(clause))?.end;
            }
        }
        match self.required.iter().find(|&clause| !parts.clauses.contains(clause)) {
            Some(clause) => Err(SyntaxError::MissingClause(clause)),
            None => Ok(parts),
        }
    }

    /// Calls `visit` with the position of each key of a call, except its walls.
    pub fn each_key(&self, parts: &Parts, mut visit: impl FnMut(usize)) {
        let mut visit_params = |first: usize, params: &[Param]| {
            for (at, param) in (first..).zip(params) {
                if matches!(param.1, ParamKind::Key(_)) {
                    visit(at);
                }
            }
        };
        visit_params(1, self.fixed);
        for clause in parts.clauses.iter() {
            visit_params(parts.values[clause as usize].into(), clause.params());
        }
    }
}

/// The positions of the walls after `numkeys`, which stands at `at` among `count` arguments.
fn counted_walls(
    at: usize,
    numkeys: &[u8],
    count: usize,
    clause: Option<Clause>,
) -> Result<Range<usize>, SyntaxError> {
    let (numkeys, found) =
        (wall_count(numkeys).ok_or(SyntaxError::BadWallCount(at, clause))?, count - at - 1);
    if numkeys > found {
        return Err(SyntaxError::TooFewWalls { numkeys, found, clause });
    }
    Ok(at + 1..at + 1 + numkeys)
}

/// Parses `numkeys` exactly as the server does when it looks for keys, so that both find the same ones.
fn wall_count(text: &[u8]) -> Option<usize> {
    number::canonical(text).filter(|count| (1..=MAX_WALLS).contains(count)).map(|count| count as usize)
}
