//! Replies. A handler returns one whole, so a failure half-way never leaves a client with part of one.

use std::ffi::c_long;

use redis_module::raw;

use super::api::{api, c_line};
use super::context::Ctx;
use crate::error::Result;

pub enum Reply {
    /// The client is blocked, and gets its reply when a scan ends.
    Later,
    Nil,
    Int(i64),
    /// A string that needs no allocation.
    Short([u8; 10]),
    Bytes(Vec<u8>),
    Array(Vec<Reply>),
    /// The server flattens it for RESP2.
    Map(Vec<(&'static str, Reply)>),
    /// A map that needs no allocation.
    Numbers(&'static [&'static str; 3], [u8; 3]),
}

impl From<bool> for Reply {
    fn from(yes: bool) -> Self {
        Self::Int(yes.into())
    }
}

impl From<u64> for Reply {
    fn from(count: u64) -> Self {
        Self::Int(count.try_into().unwrap_or(i64::MAX))
    }
}

impl Reply {
    /// # Safety
    /// `ctx` must be a live context with a client that awaits a reply.
    #[inline]
    unsafe fn send(&self, ctx: *mut raw::RedisModuleCtx) {
        // SAFETY: the caller vouches for the context, and the server copies what it is given.
        unsafe {
            let string = |bytes: &[u8]| {
                api!(RedisModule_ReplyWithStringBuffer)(ctx, bytes.as_ptr().cast(), bytes.len())
            };
            match self {
                Self::Later => {}
                Self::Nil => _ = api!(RedisModule_ReplyWithNull)(ctx),
                Self::Short(bytes) => _ = string(bytes),
                Self::Bytes(bytes) => _ = string(bytes),
                Self::Array(items) => {
                    api!(RedisModule_ReplyWithArray)(ctx, items.len() as c_long);
                    items.iter().for_each(|item| item.send(ctx));
                }
                Self::Map(fields) => {
                    api!(RedisModule_ReplyWithMap)(ctx, fields.len() as c_long);
                    for (name, value) in fields {
                        string(name.as_bytes());
                        value.send(ctx);
                    }
                }
                Self::Numbers(names, numbers) => {
                    api!(RedisModule_ReplyWithMap)(ctx, names.len() as c_long);
                    for (name, &number) in names.iter().zip(numbers) {
                        string(name.as_bytes());
                        api!(RedisModule_ReplyWithLongLong)(ctx, number.into());
                    }
                }
                Self::Int(number) => _ = api!(RedisModule_ReplyWithLongLong)(ctx, *number),
            }
        }
    }
}

impl Ctx {
    #[inline(always)]
    pub(super) fn reply(&self, outcome: &Result<Reply>) {
        // SAFETY: the context is live, and the error is a C string of one line.
        unsafe {
            match outcome {
                Ok(reply) => reply.send(self.raw),
                Err(error) => {
                    _ = api!(RedisModule_ReplyWithError)(self.raw, c_line(&error.to_string()).as_ptr())
                }
            }
        }
    }
}
