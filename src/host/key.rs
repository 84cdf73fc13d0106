//! Open keys, with their type checked and their value readable in place.

use std::ffi::c_int;

use redis_module::raw;

use super::api::{OK, api, has_quiet_lookups};
use super::context::Ctx;
use super::lock::ServerLock;
use super::text::{Arg, Text};
use crate::error::{Quoted, Result, error};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    String,
    Hash,
    SortedSet,
}

impl Kind {
    /// The server's number for the type, and its name. Numbers are compared raw, as servers add new types.
    fn code_and_name(self) -> (isize, &'static str) {
        match self {
            Self::String => (raw::REDISMODULE_KEYTYPE_STRING, "String"),
            Self::Hash => (raw::REDISMODULE_KEYTYPE_HASH, "Hash"),
            Self::SortedSet => (raw::REDISMODULE_KEYTYPE_ZSET, "Sorted Set"),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Read,
    /// A read that the client didn't ask for, such as that of a counter. It is no hit or miss in `INFO`, and
    /// sends no `keymiss` notification.
    Peek,
    /// The key may be given to [`Ctx::commit`]. Until then nothing changes and WATCH is left alone, because
    /// the module turns off the server's implicit "modified" signal.
    Write,
}

pub(super) const READ_AND_WRITE: c_int = (raw::REDISMODULE_READ | raw::REDISMODULE_WRITE) as c_int;

pub struct Key<'c> {
    pub(super) ctx: &'c Ctx,
    /// Null for a missing key that was opened for reading.
    pub(super) raw: *mut raw::RedisModuleKey,
    pub(super) name: Arg<'c>,
    pub(super) mode: Mode,
    exists: bool,
    value: &'c [u8],
}

impl Ctx {
    #[inline(always)]
    fn open_flags(&self, mode: Mode) -> c_int {
        const READ: c_int = raw::REDISMODULE_READ as c_int;
        const QUIET: c_int =
            (raw::REDISMODULE_OPEN_KEY_NOSTATS | raw::REDISMODULE_OPEN_KEY_NONOTIFY) as c_int;
        match mode {
            Mode::Read => READ,
            Mode::Peek if has_quiet_lookups() => READ | QUIET,
            // On 7.0 only a write's look-up is quiet, but on a writable replica that deletes an expired key.
            Mode::Peek if self.lock().is_replica() && !self.has_flag(raw::REDISMODULE_CTX_FLAGS_READONLY) => {
                READ
            }
            Mode::Peek | Mode::Write => READ_AND_WRITE,
        }
    }

    /// Opens a key that is missing or of `kind`.
    #[inline(always)]
    pub fn open<'c>(&'c self, name: Arg<'c>, kind: Kind, mode: Mode) -> Result<Key<'c>> {
        // SAFETY: the context and the name are live.
        let raw = unsafe { api!(RedisModule_OpenKey)(self.raw, name.raw(), self.open_flags(mode)) };
        self.open_keys.set(self.open_keys.get() + 1);
        let mut key = Key { ctx: self, raw, name, mode, exists: false, value: &[] };
        // SAFETY: the handle is open or null, which reads as empty.
        let found = unsafe { api!(RedisModule_KeyType)(raw) } as isize;
        if found == raw::REDISMODULE_KEYTYPE_EMPTY {
            return Ok(key);
        }
        let (code, kind_name) = kind.code_and_name();
        if found != code {
            return Err(error!(
                WRONGTYPE,
                "Operation against a key holding the wrong kind of value: {} is not a {kind_name}",
                Quoted(name.bytes())
            ));
        }
        key.exists = true;
        if kind == Kind::String {
            let mut len = 0;
            // SAFETY: the first access replaces an embedded or integer value, which would leave another handle
            // on the same key dangling. Doing it here means no earlier handle holds such a value. The bytes
            // then stay put until a write, and `commit` checks that no other key is open.
            key.value = unsafe {
                let start = api!(RedisModule_StringDMA)(raw, &mut len, raw::REDISMODULE_READ as c_int);
                std::slice::from_raw_parts(start.cast(), len)
            };
        }
        Ok(key)
    }
}

impl Key<'_> {
    /// The proof of the lock under which the key is open.
    pub fn lock(&self) -> ServerLock<'_> {
        self.ctx.lock()
    }

    pub fn name(&self) -> &[u8] {
        self.name.bytes()
    }

    pub fn exists(&self) -> bool {
        self.exists
    }

    /// A String's bytes; none if the key is missing.
    pub fn bytes(&self) -> &[u8] {
        self.value
    }

    pub fn value(&self) -> Option<&[u8]> {
        self.exists.then_some(self.value)
    }

    /// The number of fields in a Hash.
    pub fn field_count(&self) -> u64 {
        // SAFETY: the handle is open or null, which reads as empty.
        unsafe { api!(RedisModule_ValueLength)(self.raw) as u64 }
    }

    /// The value of a Hash's field.
    pub fn field(&self, field: Arg) -> Option<Text> {
        let mut value = std::ptr::null_mut::<raw::RedisModuleString>();
        // SAFETY: the handle is open, the list ends in null, and a value that is found is ours to free.
        unsafe {
            if self.exists {
                api!(RedisModule_HashGet)(self.raw, 0, field.raw(), &raw mut value, std::ptr::null::<()>());
            }
            Text::from_raw(value)
        }
    }

    /// The score of a Sorted Set's member.
    #[inline]
    pub fn score(&self, member: Arg) -> Option<f64> {
        let mut score = 0.0;
        // SAFETY: the handle is open, and the member is live.
        let found =
            self.exists && unsafe { api!(RedisModule_ZsetScore)(self.raw, member.raw(), &mut score) } == OK;
        found.then_some(score)
    }

    /// Drops the view of a value that is about to move.
    pub(super) fn forget_value(&mut self) {
        self.value = &[];
    }
}

impl Drop for Key<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.ctx.open_keys.set(self.ctx.open_keys.get().wrapping_sub(1));
        // SAFETY: the handle is ours or null, and is closed once.
        unsafe { api!(RedisModule_CloseKey)(self.raw) }
    }
}
