//! A Redis module for daily check-ins and streaks on plain String bitmaps. This file loads and wires it.

mod commands;
mod config;
mod host;
mod info;

use std::ffi::{CStr, c_int};

use redis_module::raw::RedisModuleCtx;
use sign_core::error::{self, Result};

use commands::{COMMANDS, native};
use host::{Arg, Ctx, Filtered, KeyUse, Module, Reply};

// The server's allocator makes our memory count towards `maxmemory`. It aborts outside a server.
#[cfg(not(test))]
#[global_allocator]
static ALLOCATOR: redis_module::alloc::RedisAlloc = redis_module::alloc::RedisAlloc;

struct Sign;

impl Module for Sign {
    const NAME: &CStr = c"sign";
    const VERSION: c_int = version_part(env!("CARGO_PKG_VERSION_MAJOR")) * 10_000
        + version_part(env!("CARGO_PKG_VERSION_MINOR")) * 100
        + version_part(env!("CARGO_PKG_VERSION_PATCH"));

    fn load(ctx: &Ctx) -> Result<()> {
        info::reset();
        config::load::<Self>(ctx)?;
        for (index, command) in COMMANDS.iter().enumerate() {
            ctx.register::<Self>(index, &command.spec())?;
        }
        ctx.notice(&format!(
            "version {}; days begin at {} in {} (zone database {}) unless a call gives TZ or DAYSTART",
            env!("CARGO_PKG_VERSION"),
            config::DAY_START.text(),
            config::TIMEZONE.text(),
            sign_core::calendar::ZONE_DATABASE_VERSION
        ));
        if let Some(policy) = ctx.server_info(c"memory", c"maxmemory_policy")
            && policy.starts_with("allkeys-")
        {
            ctx.warn(&format!(
                "maxmemory-policy {policy} may evict check-ins, which silently shortens streaks; \
                 use noeviction or a volatile-* policy"
            ));
        }
        if !native::is_guarded() {
            ctx.notice(
                "native SETBIT, BITFIELD and SETRANGE are unguarded; to guard them set sign.guard-rules \
                 \"sign:all:*=100000000 sign:*:all:*=100000000 sign:*=36600+0\" or the like, with \
                 sign.guard-native reject",
            );
        }
        Self::reconfigured(ctx);
        Ok(())
    }

    fn unload() {
        config::release();
    }

    #[inline]
    fn run(index: usize, ctx: &Ctx, args: &[Arg]) -> Result<Reply> {
        COMMANDS[index].run(ctx, args)
    }

    #[inline]
    fn finds_own_keys(index: usize) -> bool {
        COMMANDS[index].finds_own_keys()
    }

    fn keys(index: usize, args: &[Arg], visit: impl FnMut(usize, KeyUse)) {
        COMMANDS[index].each_key(args, visit);
    }

    fn reconfigured(ctx: &Ctx) {
        native::read_counters(ctx);
        ctx.set_filtering::<Self>(native::is_guarded());
    }

    #[inline]
    fn filter(command: &mut Filtered) {
        native::filter(command);
    }

    fn tick(ctx: &Ctx) {
        native::read_counters(ctx);
    }

    fn info() -> Vec<(&'static str, String)> {
        info::fields()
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
    // SAFETY: only the server calls this, with the context of the load.
    unsafe { host::on_load::<Sign>(ctx, arguments) }
}

#[allow(unsafe_code)]
#[unsafe(no_mangle)]
unsafe extern "C" fn RedisModule_OnUnload(ctx: *mut RedisModuleCtx) -> c_int {
    // SAFETY: only the server calls this, with the context of the unload.
    unsafe { host::on_unload::<Sign>(ctx) }
}
