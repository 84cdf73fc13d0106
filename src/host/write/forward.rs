//! Runs a native write command with the arguments of the current call.

use redis_module::raw;

use crate::error::{Result, error};
use crate::host::ffi::api::{api, c_line};
use crate::host::ffi::text::Text;
use crate::host::keys::keyspace::Keyspace;
use crate::host::server::acl::Refused;
use crate::host::server::call::CallMode;
use crate::host::server::reply::Reply;

/// The commands that can be forwarded. Each has one key, as its first argument, and replies with integers or nils.
const STRING_WRITES: [&str; 3] = ["SETBIT", "BITFIELD", "SETRANGE"];

impl Keyspace<'_> {
    /// Runs and propagates `command`, one of [`STRING_WRITES`], with this call's arguments, as if the client had sent
    /// it.
    pub fn forward(self, command: &str) -> Result<Reply> {
        self.assert_may_write();
        assert!(STRING_WRITES.contains(&command), "the ACL check relies on the position of the key");
        let (ctx, args) = (self.ctx, &self.args[1..]);
        assert_eq!(ctx.open_keys.get(), 0, "a write that was not committed still holds its key");
        assert!(!args.is_empty(), "the server's ACL check aborts on a native write without a key");
        let name = Text::new(command.as_bytes());
        if !ctx.must_obey() && !self.caller().may_run(ctx, &[&[name.arg()], args].concat()) {
            self.caller().log_refusal(ctx, Refused::Command, name.arg());
            return Err(error!(NOPERM, "this user may not run {command} on this key"));
        }
        // SAFETY: the assertion above ensures that no key is open.
        let reply = unsafe { ctx.call(&c_line(command), CallMode::Propagated, args) }
            .map_err(|errno| error!("the server would not run {command} (errno {errno})"))?;
        // SAFETY: `reply` frees the pointer only when it is dropped, after this.
        reply.error().map_or_else(|| Ok(unsafe { integers(reply.raw()) }), Err)
    }
}

/// Converts a native command's reply that consists of integers, nils and arrays of them.
///
/// # Safety
/// `reply` must be a call's reply, or an element of one, that has not been freed.
unsafe fn integers(reply: *mut raw::RedisModuleCallReply) -> Reply {
    // SAFETY: by this function's contract, `reply` is valid. It owns its elements, and each index is below its length.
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
