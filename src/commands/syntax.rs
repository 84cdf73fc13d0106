//! The messages for syntax errors. They are here, beside the command table, because some name the other commands that
//! take a clause.

use sign_core::grammar::{Clause, Clauses, Grammar, MAX_WALLS, Middle, SyntaxError, WHO};

use super::table::COMMANDS;
use crate::error::{Error, Quoted, error};
use crate::request::keyword_among_walls;

/// Builds the error for arguments that don't fit `grammar`. `arg(i)` returns the argument at position `i`.
pub fn explain<'a>(fault: &SyntaxError, grammar: &Grammar, arg: impl Fn(usize) -> &'a [u8]) -> Error {
    let expected = format!("expected {}", grammar.synopsis());
    // In a command with required clauses, the last argument before them is a number or a day. A keyword in that place
    // means that the argument was left out, as in `SIGN.FREEZE key LEDGER ledger`.
    if grammar.required != Clauses::NONE
        && grammar.middle != Middle::Walls
        && !matches!(fault, SyntaxError::TooFewArguments)
        && let Some(clause) = Clause::named(arg(grammar.minimum() - 1))
    {
        return error!("syntax error: an argument is missing before {}; {expected}", clause.keyword());
    }
    let of =
        |clause: Option<Clause>| clause.map_or(String::new(), |clause| format!(" of {}", clause.keyword()));
    match *fault {
        SyntaxError::TooFewArguments => error!("wrong number of arguments; {expected}"),
        SyntaxError::BadWallCount(at, clause) => error!(
            "numkeys{} must be the number of walls, from 1 to {MAX_WALLS}, not {}; {expected}",
            of(clause),
            Quoted(arg(at))
        ),
        SyntaxError::TooFewWalls { numkeys, found, clause } => {
            error!("numkeys{} is {numkeys}, but only {found} arguments follow; {expected}", of(clause))
        }
        SyntaxError::UnknownKeyword { at, ref walls } => {
            let hint = match at.checked_sub(2).and_then(|keyword| Clause::named(arg(keyword))) {
                _ if at == walls.end => "if it is a wall, raise numkeys; otherwise ",
                Some(Clause::Excuse | Clause::Rest | Clause::Group | Clause::Window | Clause::Rewards) => {
                    "a list is one argument, joined by commas; otherwise "
                }
                Some(Clause::Ledger | Clause::Token) if Clause::named(arg(at - 1)).is_some() => {
                    "the value after LEDGER or TOKEN may be missing; otherwise "
                }
                Some(Clause::Per) => "put ATLEAST before a number of days; otherwise ",
                _ => "",
            };
            let advice = keyword_among_walls(walls.clone().map(&arg)).unwrap_or(format!("{hint}{expected}"));
            error!("syntax error at {}; {advice}", Quoted(arg(at)))
        }
        SyntaxError::NotSupported(clause) => not_supported(clause, arg(0), grammar),
        SyntaxError::Repeated(
            clause @ (Clause::Excuse | Clause::Rest | Clause::Window | Clause::Rewards),
        ) => {
            error!("syntax error: {} is given twice; join the lists with a comma", clause.keyword())
        }
        SyntaxError::Repeated(clause @ (Clause::Among | Clause::Except)) => {
            error!("syntax error: {} is given twice; give it once, with all its keys", clause.keyword())
        }
        SyntaxError::Repeated(clause) => {
            error!("syntax error: {} is given twice; keep one", clause.keyword())
        }
        SyntaxError::MissingClause(clause) => {
            error!("syntax error: this command needs {}; {expected}", clause.synopsis())
        }
        SyntaxError::MissingValue(clause) => {
            error!("syntax error: a value is missing; write {}", clause.synopsis())
        }
    }
}

fn not_supported(clause: Clause, command: &[u8], grammar: &Grammar) -> Error {
    let keyword = clause.keyword();
    if clause == Clause::Grace {
        return error!("syntax error: GRACE has no effect in this command; leave it out");
    }
    if clause == Clause::Alone && command.eq_ignore_ascii_case(b"SIGN.CLAIM") {
        return error!(
            "syntax error: ALONE is not supported by this command, which must see whether a streak began in an earlier \
             period; leave it out"
        );
    }
    if grammar.clauses.contains(Clause::Rolling) && WHO.contains(clause) {
        return error!(
            "syntax error: {keyword} has no effect on retention, which counts each wall; give ROLLING for the users \
             on every wall so far, or use SIGN.COHORT"
        );
    }
    let takers =
        COMMANDS.iter().map(|entry| entry.command).filter(|command| command.grammar.clauses.contains(clause));
    let names: Vec<_> = takers.map(|command| command.name.to_uppercase()).collect();
    let hint = match clause {
        Clause::Count if grammar.clauses.contains(Clause::ByCount) => "; to go by signed days write BYCOUNT",
        Clause::To if command.eq_ignore_ascii_case(b"SIGN.STREAK") => {
            "; for the streak up to a day, give that day right after the key"
        }
        _ => "",
    };
    error!("syntax error: {keyword} is not supported by this command, only by {}{hint}", names.join(", "))
}
