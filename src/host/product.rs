//! Which server this is, for the few differences that its API doesn't reveal.

use std::ffi::CStr;

use super::context::Ctx;

/// With its major version.
#[derive(Clone, Copy)]
pub(super) enum Product {
    Redis(u32),
    Valkey(u32),
}

impl Ctx {
    pub(super) fn product(&self) -> Product {
        let major = |field: &CStr| self.server_info(c"server", field)?.split('.').next()?.parse().ok();
        // Valkey gives a Redis version too. An unreadable one counts as the newest, which needs the most care.
        major(c"valkey_version")
            .map_or_else(|| Product::Redis(major(c"redis_version").unwrap_or(u32::MAX)), Product::Valkey)
    }
}
