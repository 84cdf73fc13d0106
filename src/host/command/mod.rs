//! How a command is registered, and how a call gets from the server to its handler.
//!
//! | File | Job |
//! |---|---|
//! | `entry` | The C function that the server calls |
//! | `description`, `register` | What the server is told about a command, and telling it |
//! | `movable_keys` | Commands whose keys have no fixed position |

pub mod description;
pub mod entry;
pub mod movable_keys;
pub mod register;
