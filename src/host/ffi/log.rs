//! The server's log.

use std::ffi::CStr;

use redis_module::raw;

use super::api::{api, c_line};

/// Logs a warning without a context, so it works on any thread. The server can't add the module's name then, so this
/// does.
pub fn warn(line: &str) {
    // SAFETY: the context is null.
    unsafe { log(std::ptr::null_mut(), c"warning", &format!("sign: {line}")) };
}

/// # Safety
/// `ctx` must be null or the context of a callback that has not returned.
pub unsafe fn log(ctx: *mut raw::RedisModuleCtx, level: &CStr, line: &str) {
    // SAFETY: by this function's contract, the context is null or valid. The line is the argument of `%s`, so a `%` in
    // it is only text.
    unsafe { api!(RedisModule_Log)(ctx, level.as_ptr(), c"%s".as_ptr(), c_line(line).as_ptr()) }
}
