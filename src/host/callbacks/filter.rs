//! The command filter, and the refreshing of what a filter can't look up.

use std::ffi::{c_int, c_void};
use std::ptr::NonNull;

use redis_module::raw;

use crate::host::ffi::api::api;
use crate::host::ffi::barrier::barrier_without_reply;
use crate::host::ffi::lock::{Global, ServerLock};
use crate::host::ffi::text::{Arg, Text};
use crate::host::keys::keyspace::BackgroundKeys;
use crate::host::server::context::{Ctx, subscribe};

/// A module's look at every command that the server is about to run.
pub trait Filter {
    /// Asked after the load and after each change of a setting. Any filter slows every command a little.
    fn wants_filter(lock: ServerLock) -> bool;

    /// Looks at one command, and may rename it.
    fn filter(lock: ServerLock, command: &mut Filtered);

    /// Reads the keys that `filter` judges by. Called before `wants_filter`, when data has been loaded, and while
    /// the filter is on, at least once a second.
    fn refresh(keys: BackgroundKeys);
}

/// The filter that the server holds, if there is one. The subscription of `tick` begins and ends with it.
// SAFETY: the pointer is only passed back to the server, under its lock.
static FILTER: Global<Option<NonNull<raw::RedisModuleCommandFilter>>> = unsafe { Global::without_send(None) };

/// A command on its way in. There is no database, user or reply yet.
///
/// Only `filter` makes one, and lends it out while the server waits for that callback under its lock.
pub struct Filtered(*mut raw::RedisModuleCommandFilterCtx);

impl Filtered {
    /// The number of words, the command's name included.
    pub fn count(&self) -> usize {
        // SAFETY: `Filtered` ensures a valid filter context.
        unsafe { api!(RedisModule_CommandFilterArgsCount)(self.0) as usize }
    }

    /// One word, the command's name being number 0. Empty past the last.
    pub fn arg(&self, at: usize) -> &[u8] {
        // SAFETY: `Filtered` ensures a valid filter context, and the server checks the index. Only `rename` frees a
        // word, and its `&mut self` ends this borrow.
        unsafe { Arg::from_raw(api!(RedisModule_CommandFilterArgGet)(self.0, at as c_int)) }
            .map_or(&[], Arg::bytes)
    }

    /// Only the name is replaced: inserting a word would move an array that a script engine may still use.
    pub fn rename(&mut self, command: &str) {
        let name = Text::new(command.as_bytes());
        // SAFETY: `Filtered` ensures a valid filter context. The server frees the string, which `into_raw` gives up.
        unsafe { api!(RedisModule_CommandFilterArgReplace)(self.0, 0, name.into_raw()) };
    }
}

unsafe extern "C" fn filter<F: Filter>(raw: *mut raw::RedisModuleCommandFilterCtx) {
    // SAFETY: the server filters a command just before it runs it, under its lock.
    let lock = unsafe { ServerLock::assume_held() };
    barrier_without_reply(|| F::filter(lock, &mut Filtered(raw)));
}

unsafe extern "C" fn tick<F: Filter>(
    raw: *mut raw::RedisModuleCtx,
    _: raw::RedisModuleEvent,
    _: u64,
    _: *mut c_void,
) {
    // SAFETY: the server fires events under its lock, with a context that has a client and lasts until the return.
    let ctx = unsafe { Ctx::new(raw) };
    barrier_without_reply(|| ctx.refresh::<F>());
}

/// The server drops a module's filter and subscriptions when it unloads it.
pub(in crate::host) fn forget(lock: ServerLock) {
    FILTER.get(lock).take();
}

impl Ctx {
    pub(in crate::host) fn refresh<F: Filter>(&self) {
        // SAFETY: the callers are the load, a change of settings and events, none of which opens keys by itself.
        F::refresh(unsafe { BackgroundKeys::new(self) });
    }

    /// Starts or stops the filter and its refreshing, as `F` now wants.
    pub(in crate::host) fn update_filter<F: Filter>(&self) {
        self.refresh::<F>();
        let is_wanted = F::wants_filter(self.lock());
        if is_wanted == FILTER.get(self.lock()).borrow().is_some() {
            return;
        }
        // SAFETY: `Ctx` ensures a valid context and the lock. `FILTER` holds only a filter that the server still has,
        // as this takes it out before unregistering it, and `forget` does after an unload.
        unsafe {
            match FILTER.get(self.lock()).take() {
                Some(filter) => _ = api!(RedisModule_UnregisterCommandFilter)(self.raw, filter.as_ptr()),
                None => {
                    let not_our_own_calls = raw::REDISMODULE_CMDFILTER_NOSELF as c_int;
                    let register = api!(RedisModule_RegisterCommandFilter);
                    FILTER.get(self.lock()).replace(NonNull::new(register(
                        self.raw,
                        Some(filter::<F>),
                        not_our_own_calls,
                    )));
                }
            }
        }
        // A timer would keep the module from unloading.
        // SAFETY: `tick` reads no data, and has no way to call this. The early return ensures that the subscription is
        // ended only if it was begun.
        unsafe { subscribe(self.raw, raw::REDISMODULE_EVENT_CRON_LOOP, is_wanted.then_some(tick::<F>)) };
    }
}
