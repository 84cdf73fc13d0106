//! The commands: one table that describes them all, and a handler for each.
//!
//! A handler reads from top to bottom: parse the request, open the keys, compute in the core, commit, reply. Handlers
//! are grouped by feature. In a handler's synopsis, `<range>`, `<calendar>` and `<rules>` stand for groups of optional
//! clauses, which docs/commands.md lists.

mod cohort;
mod docs;
mod expiry;
pub mod guard;
mod habit;
mod lite;
mod syntax;
mod table;
mod timeline;

pub use table::COMMANDS;

use std::cell::OnceCell;

use sign_core::grammar::{Clause, Grammar};

use crate::config;
use crate::error::Result;
use crate::host::{self, Access, Arg, CommandSpec, KeySpec, KeyUse, Keyspace, Reply};
use crate::request::Call;

/// The function that answers a command. It is called only with arguments that fit the command's grammar.
type Handler = fn(&Call, Keyspace) -> Result<Reply>;

/// An entry of the command table.
pub struct Command {
    name: &'static str,
    summary: &'static str,
    complexity: &'static str,
    access: Access,
    /// Whether the command runs in constant time, which puts it in the `@fast` ACL category.
    fast: bool,
    keys: &'static [KeySpec],
    grammar: Grammar,
    handler: Handler,
}

impl Command {
    fn tips(&self) -> Vec<&'static str> {
        let mut tips = Vec::new();
        if self.grammar.clauses.contains(Clause::Tz) {
            tips.push("nondeterministic_output");
        }
        // Client-side caching tracks only a command's declared keys. But a read may also depend on the clock, a setting
        // or an undeclared key, and of several walls only the first is tracked.
        if self.access == Access::Read {
            tips.push("dont_cache");
        }
        tips
    }
}

impl host::Command for Command {
    fn run(&self, args: &[Arg], keyspace: Keyspace) -> Result<Reply> {
        let arg = |at: usize| args[at].bytes();
        #[cfg(feature = "panic-on-request")]
        assert!(arg(args.len() - 1) != b"PANIC", "on request");
        let parsed = self.grammar.parse(args.len(), arg);
        let parts = parsed.as_ref().map_err(|fault| syntax::explain(fault, &self.grammar, arg))?;
        let lock = keyspace.lock();
        let (supported, settings) = (self.grammar.clauses, &config::current(lock));
        (self.handler)(&Call { args, parts, supported, settings, lock, rules: &OnceCell::new() }, keyspace)
    }

    fn key_specs(&self) -> &'static [KeySpec] {
        self.keys
    }

    fn finds_own_keys(&self) -> bool {
        // For a module's command, a cluster routes only by the key specs that have a fixed position.
        matches!(self.keys, [KeySpec::Movable(_)] | [.., KeySpec::Counted(_)])
    }

    fn each_key(&self, args: &[Arg], mut visit: impl FnMut(usize, KeyUse)) {
        match self.grammar.parse(args.len(), |at| args[at].bytes()) {
            Ok(parts) => {
                let first_use = match *self.keys {
                    [KeySpec::Movable(&[KeySpec::At(1, usage), ..])] | [KeySpec::At(1, usage), ..] => usage,
                    _ => KeyUse::Update,
                };
                let usage = |at| if at == 1 { first_use } else { KeyUse::Update };
                self.grammar.each_key(&parts, |at| visit(at, usage(at)));
                parts.walls().for_each(|at| visit(at, KeyUse::Read));
            }
            // A call with a syntax error touches no key. It still names one, so that a cluster routes it to a node that
            // replies with the error.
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
            fast: self.fast,
            acl_category: "bitmap",
            tips: self.tips(),
            args: docs::arguments(&self.grammar, self.finds_own_keys()),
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
            "RUN", "AMONG", "1",
        ];
        let (mut rng, mut accepted) = (fastrand::Rng::with_seed(7), 0);
        for command in COMMANDS.iter().map(|entry| entry.command).cycle().take(100_000) {
            let args: Vec<_> =
                (0..rng.usize(1..9)).map(|_| words[rng.usize(..words.len())].as_bytes()).collect();
            match command.grammar.parse(args.len(), |at| args[at]) {
                Ok(parts) => {
                    accepted += 1;
                    for clause in command.grammar.clauses.iter() {
                        let Some(at) = parts.position(clause) else { continue };
                        assert!(args[at - 1].eq_ignore_ascii_case(clause.keyword().as_bytes()));
                        assert!(at + clause.params().len() <= args.len());
                    }
                }
                Err(fault) => {
                    let error = syntax::explain(&fault, &command.grammar, |at| args[at]);
                    assert!(!error.message().contains(['\0', '\r', '\n']));
                }
            }
        }
        assert!(accepted > 5000);
    }
}
