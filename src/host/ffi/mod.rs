//! The lowest layer: what it takes for Rust code to live inside a C server.
//!
//! | File | Job |
//! |---|---|
//! | `api` | The table of `RedisModule_*` functions |
//! | `allocator` | Rust's allocations, made with the server's allocator |
//! | `barrier` | Keeps a panic from unwinding into the server |
//! | `lock` | Proof of holding the server's lock, and statics that need that proof |
//! | `log` | The server's log |
//! | `text` | `RedisModuleString`, borrowed and owned |

pub mod allocator;
pub mod api;
pub mod barrier;
pub mod lock;
pub mod log;
pub mod text;
