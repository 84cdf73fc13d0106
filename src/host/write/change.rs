//! The changes that can be made to a key. Each is applied through the key API, and propagated as a native command.

use std::ffi::{CStr, c_int};
use std::ptr::{null, null_mut, without_provenance};

use bitvec::prelude::{BitSlice, Msb0};
use redis_module::raw;

use crate::host::ffi::api::{OK, api};
use crate::host::ffi::text::{Arg, Text};
use crate::host::keys::key::{Handle, Key, Kind, READ_AND_WRITE};

const SETBIT: &CStr = c"SETBIT";
const SETRANGE: &CStr = c"SETRANGE";
const INCR: &CStr = c"INCR";
pub const HSET: &CStr = c"HSET";
const HDEL: &CStr = c"HDEL";
const ZADD: &CStr = c"ZADD";
pub const PEXPIREAT: &CStr = c"PEXPIREAT";
pub const SET: &CStr = c"SET";
pub const UNLINK: &CStr = c"UNLINK";
/// Every native command that the module propagates to replicas and the AOF.
pub const PROPAGATED: [&CStr; 9] = [SETBIT, SETRANGE, PEXPIREAT, INCR, HSET, HDEL, ZADD, SET, UNLINK];

/// A change to one key, named for the native command that it equals.
pub enum Change<'c> {
    /// Sets or clears one bit of a String, growing or creating the value.
    SetBit {
        offset: u64,
        on: bool,
        /// The key's new expiry, in Unix milliseconds. `None` leaves its TTL as it is.
        expire_at: Option<i64>,
        /// If the value is missing or shorter than this many bytes, it is first grown to exactly that size. Growing it
        /// bit by bit would allocate up to twice as much.
        min_size: Option<u32>,
    },
    /// Overwrites part of a String, growing or creating the value.
    SetRange { at: usize, bytes: &'c [u8] },
    /// Adds one to a counter, which makes it `to`.
    Incr { to: u64 },
    /// Sets one or more fields of a Hash. Each pair is a field and its value.
    HSet(Vec<[Text; 2]>),
    /// Deletes one field of a Hash that has other fields too.
    HDel(Text),
    /// Raises the score of a Sorted Set's member, like `ZADD GT`. `old` is its present, lower score, if it has one.
    ZAdd { member: Arg<'c>, score: u64, old: Option<f64> },
}

impl Change<'_> {
    /// The type of key that the change is for.
    pub(super) fn kind(&self) -> Kind {
        match self {
            Self::SetBit { .. } | Self::SetRange { .. } | Self::Incr { .. } => Kind::String,
            Self::HSet(_) | Self::HDel(_) => Kind::Hash,
            Self::ZAdd { .. } => Kind::SortedSet,
        }
    }

    /// The native command that is propagated, and the class and name of that command's keyspace notification.
    pub(super) fn native(&self) -> (&'static CStr, c_int, &'static CStr) {
        match self {
            Self::SetBit { .. } => (SETBIT, raw::REDISMODULE_NOTIFY_STRING, c"setbit"),
            Self::SetRange { .. } => (SETRANGE, raw::REDISMODULE_NOTIFY_STRING, c"setrange"),
            Self::Incr { .. } => (INCR, raw::REDISMODULE_NOTIFY_STRING, c"incrby"),
            Self::HSet(_) => (HSET, raw::REDISMODULE_NOTIFY_HASH, c"hset"),
            Self::HDel(_) => (HDEL, raw::REDISMODULE_NOTIFY_HASH, c"hdel"),
            Self::ZAdd { .. } => (ZADD, raw::REDISMODULE_NOTIFY_ZSET, c"zadd"),
        }
    }

    pub(super) fn sets_expiry(&self) -> bool {
        matches!(self, Self::SetBit { expire_at: Some(_), .. })
    }
}

/// The length in bytes of the shortest String that has a bit at `offset`.
pub(super) fn size_for_bit(offset: u64) -> u64 {
    offset / 8 + 1
}

/// Whether incrementing the score `old` by the difference gives exactly `new`, despite rounding.
fn is_exact_step(old: f64, new: f64) -> bool {
    old + (new - old) == new
}

