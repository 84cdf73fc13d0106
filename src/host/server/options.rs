//! The options that the module declares to the server.

use std::ffi::c_int;

use redis_module::raw::{self, REDISMODULE_OPTION_NO_IMPLICIT_SIGNAL_MODIFIED as CLOSING_IS_SILENT};

use super::context::Ctx;
use crate::host::ffi::api::api;
use crate::host::ffi::lock::Global;

static DECLARED: Global<u32> = Global::new(0);

pub(in crate::host) fn declare(ctx: &Ctx) {
    // Without these last two the server turns off features that only a module with data of its own could hinder.
    const VALKEY_ATOMIC_SLOT_MIGRATION: u32 = 1 << 5;
    let options = CLOSING_IS_SILENT
        | raw::REDISMODULE_OPTIONS_HANDLE_REPL_ASYNC_LOAD
        | ctx.valkey_must_obey().map_or(0, |_| VALKEY_ATOMIC_SLOT_MIGRATION);
    DECLARED.get(ctx.lock()).replace(options);
    set(ctx, options);
}

/// Runs `close`, during which closing a key that is open for writing tells `WATCH` and client-side caches of a change.
pub(in crate::host) fn while_closing_signals(ctx: &Ctx, close: impl FnOnce()) {
    let declared = *DECLARED.get(ctx.lock()).borrow();
    set(ctx, declared & !CLOSING_IS_SILENT);
    close();
    set(ctx, declared);
}

fn set(ctx: &Ctx, options: u32) {
    // SAFETY: `Ctx` ensures a valid context and the lock.
    unsafe { api!(RedisModule_SetModuleOptions)(ctx.raw, options as c_int) }
}
