//! Replies. A handler returns one whole, so a failure half-way never leaves a client with part of one.

use redis_module::raw;

use super::{Ctx, c_line};
use crate::error::Result;

pub enum Reply {
    Int(i64),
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
            match self {
                Self::Int(number) => _ = api!(RedisModule_ReplyWithLongLong)(ctx, *number),
            }
        }
    }
}

impl Ctx {
    #[inline(always)]
    pub(super) fn reply(&self, outcome: Result<Reply>) {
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
