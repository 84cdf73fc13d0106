//! Gives a key a whole new value, which may be hundreds of megabytes, in one step.
//!
//! The value is made of the server's own strings beforehand, so that the step copies it once at most. It is written
//! through the key API: `DEL` and then `HSET`, as calls, would lose the key in a slot that is migrating.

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
    /// A String.
    String(Buffer),
    /// A Hash of one or more fields, each with its value.
    Hash(Vec<[Buffer; 2]>),
}

/// What is to become of a key.
pub struct Replacement {
    /// Its new value.
    pub value: NewValue,
    /// Its new TTL; none keeps the one that it has.
    pub ttl_seconds: Option<u64>,
}

impl Ctx {
    /// Replaces or creates the String or Hash `name`. Just before, `check` is told whether the key exists, or none if it
    /// has another type.
    ///
    /// # Safety
    /// The server must be able to take a write.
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
                    // Each string is freed once it is copied, so that the next copy finds memory that is mapped already.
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

    /// Refuses a value that this server, as it is configured, could not take or pass on.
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
