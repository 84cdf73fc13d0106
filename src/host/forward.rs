//! Runs a native write for the caller.

use redis_module::raw;

use super::acl::Caller;
use super::api::{api, c_line};
use super::context::Ctx;
use super::reply::Reply;
use super::text::{Arg, Text};
use crate::error::{Error, Result, error};

impl Ctx {
    /// Runs and propagates a native write as if the caller had sent it. Its reply may hold only integers.
    pub fn forward(&self, command: &str, args: &[Arg]) -> Result<Reply> {
        assert_eq!(self.open_keys.get(), 0, "a key is still open");
        let name = Text::new(command.as_bytes());
        if !self.must_obey() && !Caller::of(self).may_run(self, &[&[name.arg()], args].concat()) {
            return Err(error!(NOPERM, "this user may not run {command} on this key"));
        }
        let reply = self
            .call(&c_line(command), c"!v", args)
            .map_err(|errno| error!("the server would not run {command} (errno {errno})"))?;
        match reply.protocol() {
            [b'-', line @ ..] => Err(Error::relayed(line.trim_ascii_end())),
            // SAFETY: the reply is live.
            _ => Ok(unsafe { integers(reply.raw()) }),
        }
    }
}

/// # Safety
/// `reply` must be live.
unsafe fn integers(reply: *mut raw::RedisModuleCallReply) -> Reply {
    // SAFETY: the caller vouches for the reply, which owns its elements.
    unsafe {
        match api!(RedisModule_CallReplyType)(reply) as isize {
            raw::REDISMODULE_REPLY_INTEGER => Reply::Int(api!(RedisModule_CallReplyInteger)(reply)),
            raw::REDISMODULE_REPLY_ARRAY => {
                let element = |at| integers(api!(RedisModule_CallReplyArrayElement)(reply, at));
                Reply::Array((0..api!(RedisModule_CallReplyLength)(reply)).map(element).collect())
            }
            _ => Reply::Nil,
        }
    }
}
