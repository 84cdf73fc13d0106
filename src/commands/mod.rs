//! The commands. A handler reads: parse, check every key, compute, write, reply.

mod advice;
mod call;
mod checkin;
mod claim;
mod clause;
mod cohorts;
mod dates;
mod grammar;
mod guarding;
mod ids;
mod lite;
pub mod native;
mod range;
mod read;
mod subject;
mod table;
mod write;

use call::Call;
use clause::Clause;
use grammar::Grammar;

pub use table::COMMANDS;

use crate::error::Result;
use crate::host::{self, Access, Arg, CommandSpec, KeySpec, KeyUse, Keyspace, Reply};

pub struct Command {
    name: &'static str,
    summary: &'static str,
    complexity: &'static str,
    access: Access,
    /// Whether the time is constant, as for the server's `@fast`.
    fast: bool,
    keys: &'static [KeySpec],
    grammar: Grammar,
    handler: fn(&Call) -> Result<Reply>,
}

impl Command {
    fn tips(&self) -> Vec<&'static str> {
        let mut tips = Vec::new();
        if self.grammar.clauses.contains(Clause::Tz) {
            tips.push("nondeterministic_output");
        }
        // Every read can depend on something that the server doesn't track: the clock, a setting, a reached key,
        // or a wall after the first.
        if self.access == Access::Read {
            tips.push("dont_cache");
        }
        tips
    }
}

impl host::Command for Command {
    #[inline(always)]
    fn run(&self, args: &[Arg], keyspace: Keyspace) -> Result<Reply> {
        let ctx = &keyspace;
        let parsed = self.grammar.parse(args.len(), |at| args[at].bytes())?;
        (self.handler)(&Call { ctx, args, parsed, settings: &crate::config::current(ctx.lock()) })
    }

    #[inline]
    fn finds_own_keys(&self) -> bool {
        // Cluster routing reads only fixed positions from the key specs of a module.
        matches!(self.keys, [KeySpec::Movable(_) | KeySpec::Counted(_)])
    }

    #[inline]
    fn each_key(&self, args: &[Arg], mut visit: impl FnMut(usize, KeyUse)) {
        match self.grammar.parse(args.len(), |at| args[at].bytes()) {
            Ok(parsed) => {
                self.grammar.each_key(&parsed, |at| visit(at, KeyUse::Update));
                parsed.walls().for_each(|at| visit(at, KeyUse::Read));
            }
            // Such a call touches nothing, but must reach a node to get its error.
            Err(_) if args.len() > 1 && matches!(self.keys, [KeySpec::Movable(_)]) => visit(1, KeyUse::Read),
            Err(_) => {}
        }
    }

    fn spec(&self) -> CommandSpec {
        CommandSpec {
            name: self.name,
            summary: self.summary,
            complexity: self.complexity,
            since: "0.1.0",
            arity: -(self.grammar.minimum() as i32),
            access: self.access,
            fast: self.fast,
            tips: self.tips(),
            keys: self.keys,
            args: self.grammar.docs(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_arguments_parse_to_positions_inside_them_or_to_an_error() {
        let words = [
            "k", "5", "2", "", "grace", "FROM", "TO", "tz", "SKIP", "EX", "ALONE", "\0\r\n", "WALL", "ALL",
            "RUN",
        ];
        let (mut rng, mut accepted) = (fastrand::Rng::with_seed(7), 0);
        for command in COMMANDS.iter().map(|entry| entry.command).cycle().take(100_000) {
            let args: Vec<_> =
                (0..rng.usize(1..9)).map(|_| words[rng.usize(..words.len())].as_bytes()).collect();
            match command.grammar.parse(args.len(), |at| args[at]) {
                Ok(parsed) => {
                    accepted += 1;
                    for clause in command.grammar.clauses.iter() {
                        let Some(at) = parsed.position(clause) else { continue };
                        assert!(args[at - 1].eq_ignore_ascii_case(clause.keyword().as_bytes()));
                        assert!(at + clause.params().len() <= args.len());
                    }
                }
                Err(error) => assert!(!error.sentence().contains(['\0', '\r', '\n'])),
            }
        }
        assert!(accepted > 5000);
    }
}
