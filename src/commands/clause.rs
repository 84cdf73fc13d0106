//! The keywords of every command, and the values that each takes.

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
    Row "ROW" [integer("n")],
    Rest "REST" [text("weekdays")],
    Skip "SKIP" [text("key")],
    Reverse "REVERSE" [key("key")],
    All "ALL" [],
    Any "ANY" [],
    AtLeast "ATLEAST" [integer("k")],
    Run "RUN" [integer("n")],
    Count "COUNT" [integer("count")],
    Rolling "ROLLING" [],
    MissingOk "MISSINGOK" [],
}

impl Clause {
    pub const KINDS: usize = CLAUSES.len();

    pub fn keyword(self) -> &'static str {
        CLAUSES[self as usize].1
    }

    pub fn params(self) -> &'static [Param] {
        CLAUSES[self as usize].2
    }

    #[inline]
    pub fn named(word: &[u8]) -> Option<Self> {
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

    pub fn usage(self) -> String {
        self.params().iter().fold(self.keyword().to_owned(), |usage, param| format!("{usage} {}", param.0))
    }

    pub fn doc(self) -> ArgDoc {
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
    pub fn doc(&self) -> ArgDoc {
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

/// A cohort command needs exactly one of these.
pub const WHO: Clauses = Clauses::of(&[Clause::All, Clause::Any, Clause::AtLeast, Clause::Run]);

impl Clauses {
    #[inline]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline]
    pub fn among(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    #[inline]
    pub fn insert(&mut self, clause: Clause) {
        self.0 |= 1 << clause as u32;
    }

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
    pub fn contains(self, clause: Clause) -> bool {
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
