//! How a command changes data: it checks every planned write, applies them all, and then sends their notifications.

use std::ffi::CStr;
use std::fmt::Display;

use redis_module::raw;

use super::change::{Change, Event, PEXPIREAT, PROPAGATED, Write, size_for_bit};
use crate::error::{Quoted, Result, error};
use crate::host::ffi::api::{api, errno};
use crate::host::ffi::lock::Global;
use crate::host::ffi::text::{Arg, Text};
use crate::host::keys::key::{Kind, Mode};
use crate::host::keys::keyspace::Keyspace;
use crate::host::server::call::StringProbe;
use crate::host::server::context::Ctx;

/// The module API can't grow a String past this, whatever the server's settings.
const MAX_STRING_BYTES: u64 = 512 << 20;
/// The lowest `proto-max-bulk-len` that a server accepts.
pub const ALWAYS_ALLOWED_BYTES: u64 = 1 << 20;

/// The commands of [`PROPAGATED`] that `rename-command` has disabled. A write that needs one would never reach the
/// replicas.
static RENAMED: Global<Vec<&CStr>> = Global::new(Vec::new());

impl<'c> Keyspace<'c> {
    /// Applies all of `writes`, or none. Only another module can cause a part to fail; see
    /// [`Self::commit_one_key_at_a_time`].
    ///
    /// # Panics
    /// Panics, before anything has changed, if the command is registered as a read, if a key is not open for writing or
    /// has the wrong type for its change, or if a planned write is not among `writes`.
    pub fn commit<const N: usize>(self, writes: [Option<Write<'c>>; N]) -> Result<()> {
        self.assert_may_write();
        let count = writes.iter().flatten().count();
        assert_eq!(self.ctx.open_keys.get(), count, "a key is open that is not among the writes");
        if count > 1 {
            require_distinct(writes.each_ref().map(|write| write.as_ref().map(|write| write.key.name)))?;
        }
        for write in writes.iter().flatten() {
            assert_fits(&write.change, write.key.kind, write.key.mode, || write.key.len());
            write.check_with_server()?;
        }
        if count > 1 && writes.iter().flatten().any(Write::may_create_key) {
            return self.commit_one_key_at_a_time(writes);
        }
        // SAFETY: `assert_fits` checked that each key is open for writing and has its change's type. No other key is
        // open, as the count shows, and `require_distinct` checked that none is open twice.
        let events = writes.map(|write| write.map(|write| unsafe { write.apply() }));
        // Another module may change keys from inside a notification, so these are sent only after every key is closed.
        events.iter().flatten().for_each(|event| self.ctx.notify(event));
        Ok(())
    }

    /// Closes every key of `writes`, and opens each again just for its own change.
    ///
    /// The server sends the `new` notification itself, while it creates a key. Another module may write any key from
    /// inside it, and a handle that was open on that key would then point to freed memory. If that module gives one of
    /// the keys another type, that key's write is skipped and the command fails with `WRONGTYPE`.
    fn commit_one_key_at_a_time<const N: usize>(self, writes: [Option<Write<'c>>; N]) -> Result<()> {
        let changes = writes.map(|write| write.map(|Write { key, change }| (key.name, change)));
        let apply = |(name, mut change): (_, Change<'c>)| {
            // SAFETY: the key is not read after `plan`, and nothing looks it up before `apply` closes it.
            let key = unsafe { self.ctx.open(name, change.kind(), Mode::Write) }?;
            if let Change::ZAdd { member, score, old } = &mut change {
                *old = key.score(*member);
                if old.is_some_and(|old| old >= *score as f64) {
                    return Ok(None);
                }
            }
            // SAFETY: the key has just been opened for writing, with the change's type, and no other key is open.
            Ok(Some(unsafe { key.plan(change).apply() }))
        };
        let events: Vec<Result<Option<Event>>> = changes.into_iter().flatten().map(apply).collect();
        events.iter().flatten().flatten().for_each(|event| self.ctx.notify(event));
        events.into_iter().try_for_each(|event| event.map(drop))
    }
}

/// Refuses a call that names one key for two purposes. `commit` checks this too, but only among the keys that change.
pub fn require_distinct<const N: usize>(keys: [Option<Arg>; N]) -> Result<()> {
    require_distinct_names(&keys.map(|key| key.map(Arg::bytes)))
}

fn require_distinct_names(names: &[Option<&[u8]>]) -> Result<()> {
    match (1..names.len()).find_map(|at| names[at].filter(|_| names[..at].contains(&names[at]))) {
        Some(name) => Err(error!("{} is given for two purposes; use different keys", Quoted(name))),
        None => Ok(()),
    }
}

fn assert_fits(change: &Change, kind: Kind, mode: Mode, stored_bytes: impl Fn() -> usize) {
    assert!(mode == Mode::Write, "a written key must be open for writing");
    assert!(kind == change.kind(), "a written key must be of the type that its change is for");
    assert!(
        !matches!(change, Change::HSet(fields) if fields.is_empty()),
        "replicas would refuse an HSET of no field"
    );
    let fixed_size = match *change {
        Change::SetRange { at, bytes } => at + bytes.len(),
        Change::SetBit { min_size: Some(size), .. } => size as usize,
        _ => 0,
    };
    assert!(
        fixed_size as u64 <= ALWAYS_ALLOWED_BYTES || fixed_size <= stored_bytes(),
        "a value must grow only to a fixed size that any server allows"
    );
}

impl Write<'_> {
    /// Refuses a write that this server's configuration would not let it store or propagate.
    fn check_with_server(&self) -> Result<()> {
        let Self { key, change } = self;
        key.ctx.require_command(change.native().0)?;
        if change.sets_expiry() {
            key.ctx.require_command(PEXPIREAT)?;
        }
        if let Change::Incr { to } = *change {
            assert!(key.len() <= itoa::Buffer::new().format(to).len(), "a counter must not get shorter");
        }
        let Change::SetBit { offset, .. } = *change else { return Ok(()) };
        let size = size_for_bit(offset);
        if size > ALWAYS_ALLOWED_BYTES && size > key.len() as u64 {
            key.ctx.require_string_size(key.name, size, format_args!("offset {offset}"))?;
        }
        Ok(())
    }
}

impl Ctx {
    /// Refuses to grow the String `name` to `size` bytes if that is over the server's limit. The module API itself
    /// ignores `proto-max-bulk-len`. `cause` names, for the message, what needs that size.
    pub(super) fn require_string_size(&self, name: Arg, size: u64, cause: impl Display) -> Result<()> {
        if size > MAX_STRING_BYTES
            || self.probe_string(name, size).is_none_or(|probe| probe == StringProbe::TooLong)
        {
            return Err(error!(
                "{cause} would make {} longer than a String may be (512 MB, or proto-max-bulk-len if that is less); \
                 split the value over several keys",
                Quoted(name.bytes())
            ));
        }
        Ok(())
    }

