//! The two ways to the data: that of a command, and that of work between commands.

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

/// The data, as one call of a command may use it.
///
/// A call has exactly one. Opening a key borrows it, and `commit`, `forward` and the scans take it. So no value is
/// read after a write, and no call writes twice.
pub struct Keyspace<'c> {
    pub(in crate::host) ctx: &'c Ctx,
    /// The command's name, then its arguments.
    pub(in crate::host) args: &'c [Arg<'c>],
    /// Where the command says that its keys are.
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

    /// Whether the command comes from a primary, the AOF or a slot migration, and so must not be refused.
    pub fn must_obey(&self) -> bool {
        self.ctx.must_obey()
    }

    /// Opens a key that is missing or of `kind`. It must be one that the command declares, as the server checks the
    /// ACL and the slot of no other; see [`Keyspace::open_undeclared`].
    #[inline(always)]
    pub fn open<'k>(&'k self, name: Arg<'c>, kind: Kind, mode: Mode) -> Result<Key<'k, 'c>> {
        self.check_write_category(name, mode)?;
        // SAFETY: every write takes this keyspace, which the result borrows. During a command the server stops the
        // clock that keys expire by.
        unsafe { self.ctx.open(name, kind, mode) }
    }

    /// The same for a key that may be a String or a Hash.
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

    /// Opens a String that the operator named, in any database. The caller's ACL has no say.
    pub fn peek_in<'k>(&'k self, database: c_int, name: Arg<'c>) -> Result<Key<'k, 'c>> {
        self.ctx.in_database(database, || self.open(name, Kind::String, Mode::Peek))
    }

    /// Whether the server answers a bit command on `size` bytes of `name` with an error: for a key of another
    /// type, or because of `proto-max-bulk-len`. None if it won't say.
    pub fn rejects_string(&self, name: Arg, size: u64) -> bool {
        self.ctx.probe_string(name, size).is_some_and(|probe| probe != StringProbe::Fits)
    }

    /// The server lets a read command run on a replica and while writes are paused, and aborts if it then writes.
    pub(in crate::host) fn assert_may_write(&self) {
        assert!(self.access != Access::Read, "a command that is registered as a read must not write");
    }

    pub(in crate::host) fn caller(&self) -> &Caller {
        self.caller.get_or_init(|| Caller::of(self.ctx))
    }
}

/// The data between commands: it can be read, one key at a time.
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
        // SAFETY: this type has no way to write. The clock runs on here, but `&mut self` ensures that no other key
        // is looked up while the result lives.
        self.0.in_database(database, || unsafe { self.0.open(name, Kind::String, Mode::Peek) })
    }
}
