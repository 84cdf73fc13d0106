//! The server checks that it may write before it runs a write command. A store writes long after its command began, so
//! this file repeats those checks.

use redis_module::raw;

use super::scanned_keys::Destination;
use crate::error::{Quoted, Result, error};
use crate::host::ffi::api::{api, has_acl_categories};
use crate::host::ffi::text::{Arg, Text};
use crate::host::server::acl::{Caller, Refused};
use crate::host::server::call::CallMode;
use crate::host::server::context::Ctx;
use crate::host::write::change::PEXPIREAT;

/// How far over `maxmemory` a server that evicts keys may be. Such a server is nearly always slightly over its limit,
/// and gets back under it at the next command.
const OVERSHOOT_WITH_EVICTION: f32 = 1.1;

impl Ctx {
    /// Fails with `OOM` if the server is out of memory, counting the result that a store has built so far. `advice`
    /// ends the message.
    pub(super) fn require_memory(&self, advice: &str) -> Result<()> {
        // SAFETY: a `Ctx` exists, so the server's lock is held.
        let share_used = || unsafe { api!(RedisModule_GetUsedMemoryRatio)() };
        if self.has_flag(raw::REDISMODULE_CTX_FLAGS_OOM)
            && (!self.has_flag(raw::REDISMODULE_CTX_FLAGS_EVICT) || share_used() > OVERSHOOT_WITH_EVICTION)
        {
            return Err(error!(
                OOM,
                "the result doesn't fit under 'maxmemory', so nothing was stored; {advice}"
            ));
        }
        Ok(())
    }

    /// Fails unless the server would let this context's client, which sent `args`, write `destination` now. No key may
    /// be open.
    pub(super) fn require_late_write(&self, args: &[Arg], destination: &Destination) -> Result<()> {
        let name = destination.name.arg();
        // This must come first. The server aborts if anything is propagated while writes are paused.
        // SAFETY: a `Ctx` exists, so the server's lock is held.
        if unsafe { api!(RedisModule_AvoidReplicaTraffic)() } != 0 {
            return Err(error!(TRYAGAIN, "writes were paused during the scan, so nothing was stored; retry"));
        }
        let caller = Caller::of(self);
        if !caller.may_run(self, args) {
            caller.log_refusal(self, Refused::Command, args[0]);
            return Err(error!(NOPERM, "this user lost a permission during the scan, so nothing was stored"));
        }
        if !has_acl_categories() {
            caller.require_write_category(self, args[0], name)?;
        }
        self.require_memory(destination.out_of_memory_advice)?;
        self.require_command(PEXPIREAT)?;

        // The server makes the remaining checks itself if it is asked for a write. This one changes nothing, because
        // `GT` only applies an expiry that is later than the present one.
        let (time, only_if_later) = (Text::new(b"0"), Text::new(b"GT"));
        assert_eq!(self.open_keys.get(), 0, "no key may be open during a native write");
        // SAFETY: the assertion ensures that no key is open.
        let reply =
            unsafe { self.call(PEXPIREAT, CallMode::LikeScript, &[name, time.arg(), only_if_later.arg()]) };
        match reply.map(|reply| reply.error()) {
            Ok(None) => Ok(()),
            Ok(Some(error)) if ["NOREPLICAS", "MISCONF", "READONLY"].contains(&error.code()) => Err(error),
            _ => Err(error!(
                TRYAGAIN,
                "this node stopped serving {} during the scan, so nothing was stored; retry",
                Quoted(name.bytes())
            )),
        }
    }
}
