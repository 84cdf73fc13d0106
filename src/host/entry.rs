//! The ways in from the server. A panic that crossed one would abort the server, so each has a barrier.

use std::ffi::{CStr, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use redis_module::raw;

use super::{Arg, Ctx, FAILED, Filtered, IN_CLUSTER, KeyUse, OK, Reply};
use crate::error::{Result, error};

static CAUGHT_PANICS: AtomicU64 = AtomicU64::new(0);

pub fn caught_panics() -> u64 {
    CAUGHT_PANICS.load(Relaxed)
}

/// What a module gives the host.
pub trait Module {
    /// With a dot, it also starts the name of each command.
    const NAME: &CStr;
    const VERSION: c_int;

    fn load(ctx: &Ctx) -> Result<()>;
    /// Also called after a load that failed.
    fn unload();
    /// Runs the command that was registered with `index`.
    fn run(index: usize, ctx: &Ctx, args: &[Arg]) -> Result<Reply>;
    /// Whether only the module can tell where that command's keys are.
    fn finds_own_keys(index: usize) -> bool;
    /// Where they are, the one to route by first.
    fn keys(index: usize, args: &[Arg], visit: impl FnMut(usize, KeyUse));
    /// Called after `CONFIG SET` has changed a parsed setting.
    fn reconfigured(ctx: &Ctx);
    fn filter(command: &mut Filtered);
    /// Called at least once a second, and when data has been loaded, while the filter is on.
    fn tick(ctx: &Ctx);
    fn info() -> Vec<(&'static str, String)>;
}

/// Runs `body`, and turns a panic in it into an error.
#[inline(always)]
pub(super) fn barrier<T>(body: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(body)).unwrap_or_else(|_| {
        CAUGHT_PANICS.fetch_add(1, Relaxed);
        Err(error!("internal error in the sign module; the server log has the details, please report them"))
    })
}

/// The same for an entry point that has nobody to give the error to.
#[inline(always)]
pub(super) fn quietly(body: impl FnOnce()) {
    _ = barrier(|| {
        body();
        Ok(())
    });
}

/// # Safety
/// `raw` must be the context that the server gave to `RedisModule_OnLoad`.
pub unsafe fn on_load<M: Module>(raw: *mut raw::RedisModuleCtx, arguments: c_int) -> c_int {
    // SAFETY: the caller vouches for the context. Nothing may allocate before this call finds the allocator.
    let ctx = unsafe {
        if raw::Export_RedisModule_Init(raw, M::NAME.as_ptr(), M::VERSION, raw::REDISMODULE_APIVER_1 as c_int)
            != OK
        {
            if let Some(log) = raw::RedisModule_Log {
                let reason =
                    c"the sign module is loaded already; keep one loadmodule line, counting included files";
                log(raw, c"warning".as_ptr(), reason.as_ptr());
            }
            return FAILED;
        }
        Ctx::new(raw)
    };
    let loaded = barrier(|| {
        // SAFETY: the API pointers were written by the call above, on this thread.
        if unsafe { raw::RedisModule_SetCommandInfo }.is_none() {
            return Err(error!("the sign module needs Redis 7.0 or later, or Valkey"));
        }
        if arguments > 0 {
            return Err(error!(
                "the module takes no arguments; give settings as sign.* lines or with MODULE LOADEX"
            ));
        }
        CAUGHT_PANICS.store(0, Relaxed);
        std::panic::set_hook(Box::new(|panic| super::warn(&panic.to_string())));
        super::filter::forget();
        super::losses::forget();
        super::reach::find_database_aware_check();
        *IN_CLUSTER.borrow_mut() = ctx.has_flag(raw::REDISMODULE_CTX_FLAGS_CLUSTER);
        ctx.declare_options();
        ctx.note_renamed_commands();
        ctx.register_info::<M>();
        ctx.choose_who_finds_keys();
        M::load(&ctx).inspect_err(|_| M::unload())?;
        ctx.note_time_of_load();
        Ok(())
    });
    ctx.status("not loaded", loaded)
}

/// # Safety
/// `raw` must be the context that the server gave to `RedisModule_OnUnload`.
pub unsafe fn on_unload<M: Module>(raw: *mut raw::RedisModuleCtx) -> c_int {
    // SAFETY: the caller vouches for the context.
    let ctx = unsafe { Ctx::new(raw) };
    let unloaded = barrier(|| {
        let prefix = [M::NAME.to_bytes(), b"."].concat();
        ctx.refuse_acl_rules(&prefix)?;
        if !ctx.is_still_in_load() {
            ctx.close_connections_that_hold_commands(&prefix)?;
        }
        M::unload();
        Ok(())
    });
    ctx.status("not unloaded", unloaded)
}

impl Ctx {
    fn status(&self, failure: &str, outcome: Result<()>) -> c_int {
        outcome
            .inspect_err(|error| self.warn(&format!("{failure}: {}", error.sentence())))
            .map_or(FAILED, |()| OK)
    }

    fn declare_options(&self) {
        // Without these last two the server turns off features that only a module with data of its own could hinder.
        const VALKEY_ATOMIC_SLOT_MIGRATION: u32 = 1 << 5;
        let options = raw::REDISMODULE_OPTION_NO_IMPLICIT_SIGNAL_MODIFIED
            | raw::REDISMODULE_OPTIONS_HANDLE_REPL_ASYNC_LOAD
            | super::valkey_must_obey().map_or(0, |_| VALKEY_ATOMIC_SLOT_MIGRATION);
        // SAFETY: the context is live.
        unsafe { api!(RedisModule_SetModuleOptions)(self.raw, options as c_int) }
    }
}

pub(super) type Entry =
    unsafe extern "C" fn(*mut raw::RedisModuleCtx, *mut *mut raw::RedisModuleString, c_int) -> c_int;

/// The server passes a command no data of its own, so each needs a function that knows its index.
pub(super) fn command_entry<M: Module>(index: usize) -> Entry {
    macro_rules! entries {
        ($($index:literal)+) => { [$(command::<M, $index> as Entry),+] };
    }
    entries!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23)[index]
}

