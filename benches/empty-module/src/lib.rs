//! `EMPTY.CALL key [word ...]` reads no argument, opens no key and replies 0. No module's command can cost less.
#![allow(unsafe_code)]

use std::ffi::c_int;

use redis_module::raw::{self, RedisModuleCtx, RedisModuleString};

unsafe extern "C" fn call(ctx: *mut RedisModuleCtx, _: *mut *mut RedisModuleString, _: c_int) -> c_int {
    // SAFETY: only the server calls this, with the context of a call, and after the load has filled the table.
    unsafe { raw::RedisModule_ReplyWithLongLong.unwrap()(ctx, 0) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RedisModule_OnLoad(ctx: *mut RedisModuleCtx, _: *mut (), _: c_int) -> c_int {
    let (name, flags) = (c"empty.call".as_ptr(), c"readonly".as_ptr());
    // SAFETY: only the server calls this, with the context of the load. The first call fills the table.
    unsafe {
        raw::Export_RedisModule_Init(ctx, c"empty".as_ptr(), 1, raw::REDISMODULE_APIVER_1 as c_int);
        raw::RedisModule_CreateCommand.unwrap()(ctx, name, Some(call), flags, 1, 1, 1)
    }
}
