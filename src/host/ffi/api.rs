//! The server's table of functions, and C's ways of passing results and text.
//!
//! The table is a set of mutable statics. `Export_RedisModule_Init` fills it at the start of a load, before any other
//! code of the module runs, and nothing changes it afterwards: a refused second load only writes the same values again.
//! Every read of the table relies on that, so the `SAFETY` comments of this folder don't repeat it.

use std::ffi::{CStr, CString, c_int};

use redis_module::raw;

/// The API function `name`, which every supported server has.
macro_rules! api {
    ($name:ident) => {{ redis_module::raw::$name }.expect("the server lacks a module API function")};
}
pub(in crate::host) use api;

pub(in crate::host) const OK: c_int = raw::REDISMODULE_OK as c_int;
pub(in crate::host) const FAILED: c_int = raw::REDISMODULE_ERR as c_int;

/// A function that only some servers have, and that `redis-module` doesn't know.
///
/// # Safety
/// `F` must be the function pointer type that the server declares for `name`. The caller must hold the server's lock.
pub(in crate::host) unsafe fn optional_function<F: Copy>(name: &CStr) -> Option<F> {
    let mut function: Option<F> = None;
    // SAFETY: the server writes one pointer or nothing, and the caller ensures that this is an `F`.
    unsafe { api!(RedisModule_GetApi)(name.as_ptr(), (&raw mut function).cast()) };
    function
}

/// From 7.2 on, a key can be opened and a call be checked without a trace in the server's statistics.
pub(in crate::host) fn has_quiet_lookups() -> bool {
    // SAFETY: nothing changes the table after `on_load` has filled it.
    unsafe { raw::RedisModule_GetOpenKeyModesAll }.is_some()
}

/// From 7.2 on, a module's commands can be put in ACL categories.
pub(in crate::host) fn has_acl_categories() -> bool {
    // SAFETY: nothing changes the table after `on_load` has filled it.
    unsafe { raw::RedisModule_SetCommandACLCategories }.is_some()
}

/// The reason that the last API call gave for failing.
pub(in crate::host) fn errno() -> c_int {
    std::io::Error::last_os_error().raw_os_error().unwrap_or(0)
}

/// `text` as one line that C can hold. A NUL would cut it, and CR or LF would break the protocol.
pub(in crate::host) fn c_line(text: &str) -> CString {
    CString::new(text.replace(['\0', '\r', '\n'], " ")).unwrap_or_default()
}
