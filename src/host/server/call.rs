//! Calls to native commands, through `RedisModule_Call`.

use std::ffi::{CStr, c_int};
use std::marker::PhantomData;

use redis_module::raw;

use super::context::Ctx;
use crate::error::Error;
use crate::host::ffi::api::{api, errno, has_quiet_lookups};
use crate::host::ffi::text::{Arg, Text};

/// How the server is to run a call.
#[derive(Clone, Copy)]
pub enum CallMode {
    /// Without ACL checks, and without propagation.
    Plain,
    /// With the ACL checks of the client's user.
    AsUser,
    /// The server only checks whether it would run the command. Needs Redis 7.2.
    DryRun,
    /// The command is propagated to replicas and the AOF.
    Propagated,
    /// With the checks that a script's write gets, such as `min-replicas-to-write`. A refusal is an error reply.
    LikeScript,
}

impl CallMode {
    /// The format for `RedisModule_Call`. The letters before `v` are flags, which take no argument.
    fn format(self) -> &'static CStr {
        match self {
            Self::Plain => c"v",
            Self::AsUser => c"Cv",
            Self::DryRun => c"Dv",
            Self::Propagated => c"!v",
            Self::LikeScript => c"SEv",
        }
    }
}

impl Ctx {
    /// Runs a native command. If the server won't start it, the error is the `errno` that says why.
    ///
    /// # Safety
    /// If the command can change a key, no key may be open: the change could free the bytes that a `Key` points to.
    pub(in crate::host) unsafe fn call(
        &self,
        command: &CStr,
        mode: CallMode,
        args: &[Arg],
    ) -> Result<CallReply<'_>, c_int> {
        let (command, format) = (command.as_ptr(), mode.format().as_ptr());
        // SAFETY: a `Ctx` exists, so the context is valid and has a client. The only argument in each mode's format is
        // `v`, which takes an `argv` and its length, and a slice of `Arg` is an `argv`.
        let reply = unsafe { api!(RedisModule_Call)(self.raw, command, format, args.as_ptr(), args.len()) };
        if reply.is_null() { Err(errno()) } else { Ok(CallReply(reply, PhantomData)) }
    }

    /// Runs an administrative command, and returns its reply in RESP. The result is empty if `rename-command` has
    /// disabled the command.
    pub(in crate::host) fn admin(&self, command: Admin) -> Vec<u8> {
        let (name, args): (_, &[&[u8]]) = match command {
            Admin::AclList => (c"ACL", &[b"LIST"]),
            Admin::ClientList => (c"CLIENT", &[b"LIST"]),
            Admin::ReplicaList => (c"CLIENT", &[b"LIST", b"TYPE", b"replica"]),
            Admin::KillClient(id) => (c"CLIENT", &[b"KILL", b"ID", id]),
            Admin::ConfigGet(setting) => (c"CONFIG", &[b"GET", setting]),
            Admin::KeySlot(key) => (c"CLUSTER", &[b"KEYSLOT", key]),
        };
        let texts: Vec<_> = args.iter().map(|arg| Text::new(arg)).collect();
        let args: Vec<_> = texts.iter().map(Text::arg).collect();
        // SAFETY: none of these commands changes a key.
        unsafe { self.call(name, CallMode::Plain, &args) }.map_or(Vec::new(), |reply| reply.resp().to_vec())
    }

    /// Whether this cluster node would serve one command on all of `names`. It would not while their slot is migrating
    /// and some of them may be on the other node.
    ///
    /// The names must share a slot: after one call across slots, Valkey 9 refuses later calls too.
    pub(in crate::host) fn serves_all(&self, names: &[Arg]) -> bool {
        // SAFETY: `EXISTS` changes no key.
        let exists = |mode| unsafe { self.call(c"EXISTS", mode, names) };
        if has_quiet_lookups() {
            // A dry run that passes has no reply, or on Valkey 9.1 an empty one.
            return !exists(CallMode::DryRun).is_ok_and(|reply| reply.error().is_some());
        }
        exists(CallMode::Plain).is_ok()
    }

    /// Asks the server whether the key `name` could be a String of `size` bytes. Returns `None` if `GETBIT` is disabled.
    ///
    /// The question is a `GETBIT` of the last bit, since `CONFIG` is far more often disabled.
    pub(in crate::host) fn probe_string(&self, name: Arg, size: u64) -> Option<StringProbe> {
        let last_offset = Text::new((size.saturating_mul(8) - 1).to_string().as_bytes());
        // SAFETY: `GETBIT` changes no key.
        let reply = unsafe { self.call(c"GETBIT", CallMode::Plain, &[name, last_offset.arg()]) }.ok()?;
        // The server checks the offset before the key's type.
        Some(match reply.error() {
            None => StringProbe::Fits,
            Some(error) if error.code() == "ERR" => StringProbe::TooLong,
            Some(_) => StringProbe::WrongType,
        })
    }
}

/// The administrative commands that the module runs, for facts and actions that the module API doesn't offer.
#[derive(Clone, Copy)]
pub enum Admin<'a> {
    AclList,
    ClientList,
    ReplicaList,
    KillClient(&'a [u8]),
    ConfigGet(&'a [u8]),
    KeySlot(&'a [u8]),
}

/// The result of [`Ctx::probe_string`].
#[derive(PartialEq, Eq)]
pub enum StringProbe {
    Fits,
    /// The size is over `proto-max-bulk-len`.
    TooLong,
    WrongType,
}

/// The value of a field, such as `id=`, in one line of `CLIENT LIST`. It is empty if the line has no such field.
pub fn client_field<'a>(line: &'a [u8], name: &[u8]) -> &'a [u8] {
    line.split(|&byte| byte == b' ').find_map(|field| field.strip_prefix(name)).unwrap_or_default()
}

/// The reply to a native command. Dropping it frees the server's copy.
pub struct CallReply<'c>(*mut raw::RedisModuleCallReply, PhantomData<&'c Ctx>);

impl CallReply<'_> {
    pub fn raw(&self) -> *mut raw::RedisModuleCallReply {
        self.0
    }

    /// The reply as the server would send it to a client.
    pub fn resp(&self) -> &[u8] {
        let mut len = 0;
        // SAFETY: the reply owns the `len` bytes at `start`. Only `drop` frees it, and the result borrows `self`.
        unsafe {
            let start = api!(RedisModule_CallReplyProto)(self.0, &mut len);
            std::slice::from_raw_parts(start.cast(), len)
        }
    }

    /// The error, if this is an error reply.
    pub fn error(&self) -> Option<Error> {
        self.resp().strip_prefix(b"-").map(|line| Error::relayed(line.trim_ascii_end()))
    }
}

impl Drop for CallReply<'_> {
    fn drop(&mut self) {
        // SAFETY: `Ctx::call` got this reply from the server, and nothing else frees it.
        unsafe { api!(RedisModule_FreeCallReply)(self.0) }
    }
}
