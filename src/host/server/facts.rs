//! Facts about the server: its product and version, its role, and its clock.

use std::ffi::CStr;

use redis_module::raw;

use super::context::Ctx;
use crate::host::ffi::api::api;
use crate::host::ffi::lock::{Global, ServerLock};

static IN_CLUSTER: Global<bool> = Global::new(false);
static BLOCKING_MAY_HANG: Global<bool> = Global::new(false);

/// The server's product, with its major, minor and patch version. It is for the few differences that the API doesn't
/// reveal.
#[derive(Clone, Copy)]
pub enum Product {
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
        // Valkey reports a Redis version too, so look for its own first. A version that can't be parsed counts as the
        // newest, which gets the most cautious handling.
        version(c"valkey_version").map_or_else(
            || Product::Redis(version(c"redis_version").unwrap_or([u32::MAX; 3])),
            Product::Valkey,
        )
    }
}

pub fn note_kind_of_server(ctx: &Ctx) {
    // Valkey 9.0.0 to 9.1.1 can hang a blocked client: valkey-io/valkey#4531.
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

    /// Whether blocking a client may hang it forever. On Valkey 9.0 to 9.1.1 it does, if the client has pipelined many
    /// commands.
    pub fn blocking_may_hang(self) -> bool {
        *BLOCKING_MAY_HANG.get(self).borrow()
    }

    /// Whether the server is a replica.
    pub fn is_replica(self) -> bool {
        // SAFETY: `self` proves that the server's lock is held. The function accepts a null context, and then gives the
        // server's flags.
        let flags = unsafe { api!(RedisModule_GetContextFlags)(std::ptr::null_mut()) };
        flags as u32 & raw::REDISMODULE_CTX_FLAGS_SLAVE != 0
    }

    /// The Unix time in milliseconds. From Redis 7.2 this is the server's cached clock, which stands still during a
    /// transaction or a script.
    pub fn now_millis(self) -> i64 {
        // SAFETY: `self` proves that the server's lock is held, under which the server updates its cached clock.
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

    /// The Unix time in seconds. On Redis 7.0, which has no cached clock, this uses `time`, as that is much cheaper
    /// than a precise clock.
    pub fn now_seconds(self) -> i64 {
        // SAFETY: `self` proves that the server's lock is held, under which the server updates its cached clock. C lets
        // `time` take null.
        unsafe {
            raw::RedisModule_CachedMicroseconds
                .map_or_else(|| libc::time(std::ptr::null_mut()), |cached| cached() / 1_000_000)
        }
    }
}
