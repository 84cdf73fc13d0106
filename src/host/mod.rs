//! The server's module API behind a small safe layer. It knows nothing of check-ins.
//!
//! It calls the raw API, because the wrappers in `redis-module` can abort the server on ordinary input:
//! an unknown key type, NUL in a string, or Chinese text in an error.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_int};

use redis_module::raw;

/// The API function `name`, which every supported server has.
macro_rules! api {
    ($name:ident) => {{ redis_module::raw::$name }.expect("the server lacks a module API function")};
}

mod call;
mod entry;
mod filter;
mod info;
mod key;
mod losses;
mod movable;
mod product;
mod reach;
mod register;
mod reply;
mod scan;
pub mod settings;
mod text;
mod unload;
mod watched;
mod write;

pub use entry::{Module, caught_panics, on_load, on_unload};
pub use filter::Filtered;
pub use key::{Key, Kind, Mode};
pub use reach::Reacher;
pub use register::{Access, ArgDoc, ArgKind, CommandSpec, KeySpec, KeyUse};
pub use reply::Reply;
pub use scan::{SCAN_BUDGET, scans_running};
pub use text::{Arg, Text};
pub use watched::Watched;
pub use write::Write;

const OK: c_int = raw::REDISMODULE_OK as c_int;
const FAILED: c_int = raw::REDISMODULE_ERR as c_int;

/// State shared between entry points. It can outlive an UNLOAD, so loading must reset it.
pub struct Global<T>(RefCell<T>);

// SAFETY: the server runs commands, filters, timers and settings callbacks under its one global lock, and the
// module starts no thread.
unsafe impl<T> Sync for Global<T> {}

impl<T> Global<T> {
    pub const fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }
}

impl<T> std::ops::Deref for Global<T> {
    type Target = RefCell<T>;

    fn deref(&self) -> &RefCell<T> {
        &self.0
    }
}

static IN_CLUSTER: Global<bool> = Global::new(false);

pub fn in_cluster() -> bool {
    *IN_CLUSTER.borrow()
}

/// Unix time. From 7.2 on it is the server's cached clock, which stands still in a transaction or script.
#[inline]
pub fn now_millis() -> i64 {
    // SAFETY: neither function takes an argument, and the pointer is written only while loading.
    unsafe {
        match raw::RedisModule_CachedMicroseconds {
            Some(cached) => cached() / 1000,
            None => api!(RedisModule_Milliseconds)(),
        }
    }
}

/// The same in seconds. Where the server caches no clock, `time` is much cheaper than reading a fine one.
#[inline]
pub fn now_seconds() -> i64 {
    // SAFETY: as in `now_millis`; `time` accepts null.
    unsafe {
        raw::RedisModule_CachedMicroseconds
            .map_or_else(|| libc::time(std::ptr::null_mut()), |cached| cached() / 1_000_000)
    }
}

/// The context of one callback from the server. It is valid until that callback returns.
pub struct Ctx {
    raw: *mut raw::RedisModuleCtx,
    open_keys: Cell<usize>,
}

impl Ctx {
    /// # Safety
    /// `raw` must be a context from the server that outlives the result.
    unsafe fn new(raw: *mut raw::RedisModuleCtx) -> Self {
        Self { raw, open_keys: Cell::new(0) }
    }

    fn has_flag(&self, flags: u32) -> bool {
        // SAFETY: the context is live.
        unsafe { api!(RedisModule_GetContextFlags)(self.raw) as u32 & flags != 0 }
    }

    pub fn notice(&self, line: &str) {
        log(self.raw, c"notice", line);
    }

    pub fn warn(&self, line: &str) {
        log(self.raw, c"warning", line);
    }

