//! Changing keys. Every change is propagated to replicas and the AOF as a native command.
//!
//! | File | Job |
//! |---|---|
//! | `change` | The changes that a handler can plan, and how each is applied |
//! | `commit` | Applies a command's planned changes together |
//! | `replace` | Gives a key a whole new value, which may be very large |
//! | `replicas` | Checks that such a value fits in the replicas' output buffers |
//! | `forward` | Runs a native write command on the caller's behalf |

pub mod change;
pub mod commit;
pub mod forward;
pub mod replace;
pub mod replicas;
