//! What the server is told about a command for `COMMAND INFO` and `COMMAND DOCS`.

use std::ffi::c_int;

/// The type of an argument in `COMMAND DOCS`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArgKind {
    /// A declared key, with the index of its [`KeySpec`].
    Key(c_int),
    /// Any string.
    Text,
    /// A whole number.
    Integer,
    /// A keyword that takes no value.
    Token,
    /// All of its parts, in order.
    Block,
    /// Exactly one of its parts.
    OneOf,
}

/// One argument in `COMMAND DOCS`, from which `redis-cli` makes its hints.
pub struct ArgDoc {
    /// What stands for it in a synopsis.
    pub name: String,
    /// Its type.
    pub kind: ArgKind,
    /// The keyword before it.
    pub token: Option<&'static str>,
    /// Whether it may be left out.
    pub optional: bool,
    /// Whether it may be repeated.
    pub multiple: bool,
    /// The parts of a block, or the choices.
    pub parts: Vec<ArgDoc>,
}

impl ArgDoc {
    /// A required argument with no keyword and no parts.
    pub fn new(name: &str, kind: ArgKind) -> Self {
        Self { name: name.into(), kind, token: None, optional: false, multiple: false, parts: Vec::new() }
    }
}

/// All that the server is told about one command.
pub struct CommandSpec {
    /// In lower case, with the module's prefix.
    pub name: &'static str,
    /// What it does, in a sentence.
    pub summary: &'static str,
    /// How its time grows.
    pub complexity: &'static str,
    /// The version of the module that added it.
    pub since: &'static str,
    /// As the server counts: the name included, and negative for "at least".
    pub arity: c_int,
    /// Whether its time is constant, as for the server's `@fast`.
    pub fast: bool,
    /// The ACL category of its data type. Those for reads or writes, and for its speed, are added to it.
    pub acl_category: &'static str,
    /// Hints for clients and proxies, in `COMMAND INFO`.
    pub tips: Vec<&'static str>,
    /// Its arguments.
    pub args: Vec<ArgDoc>,
}
