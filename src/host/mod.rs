//! The server's module API behind a small safe layer. It knows nothing of check-ins.
//!
//! It calls the raw API, because the wrappers in `redis-module` can abort the server on ordinary input:
//! an unknown key type, NUL in a string, or Chinese text in an error.
#![allow(unsafe_code)]

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_int};
use std::marker::PhantomData;

use redis_module::raw;

/// The API function `name`, which every supported server has.
macro_rules! api {
    ($name:ident) => {{ redis_module::raw::$name }.expect("the server lacks a module API function")};
}

mod entry;
mod key;
mod reach;
mod register;
mod reply;
pub mod settings;
mod text;
mod write;

pub use entry::{Module, on_load, on_unload};
pub use key::{Key, Kind, Mode};
pub use reach::Reacher;
pub use register::{Access, ArgDoc, ArgKind, CommandSpec, KeySpec, KeyUse};
pub use reply::Reply;
pub use text::{Arg, Text};
pub use write::Write;

const OK: c_int = raw::REDISMODULE_OK as c_int;
const FAILED: c_int = raw::REDISMODULE_ERR as c_int;

/// State shared between entry points. It can outlive an UNLOAD, so loading must reset it.
pub struct Global<T>(RefCell<T>);

// SAFETY: the server runs commands, filters, timers and settings callbacks under its one global lock, and the
// module starts no thread. Key-position requests, which may come from an I/O thread, touch no `Global`.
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

    /// Runs a native command. `format` starts with any flags and ends in `v`. An `Err` holds the `errno` of
    /// a call that the server would not start.
    fn call(&self, command: &CStr, format: &CStr, args: &[Arg]) -> Result<CallReply<'_>, c_int> {
        // SAFETY: `v` takes an array of live strings and its length, and `Arg` is such a pointer.
        let reply = unsafe {
            api!(RedisModule_Call)(self.raw, command.as_ptr(), format.as_ptr(), args.as_ptr(), args.len())
        };
        if reply.is_null() { Err(errno()) } else { Ok(CallReply(reply, PhantomData)) }
    }

    /// The rules of every ACL user, as the protocol text of `ACL LIST`.
    pub fn acl_rules(&self) -> Vec<u8> {
        self.call(c"ACL", c"v", &[Text::new(b"LIST").arg()])
            .map_or(Vec::new(), |reply| reply.protocol().to_vec())
    }
}

struct CallReply<'c>(*mut raw::RedisModuleCallReply, PhantomData<&'c Ctx>);

impl CallReply<'_> {
    fn protocol(&self) -> &[u8] {
        let mut len = 0;
        // SAFETY: the reply is live and owns `len` bytes at the pointer until it is dropped.
        unsafe {
            let start = api!(RedisModule_CallReplyProto)(self.0, &mut len);
            std::slice::from_raw_parts(start.cast(), len)
        }
    }

    fn is_error(&self) -> bool {
        self.protocol().starts_with(b"-")
    }
}

impl Drop for CallReply<'_> {
    fn drop(&mut self) {
        // SAFETY: the reply is ours, and is freed once.
        unsafe { api!(RedisModule_FreeCallReply)(self.0) }
    }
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
