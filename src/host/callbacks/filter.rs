//! The command filter, which sees every command before the server runs it.

use std::ffi::{c_int, c_void};
use std::ptr::NonNull;

use redis_module::raw;

use crate::host::ffi::api::api;
use crate::host::ffi::barrier::barrier_without_reply;
use crate::host::ffi::lock::{Global, ServerLock};
use crate::host::ffi::text::{Arg, Text};
use crate::host::keys::keyspace::BackgroundKeys;
use crate::host::server::context::{Ctx, subscribe};

/// A module's command filter.
pub trait Filter {
    /// Whether the filter should be registered. This is asked after the load and after each change of a setting, since
    /// any filter slows every command a little.
    fn wants_filter(lock: ServerLock) -> bool;

    /// Looks at one command, and may rename it.
    fn filter(lock: ServerLock, command: &mut Filtered);

    /// Reads the keys that `filter` depends on, as a filter can't open keys itself. This is called before
    /// `wants_filter`, after data is loaded, and at least once a second while the filter is registered.
    fn refresh(keys: BackgroundKeys);
}

/// The registered filter, if there is one. `tick` is subscribed to the cron event exactly while this is set.
// SAFETY: the pointer is only passed back to the server, under its lock.
static FILTER: Global<Option<NonNull<raw::RedisModuleCommandFilter>>> = unsafe { Global::without_send(None) };

/// A command that the server is about to run. A filter can't see its client, its database or its user, and can't reply.
///
/// Only the `filter` callback creates one, and it doesn't outlive that callback.
pub struct Filtered(*mut raw::RedisModuleCommandFilterCtx);

impl Filtered {
    /// The number of arguments, including the command's name.
    pub fn count(&self) -> usize {
        // SAFETY: a `Filtered` exists, so the filter context is valid.
        unsafe { api!(RedisModule_CommandFilterArgsCount)(self.0) as usize }
    }

    /// The argument at position `at`, where the command's name is at 0. It is empty if there is no such argument.
    pub fn arg(&self, at: usize) -> &[u8] {
        // SAFETY: a `Filtered` exists, so the filter context is valid, and the server checks the index. Only `rename`
        // frees an argument, and its `&mut self` ends this borrow.
        unsafe { Arg::from_raw(api!(RedisModule_CommandFilterArgGet)(self.0, at as c_int)) }
            .map_or(&[], Arg::bytes)
    }

    /// Replaces the command's name. There is no way to insert an argument, because that would reallocate an `argv` that
    /// a script engine may still be using.
    pub fn rename(&mut self, command: &str) {
        let name = Text::new(command.as_bytes());
        // SAFETY: a `Filtered` exists, so the filter context is valid. The server frees the string, which `into_raw`
        // gives up.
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

/// Resets the record of the filter at a load. The server dropped the filter when the module was last unloaded.
pub fn forget(lock: ServerLock) {
    FILTER.get(lock).take();
}

impl Ctx {
    pub(in crate::host) fn refresh<F: Filter>(&self) {
        // SAFETY: the callers are the load, a change of settings and events, none of which opens keys by itself.
        F::refresh(unsafe { BackgroundKeys::new(self) });
    }

    /// Registers or unregisters the filter and its periodic refresh, as `F::wants_filter` says.
    pub(in crate::host) fn update_filter<F: Filter>(&self) {
        self.refresh::<F>();
        let is_wanted = F::wants_filter(self.lock());
        if is_wanted == FILTER.get(self.lock()).borrow().is_some() {
            return;
        }
        // SAFETY: a `Ctx` exists, so the context is valid and the server's lock is held. `FILTER` holds only a filter
        // that the server still has, as this takes it out before unregistering it, and `forget` does after an unload.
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
        // The refresh uses the cron event, because a pending timer would make the server refuse to unload the module.
        // SAFETY: `tick` ignores the event's data, and never calls this function. Because of the early return above,
        // this unsubscribes only if there is a subscription.
        unsafe { subscribe(self.raw, raw::REDISMODULE_EVENT_CRON_LOOP, is_wanted.then_some(tick::<F>)) };
    }
}
