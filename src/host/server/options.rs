//! The module's options, as set with `RedisModule_SetModuleOptions`.

use std::ffi::c_int;

use redis_module::raw::{self, REDISMODULE_OPTION_NO_IMPLICIT_SIGNAL_MODIFIED as CLOSING_IS_SILENT};

use super::context::Ctx;
use crate::host::ffi::api::api;
use crate::host::ffi::lock::Global;

static DECLARED: Global<u32> = Global::new(0);

pub fn declare(ctx: &Ctx) {
    // `CLOSING_IS_SILENT` lets a handler open a key for writing, and then leave it unchanged, without aborting other
    // clients' `WATCH`. Unless a module declares the other two options, the server turns off asynchronous loading on replicas and
    // atomic slot migration. Both are safe here, as the module has no data type.
    const VALKEY_ATOMIC_SLOT_MIGRATION: u32 = 1 << 5;
    let options = CLOSING_IS_SILENT
        | raw::REDISMODULE_OPTIONS_HANDLE_REPL_ASYNC_LOAD
        | ctx.valkey_must_obey().map_or(0, |_| VALKEY_ATOMIC_SLOT_MIGRATION);
    DECLARED.get(ctx.lock()).replace(options);
    set(ctx, options);
}

/// Runs `close` with `CLOSING_IS_SILENT` turned off. Closing a key that is open for writing then marks it as modified,
/// for `WATCH` and client-side caching.
pub fn while_closing_signals(ctx: &Ctx, close: impl FnOnce()) {
    let declared = *DECLARED.get(ctx.lock()).borrow();
    set(ctx, declared & !CLOSING_IS_SILENT);
    close();
    set(ctx, declared);
}

fn set(ctx: &Ctx, options: u32) {
    // SAFETY: a `Ctx` exists, so the context is valid and the server's lock is held.
    unsafe { api!(RedisModule_SetModuleOptions)(ctx.raw, options as c_int) }
}
