//! The server's module API behind a small safe layer. It knows nothing of check-ins.
//!
//! It calls the raw API, because the wrappers in `redis-module` can abort the server on ordinary input:
//! an unknown key type, NUL in a string, or Chinese text in an error.
#![allow(unsafe_code)]

mod acl;
mod api;
mod barrier;
mod call;
mod command;
mod commit;
mod context;
mod filter;
mod forward;
mod info;
mod key;
mod keyspace;
mod load;
mod lock;
mod log;
mod losses;
mod movable;
mod product;
mod reach;
mod register;
mod reply;
mod scan;
mod scanned;
mod server;
mod settings;
mod spec;
mod text;
mod unload;
mod write;

pub use barrier::caught_panics;
pub use command::{Command, EntryPoint, OneCommand};
pub use commit::require_distinct;
pub use context::Ctx;
pub use filter::{Filter, Filtered};
pub use info::Info;
pub use key::{Key, Kind, Mode};
pub use keyspace::{BackgroundKeys, Keyspace};
pub use load::{Module, on_load, on_unload};
pub use lock::{Global, ServerLock};
pub use log::warn;
pub use reply::Reply;
pub use scan::{SCAN_BUDGET, scans_running};
pub use scanned::ScannedKeys;
pub use settings::{NumberSetting, Setting, TextSetting};
pub use spec::{Access, ArgDoc, ArgKind, CommandSpec, KeySpec, KeyUse};
pub use text::{Arg, Text};
pub use write::{Change, Write};
