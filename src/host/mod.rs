//! The server's module API behind a safe layer. It knows nothing of check-ins.
//!
//! It calls the raw API, because the wrappers in `redis-module` can abort the server on ordinary input:
//! an unknown key type, NUL in a string, or Chinese text in an error.
//!
//! Four types carry the conditions that the unsafe code relies on. Only this folder can make one, so safe code outside
//! it can't break them, and a `SAFETY` comment names the type that ensures its condition.
//!
//! | Type | While it exists |
//! |---|---|
//! | [`ServerLock`] | This thread holds the server's lock. A [`Global`] can't be reached without one |
//! | [`Ctx`] | That holds, and the server's context is valid |
//! | [`Keyspace`] | A command is running, and has not written yet |
//! | [`Key`] | Its keyspace is borrowed, so nothing can write and move the bytes that it shows |
//!
//! Two things are taken on trust. Another module must not change a key from inside a notification of a look-up. And a
//! handler must give [`Keyspace::open`] only declared keys, which the contract test checks for each command.
//!
//! Each file uses only those that come before it here:
//!
//! | Files | Job |
//! |---|---|
//! | `api`, `allocator`, `log`, `barrier`, `lock`, `text`, `spec` | The raw functions, the panic barrier, and plain types |
//! | `context`, `options`, `product`, `server`, `reply` | What any callback can ask or do |
//! | `call`, `acl` | Native commands, and the caller's rights |
//! | `key`, `eviction`, `keyspace`, `reach` | Reading keys |
//! | `write`, `commit`, `replicas`, `replace`, `forward` | Changing them |
//! | `losses`, `scanned`, `late_write`, `job`, `scan` | Long reads that yield to other clients, and the write that may end one |
//! | `movable`, `command`, `register` | The way in for a command |
//! | `filter`, `settings`, `info` | The other callbacks |
//! | `unload`, `load` | Setting all this up, and taking it down |
#![allow(unsafe_code)]

mod acl;
#[cfg(not(test))]
mod allocator;
mod api;
mod barrier;
mod call;
mod command;
mod commit;
mod context;
mod eviction;
mod filter;
mod forward;
mod info;
mod job;
mod key;
mod keyspace;
mod late_write;
mod load;
mod lock;
mod log;
mod losses;
mod movable;
mod options;
mod product;
mod reach;
mod register;
mod replace;
mod replicas;
mod reply;
mod scan;
mod scanned;
mod server;
mod settings;
mod spec;
mod text;
mod unload;
mod write;

pub use acl::ACL_PROBE;
#[cfg(not(test))]
pub use allocator::Allocator;
pub use barrier::caught_panics;
pub use command::{Command, EntryPoint, OneCommand};
pub use commit::require_distinct;
pub use context::Ctx;
pub use filter::{Filter, Filtered};
pub use info::Info;
pub use job::{Finished, Scan, Slice};
pub use key::{Key, Kind, Mode};
pub use keyspace::{BackgroundKeys, Keyspace};
pub use load::{Module, on_load, on_unload};
pub use lock::{Global, ServerLock};
pub use log::warn;
pub use replace::{NewValue, Replacement};
pub use reply::{Reply, Small};
pub use scan::{SCAN_BUDGET, scans_running};
pub use scanned::ScannedKeys;
pub use settings::{NumberSetting, Setting, TextSetting};
pub use spec::{Access, ArgDoc, ArgKind, CommandSpec, KeySpec, KeyUse};
pub use text::{Arg, Text};
pub use write::{Change, Write};
