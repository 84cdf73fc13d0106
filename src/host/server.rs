//! The server as a whole: its clock and its role.

use redis_module::raw;

use super::api::api;
use super::context::Ctx;
use super::lock::Global;

static IN_CLUSTER: Global<bool> = Global::new(false);

pub fn in_cluster() -> bool {
    *IN_CLUSTER.borrow()
}

/// Unix time. From 7.2 on it is the server's cached clock, which stands still in a transaction or script.
#[inline]
pub fn now_millis() -> i64 {
    // SAFETY: neither function takes an argument, and the pointer is written only while loading.
    unsafe {
        match raw::RedisModule_CachedMicroseconds {
            Some(cached) => cached() / 1000,
            None => api!(RedisModule_Milliseconds)(),
        }
    }
}

/// The same in seconds. Where the server caches no clock, `time` is much cheaper than reading a fine one.
#[inline]
pub fn now_seconds() -> i64 {
    // SAFETY: as in `now_millis`; `time` accepts null.
    unsafe {
        raw::RedisModule_CachedMicroseconds
            .map_or_else(|| libc::time(std::ptr::null_mut()), |cached| cached() / 1_000_000)
    }
}

pub fn is_replica() -> bool {
    // SAFETY: without a context this gives the flags of the server.
    unsafe {
        api!(RedisModule_GetContextFlags)(std::ptr::null_mut()) as u32 & raw::REDISMODULE_CTX_FLAGS_SLAVE != 0
    }
}

pub(super) fn note_cluster_mode(ctx: &Ctx) {
    IN_CLUSTER.replace(ctx.has_flag(raw::REDISMODULE_CTX_FLAGS_CLUSTER));
}
