//! Calls to native commands.

use std::ffi::{CStr, c_int};
use std::marker::PhantomData;

use redis_module::raw;

use super::context::Ctx;
use crate::host::ffi::api::{api, errno, has_quiet_lookups};
use crate::host::ffi::text::{Arg, Text};

impl Ctx {
    /// `format` starts with any flags and ends in `v`. An `Err` holds the `errno` of a call that the server
    /// would not start. A command that writes is called only while no key is open.
    pub(in crate::host) fn call(
        &self,
        command: &CStr,
        format: &CStr,
        args: &[Arg],
    ) -> Result<CallReply<'_>, c_int> {
        // SAFETY: `Ctx` ensures a valid context with a client. Every format in this folder is a literal whose one
        // argument is `v`, which takes an `argv` and its length, and `Arg` ensures that the slice is one.
        let reply = unsafe {
            api!(RedisModule_Call)(self.raw, command.as_ptr(), format.as_ptr(), args.as_ptr(), args.len())
        };
        if reply.is_null() { Err(errno()) } else { Ok(CallReply(reply, PhantomData)) }
    }

    /// The reply as the server would send it; empty if the command was renamed away.
    pub(in crate::host) fn protocol_of(&self, command: &CStr, words: &[&[u8]]) -> Vec<u8> {
        let words: Vec<_> = words.iter().map(|word| Text::new(word)).collect();
        let args: Vec<_> = words.iter().map(Text::arg).collect();
        self.call(command, c"v", &args).map_or(Vec::new(), |reply| reply.protocol().to_vec())
    }

    /// Whether this node of a cluster would serve one call on all of `names`, as none may be at the other end
    /// of a migration. They must share a slot: after one call across slots, Valkey 9 refuses later ones too.
    pub(in crate::host) fn serves_all(&self, names: &[Arg]) -> bool {
        if has_quiet_lookups() {
            // A dry run that passes has no reply, or on Valkey 9.1 an empty one.
            return !self.call(c"EXISTS", c"Dv", names).is_ok_and(|reply| reply.protocol().starts_with(b"-"));
        }
        self.call(c"EXISTS", c"v", names).is_ok()
    }

    /// Asks for the last bit of `size` bytes of `name`, to see whether the server takes such a String. Unlike CONFIG,
    /// GETBIT is seldom renamed. It checks the offset first, and then the type.
    pub(in crate::host) fn get_last_bit(&self, name: Arg, size: u64) -> Option<CallReply<'_>> {
        let last_offset = Text::new((size.saturating_mul(8) - 1).to_string().as_bytes());
        self.call(c"GETBIT", c"v", &[name, last_offset.arg()]).ok()
    }
}

/// A field of one line of `CLIENT LIST`, such as `id=`; empty if there is none.
pub(in crate::host) fn client_field<'a>(line: &'a [u8], name: &[u8]) -> &'a [u8] {
    line.split(|&byte| byte == b' ').find_map(|field| field.strip_prefix(name)).unwrap_or_default()
}

/// The reply to a call, which the server frees when this is dropped.
pub(in crate::host) struct CallReply<'c>(*mut raw::RedisModuleCallReply, PhantomData<&'c Ctx>);

impl CallReply<'_> {
    pub(in crate::host) fn raw(&self) -> *mut raw::RedisModuleCallReply {
        self.0
    }

    /// The reply as the server would send it.
    pub(in crate::host) fn protocol(&self) -> &[u8] {
        let mut len = 0;
        // SAFETY: the reply owns the `len` bytes at `start`. Only `drop` frees it, and the result borrows `self`.
        unsafe {
            let start = api!(RedisModule_CallReplyProto)(self.0, &mut len);
            std::slice::from_raw_parts(start.cast(), len)
        }
    }
}

impl Drop for CallReply<'_> {
    fn drop(&mut self) {
        // SAFETY: `Ctx::call` got this reply from the server, and nothing else frees it.
        unsafe { api!(RedisModule_FreeCallReply)(self.0) }
    }
}