/// A change that is planned but not yet committed. It keeps its key open, but gives no access to the value.
pub struct Write<'c> {
    pub(super) key: Handle<'c>,
    pub(super) change: Change<'c>,
}

impl<'c> Key<'_, 'c> {
    /// Plans a change to this key, which can't be read afterwards. The key must be open for writing, and of the type
    /// that the change is for.
    pub fn plan(self, change: Change<'c>) -> Write<'c> {
        Write { key: self.handle, change }
    }
}

/// The keyspace notification for a write that has been applied.
pub struct Event<'c> {
    /// The name of the key that changed.
    pub name: Arg<'c>,
    /// The notification's class, such as `REDISMODULE_NOTIFY_STRING`.
    pub class: c_int,
    /// The event, such as `setbit`.
    pub event: &'static CStr,
    /// Whether an `expire` event follows.
    pub sets_expiry: bool,
}

impl<'c> Write<'c> {
    /// Whether applying the change may create the key, for which the server sends the `new` notification.
    pub(super) fn may_create_key(&self) -> bool {
        match self.change {
            // The member is then removed and added again. If it is the only one, that deletes and creates the key.
            Change::ZAdd { score, old: Some(old), .. } => !is_exact_step(old, score as f64),
            _ => self.key.len() == 0,
        }
    }

    /// Makes the change, propagates it and closes the key.
    ///
    /// # Safety
    /// The key must be open for writing and of the change's type, and no other handle on it may be open.
    pub(super) unsafe fn apply(self) -> Event<'c> {
        let Self { mut key, change } = self;
        let ((command, class, event), sets_expiry) = (change.native(), change.sets_expiry());
        let (ctx, name, command) = (key.ctx.raw, key.name.raw(), command.as_ptr());
        // Numbers are propagated as text, which costs the server one allocation in place of two. Don't cache a server
        // string for a common number: a script holds a reference to it for each write, and Redis 8.8 aborts at 8
        // million references.
        let mut buffer = itoa::Buffer::new();
        // SAFETY: by this function's contract, this is the only handle on the key, open for writing and of the right
        // type. The context and the strings are valid while their `Ctx` and `Arg` exist. Each letter of a format stands
        // for arguments: `s` a server string, `l` an i64, `c` a C string, `b` bytes and their length, and `v` an `argv`
        // and its length. A slice of `Text` is an `argv`.
        unsafe {
            let replicate = api!(RedisModule_Replicate);
            match change {
                Change::SetBit { offset, on, expire_at, min_size } => {
                    if let Some(size) = min_size.filter(|&size| key.len() < size as usize) {
                        key.grown_to(size as usize);
                        replicate(
                            ctx,
                            command,
                            c"slc".as_ptr(),
                            name,
                            i64::from(size) * 8 - 1,
                            c"0".as_ptr(),
                        );
                    }
                    let value = key.grown_to(size_for_bit(offset) as usize);
                    BitSlice::<u8, Msb0>::from_slice_mut(value).set(offset as usize, on);
                    let (digits, bit) = (buffer.format(offset), if on { c"1" } else { c"0" });
                    replicate(
                        ctx,
                        command,
                        c"sbc".as_ptr(),
                        name,
                        digits.as_ptr(),
                        digits.len(),
                        bit.as_ptr(),
                    );
                    if let Some(time) = expire_at {
                        key.expire_at(time);
                    }
                }
                Change::SetRange { at, bytes } => {
                    key.grown_to(at + bytes.len())[at..][..bytes.len()].copy_from_slice(bytes);
                    replicate(ctx, command, c"slb".as_ptr(), name, at as i64, bytes.as_ptr(), bytes.len());
                }
                Change::Incr { to } => {
                    let digits = buffer.format(to).as_bytes();
                    key.grown_to(digits.len()).copy_from_slice(digits);
                    replicate(ctx, command, c"s".as_ptr(), name);
                }
                Change::HSet(pairs) => {
                    pairs.iter().for_each(|[field, value]| key.set_field(field.arg(), value.arg()));
                    let args = pairs.as_flattened();
                    replicate(ctx, command, c"sv".as_ptr(), name, args.as_ptr(), args.len());
                }
                Change::HDel(field) => {
                    // This is `REDISMODULE_HASH_DELETE`: the address 1 in place of a value deletes the field.
                    let delete = without_provenance::<raw::RedisModuleString>(1);
                    api!(RedisModule_HashSet)(key.raw, 0, field.arg().raw(), delete, null::<()>());
                    replicate(ctx, command, c"ss".as_ptr(), name, field.arg().raw());
                }
                Change::ZAdd { member, score, old } => {
                    key.set_score(member, old, score as f64);
                    let digits = buffer.format(score);
                    replicate(
                        ctx,
                        command,
                        c"sbs".as_ptr(),
                        name,
                        digits.as_ptr(),
                        digits.len(),
                        member.raw(),
                    );
                }
            }
        }
        let name = key.name;
        key.close_changed();
        Event { name, class, event, sets_expiry }
    }
}

