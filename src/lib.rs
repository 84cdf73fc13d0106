//! A Redis module for daily check-ins and streaks on plain String bitmaps. This file connects the parts.
//!
//! A call enters through `host`, which wraps the server's C API. Its handler in `commands` parses it into a typed
//! `request`, opens keys through the views in `store`, and has the `sign-core` crate compute the answer.
//!
//! docs/design.md defines the terms that comments use, such as timeline and wall, and follows one call all the way.

mod commands;
mod config;
mod error;
mod host;
mod info;
mod messages;
mod request;
mod store;

use std::ffi::{CStr, c_int};

use redis_module::alloc::RedisAlloc;
use redis_module::raw::RedisModuleCtx;

use commands::guard::native;
use host::{BackgroundKeys, Ctx, EntryPoint, Filter, Filtered, Info, Module, ServerLock, Setting};

/// Unit tests run without a server, and so keep the system's allocator.
#[cfg_attr(not(test), global_allocator)]
#[cfg_attr(test, allow(dead_code))]
static ALLOCATOR: host::Allocator<RedisAlloc> = host::Allocator(RedisAlloc);

struct Sign;

impl Module for Sign {
    const NAME: &CStr = c"sign";
    const VERSION: c_int = version_part(env!("CARGO_PKG_VERSION_MAJOR")) * 10_000
        + version_part(env!("CARGO_PKG_VERSION_MINOR")) * 100
        + version_part(env!("CARGO_PKG_VERSION_PATCH"));

    type Command = commands::Command;

    fn commands() -> &'static [EntryPoint<Self::Command>] {
        commands::COMMANDS
    }

    fn settings() -> &'static [Setting] {
        config::SETTINGS
    }

    fn reset(lock: ServerLock) {
        info::reset(lock);
        config::reset(lock);
    }

    fn loaded(ctx: &Ctx) {
        ctx.notice(&format!(
            "version {}; days begin at {} in {} (zone database {}) unless a call gives TZ or DAYSTART",
            env!("CARGO_PKG_VERSION"),
            config::DAY_START.text(ctx.lock()),
            config::zone_name(ctx.lock()),
            sign_core::calendar::ZONE_DATABASE_VERSION
        ));
        if ctx.policy_evicts_any_key() {
            ctx.warn(
                "an allkeys-* maxmemory-policy may evict check-ins, which silently shortens streaks, and it stops \
                 rewards, freezes and make-ups; use noeviction or a volatile-* policy",
            );
        }
        if ctx.lock().blocking_may_hang() && !config::current(ctx.lock()).always_yields {
            ctx.warn(
                "this version of Valkey hangs a client that pipelines behind a blocking command, so cohort scans run \
                 in one go, and hold up other clients; move to Valkey 9.1.2 or later",
            );
        }
        if !native::is_guarded(ctx.lock()) {
            ctx.notice(
                "native SETBIT, BITFIELD and SETRANGE are unguarded; to guard them set sign.guard-rules \
                 \"sign:all:*=100000000 sign:*:all:*=100000000 sign:*=36600+0\" or the like, with \
                 sign.guard-native reject",
            );
        }
    }
}

impl Filter for Sign {
    fn wants_filter(lock: ServerLock) -> bool {
        native::is_guarded(lock)
    }

    fn filter(lock: ServerLock, command: &mut Filtered) {
        native::filter(lock, command);
    }

    fn refresh(keys: BackgroundKeys) {
        native::read_counters(keys);
    }
}

impl Info for Sign {
    fn info(lock: ServerLock) -> Vec<(&'static str, String)> {
        info::fields(lock)
    }
}

const fn version_part(text: &str) -> c_int {
    match c_int::from_str_radix(text, 10) {
        Ok(number) => number,
        Err(_) => panic!("Cargo gives each part of a version as a number"),
    }
}

#[allow(unsafe_code)]
#[unsafe(no_mangle)]
unsafe extern "C" fn RedisModule_OnLoad(ctx: *mut RedisModuleCtx, _: *mut (), arguments: c_int) -> c_int {
    // SAFETY: only the server calls this symbol, and it passes the context of the load.
    unsafe { host::on_load::<Sign>(ctx, arguments) }
}

#[allow(unsafe_code)]
#[unsafe(no_mangle)]
unsafe extern "C" fn RedisModule_OnUnload(ctx: *mut RedisModuleCtx) -> c_int {
    // SAFETY: only the server calls this symbol, and it passes the context of the unload.
    unsafe { host::on_unload::<Sign>(ctx) }
}
