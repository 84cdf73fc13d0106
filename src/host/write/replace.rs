//! Gives a key a whole new value, which may be hundreds of megabytes, in one step.
//!
//! The value is built from server strings beforehand, so this step copies it at most once. It is written through the
//! key API. Calling `DEL` and then `HSET` would lose the key if its slot is migrating, as the `HSET` would be
//! redirected.

use redis_module::raw;

use super::change::{Event, HSET, PEXPIREAT, SET, UNLINK};
use super::commit::ALWAYS_ALLOWED_BYTES;
use crate::error::Result;
use crate::host::ffi::api::api;
use crate::host::ffi::text::{Arg, Buffer};
use crate::host::keys::key::{Kind, Mode};
use crate::host::server::context::Ctx;

/// A value that is ready to be stored.
pub enum NewValue {
    String(Buffer),
    /// One or more fields of a Hash, each with its value.
    Hash(Vec<[Buffer; 2]>),
}

/// The new state of a key.
pub struct Replacement {
    pub value: NewValue,
    /// The new TTL. With `None` the key keeps the TTL that it has.
    pub ttl_seconds: Option<u64>,
}

impl Ctx {
    /// Replaces or creates the String or Hash `name`.
    ///
    /// `check` may stop this just before the write. It gets whether the key exists, or `None` if the key has some other
    /// type.
    ///
    /// # Safety
    /// The server must accept writes at this moment: it must be a primary, and writes must not be paused.
    pub(in crate::host) unsafe fn replace(
        &self,
        name: Arg,
        Replacement { value, ttl_seconds }: Replacement,
        check: impl Fn(Option<bool>) -> Result<()>,
    ) -> Result<()> {
        assert_eq!(self.open_keys.get(), 0, "a write that was not committed still holds its key");
        self.check_new_value(name, &value)?;
        // SAFETY: the key is never read, and is closed before anything looks it up again.
        let key = unsafe { self.open_either(name, Kind::STRING_OR_HASH, Mode::Write) };
        check(key.as_ref().ok().map(|key| key.exists()))?;
        let (existed, old_expiry, mut key) = key.map(|key| (key.exists(), key.expiry(), key.handle))?;
        let expire_at = ttl_seconds.map(|seconds| self.lock().expiry_after(seconds)).or(old_expiry);

        // SAFETY: the assertion ensures that this is the only handle, and it is open for writing. In each format `s` is a
        // server string, and `v` an `argv` and its length, which a slice of `Buffer` is.
        // `check_new_value` ensures that a Hash has a field.
        let (class, event) = unsafe {
            let replicate = api!(RedisModule_Replicate);
            let event = match value {
                NewValue::String(Buffer(bytes)) => {
                    api!(RedisModule_StringSet)(key.raw, bytes.arg().raw());
                    replicate(self.raw, SET.as_ptr(), c"ss".as_ptr(), name.raw(), bytes.arg().raw());
                    (raw::REDISMODULE_NOTIFY_STRING, c"set")
                }
                NewValue::Hash(fields) => {
                    if existed {
                        api!(RedisModule_UnlinkKey)(key.raw);
                        replicate(self.raw, UNLINK.as_ptr(), c"s".as_ptr(), name.raw());
                    }
                    let args = fields.as_flattened();
                    replicate(self.raw, HSET.as_ptr(), c"sv".as_ptr(), name.raw(), args.as_ptr(), args.len());
                    // Free each string as soon as the Hash has copied it. The next copy then reuses its memory, and
                    // takes no page faults.
                    fields.into_iter().for_each(|[field, value]| key.set_field(field.0.arg(), value.0.arg()));
                    (raw::REDISMODULE_NOTIFY_HASH, c"hset")
                }
            };
            if let Some(time) = expire_at {
                key.expire_at(time);
            }
            event
        };
        key.close_changed();

        if existed && class == raw::REDISMODULE_NOTIFY_HASH {
            self.notify(&Event {
                name,
                class: raw::REDISMODULE_NOTIFY_GENERIC,
                event: c"del",
                sets_expiry: false,
            });
        }
        self.notify(&Event { name, class, event, sets_expiry: expire_at.is_some() });
        Ok(())
    }

    /// Refuses a value that this server's configuration would not let it store or propagate.
    fn check_new_value(&self, name: Arg, value: &NewValue) -> Result<()> {
        let (commands, strings) = match value {
            NewValue::String(bytes) => (&[SET, PEXPIREAT][..], std::slice::from_ref(bytes)),
            NewValue::Hash(fields) => (&[UNLINK, HSET, PEXPIREAT][..], fields.as_flattened()),
        };
        assert!(!strings.is_empty(), "replicas would refuse an HSET of no field");
        commands.iter().try_for_each(|command| self.require_command(command))?;
        let size = strings.iter().map(|string| string.0.as_ref().len() as u64).sum();
        if size <= ALWAYS_ALLOWED_BYTES {
            return Ok(());
        }
        if matches!(value, NewValue::String(_)) {
            self.require_string_size(name, size, "the result")?;
        }
        const MOST_FRAMING_OF_A_STRING: u64 = 14;
        self.reserve_room_for_replicas(name, size + MOST_FRAMING_OF_A_STRING * strings.len() as u64)
    }
}