    /// Sends the keyspace notification for a write. No key may be open.
    pub(super) fn notify(&self, &Event { name, class, event, sets_expiry }: &Event) {
        // SAFETY: a `Ctx` exists, so the context is valid and has a client. The name is a valid string.
        unsafe {
            let notify = api!(RedisModule_NotifyKeyspaceEvent);
            notify(self.raw, class, event.as_ptr(), name.raw());
            if sets_expiry {
                notify(self.raw, raw::REDISMODULE_NOTIFY_GENERIC, c"expire".as_ptr(), name.raw());
            }
        }
    }

    pub(in crate::host) fn require_command(&self, command: &CStr) -> Result<()> {
        if RENAMED.get(self.lock()).borrow().contains(&command) {
            return Err(error!(
                "this write is propagated to replicas and the AOF as {command:?}, which rename-command has renamed or \
                 disabled; restore that command"
            ));
        }
        Ok(())
    }

    pub(in crate::host) fn note_renamed_commands(&self) {
        let is_unknown = |command: &&CStr| {
            let name = Text::new(command.to_bytes());
            // SAFETY: a `Ctx` exists, so the context is valid, and `name` is the one string of `argv`. Each of these
            // commands needs more, so the call fails and returns nothing to free.
            unsafe { api!(RedisModule_GetCommandKeys)(self.raw, &mut name.arg().raw(), 1, &mut 0) };
            errno() == libc::ENOENT
        };
        RENAMED.get(self.lock()).replace(PROPAGATED.into_iter().filter(is_unknown).collect());
    }
}

#[cfg(test)]
mod tests {
    use std::panic::catch_unwind;

    use super::*;

    #[test]
    fn a_repeated_name_is_refused_wherever_it_stands() {
        let [a, b] = [b"a", b"b"].map(|name| Some(&name[..]));
        for names in [[a, a, None], [a, b, a], [None, a, a], [a, None, a]] {
            assert!(
                require_distinct_names(&names).unwrap_err().message().starts_with("'a' is given for two")
            );
        }
        assert_eq!(require_distinct_names(&[a, None, b, None]), Ok(()));
    }

    #[test]
    fn a_change_fits_only_a_key_of_its_type_that_is_open_for_writing() {
        let fits = |at, kind, mode| {
            catch_unwind(|| assert_fits(&Change::SetRange { at, bytes: b"x" }, kind, mode, || 1 << 21))
                .is_ok()
        };
        assert!(fits(0, Kind::String, Mode::Write));
        assert!(!fits(0, Kind::Hash, Mode::Write) && !fits(0, Kind::SortedSet, Mode::Write));
        assert!(!fits(0, Kind::String, Mode::Read) && !fits(0, Kind::String, Mode::Peek));
        assert!(fits(1 << 20, Kind::String, Mode::Write) && !fits(1 << 21, Kind::String, Mode::Write));
    }
}
