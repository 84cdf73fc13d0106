//! The commands. A handler reads: parse, check every key, compute, write, reply.

mod call;
mod grammar;
mod guarding;
mod read;
mod table;
mod write;

use call::Call;
use grammar::Grammar;
pub use table::COMMANDS;

use crate::error::Result;
use crate::host::{Access, Arg, CommandSpec, Ctx, KeySpec, Reacher, Reply};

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
    #[inline(always)]
    pub fn run(&self, ctx: &Ctx, args: &[Arg]) -> Result<Reply> {
        let parsed = self.grammar.parse(args.len(), |at| args[at].bytes())?;
        (self.handler)(&Call { ctx, args, parsed, reacher: Reacher::new(ctx, args) })
    }

    pub fn spec(&self) -> CommandSpec {
        CommandSpec {
            name: self.name,
            summary: self.summary,
            complexity: self.complexity,
            since: "0.1.0",
            arity: -(self.grammar.minimum() as i32),
            access: self.access,
            fast: self.fast,
            keys: self.keys,
            args: self.grammar.docs(),
        }
    }
}
