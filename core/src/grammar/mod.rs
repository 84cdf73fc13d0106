//! The syntax of the module's commands.
//!
//! A command has fixed arguments, perhaps a day or a list of walls, and then clauses in any order. A clause is a keyword
//! with its values, such as `TZ Asia/Shanghai`. [`Grammar::parse`] finds where each part stands, and leaves the values
//! unread.

mod clause;
mod parse;
mod synopsis;

pub use clause::{COUNTED, Clause, Clauses, Param, ParamKind, WHO, integer, key, text};
pub use parse::{Grammar, MAX_WALLS, Middle, Parts, SyntaxError};
