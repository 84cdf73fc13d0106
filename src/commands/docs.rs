//! Describes a command's arguments for `COMMAND DOCS`, from which `redis-cli` makes its hints.

use sign_core::grammar::{COUNTED, Clause, Grammar, Middle, Param, ParamKind, WHO, text};

use crate::host::{ArgDoc, ArgKind};

/// Describes the arguments of `grammar`.
///
/// Only some commands declare the keys in their clauses. For example, `SIGN.CHECKIN` declares its `LEDGER`, and
/// `SIGN.STREAK` doesn't. An undeclared key is described as a plain string.
pub fn arguments(grammar: &Grammar, declares_clause_keys: bool) -> Vec<ArgDoc> {
    let mut docs: Vec<_> = grammar.fixed.iter().copied().map(of_param).collect();
    match grammar.middle {
        Middle::Nothing => {}
        Middle::OptionalDay => docs.push(ArgDoc { optional: true, ..of_param(text("day")) }),
        Middle::Day => docs.push(of_param(text("day"))),
        Middle::AnyArguments => {
            docs.push(ArgDoc { optional: true, multiple: true, ..of_param(text("argument")) })
        }
        Middle::Walls => {
            // Each key before the walls has one key spec, and the walls have the next.
            let spec = docs.iter().filter(|doc| matches!(doc.kind, ArgKind::Key(_))).count();
            docs.push(ArgDoc { multiple: true, ..ArgDoc::new("wall", ArgKind::Key(spec as i32)) });
        }
    }
    let is_who = |clause: &Clause| grammar.middle == Middle::Walls && WHO.contains(*clause);
    let (who, others): (Vec<_>, Vec<_>) = grammar.clauses.iter().partition(is_who);
    if !who.is_empty() {
        let parts = who.into_iter().map(of_clause).collect();
        docs.push(ArgDoc { parts, ..ArgDoc::new("who", ArgKind::OneOf) });
    }
    for clause in others {
        let mut doc = ArgDoc { optional: !grammar.required.contains(clause), ..of_clause(clause) };
        if !declares_clause_keys && matches!(doc.kind, ArgKind::Key(_)) {
            doc.kind = ArgKind::Text;
        }
        docs.push(doc);
    }
    docs
}

fn of_clause(clause: Clause) -> ArgDoc {
    let name = clause.keyword().to_lowercase();
    let mut doc = match *clause.params() {
        [] => ArgDoc::new(&name, ArgKind::Token),
        [param] => of_param(param),
        ref params => ArgDoc {
            parts: params.iter().copied().map(of_param).collect(),
            ..ArgDoc::new(&name, ArgKind::Block)
        },
    };
    if let Some(last) = doc.parts.last_mut() {
        last.multiple = COUNTED.contains(clause);
    }
    ArgDoc { token: Some(clause.keyword()), ..doc }
}

fn of_param(Param(name, kind): Param) -> ArgDoc {
    let kind = match kind {
        ParamKind::Key(spec) => ArgKind::Key(spec),
        ParamKind::Text => ArgKind::Text,
        ParamKind::Integer => ArgKind::Integer,
    };
    ArgDoc::new(name, kind)
}
