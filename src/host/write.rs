//! The one path by which data changes: check every write, then apply and propagate them as native commands.

use std::ffi::{CStr, c_int};
use std::ptr::null_mut;

use redis_module::raw;
use sign_core::bits;

use super::api::{OK, api, errno};
use super::context::Ctx;
use super::key::{Key, Mode, READ_AND_WRITE};
use super::lock::{Global, ServerLock};
use super::text::{Arg, Text};
use crate::error::{Quoted, Result, error};

/// The module API can't grow a String past this, whatever the server's settings.
const MAX_STRING_BYTES: u64 = 512 << 20;
/// The lowest `proto-max-bulk-len` that a server accepts.
const ALWAYS_ALLOWED_BYTES: u64 = 1 << 20;

const SETBIT: &CStr = c"SETBIT";
const PEXPIREAT: &CStr = c"PEXPIREAT";
const INCR: &CStr = c"INCR";
const HSET: &CStr = c"HSET";
const ZADD: &CStr = c"ZADD";
const SETRANGE: &CStr = c"SETRANGE";
const PROPAGATED: [&CStr; 6] = [SETBIT, SETRANGE, PEXPIREAT, INCR, HSET, ZADD];

/// Those of [`PROPAGATED`] that `rename-command` took away. Replicas would never get a write that needs one.
static RENAMED: Global<Vec<&CStr>> = Global::new(Vec::new());

/// A change to a key that was opened with [`Mode::Write`].
pub enum Write<'c> {
    /// Sets or clears a bit, growing or creating the value. `expire_at` is in Unix milliseconds.
    Bit {
        key: Key<'c>,
        offset: u64,
        on: bool,
        expire_at: Option<i64>,
        /// The size at which a missing value is created. One that grows would be over-allocated, up to double.
        whole_size: Option<u32>,
    },
    /// Overwrites part of a value, or creates one of exactly these bytes. It must stay within 1 MiB.
    Range {
        key: Key<'c>,
        at: usize,
        bytes: &'c [u8],
    },
    /// Raises a counter by one, to `value`.
    Increment {
        key: Key<'c>,
        value: i64,
    },
    Field {
        key: Key<'c>,
        field: Arg<'c>,
        value: Arg<'c>,
    },
    Score {
        key: Key<'c>,
        member: Arg<'c>,
        score: u64,
        /// The member's present score, if it has one.
        old: Option<f64>,
    },
}

/// What is left to announce once every key is closed.
struct Written<'c> {
    name: Arg<'c>,
    class: c_int,
    event: &'static CStr,
    expiry_set: bool,
}

