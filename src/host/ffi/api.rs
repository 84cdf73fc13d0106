//! The server's table of `RedisModule_*` functions, and helpers for C's status codes and strings.
//!
//! The table is a set of mutable statics. `Export_RedisModule_Init` fills it at the start of a load, before any other
//! code of the module runs. Nothing changes it afterwards: a second load, which is refused, writes the same values
//! again. Every read of the table relies on this, so the other `SAFETY` comments don't repeat it.

use std::ffi::{CStr, CString, c_int};

use redis_module::raw;

/// The API function `name`, which every supported server has.
macro_rules! api {
    ($name:ident) => {{ redis_module::raw::$name }.expect("the server lacks a module API function")};
}
pub(in crate::host) use api;

pub const OK: c_int = raw::REDISMODULE_OK as c_int;
pub const FAILED: c_int = raw::REDISMODULE_ERR as c_int;

/// Looks up a function that only some servers have, and that `redis-module` doesn't declare.
///
/// # Safety
/// `F` must be the function pointer type that the server declares for `name`. The caller must hold the server's lock.
pub unsafe fn optional_function<F: Copy>(name: &CStr) -> Option<F> {
    let mut function: Option<F> = None;
    // SAFETY: the server writes one pointer or nothing, and the caller ensures that this is an `F`.
    unsafe { api!(RedisModule_GetApi)(name.as_ptr(), (&raw mut function).cast()) };
    function
}

/// Whether a key can be opened, and a command be dry-run, without counting in the server's statistics. True from Redis
/// 7.2.
pub fn has_quiet_lookups() -> bool {
    // SAFETY: nothing changes the table after `on_load` has filled it.
    unsafe { raw::RedisModule_GetOpenKeyModesAll }.is_some()
}

/// Whether a module's commands can be put in ACL categories. True from Redis 7.2.
pub fn has_acl_categories() -> bool {
    // SAFETY: nothing changes the table after `on_load` has filled it.
    unsafe { raw::RedisModule_SetCommandACLCategories }.is_some()
}

/// The `errno` that the last API call set.
pub fn errno() -> c_int {
    std::io::Error::last_os_error().raw_os_error().unwrap_or(0)
}

/// Converts `text` to a C string of one line. NUL, CR and LF become spaces, as they would cut the string or break RESP.
pub fn c_line(text: &str) -> CString {
    CString::new(text.replace(['\0', '\r', '\n'], " ")).unwrap_or_default()
}
