//! What a command accepts, and the one parser that finds each part of it among the arguments.

use crate::error::{Quoted, Result, error};
use crate::host::{ArgDoc, ArgKind};

/// A value that a command or a clause takes.
#[derive(Clone, Copy)]
pub struct Param(pub &'static str, pub ArgKind);

pub const fn text(name: &'static str) -> Param {
    Param(name, ArgKind::Text)
}

/// A key under the command's first key spec.
pub const fn key(name: &'static str) -> Param {
    Param(name, ArgKind::Key(0))
}

pub const fn integer(name: &'static str) -> Param {
    Param(name, ArgKind::Integer)
}

macro_rules! clauses {
    ($($clause:ident $keyword:literal [$($param:expr),*],)+) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Clause { $($clause),+ }

        const CLAUSES: &[(Clause, &str, &[Param])] = &[$((Clause::$clause, $keyword, &[$($param),*])),+];
    };
}

clauses! {
    Grace "GRACE" [],
    From "FROM" [text("day")],
    To "TO" [text("day")],
    Offsets "OFFSETS" [],
    Wall "WALL" [key("key"), integer("id")],
    Rank "RANK" [key("key"), text("member")],
    ByCount "BYCOUNT" [],
    Token "TOKEN" [text("token")],
    Once "ONCE" [],
    Watermark "WATERMARK" [text("number-or-counter")],
    Ex "EX" [integer("seconds")],
    Future "FUTURE" [],
    Tz "TZ" [text("zone")],
    DayStart "DAYSTART" [text("hh:mm")],
    Layout "LAYOUT" [text("pattern")],
    Base "BASE" [integer("0|1")],
    Since "SINCE" [text("date")],
    Alone "ALONE" [],
    Rest "REST" [text("weekdays")],
    Skip "SKIP" [text("key")],
    Reverse "REVERSE" [key("key")],
}

impl Clause {
    pub fn keyword(self) -> &'static str {
        CLAUSES[self as usize].1
    }

    pub fn params(self) -> &'static [Param] {
        CLAUSES[self as usize].2
    }

    #[inline]
    fn named(word: &[u8]) -> Option<Self> {
        const BY_INITIAL: [Clauses; 32] = {
            let (mut table, mut at) = ([Clauses(0); 32], 0);
            while at < CLAUSES.len() {
                table[CLAUSES[at].1.as_bytes()[0] as usize % 32].0 |= 1 << at;
                at += 1;
            }
            table
        };
        // Keywords are all letters, and a letter's cases differ in one bit.
        let spells = |keyword: &str| {
            word.len() == keyword.len()
                && word.iter().zip(keyword.bytes()).all(|(byte, letter)| byte & !0x20 == letter)
        };
        BY_INITIAL[usize::from(*word.first()?) % 32].iter().find(|clause| spells(clause.keyword()))
    }

    fn usage(self) -> String {
        self.params().iter().fold(self.keyword().to_owned(), |usage, param| format!("{usage} {}", param.0))
    }

    fn doc(self) -> ArgDoc {
        let (kind, name, parts) = match self.params() {
            [] => (ArgKind::Token, self.keyword().to_lowercase(), Vec::new()),
            [Param(name, kind)] => (*kind, (*name).to_owned(), Vec::new()),
            several => {
                (ArgKind::Block, self.keyword().to_lowercase(), several.iter().map(Param::doc).collect())
            }
        };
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

/// A set of clauses.
#[derive(Clone, Copy, Default)]
pub struct Clauses(u32);

impl Clauses {
    pub const fn of(clauses: &[Clause]) -> Self {
        match clauses {
            [] => Self(0),
            [first, rest @ ..] => Self(1 << *first as u32).and(Self::of(rest)),
        }
    }

    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    fn contains(self, clause: Clause) -> bool {
        self.0 >> clause as u32 & 1 == 1
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Clause> {
        std::iter::from_fn(move || {
            let clause = CLAUSES.get(self.0.trailing_zeros() as usize)?.0;
            self.0 &= self.0 - 1;
            Some(clause)
        })
    }
}

/// What stands between the fixed arguments and the clauses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Middle {
    Nothing,
    OptionalDay,
    Day,
    /// Any words, which the handler reads itself.
    Words,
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
    given: Clauses,
    /// For each clause given, the position of its first value.
    values: [u16; CLAUSES.len()],
}

impl Parsed<'_> {
    /// Whether the call has no clause.
    #[inline]
    pub fn is_bare(&self) -> bool {
        self.given.0 == 0
    }

    #[inline]
    pub fn has(&self, clause: Clause) -> bool {
        self.given.contains(clause)
    }

    #[inline]
    pub fn has_any(&self, clauses: Clauses) -> bool {
        self.given.0 & clauses.0 != 0
    }

    #[inline]
    pub fn position(&self, clause: Clause) -> Option<usize> {
        self.has(clause).then(|| self.values[clause as usize].into())
    }
}

impl Grammar {
    /// The fewest arguments, the command's name included.
    pub fn minimum(&self) -> usize {
        1 + self.fixed.len() + usize::from(self.middle == Middle::Day)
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
        if self.middle != Middle::Nothing && at < count {
            let day = word(at);
            if self.middle == Middle::Day || Clause::named(day).is_none() {
                parsed.day = Some(day);
                at += 1;
            }
        }
        while at < count {
            let keyword = word(at);
            let Some(clause) = Clause::named(keyword) else {
                return Err(error!("syntax error at {}; expected {}", Quoted(keyword), self.usage()));
            };
            if !self.clauses.contains(clause) {
                return Err(error!(
                    "syntax error: {} has no effect in this command; leave it out",
                    clause.keyword()
                ));
            }
            if parsed.has(clause) {
                return Err(error!("syntax error: {} is given twice; keep one", clause.keyword()));
            }
            parsed.given.0 |= 1 << clause as u32;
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
    fn usage(&self) -> String {
        let middle = match self.middle {
            Middle::Nothing => None,
            Middle::OptionalDay => Some("[day]"),
            Middle::Day => Some("day"),
            Middle::Words => Some("[argument ...]"),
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
        }
        docs.extend(self.clauses.iter().map(Clause::doc));
        docs
    }
}