impl<'c> Write<'c> {
    fn key(&self) -> &Key<'c> {
        match self {
            Self::Bit { key, .. }
            | Self::Range { key, .. }
            | Self::Increment { key, .. }
            | Self::Field { key, .. }
            | Self::Score { key, .. } => key,
        }
    }

    #[inline(always)]
    fn check(&self) -> Result<()> {
        assert!(self.key().mode == Mode::Write, "a written key must be open for writing");
        match self {
            Self::Increment { .. } => require(self.key().ctx.lock(), INCR),
            Self::Field { .. } => require(self.key().ctx.lock(), HSET),
            Self::Range { .. } => require(self.key().ctx.lock(), SETRANGE),
            Self::Score { .. } => require(self.key().ctx.lock(), ZADD),
            Self::Bit { key, offset, expire_at, .. } => {
                require(self.key().ctx.lock(), SETBIT)?;
                expire_at.map_or(Ok(()), |_| require(self.key().ctx.lock(), PEXPIREAT))?;
                let size = offset / 8 + 1;
                // Growth through the module API ignores `proto-max-bulk-len`.
                if size > ALWAYS_ALLOWED_BYTES.max(key.bytes().len() as u64)
                    && (size > MAX_STRING_BYTES || key.ctx.rejects_string(key.name, size) != Some(false))
                {
                    return Err(error!(
                        "offset {offset} would make {} longer than a String may be (512 MB, or \
                         proto-max-bulk-len if that is less); split the bitmap over several keys",
                        Quoted(key.name())
                    ));
                }
                Ok(())
            }
        }
    }

    #[inline(always)]
    fn apply(self) -> Written<'c> {
        let (ctx, name) = (self.key().ctx.raw, self.key().name);
        let written = |class, event, expiry_set| Written { name, class, event, expiry_set };
        // SAFETY: the context, handle and strings are live, and each format names the arguments that follow it.
        unsafe {
            let replicate = api!(RedisModule_Replicate);
            match self {
                Self::Bit { mut key, offset, on, expire_at, whole_size } => {
                    if let Some(size) = whole_size.filter(|_| !key.exists()) {
                        key.grown_to(size as usize);
                        replicate(
                            ctx,
                            SETBIT.as_ptr(),
                            c"slc".as_ptr(),
                            name.raw(),
                            i64::from(size) * 8 - 1,
                            c"0".as_ptr(),
                        );
                    }
                    bits::set(key.grown_to(offset as usize / 8 + 1), offset, on);
                    // Given as text, each argument costs the server one allocation instead of two.
                    let (mut buffer, bit) = (itoa::Buffer::new(), if on { c"1" } else { c"0" });
                    let digits = buffer.format(offset);
                    replicate(
                        ctx,
                        SETBIT.as_ptr(),
                        c"sbc".as_ptr(),
                        name.raw(),
                        digits.as_ptr(),
                        digits.len(),
                        bit.as_ptr(),
                    );
                    if let Some(time) = expire_at {
                        key.expire_at(time);
                        replicate(ctx, PEXPIREAT.as_ptr(), c"sl".as_ptr(), name.raw(), time);
                    }
                    written(raw::REDISMODULE_NOTIFY_STRING, c"setbit", expire_at.is_some())
                }
                Self::Range { mut key, at, bytes } => {
                    key.grown_to(at + bytes.len())[at..][..bytes.len()].copy_from_slice(bytes);
                    replicate(
                        ctx,
                        SETRANGE.as_ptr(),
                        c"slb".as_ptr(),
                        name.raw(),
                        at as i64,
                        bytes.as_ptr(),
                        bytes.len(),
                    );
                    written(raw::REDISMODULE_NOTIFY_STRING, c"setrange", false)
                }
                Self::Increment { mut key, value } => {
                    let mut buffer = itoa::Buffer::new();
                    let digits = buffer.format(value).as_bytes();
                    key.grown_to(digits.len()).copy_from_slice(digits);
                    replicate(ctx, INCR.as_ptr(), c"s".as_ptr(), name.raw());
                    written(raw::REDISMODULE_NOTIFY_STRING, c"incrby", false)
                }
                Self::Field { key, field, value } => {
                    api!(RedisModule_HashSet)(key.raw, 0, field.raw(), value.raw(), std::ptr::null::<()>());
                    replicate(ctx, HSET.as_ptr(), c"sss".as_ptr(), name.raw(), field.raw(), value.raw());
                    written(raw::REDISMODULE_NOTIFY_HASH, c"hset", false)
                }
                Self::Score { mut key, member, score, old } => {
                    key.set_score(member, old, score as f64);
                    let mut buffer = itoa::Buffer::new();
                    let digits = buffer.format(score);
                    replicate(
                        ctx,
                        ZADD.as_ptr(),
                        c"sbs".as_ptr(),
                        name.raw(),
                        digits.as_ptr(),
                        digits.len(),
                        member.raw(),
                    );
                    written(raw::REDISMODULE_NOTIFY_ZSET, c"zadd", false)
                }
            }
        }
    }
}

