//! Which server this is, for the few differences that its API doesn't reveal.

use std::ffi::CStr;

use super::context::Ctx;

/// With its major, minor and patch version.
#[derive(Clone, Copy)]
pub(super) enum Product {
    Redis([u32; 3]),
    Valkey([u32; 3]),
}

impl Ctx {
    pub(super) fn product(&self) -> Product {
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
