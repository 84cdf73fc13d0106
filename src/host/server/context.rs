//! `RedisModuleCtx`, the context that the server passes to each callback.

use std::cell::Cell;
use std::ffi::{CStr, c_int};

use redis_module::raw;

use crate::host::ffi::api::{OK, api, optional_function};
use crate::host::ffi::lock::ServerLock;
use crate::host::ffi::log::log;

/// The context of one callback from the server.
///
/// While a `Ctx` exists, it points to a valid context that has a client, and this thread holds the server's lock. The
/// callback that creates it ensures both, and drops it before returning.
pub struct Ctx {
    pub(in crate::host) raw: *mut raw::RedisModuleCtx,
    /// The number of keys that are open in this context. Writes check it, to be sure that no other key is open.
    pub(in crate::host) open_keys: Cell<usize>,
    /// Whether the command has blocked its client, which then gets its reply when a scan ends.
    pub(in crate::host) has_blocked: Cell<bool>,
}

impl Ctx {
    /// # Safety
    /// `raw` must be a context from the server, with a client. It must stay valid, and this thread must hold the
    /// server's lock, until the result is dropped.
    pub(in crate::host) unsafe fn new(raw: *mut raw::RedisModuleCtx) -> Self {
        Self { raw, open_keys: Cell::new(0), has_blocked: Cell::new(false) }
    }

    /// The proof that this callback runs under the server's lock.
    pub fn lock(&self) -> ServerLock<'_> {
        // SAFETY: the server's lock is held while a `Ctx` exists, and the result borrows this one.
        unsafe { ServerLock::assume_held() }
    }

    /// Logs something that an operator may want to know.
    pub fn notice(&self, line: &str) {
        // SAFETY: a `Ctx` exists, so the context is valid.
        unsafe { log(self.raw, c"notice", line) };
    }

    /// Logs something that an operator should act on.
    pub fn warn(&self, line: &str) {
        // SAFETY: a `Ctx` exists, so the context is valid.
        unsafe { log(self.raw, c"warning", line) };
    }

    /// One field of the server's `INFO`.
    pub fn server_info(&self, section: &CStr, field: &CStr) -> Option<String> {
        // SAFETY: a `Ctx` exists, so the context is valid and the server's lock is held. `info` owns the field's text,
        // which is copied before the last call here frees it.
        unsafe {
            let info = api!(RedisModule_GetServerInfo)(self.raw, section.as_ptr());
            let value = api!(RedisModule_ServerInfoGetFieldC)(info, field.as_ptr());
            let value = (!value.is_null()).then(|| CStr::from_ptr(value).to_string_lossy().into_owned());
            api!(RedisModule_FreeServerInfo)(self.raw, info);
            value
        }
    }

    /// Whether any of the `REDISMODULE_CTX_FLAGS_*` in `flags` is set.
    pub(in crate::host) fn has_flag(&self, flags: u32) -> bool {
        // SAFETY: a `Ctx` exists, so the context is valid and the server's lock is held.
        unsafe { api!(RedisModule_GetContextFlags)(self.raw) as u32 & flags != 0 }
    }

    /// Whether the command comes from a primary, the AOF or a slot migration. Such a command must never be refused.
    pub(in crate::host) fn must_obey(&self) -> bool {
        self.has_flag(raw::REDISMODULE_CTX_FLAGS_REPLICATED | raw::REDISMODULE_CTX_FLAGS_LOADING)
            // SAFETY: a `Ctx` exists, so the context is valid and the server's lock is held.
            || self.valkey_must_obey().is_some_and(|must_obey| unsafe { must_obey(self.raw) } != 0)
    }

    /// Valkey's `MustObeyClient` function, which also recognizes its atomic slot migration. `None` on Redis.
    pub(super) fn valkey_must_obey(&self) -> Option<unsafe extern "C" fn(*mut raw::RedisModuleCtx) -> c_int> {
        // SAFETY: the return type is `MustObeyClient`'s signature in valkeymodule.h. A `Ctx` exists, so the server's
        // lock is held.
        unsafe { optional_function(c"RedisModule_MustObeyClient") }
    }

    /// The selected database.
    pub(in crate::host) fn database(&self) -> c_int {
        // SAFETY: a `Ctx` exists, so the context is valid and has a client.
        unsafe { api!(RedisModule_GetSelectedDb)(self.raw) }
    }

    /// Runs `body` with `database` selected.
    pub(in crate::host) fn in_database<T>(&self, database: c_int, body: impl FnOnce() -> T) -> T {
        struct Restore<'c>(&'c Ctx, c_int);
        impl Drop for Restore<'_> {
            fn drop(&mut self) {
                // SAFETY: a `Ctx` exists, so the context is valid and has a client.
                unsafe { api!(RedisModule_SelectDb)(self.0.raw, self.1) };
            }
        }
        let _restore = Restore(self, self.database());
        // SAFETY: a `Ctx` exists, so the context is valid and has a client. The server refuses a database that it
        // lacks.
        unsafe { api!(RedisModule_SelectDb)(self.raw, database) };
        body()
    }
}

/// Subscribes `callback` to the server event `id`, or unsubscribes if it is `None`. Returns false if the server doesn't
/// have that event.
///
/// # Safety
/// `ctx` must be a valid context, with or without a client, and the caller must hold the server's lock. The callback
/// must expect the data of event `id`.
///
/// To unsubscribe, the module must be subscribed. Otherwise the server registers a null callback, and crashes when the
/// event fires. The event's own callback must not be running either.
pub unsafe fn subscribe(
    ctx: *mut raw::RedisModuleCtx,
    id: u64,
    callback: raw::RedisModuleEventCallback,
) -> bool {
    // SAFETY: this function's contract lists the conditions of `SubscribeToServerEvent`.
    unsafe {
        api!(RedisModule_SubscribeToServerEvent)(ctx, raw::RedisModuleEvent { id, dataver: 1 }, callback)
            == OK
    }
}
