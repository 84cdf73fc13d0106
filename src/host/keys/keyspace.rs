//! Access to keys: [`Keyspace`] during a command, and [`BackgroundKeys`] between commands.

use std::cell::OnceCell;
use std::ffi::c_int;

use super::key::{Key, Kind, Mode};
use super::spec::{Access, KeySpec};
use crate::error::Result;
use crate::host::ffi::api::has_acl_categories;
use crate::host::ffi::lock::ServerLock;
use crate::host::ffi::text::Arg;
use crate::host::server::acl::Caller;
use crate::host::server::call::StringProbe;
use crate::host::server::context::Ctx;

/// One call's access to the database.
///
/// A call has exactly one `Keyspace`. An open key borrows it, and `commit`, `forward` and `scan` consume it. So the
/// compiler ensures that no value is read after a write, and that no call writes twice.
pub struct Keyspace<'c> {
    pub(in crate::host) ctx: &'c Ctx,
    /// The command's name, then its arguments.
    pub(in crate::host) args: &'c [Arg<'c>],
    /// The command's key specs.
    pub(in crate::host) key_specs: &'static [KeySpec],
    access: Access,
    caller: OnceCell<Caller>,
}

impl<'c> Keyspace<'c> {
    /// # Safety
    /// `ctx` must be the context of a call of a command that is registered with `access`, and have no other
    /// `Keyspace`.
    pub(in crate::host) unsafe fn new(
        ctx: &'c Ctx,
        args: &'c [Arg<'c>],
        key_specs: &'static [KeySpec],
        access: Access,
    ) -> Self {
        Self { ctx, args, key_specs, access, caller: OnceCell::new() }
    }

    /// The proof that the call runs under the server's lock.
    pub fn lock(&self) -> ServerLock<'c> {
        self.ctx.lock()
    }

    /// Whether the command comes from a primary, the AOF or a slot migration. Such a command must never be refused.
    pub fn must_obey(&self) -> bool {
        self.ctx.must_obey()
    }

    /// Opens a key that is missing or of the type `kind`. The command's key specs must declare it, because the server
    /// checks the ACL and the hash slot only for those keys. For any other, use [`Keyspace::open_undeclared`].
    #[inline(always)]
    pub fn open<'k>(&'k self, name: Arg<'c>, kind: Kind, mode: Mode) -> Result<Key<'k, 'c>> {
        self.check_write_category(name, mode)?;
        // SAFETY: every write takes this keyspace, which the result borrows. During a command the server stops the
        // clock that keys expire by.
        unsafe { self.ctx.open(name, kind, mode) }
    }

    /// Opens a declared key that is missing, a String or a Hash.
    #[inline(always)]
    pub fn open_string_or_hash<'k>(&'k self, name: Arg<'c>, mode: Mode) -> Result<Key<'k, 'c>> {
        self.check_write_category(name, mode)?;
        // SAFETY: as for `open`, just above.
        unsafe { self.ctx.open_either(name, Kind::STRING_OR_HASH, mode) }
    }

    fn check_write_category(&self, name: Arg, mode: Mode) -> Result<()> {
        if mode == Mode::Write && !has_acl_categories() {
            self.caller().require_write_category(self.ctx, self.args[0], name)?;
        }
        Ok(())
    }

    /// Opens a String in any database, with no ACL check. This is only for keys that the module's settings name.
    pub fn peek_in<'k>(&'k self, database: c_int, name: Arg<'c>) -> Result<Key<'k, 'c>> {
        self.ctx.in_database(database, || self.open(name, Kind::String, Mode::Peek))
    }

    /// Whether the server would itself reject a native write that makes `name` a String of `size` bytes, because the
    /// key has another type or the size is over `proto-max-bulk-len`.
    pub fn rejects_string(&self, name: Arg, size: u64) -> bool {
        self.ctx.probe_string(name, size).is_some_and(|probe| probe != StringProbe::Fits)
    }

    /// Panics in a command that is registered as a read. The server runs those on replicas and during `CLIENT PAUSE
    /// WRITE`, and would abort if one wrote.
    pub(in crate::host) fn assert_may_write(&self) {
        assert!(self.access != Access::Read, "a command that is registered as a read must not write");
    }

    pub(in crate::host) fn caller(&self) -> &Caller {
        self.caller.get_or_init(|| Caller::of(self.ctx))
    }
}

/// Read access to the database between commands, one key at a time.
pub struct BackgroundKeys<'c>(&'c Ctx);

impl<'c> BackgroundKeys<'c> {
    /// # Safety
    /// `ctx` must have no open key, and no other way to open one.
    pub(in crate::host) unsafe fn new(ctx: &'c Ctx) -> Self {
        Self(ctx)
    }

    /// The proof that the work runs under the server's lock.
    pub fn lock(&self) -> ServerLock<'c> {
        self.0.lock()
    }

    /// Opens a String in any database.
    pub fn peek_in<'k>(&'k mut self, database: c_int, name: Arg<'k>) -> Result<Key<'k, 'k>> {
        // SAFETY: this type has no way to write. Between commands a key may expire at any look-up, but `&mut self`
        // ensures that there is no look-up while the result lives.
        self.0.in_database(database, || unsafe { self.0.open(name, Kind::String, Mode::Peek) })
    }
}
