//! The server's module API behind a safe layer. It deals in keys, commands and clients, and knows nothing of check-ins.
//!
//! It calls the raw API, because the wrappers in `redis-module` can abort the server on ordinary input: an unknown key
//! type, NUL in a string, or Chinese text in an error.
//!
//! Each folder uses only those above it:
//!
//! | Folder | Job |
//! |---|---|
//! | `ffi` | The raw functions, the allocator, the panic barrier, the lock and strings |
//! | `server` | The context, native commands, ACLs and replies |
//! | `keys` | Opening and reading keys |
//! | `write` | Changing keys, and propagating the changes |
//! | `scan` | Long reads that yield to other clients |
//! | `command` | Registering a command, and the way from the server to its handler |
//! | `callbacks` | The command filter, settings and `INFO` |
//! | `lifecycle` | Loading and unloading |
//!
//! Four types stand for the conditions that the unsafe code relies on. Only code in `host` can create them, so safe
//! code elsewhere can't break a condition. Each `SAFETY` comment names the type that it relies on.
//!
//! | Type | While a value of it exists |
//! |---|---|
//! | [`ServerLock`] | This thread holds the server's lock. A [`Global`] can't be used without one |
//! | [`Ctx`] | This thread holds the lock, and the server's context is valid |
//! | [`Keyspace`] | A command is running, and has not written anything yet |
//! | [`Key`] | The keyspace is borrowed, so no write can move or free the key's value |
//!
//! Two things can't be enforced by types. A handler must pass only declared keys to [`Keyspace::open`], which the
//! contract test checks for each command. And another module must not write keys from inside a `keymiss` or `expired`
//! notification, nor write the key that a `new` notification names. The server sends those in the middle of a look-up
//! or a write, and its own commands make the same assumption.
#![allow(unsafe_code)]

mod callbacks;
mod command;
mod ffi;
mod keys;
mod lifecycle;
mod scan;
mod server;
mod write;

pub use callbacks::filter::{Filter, Filtered};
pub use callbacks::info::Info;
pub use callbacks::settings::{NumberSetting, Setting, TextSetting};
pub use command::description::{ArgDoc, ArgKind, CommandSpec};
pub use command::entry::{Command, EntryPoint, OneCommand};
pub use ffi::allocator::Allocator;
pub use ffi::barrier::caught_panics;
pub use ffi::lock::{Global, ServerLock};
pub use ffi::log::warn;
pub use ffi::text::{Arg, Buffer, Text};
pub use keys::key::{Key, Kind, Mode};
pub use keys::keyspace::{BackgroundKeys, Keyspace};
pub use keys::spec::{Access, KeySpec, KeyUse};
pub use lifecycle::load::{Module, on_load, on_unload};
pub use scan::job::{Finished, Scan, Slice};
pub use scan::queue::{SCAN_BUDGET, scans_running};
pub use scan::scanned_keys::ScannedKeys;
pub use server::acl::ACL_PROBE;
pub use server::context::Ctx;
pub use server::reply::Reply;
pub use write::change::{Change, Write};
pub use write::commit::require_distinct;
pub use write::replace::{NewValue, Replacement};
