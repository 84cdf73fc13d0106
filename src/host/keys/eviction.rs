//! Whether `maxmemory` may evict a key.

use redis_module::raw;

use super::key::Key;
use crate::host::ffi::lock::{Global, ServerLock};
use crate::host::server::context::Ctx;

/// Caches whether `maxmemory-policy` is one of `allkeys-*`. Only `INFO` reveals that, and it is slow.
static POLICY_EVICTS_ANY_KEY: Global<Option<bool>> = Global::new(None);

/// Clears the cached policy. Call this at the load, and whenever the server's configuration changes.
pub fn forget_policy(lock: ServerLock) {
    POLICY_EVICTS_ANY_KEY.get(lock).take();
}

impl Ctx {
    /// Whether `maxmemory-policy` evicts keys without a TTL too.
    pub fn policy_evicts_any_key(&self) -> bool {
        let known = *POLICY_EVICTS_ANY_KEY.get(self.lock()).borrow();
        known.unwrap_or_else(|| {
            let policy = self.server_info(c"memory", c"maxmemory_policy");
            let evicts_any_key = policy.is_some_and(|policy| policy.starts_with("allkeys-"));
            POLICY_EVICTS_ANY_KEY.get(self.lock()).replace(Some(evicts_any_key));
            evicts_any_key
        })
    }
}

impl Key<'_, '_> {
    /// Whether the server would be free to evict the key once memory is full.
    pub fn may_be_evicted(&self) -> bool {
        let ctx = self.handle.ctx;
        (ctx.policy_evicts_any_key() || self.expiry().is_some())
            && ctx.has_flag(raw::REDISMODULE_CTX_FLAGS_EVICT)
    }
}
