//! Keys that have no fixed position.
//!
//! The server finds them by asking the module. Redis 8, and Valkey in a cluster, ask on their I/O threads, and their
//! own wrapper of that request races with replication and crashes them. So with I/O threads the server is never let
//! ask: it routes by the first key, and the module checks the others.

use std::ffi::c_void;

use redis_module::raw;

use super::entry::{Module, quietly};
use super::reach::Caller;
use super::{Arg, Ctx, Global, KeyUse, Reacher, in_cluster};
use crate::error::{Quoted, Result, error};

static SERVER_MAY_ASK: Global<bool> = Global::new(false);

pub(super) fn server_may_ask() -> bool {
    *SERVER_MAY_ASK.borrow()
}

impl Ctx {
    /// Also true if `CONFIG` was renamed away.
    fn may_have_io_threads(&self) -> bool {
        !self.protocol_of(c"CONFIG", &[b"GET", b"io-threads"]).ends_with(b"\r\n$1\r\n1\r\n")
    }

    pub(super) fn choose_who_finds_keys(&self) {
        SERVER_MAY_ASK.replace(!self.may_have_io_threads());
    }

    /// Valkey can start I/O threads while it runs, when it is too late to register the commands in the other way.
    pub(super) fn keep_io_threads_off(&self) {
        unsafe extern "C" fn reconfigured(
            raw: *mut raw::RedisModuleCtx,
            _: raw::RedisModuleEvent,
            _: u64,
            _: *mut c_void,
        ) {
            // SAFETY: the server passes a live context.
            let ctx = unsafe { Ctx::new(raw) };
            quietly(|| {
                if ctx.may_have_io_threads() {
                    ctx.protocol_of(c"CONFIG", &[b"SET", b"io-threads", b"1"]);
                    ctx.warn("io-threads is back at 1, as the server would crash; set it before the module is loaded");
                }
            });
        }
        if server_may_ask() && in_cluster() {
            let event = raw::RedisModuleEvent { id: raw::REDISMODULE_EVENT_CONFIG, dataver: 1 };
            // SAFETY: the context is that of the load.
            unsafe { api!(RedisModule_SubscribeToServerEvent)(self.raw, event, Some(reconfigured)) };
        }
    }

    /// Does for a call's further keys what the server would, had it asked for them.
    pub(super) fn check_movable_keys<M: Module>(&self, index: usize, args: &[Arg]) -> Result<()> {
        let mut keys = Vec::new();
        M::keys(index, args, |at, usage| keys.push((at, usage)));
        let [(first, _), ref others @ ..] = keys[..] else { return Ok(()) };
        // The key specs cover the keys that are only read.
        let mut written =
            others.iter().filter(|key| matches!(key.1, KeyUse::Update)).map(|key| args[key.0]).peekable();
        if written.peek().is_some() {
            let (caller, mut probe) = (Caller::of(self), args.to_vec());
            for name in written {
                probe[first] = name;
                if !caller.may_run(self, &probe) {
                    return Err(error!(NOPERM, "this user may not write {}", Quoted(name.bytes())));
                }
            }
        }
        if in_cluster() && !others.is_empty() {
            let (names, reacher): (Vec<_>, _) =
                (keys.iter().map(|key| args[key.0]).collect(), Reacher::new(self, &args[first - 1..]));
            names.iter().try_for_each(|name| reacher.check_slot(name.bytes()))?;
            if self.call(c"EXISTS", c"v", &names).is_err() {
                return Err(error!(
                    TRYAGAIN,
                    "some of the keys may be on another node while their slot migrates; retry"
                ));
            }
        }
        Ok(())
    }
}
