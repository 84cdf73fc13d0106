//! The module's section of `INFO`.

use std::ffi::c_int;

use redis_module::raw;

use crate::host::ffi::api::{api, c_line};
use crate::host::ffi::barrier::barrier_without_reply;
use crate::host::ffi::lock::ServerLock;
use crate::host::server::context::Ctx;

/// What a module shows in `INFO`.
pub trait Info {
    /// The name and value of each field. The server prefixes each name with the module's.
    fn info(lock: ServerLock) -> Vec<(&'static str, String)>;
}

unsafe extern "C" fn info<I: Info>(raw: *mut raw::RedisModuleInfoCtx, for_crash_report: c_int) {
    // A crash report is written by whichever thread crashed, without the server's lock.
    if for_crash_report != 0 {
        return;
    }
    // SAFETY: every other caller is the `INFO` command or its like in the module API, which run under the lock.
    let lock = unsafe { ServerLock::assume_held() };
    barrier_without_reply(|| {
        let fields = I::info(lock);
        // SAFETY: the server keeps the context until the return. It copies the strings, and drops the fields that
        // weren't asked for.
        unsafe {
            api!(RedisModule_InfoAddSection)(raw, c"".as_ptr());
            for (name, value) in fields {
                api!(RedisModule_InfoAddFieldCString)(raw, c_line(name).as_ptr(), c_line(&value).as_ptr());
            }
        }
    });
}

impl Ctx {
    pub(in crate::host) fn register_info<I: Info>(&self) {
        // SAFETY: a `Ctx` exists, so the context is valid and the server's lock is held. The server forgets the
        // function at an unload.
        unsafe { api!(RedisModule_RegisterInfoFunc)(self.raw, Some(info::<I>)) };
    }
}
