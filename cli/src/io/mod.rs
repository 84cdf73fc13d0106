//! The standard streams, Ctrl-C, and the escaping of users' names on their way in and out. No module here knows the server.

pub mod escape;
pub mod interrupt;
pub mod log;
pub mod output;
pub mod user_cell;
