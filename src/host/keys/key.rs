//! Open keys, with their type checked and their value readable in place.

use std::ffi::{c_int, c_void};
use std::marker::PhantomData;

use redis_module::raw;

use crate::error::{Error, Quoted, Result, error};
use crate::host::ffi::api::{OK, api, has_quiet_lookups};
use crate::host::ffi::barrier::barrier_without_reply;
use crate::host::ffi::lock::ServerLock;
use crate::host::ffi::text::{Arg, Text};
use crate::host::server::context::Ctx;
use crate::host::server::options;

/// The type that a key must have, unless it is missing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    String,
    Hash,
    SortedSet,
}

impl Kind {
    /// The types of a key that may be a String or a Hash.
    pub(in crate::host) const STRING_OR_HASH: [Self; 2] = [Self::String, Self::Hash];

    /// The server's code for the type, and its name. Codes are compared as plain numbers, because newer servers have
    /// types that `redis-module` doesn't know.
    fn code_and_name(self) -> (isize, &'static str) {
        match self {
            Self::String => (raw::REDISMODULE_KEYTYPE_STRING, "String"),
            Self::Hash => (raw::REDISMODULE_KEYTYPE_HASH, "Hash"),
            Self::SortedSet => (raw::REDISMODULE_KEYTYPE_ZSET, "Sorted Set"),
        }
    }

    /// The `WRONGTYPE` error for the key `name`, which is not of this type.
    pub fn not_held_by(self, name: &[u8]) -> Error {
        error!(
            WRONGTYPE,
            "Operation against a key holding the wrong kind of value: {} is not a {}",
            Quoted(name),
            self.code_and_name().1
        )
    }
}

/// What a key is opened for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// A read that the client asked for.
    Read,
    /// A read that the client didn't ask for by name, such as that of a counter. It doesn't count as a hit or a miss in
    /// `INFO`, and sends no `keymiss` notification, except on a writable replica of Redis 7.0.
    Peek,
    /// A read that a commit may follow with a change. Just opening the key doesn't mark it as modified.
    Write,
}

pub const READ_AND_WRITE: c_int = (raw::REDISMODULE_READ | raw::REDISMODULE_WRITE) as c_int;

/// A `RedisModuleKey`, on a key that is missing or of the type `kind`. Dropping it closes the key.
pub struct Handle<'c> {
    /// The context that opened the key.
    pub ctx: &'c Ctx,
    /// Null for a missing key that was opened for reading.
    pub raw: *mut raw::RedisModuleKey,
    /// The key's name.
    pub name: Arg<'c>,
    /// The key's type, or the expected type if the key is missing.
    pub kind: Kind,
    /// What the key was opened for.
    pub mode: Mode,
}

impl Handle<'_> {
    /// The length of a String, or the number of entries in a Hash or a Sorted Set. 0 if the key is missing.
    pub fn len(&self) -> usize {
        // SAFETY: a `Handle` is open or null, and `ValueLength` returns 0 for null.
        unsafe { api!(RedisModule_ValueLength)(self.raw) }
    }

    /// Closes the key and marks it as modified, for `WATCH` and client-side caching. `SignalModifiedKey` would mark it
    /// too, but on Redis 8 it costs another look-up.
    pub fn close_changed(self) {
        options::while_closing_signals(self.ctx, || drop(self));
    }
}

impl Drop for Handle<'_> {
    fn drop(&mut self) {
        self.ctx.open_keys.set(self.ctx.open_keys.get().wrapping_sub(1));
        // SAFETY: `Ctx::open` made this handle, and nothing else closes it. The function accepts null.
        unsafe { api!(RedisModule_CloseKey)(self.raw) }
    }
}

/// A marker that keeps the borrow `'k` alive until it is dropped. Without a `Drop` impl, the compiler would end the
/// borrow at its last use, while the key is still open.
struct HeldBorrow<'k>(PhantomData<&'k ()>);

impl Drop for HeldBorrow<'_> {
    fn drop(&mut self) {}
}

