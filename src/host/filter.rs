//! The command filter, and the periodic tick that keeps fresh what a filter can't look up.

use std::ffi::{c_int, c_void};
use std::ptr::NonNull;

use redis_module::raw;

use super::entry::{Module, quietly};
use super::{Arg, Ctx, Global, Text};

static FILTER: Global<Option<NonNull<raw::RedisModuleCommandFilter>>> = Global::new(None);

/// A command on its way in. There is no database, user or reply yet.
pub struct Filtered(*mut raw::RedisModuleCommandFilterCtx);

impl Filtered {
    /// The number of words, the command's name included.
    #[inline]
    pub fn count(&self) -> usize {
        // SAFETY: the filter context is live.
        unsafe { api!(RedisModule_CommandFilterArgsCount)(self.0) as usize }
    }

    /// Empty past the last word.
    #[inline]
    pub fn word(&self, at: usize) -> &[u8] {
        // SAFETY: the result is null or a string that lives until `rename` replaces it.
        unsafe { Arg::from_raw(api!(RedisModule_CommandFilterArgGet)(self.0, at as c_int)) }
            .map_or(&[], Arg::bytes)
    }

    /// Only the name is replaced: inserting a word would move an array that a script engine may still use.
    pub fn rename(&mut self, command: &str) {
        // SAFETY: the filter context is live, and takes over the string.
        unsafe {
            api!(RedisModule_CommandFilterArgReplace)(self.0, 0, Text::new(command.as_bytes()).into_raw())
        };
    }
}

unsafe extern "C" fn filter<M: Module>(raw: *mut raw::RedisModuleCommandFilterCtx) {
    quietly(|| {
        M::filter(&mut Filtered(raw));
    });
}

unsafe extern "C" fn tick<M: Module>(
    raw: *mut raw::RedisModuleCtx,
    _: raw::RedisModuleEvent,
    _: u64,
    _: *mut c_void,
) {
    quietly(|| {
        // SAFETY: the server passes a live context.
        M::tick(&unsafe { Ctx::new(raw) });
    });
}

/// The server drops a module's filter when it unloads it.
pub(super) fn forget() {
    FILTER.take();
}

impl Ctx {
    /// Starts or stops [`Module::filter`] and [`Module::tick`]. Any filter slows every command a little.
    /// A failed load doesn't undo this, so it comes last in a load.
    pub fn set_filtering<M: Module>(&self, on: bool) {
        if on == FILTER.borrow().is_some() {
            return;
        }
        // SAFETY: the context is live, and the stored filter is one that the server still holds.
        unsafe {
            match FILTER.take() {
                Some(filter) => _ = api!(RedisModule_UnregisterCommandFilter)(self.raw, filter.as_ptr()),
                None => {
                    let not_our_own_calls = raw::REDISMODULE_CMDFILTER_NOSELF as c_int;
                    let register = api!(RedisModule_RegisterCommandFilter);
                    FILTER.replace(NonNull::new(register(self.raw, Some(filter::<M>), not_our_own_calls)));
                }
            }
        }
        // A timer would keep the module from unloading.
        for id in [raw::REDISMODULE_EVENT_CRON_LOOP, raw::REDISMODULE_EVENT_LOADING] {
            self.subscribe(id, on.then_some(tick::<M>));
        }
    }
}
