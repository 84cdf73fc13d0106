//! `MODULE LOAD` and `MODULE UNLOAD`: the order in which a module is set up and taken down.

use std::ffi::{CStr, c_int, c_void};

use redis_module::raw;

use crate::error::{Result, error};
use crate::host::callbacks::filter::{self, Filter};
use crate::host::callbacks::info::Info;
use crate::host::callbacks::settings::Setting;
use crate::host::command::entry::{Command, EntryPoint};
use crate::host::ffi::api::{FAILED, OK};
use crate::host::ffi::barrier::{self, barrier, barrier_without_reply};
use crate::host::ffi::lock::ServerLock;
use crate::host::ffi::log;
use crate::host::keys::eviction;
use crate::host::scan::watch;
use crate::host::server::context::{Ctx, subscribe};
use crate::host::server::{acl, facts, options};

/// What a module provides to the host.
pub trait Module: Filter + Info {
    /// The module's name. Each command's name starts with it and a dot.
    const NAME: &CStr;
    /// The version that `MODULE LIST` shows.
    const VERSION: c_int;
    /// The type of the entries in the command table.
    type Command: Command;

    /// The commands to register.
    fn commands() -> &'static [EntryPoint<Self::Command>];

    /// The settings to register. Each is set at the load, if only to its default.
    fn settings() -> &'static [Setting];

    /// Clears the module's statics. Rust never drops them, and they may survive an unload. This is called at the start
    /// of a load, after a failed load, and at an unload.
    fn reset(lock: ServerLock);

    /// Called once the commands and settings are in place.
    fn loaded(ctx: &Ctx);
}

/// The body of `RedisModule_OnLoad`.
///
/// # Safety
/// `raw` must be the context that the server gave to that function, which has not returned.
pub unsafe fn on_load<M: Module>(raw: *mut raw::RedisModuleCtx, arguments: c_int) -> c_int {
    let api_version = raw::REDISMODULE_APIVER_1 as c_int;
    // SAFETY: by this function's contract the context is valid, and the server loads modules under its lock. Nothing
    // here allocates, since the server's allocator is known only after `Export_RedisModule_Init`. The log line has no
    // `%`.
    let ctx = unsafe {
        if raw::Export_RedisModule_Init(raw, M::NAME.as_ptr(), M::VERSION, api_version) != OK {
            if let Some(log) = raw::RedisModule_Log {
                let reason =
                    c"the sign module is loaded already; keep one loadmodule line, counting included files";
                log(raw, c"warning".as_ptr(), reason.as_ptr());
            }
            return FAILED;
        }
        Ctx::new(raw)
    };
    ctx.status("not loaded", barrier(|| load::<M>(&ctx, arguments)))
}

fn load<M: Module>(ctx: &Ctx, arguments: c_int) -> Result<()> {
    // SAFETY: nothing changes the table after `on_load` has filled it.
    if unsafe { raw::RedisModule_SetCommandInfo }.is_none() {
        return Err(error!("the sign module needs Redis 7.0 or later, or Valkey"));
    }
    if arguments > 0 {
        return Err(error!(
            "the module takes no arguments; give settings as sign.* lines or with MODULE LOADEX"
        ));
    }
    barrier::reset_count();
    std::panic::set_hook(Box::new(|panic| log::warn(&panic.to_string())));
    filter::forget(ctx.lock());
    watch::forget(ctx.lock());
    eviction::forget_policy(ctx.lock());
    reset::<M>(ctx.lock());

    acl::find_database_aware_check(ctx);
    facts::note_kind_of_server(ctx);
    options::declare(ctx);
    ctx.note_renamed_commands();
    ctx.choose_who_finds_keys();

    barrier(|| register::<M>(ctx)).inspect_err(|_| reset::<M>(ctx.lock()))?;
    // If the load failed, the server would keep any filter or subscription, with its dangling callback. So these come
    // last.
    for id in [raw::REDISMODULE_EVENT_LOADING, raw::REDISMODULE_EVENT_CONFIG] {
        // SAFETY: a `Ctx` exists, so the context is valid and the server's lock is held. The callback ignores the
        // event's data. Its own `SAFETY` comment relies on the order of these two subscriptions.
        unsafe { subscribe(ctx.raw, id, Some(server_changed::<M>)) };
    }
    ctx.update_filter::<M>();
    ctx.note_time_of_load();
    Ok(())
}

/// The callback for two events: the configuration has changed, or the server begins or ends loading data.
unsafe extern "C" fn server_changed<M: Module>(
    raw: *mut raw::RedisModuleCtx,
    event: raw::RedisModuleEvent,
    _: u64,
    _: *mut c_void,
) {
    // SAFETY: the server fires events under its lock, with a context that has a client and lasts until the return.
    let ctx = unsafe { Ctx::new(raw) };
    barrier_without_reply(|| {
        if event.id == raw::REDISMODULE_EVENT_CONFIG {
            return eviction::forget_policy(ctx.lock());
        }
        // SAFETY: this is the loading event. `load` subscribes to the configuration event right after it, so the next
        // subscription in the server's list is not the key event's.
        unsafe { watch::lose_everything(&ctx) };
        ctx.refresh::<M>();
    });
}

fn register<M: Module>(ctx: &Ctx) -> Result<()> {
    ctx.register_info::<M>();
    ctx.register_settings::<M>(M::settings())?;
    M::commands().iter().try_for_each(|entry_point| ctx.register_command(entry_point))?;
    M::loaded(ctx);
    Ok(())
}

fn reset<M: Module>(lock: ServerLock) {
    M::settings().iter().for_each(|setting| setting.release(lock));
    M::reset(lock);
}

/// The body of `RedisModule_OnUnload`.
///
/// # Safety
/// `raw` must be the context that the server gave to that function, which has not returned.
pub unsafe fn on_unload<M: Module>(raw: *mut raw::RedisModuleCtx) -> c_int {
    // SAFETY: by this function's contract the context is valid, and the server unloads modules under its lock.
    let ctx = unsafe { Ctx::new(raw) };
    ctx.status("not unloaded", barrier(|| unload::<M>(&ctx)))
}

fn unload<M: Module>(ctx: &Ctx) -> Result<()> {
    let prefix = [M::NAME.to_bytes(), b"."].concat();
    ctx.refuse_acl_rules(&prefix)?;
    if !ctx.is_still_in_load() {
        ctx.close_connections_that_hold_commands(&prefix)?;
    }
    reset::<M>(ctx.lock());
    Ok(())
}

impl Ctx {
    fn status(&self, failure: &str, outcome: Result<()>) -> c_int {
        outcome
            .inspect_err(|error| self.warn(&format!("{failure}: {}", error.message())))
            .map_or(FAILED, |()| OK)
    }
}