impl Key<'_> {
    /// `ZsetAdd` is only for a new member, because Redis 8.8 counts one more in `INFO keysizes` at each call.
    #[inline(always)]
    fn set_score(&mut self, member: Arg, old: Option<f64>, score: f64) {
        let (key, member) = (self.raw, member.raw());
        // SAFETY: the handle is open for writing on a Sorted Set or a missing key, and the member is live.
        unsafe {
            match (old, raw::RedisModule_GetAbsExpire) {
                (Some(old), _) if old + (score - old) == score => {
                    api!(RedisModule_ZsetIncrby)(key, score - old, member, null_mut(), &mut 0.0);
                }
                // No increment reaches the score exactly. Removing the only member also drops the key's TTL.
                (Some(_), Some(get_expiry)) => {
                    let expire_at = get_expiry(key);
                    api!(RedisModule_ZsetRem)(key, member, null_mut());
                    api!(RedisModule_ZsetAdd)(key, score, member, null_mut());
                    api!(RedisModule_SetAbsExpire)(key, expire_at);
                }
                _ => _ = api!(RedisModule_ZsetAdd)(key, score, member, null_mut()),
            }
        }
    }

    fn expire_at(&mut self, time: i64) {
        // SAFETY: the handle is open for writing, and the pointer is written only while loading.
        unsafe {
            match raw::RedisModule_SetAbsExpire {
                Some(set) => set(self.raw, time),
                // Redis 7.0.0 to 7.0.4 don't export it.
                None => api!(RedisModule_SetExpire)(self.raw, (time - self.ctx.lock().now_millis()).max(0)),
            }
        };
    }

    /// The value, at least `size` bytes long, for writing in place. Unlike setting it anew, that keeps its TTL.
    #[inline(always)]
    fn grown_to(&mut self, size: usize) -> &mut [u8] {
        let mut len = 0;
        // SAFETY: the handle is open for writing on a String, and no other handle on it is open.
        unsafe {
            self.forget_value();
            if api!(RedisModule_ValueLength)(self.raw) < size {
                assert_eq!(api!(RedisModule_StringTruncate)(self.raw, size), OK, "the size was checked");
            }
            let start = api!(RedisModule_StringDMA)(self.raw, &mut len, READ_AND_WRITE);
            std::slice::from_raw_parts_mut(start.cast(), len)
        }
    }
}

#[inline(always)]
fn require(lock: ServerLock, command: &CStr) -> Result<()> {
    if RENAMED.get(lock).borrow().contains(&command) {
        return Err(error!(
            "this write reaches replicas and the AOF as {command:?}, which rename-command has taken away; restore it"
        ));
    }
    Ok(())
}

impl Ctx {
    /// Applies all of `writes`, which are to different keys, or none. No other key may be open.
    #[inline(always)]
    pub fn commit<const N: usize>(&self, writes: [Option<Write>; N]) -> Result<()> {
        assert_eq!(self.open_keys.get(), writes.iter().flatten().count(), "a key is still open for reading");
        writes.iter().flatten().try_for_each(Write::check)?;
        // Another module may change keys when it hears of an event, so every key is closed before the first.
        for Written { name, class, event, expiry_set } in
            writes.map(|write| write.map(Write::apply)).into_iter().flatten()
        {
            // SAFETY: the context and the name are live.
            unsafe {
                let notify = api!(RedisModule_NotifyKeyspaceEvent);
                api!(RedisModule_SignalModifiedKey)(self.raw, name.raw());
                notify(self.raw, class, event.as_ptr(), name.raw());
                if expiry_set {
                    notify(self.raw, raw::REDISMODULE_NOTIFY_GENERIC, c"expire".as_ptr(), name.raw());
                }
            }
        }
        Ok(())
    }

    pub(super) fn note_renamed_commands(&self) {
        let is_unknown = |command: &&CStr| {
            let name = Text::new(command.to_bytes());
            // SAFETY: `argv` is one live string. Each command needs more, so the call fails and allocates nothing.
            unsafe { api!(RedisModule_GetCommandKeys)(self.raw, &mut name.arg().raw(), 1, &mut 0) };
            errno() == libc::ENOENT
        };
        *RENAMED.get(self.lock()).borrow_mut() = PROPAGATED.into_iter().filter(is_unknown).collect();
    }
}