    /// One field of the server's `INFO`.
    pub fn server_info(&self, section: &CStr, field: &CStr) -> Option<String> {
        // SAFETY: the context is live, and the field is copied before its owner is freed.
        unsafe {
            let info = api!(RedisModule_GetServerInfo)(self.raw, section.as_ptr());
            let value = api!(RedisModule_ServerInfoGetFieldC)(info, field.as_ptr());
            let value = (!value.is_null()).then(|| CStr::from_ptr(value).to_string_lossy().into_owned());
            api!(RedisModule_FreeServerInfo)(self.raw, info);
            value
        }
    }

    /// Whether the command comes from a primary, the AOF or a slot migration, and so must not be refused.
    pub fn must_obey(&self) -> bool {
        // SAFETY: the context is live.
        self.has_flag(raw::REDISMODULE_CTX_FLAGS_REPLICATED | raw::REDISMODULE_CTX_FLAGS_LOADING)
            || valkey_must_obey().is_some_and(|must_obey| unsafe { must_obey(self.raw) } != 0)
    }

    /// Starts or, with no callback, ends the subscription to a server event. False if the server lacks the event.
    /// Ending one that doesn't exist makes the server subscribe a null function, and crash.
    fn subscribe(&self, id: u64, callback: raw::RedisModuleEventCallback) -> bool {
        let event = raw::RedisModuleEvent { id, dataver: 1 };
        // SAFETY: the context is live.
        unsafe { api!(RedisModule_SubscribeToServerEvent)(self.raw, event, callback) == OK }
    }

    fn database(&self) -> c_int {
        // SAFETY: the context is live and has a client.
        unsafe { api!(RedisModule_GetSelectedDb)(self.raw) }
    }

    /// Runs `body` with `database` selected.
    pub fn in_database<T>(&self, database: c_int, body: impl FnOnce() -> T) -> T {
        struct Restore<'c>(&'c Ctx, c_int);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                // SAFETY: the context is live.
                unsafe { api!(RedisModule_SelectDb)(self.0.raw, self.1) };
            }
        }
        let _restore = Restore(self, self.database());
        // SAFETY: the context is live and has a client.
        unsafe { api!(RedisModule_SelectDb)(self.raw, database) };
        body()
    }
}

/// Valkey's own test for a client that must be obeyed, which covers its slot migration. Redis has none.
fn valkey_must_obey() -> Option<unsafe extern "C" fn(*mut raw::RedisModuleCtx) -> c_int> {
    let mut function = None;
    // SAFETY: the server writes a function of this type, or nothing.
    unsafe { api!(RedisModule_GetApi)(c"RedisModule_MustObeyClient".as_ptr(), (&raw mut function).cast()) };
    function
}

/// From 7.2 on, a key can be opened and a call be checked without a trace in the server's statistics.
#[inline]
fn has_quiet_lookups() -> bool {
    // SAFETY: the pointer is written only while loading.
    unsafe { raw::RedisModule_GetOpenKeyModesAll }.is_some()
}

pub fn is_replica() -> bool {
    // SAFETY: without a context this gives the flags of the server.
    unsafe {
        api!(RedisModule_GetContextFlags)(std::ptr::null_mut()) as u32 & raw::REDISMODULE_CTX_FLAGS_SLAVE != 0
    }
}

pub fn warn(line: &str) {
    log(std::ptr::null_mut(), c"warning", &format!("sign: {line}"));
}

fn errno() -> c_int {
    std::io::Error::last_os_error().raw_os_error().unwrap_or(0)
}

/// `text` as one line that C can hold. A NUL would cut it, and CR or LF would break the protocol.
fn c_line(text: &str) -> CString {
    CString::new(text.replace(['\0', '\r', '\n'], " ")).unwrap_or_default()
}

fn log(ctx: *mut raw::RedisModuleCtx, level: &CStr, line: &str) {
    // SAFETY: the context is live or null, and `%s` takes one C string, so the line is never a format.
    unsafe { api!(RedisModule_Log)(ctx, level.as_ptr(), c"%s".as_ptr(), c_line(line).as_ptr()) }
}