/// An open key. A String's value is read in the server's own memory, without a copy.
///
/// A write may move or free that memory. So a key borrows the `Keyspace` for `'k`, and `commit` takes the keyspace by
/// value: a handler that commits while it holds a key doesn't compile. `'c` is the lifetime of the call and of the
/// key's name.
pub struct Key<'k, 'c> {
    pub(in crate::host) handle: Handle<'c>,
    exists: bool,
    value: &'k [u8],
    _keyspace: HeldBorrow<'k>,
}

impl Ctx {
    fn open_flags(&self, mode: Mode) -> c_int {
        const READ: c_int = raw::REDISMODULE_READ as c_int;
        const QUIET: c_int =
            (raw::REDISMODULE_OPEN_KEY_NOSTATS | raw::REDISMODULE_OPEN_KEY_NONOTIFY) as c_int;
        match mode {
            Mode::Read => READ,
            Mode::Peek if has_quiet_lookups() => READ | QUIET,
            // On Redis 7.0, only opening for writing avoids the statistics. But on a writable replica that would delete
            // an expired key, so open it for reading there.
            Mode::Peek if self.lock().is_replica() && !self.has_flag(raw::REDISMODULE_CTX_FLAGS_READONLY) => {
                READ
            }
            Mode::Peek | Mode::Write => READ_AND_WRITE,
        }
    }

    /// Opens a key that is missing or of `kind`.
    ///
    /// # Safety
    /// While the result lives, the module must not write the key, nor look it up again at a time when it could have
    /// expired.
    #[inline(always)]
    pub(in crate::host) unsafe fn open<'k, 'c>(
        &'c self,
        name: Arg<'c>,
        kind: Kind,
        mode: Mode,
    ) -> Result<Key<'k, 'c>> {
        // SAFETY: `open_either` has the same contract as this function.
        unsafe { self.open_either(name, [kind, kind], mode) }
    }

    /// Opens a key that is missing or of one of two types. A missing key is taken to be of the first, and a `WRONGTYPE`
    /// error names the first.
    ///
    /// # Safety
    /// As for [`Ctx::open`].
    #[inline(always)]
    pub(in crate::host) unsafe fn open_either<'k, 'c>(
        &'c self,
        name: Arg<'c>,
        [usual, other]: [Kind; 2],
        mode: Mode,
    ) -> Result<Key<'k, 'c>> {
        // SAFETY: a `Ctx` exists, so the context is valid and has a client. The name is a valid string.
        let raw = unsafe { api!(RedisModule_OpenKey)(self.raw, name.raw(), self.open_flags(mode)) };
        self.open_keys.set(self.open_keys.get().wrapping_add(1));
        // SAFETY: the handle has just been opened, or is null, which this function reads as empty.
        let found = unsafe { api!(RedisModule_KeyType)(raw) } as isize;
        let kind = if found == other.code_and_name().0 { other } else { usual };
        let handle = Handle { ctx: self, raw, name, kind, mode };
        let exists = found != raw::REDISMODULE_KEYTYPE_EMPTY;
        if exists && found != kind.code_and_name().0 {
            return Err(kind.not_held_by(name.bytes()));
        }
        let mut value = &[][..];
        if exists && kind == Kind::String {
            let mut len = 0;
            // SAFETY: the key is a String, as tested above. The first `StringDMA` on a short or numeric value replaces
            // it with a plain one, which would leave an earlier handle on the key dangling. Every handle does this as
            // it opens, so no earlier handle has the old value. The bytes then stay put until a write or an expiry, and
            // the caller rules out both.
            value = unsafe {
                let start = api!(RedisModule_StringDMA)(raw, &mut len, raw::REDISMODULE_READ as c_int);
                std::slice::from_raw_parts(start.cast(), len)
            };
        }
        Ok(Key { handle, exists, value, _keyspace: HeldBorrow(PhantomData) })
    }
}