impl Handle<'_> {
    /// # Safety
    /// This must be the only handle on a Hash or a missing key, and open for writing.
    pub unsafe fn set_field(&mut self, field: Arg, value: Arg) {
        // SAFETY: by this function's contract, the key is a writable Hash or missing. Each `Arg` is a valid string, and
        // the list of fields ends in null.
        unsafe { api!(RedisModule_HashSet)(self.raw, 0, field.raw(), value.raw(), null::<()>()) };
    }

    /// Sets the score of `member`, whose present score is `old`.
    ///
    /// It avoids `ZsetAdd` for an existing member, because Redis 8.8 then miscounts the set's size in `INFO keysizes`.
    ///
    /// # Safety
    /// This must be the only handle on a Sorted Set or a missing key, and open for writing.
    unsafe fn set_score(&mut self, member: Arg, old: Option<f64>, score: f64) {
        let (key, member) = (self.raw, member.raw());
        // SAFETY: by this function's contract, the key is a writable Sorted Set or missing. `member` is a valid string,
        // and the flags may be null.
        unsafe {
            match (old, raw::RedisModule_GetAbsExpire) {
                (Some(old), _) if is_exact_step(old, score) => {
                    api!(RedisModule_ZsetIncrby)(key, score - old, member, null_mut(), &mut 0.0);
                }
                // No increment gives exactly this score, so remove the member and add it again. If it was the only
                // member, that deletes the key and its TTL, so restore the TTL.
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

    /// Sets the key's expiry, and propagates that.
    ///
    /// # Safety
    /// This must be the only handle on the key, as newer servers move a value to give it a TTL, and open for writing.
    pub unsafe fn expire_at(&mut self, time: i64) {
        // SAFETY: by this function's contract, this is the only handle on the key, and open for writing. In the format,
        // `s` is a server string and `l` an i64.
        unsafe {
            match raw::RedisModule_SetAbsExpire {
                Some(set) => set(self.raw, time),
                // Redis 7.0.0 to 7.0.4 don't export `SetAbsExpire`.
                None => api!(RedisModule_SetExpire)(self.raw, (time - self.ctx.lock().now_millis()).max(0)),
            };
            api!(RedisModule_Replicate)(
                self.ctx.raw,
                PEXPIREAT.as_ptr(),
                c"sl".as_ptr(),
                self.name.raw(),
                time,
            );
        }
    }

    /// Grows the String to at least `size` bytes, and returns it for writing in place. Unlike `StringSet`, this keeps
    /// the TTL.
    ///
    /// # Safety
    /// This must be the only handle on a String or a missing key, and open for writing.
    unsafe fn grown_to(&mut self, size: usize) -> &mut [u8] {
        let mut len = 0;
        // SAFETY: growing the String may move its bytes, but by this function's contract no other handle points to
        // them. The result borrows this handle, so nothing can move them again while it is used.
        unsafe {
            if self.len() < size {
                assert_eq!(api!(RedisModule_StringTruncate)(self.raw, size), OK, "the size was checked");
            }
            let start = api!(RedisModule_StringDMA)(self.raw, &mut len, READ_AND_WRITE);
            std::slice::from_raw_parts_mut(start.cast(), len)
        }
    }
}
