//! The server as a whole: its clock and its role. Both change under its lock, so reading them takes it.

use std::ffi::CStr;

use redis_module::raw;

use super::context::Ctx;
use crate::host::ffi::api::api;
use crate::host::ffi::lock::{Global, ServerLock};

static IN_CLUSTER: Global<bool> = Global::new(false);
static BLOCKING_MAY_HANG: Global<bool> = Global::new(false);

/// With its major, minor and patch version.
#[derive(Clone, Copy)]
pub(in crate::host) enum Product {
    Redis([u32; 3]),
    Valkey([u32; 3]),
}

impl Ctx {
    pub(in crate::host) fn product(&self) -> Product {
        let version = |field: &CStr| {
            let text = self.server_info(c"server", field)?;
            let mut numbers = text.split(['.', '-']).map(|number| number.parse().ok());
            Some([numbers.next()??, numbers.next()??, numbers.next()??])
        };
        // Valkey gives a Redis version too. An unreadable one counts as the newest, which needs the most care.
        version(c"valkey_version").map_or_else(
            || Product::Redis(version(c"redis_version").unwrap_or([u32::MAX; 3])),
            Product::Valkey,
        )
    }
}

pub(in crate::host) fn note_kind_of_server(ctx: &Ctx) {
    // valkey-io/valkey#4531.
    let may_hang =
        matches!(ctx.product(), Product::Valkey(version) if ([9, 0, 0]..[9, 1, 2]).contains(&version));
    BLOCKING_MAY_HANG.get(ctx.lock()).replace(may_hang);
    IN_CLUSTER.get(ctx.lock()).replace(ctx.has_flag(raw::REDISMODULE_CTX_FLAGS_CLUSTER));
}

impl ServerLock<'_> {
    /// Whether the server is a node of a cluster.
    pub fn in_cluster(self) -> bool {
        *IN_CLUSTER.get(self).borrow()
    }

    /// Whether a client that is blocked hangs for good if it has pipelined many commands, as on Valkey 9.0 to 9.1.1.
    pub fn blocking_may_hang(self) -> bool {
        *BLOCKING_MAY_HANG.get(self).borrow()
    }

    /// Whether the server follows a primary.
    pub fn is_replica(self) -> bool {
        // SAFETY: `self` proves the lock. The function accepts a null context, and then gives the server's flags.
        let flags = unsafe { api!(RedisModule_GetContextFlags)(std::ptr::null_mut()) };
        flags as u32 & raw::REDISMODULE_CTX_FLAGS_SLAVE != 0
    }

    /// Unix time. From 7.2 on it is the server's cached clock, which stands still in a transaction or script.
    pub fn now_millis(self) -> i64 {
        // SAFETY: `self` proves the lock, under which the server updates its cached clock.
        unsafe {
            match raw::RedisModule_CachedMicroseconds {
                Some(cached) => cached() / 1000,
                None => api!(RedisModule_Milliseconds)(),
            }
        }
    }

    /// When a TTL that starts now will end, in Unix milliseconds.
    pub fn expiry_after(self, ttl_seconds: u64) -> i64 {
        self.now_millis() + ttl_seconds as i64 * 1000
    }

    /// Unix time in seconds. Where the server caches no clock, `time` is much cheaper than reading a fine one.
    pub fn now_seconds(self) -> i64 {
        // SAFETY: `self` proves the lock, under which the server updates its cached clock. C lets `time` take null.
        unsafe {
            raw::RedisModule_CachedMicroseconds
                .map_or_else(|| libc::time(std::ptr::null_mut()), |cached| cached() / 1_000_000)
        }
    }
}
