//! What the server is told about a command for `COMMAND INFO` and `COMMAND DOCS`.

use std::ffi::c_int;

/// The type of an argument in `COMMAND DOCS`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArgKind {
    /// A declared key, with the index of its key spec.
    Key(c_int),
    /// Any string.
    Text,
    /// A whole number.
    Integer,
    /// A keyword that takes no value.
    Token,
    /// A sequence of arguments, given in [`ArgDoc::parts`].
    Block,
    /// A choice of exactly one of [`ArgDoc::parts`].
    OneOf,
}

/// One argument in `COMMAND DOCS`, from which `redis-cli` makes its hints.
pub struct ArgDoc {
    /// The argument's name in a synopsis.
    pub name: String,
    pub kind: ArgKind,
    /// The keyword that comes before the argument.
    pub token: Option<&'static str>,
    pub optional: bool,
    /// Whether the argument may be repeated.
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

/// What the server is told about a command, apart from its access and its keys.
pub struct CommandSpec {
    /// The command's name, in lower case and with the module's prefix.
    pub name: &'static str,
    /// What the command does, in a sentence.
    pub summary: &'static str,
    /// The command's time complexity.
    pub complexity: &'static str,
    /// The version of the module that added the command.
    pub since: &'static str,
    /// The number of arguments, including the command's name. A negative arity means at least that many.
    pub arity: c_int,
    /// Whether the command runs in constant time, which puts it in the `@fast` ACL category.
    pub fast: bool,
    /// The ACL category of the command's data type. `@read` or `@write`, and `@fast` or `@slow`, are added to it.
    pub acl_category: &'static str,
    /// Hints for clients and proxies, in `COMMAND INFO`.
    pub tips: Vec<&'static str>,
    pub args: Vec<ArgDoc>,
}
