//! The one description of every command: it yields the parser, registration, key specs, ACL categories and docs.

use super::grammar::Clause::*;
use super::grammar::{Clauses, Grammar, Middle, Param, integer};
use super::{Command, read, write};
use crate::host::{Access, ArgKind, KeySpec, KeyUse};

const KEY: Param = Param("key", ArgKind::Key(0));
const READS_KEY: &[KeySpec] = &[KeySpec::At(1, KeyUse::Read)];
const UPDATES_KEY: &[KeySpec] = &[KeySpec::At(1, KeyUse::Update)];

const RANGE: Clauses = Clauses::of(&[From, To]);
const ADDING: Clauses = Clauses::of(&[Watermark, Ex]);

const BY_RANGE: &str = "O(N) in the days of the range, 64 at a time";

pub static COMMANDS: &[Command] = &[
    Command {
        name: "sign.add",
        summary: "Signs a day, or a user on a wall. Refuses a sparse offset before it allocates.",
        complexity: "O(1), amortized",
        access: Access::Write,
        fast: true,
        keys: UPDATES_KEY,
        grammar: Grammar { fixed: &[KEY], middle: Middle::Day, clauses: ADDING },
        handler: write::add,
    },
    Command {
        name: "sign.del",
        summary: "Unsigns a day. Never creates or grows a key.",
        complexity: "O(1)",
        access: Access::Clear,
        fast: true,
        keys: UPDATES_KEY,
        grammar: Grammar { fixed: &[KEY], middle: Middle::Day, clauses: Clauses::of(&[]) },
        handler: write::del,
    },
    Command {
        name: "sign.get",
        summary: "Tells whether a day is signed.",
        complexity: "O(1)",
        access: Access::Read,
        fast: true,
        keys: READS_KEY,
        grammar: Grammar { fixed: &[KEY], middle: Middle::Day, clauses: Clauses::of(&[]) },
        handler: read::get,
    },
    Command {
        name: "sign.streak",
        summary: "Counts the signed days in the run that ends on a day.",
        complexity: "O(N) in the days of the streak, 64 at a time",
        access: Access::Read,
        fast: false,
        keys: READS_KEY,
        grammar: Grammar { fixed: &[KEY], middle: Middle::Day, clauses: Clauses::of(&[Grace]) },
        handler: read::streak,
    },
    Command {
        name: "sign.maxrun",
        summary: "Counts the signed days in the longest run.",
        complexity: BY_RANGE,
        access: Access::Read,
        fast: false,
        keys: READS_KEY,
        grammar: Grammar { fixed: &[KEY], middle: Middle::Nothing, clauses: RANGE },
        handler: read::maxrun,
    },
    Command {
        name: "sign.has30",
        summary: "Tells whether some run has 30 or more signed days.",
        complexity: BY_RANGE,
        access: Access::Read,
        fast: false,
        keys: READS_KEY,
        grammar: Grammar { fixed: &[KEY], middle: Middle::Nothing, clauses: RANGE },
        handler: read::has30,
    },
    Command {
        name: "sign.hasrun",
        summary: "Tells whether some run has n or more signed days.",
        complexity: BY_RANGE,
        access: Access::Read,
        fast: false,
        keys: READS_KEY,
        grammar: Grammar { fixed: &[KEY, integer("n")], middle: Middle::Nothing, clauses: RANGE },
        handler: read::hasrun,
    },
    Command {
        name: "sign.count",
        summary: "Counts the signed days.",
        complexity: BY_RANGE,
        access: Access::Read,
        fast: false,
        keys: READS_KEY,
        grammar: Grammar { fixed: &[KEY], middle: Middle::Nothing, clauses: RANGE },
        handler: read::count,
    },
];