unsafe extern "C" fn command<M: Module, const INDEX: usize>(
    raw: *mut raw::RedisModuleCtx,
    argv: *mut *mut raw::RedisModuleString,
    argc: c_int,
) -> c_int {
    // SAFETY: the server passes a live context and `argc` live strings, which outlive the call.
    let (ctx, args) =
        unsafe { (Ctx::new(raw), std::slice::from_raw_parts(argv.cast::<Arg>(), argc as usize)) };
    serve::<M>(INDEX, &ctx, args);
    OK
}

#[inline(never)]
fn serve<M: Module>(index: usize, ctx: &Ctx, args: &[Arg]) {
    // SAFETY: the context is live.
    if M::finds_own_keys(index) && unsafe { api!(RedisModule_IsKeysPositionRequest)(ctx.raw) } != 0 {
        // SAFETY: as above.
        let declare = |position, usage: KeyUse| unsafe {
            api!(RedisModule_KeyAtPosWithFlags)(ctx.raw, position as c_int, usage.flags() as c_int)
        };
        // There is no client to reply to.
        quietly(|| M::keys(index, args, declare));
        return;
    }
    ctx.reply(&barrier(|| {
        if M::finds_own_keys(index) && !super::movable::server_may_ask() {
            ctx.check_movable_keys::<M>(index, args)?;
        }
        M::run(index, ctx, args)
    }));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_counted_error() {
        let outcome: Result<()> = barrier(|| panic!("on purpose"));
        assert!(outcome.unwrap_err().to_string().starts_with("ERR internal error"));
        assert_eq!(CAUGHT_PANICS.load(Relaxed), 1);
    }
}
