//! The module's section of `INFO`.

use std::ffi::c_int;

use redis_module::raw;

use super::entry::{Module, quietly};
use super::{Ctx, c_line};

unsafe extern "C" fn info<M: Module>(raw: *mut raw::RedisModuleInfoCtx, _for_crash_report: c_int) {
    quietly(|| {
        // SAFETY: the context is live, and the server copies the strings. It drops fields that weren't asked for.
        unsafe {
            api!(RedisModule_InfoAddSection)(raw, c"".as_ptr());
            for (name, value) in M::info() {
                api!(RedisModule_InfoAddFieldCString)(raw, c_line(name).as_ptr(), c_line(&value).as_ptr());
            }
        }
    });
}

impl Ctx {
    pub(super) fn register_info<M: Module>(&self) {
        // SAFETY: the context is that of the load.
        unsafe { api!(RedisModule_RegisterInfoFunc)(self.raw, Some(info::<M>)) };
    }
}