impl<'c> Key<'_, 'c> {
    /// The proof of the lock under which the key is open.
    pub fn lock(&self) -> ServerLock<'c> {
        self.handle.ctx.lock()
    }

    /// The key's name.
    pub fn name(&self) -> &'c [u8] {
        self.handle.name.bytes()
    }

    /// The key's type, or the expected type if the key is missing.
    pub fn kind(&self) -> Kind {
        self.handle.kind
    }

    /// Whether the key has a value.
    pub fn exists(&self) -> bool {
        self.exists
    }

    /// A String's bytes, which are empty if the key is missing.
    pub fn bytes(&self) -> &[u8] {
        self.value
    }

    /// A String's bytes, or `None` if the key is missing.
    pub fn value(&self) -> Option<&[u8]> {
        self.exists.then_some(self.value)
    }

    /// When the key will expire, in Unix milliseconds.
    pub fn expiry(&self) -> Option<i64> {
        if !self.exists() {
            return None;
        }
        let if_any = |time: i64| (time >= 0).then_some(time);
        // SAFETY: the key exists, as tested above. On a missing key, Redis 8.8 would crash in these functions.
        unsafe {
            match raw::RedisModule_GetAbsExpire {
                Some(get) => if_any(get(self.handle.raw)),
                // Redis 7.0.0 to 7.0.4 don't export `GetAbsExpire`.
                None => if_any(api!(RedisModule_GetExpire)(self.handle.raw))
                    .map(|ttl| ttl + self.lock().now_millis()),
            }
        }
    }

    /// The number of fields in a Hash.
    pub fn field_count(&self) -> u64 {
        self.handle.len() as u64
    }

    /// A copy of the value of a Hash's field.
    pub fn field(&self, field: Arg) -> Option<Text> {
        let mut value = std::ptr::null_mut::<raw::RedisModuleString>();
        // SAFETY: the key exists, so the handle is not null, and the server checks its type. The list of fields ends in
        // null. The server hands over the value that it finds, as `Text::from_raw` needs.
        unsafe {
            if self.exists {
                let end = std::ptr::null::<()>();
                api!(RedisModule_HashGet)(self.handle.raw, 0, field.raw(), &raw mut value, end);
            }
            Text::from_raw(value)
        }
    }

    /// Whether a Hash has the field. Unlike [`Key::field`], this copies nothing.
    pub fn has_field(&self, field: Arg) -> bool {
        let mut found: c_int = 0;
        if self.exists {
            let (flags, end) = (raw::REDISMODULE_HASH_EXISTS as c_int, std::ptr::null::<()>());
            // SAFETY: the key exists, so the handle is not null, and the server checks its type. With that flag it
            // writes an int for each field, and the list ends in null.
            unsafe { api!(RedisModule_HashGet)(self.handle.raw, flags, field.raw(), &raw mut found, end) };
        }
        found != 0
    }

    /// Calls `visit` with the name of each field of a Hash. The order is arbitrary, and a field may come twice.
    pub fn each_field_name(&self, mut visit: &mut dyn FnMut(&[u8])) {
        unsafe extern "C" fn found(
            _: *mut raw::RedisModuleKey,
            field: *mut raw::RedisModuleString,
            _: *mut raw::RedisModuleString,
            visit: *mut c_void,
        ) {
            // SAFETY: the server passes back the pointer below, and keeps `field` until the return.
            let (visit, field) =
                unsafe { (&mut *visit.cast::<&mut dyn FnMut(&[u8])>(), Arg::from_raw(field)) };
            barrier_without_reply(|| visit(field.map_or(&[], Arg::bytes)));
        }
        // SAFETY: the server checks the handle, which may be null, and its type. `visit` outlives the loop, and the
        // cursor is freed after its last use.
        unsafe {
            let cursor = api!(RedisModule_ScanCursorCreate)();
            while api!(RedisModule_ScanKey)(self.handle.raw, cursor, Some(found), (&raw mut visit).cast())
                != 0
            {}
            api!(RedisModule_ScanCursorDestroy)(cursor);
        }
    }

    /// The score of a Sorted Set's member.
    pub fn score(&self, member: Arg) -> Option<f64> {
        let mut score = 0.0;
        // SAFETY: the key exists, so the handle is not null, and the server checks its type.
        let found = self.exists
            && unsafe { api!(RedisModule_ZsetScore)(self.handle.raw, member.raw(), &mut score) } == OK;
        found.then_some(score)
    }
}
