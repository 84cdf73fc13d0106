//! Undeclared keys: keys that a command reads although its key specs don't cover them, such as one whose name it
//! computes. The server checks neither their ACL nor their hash slot, so this file does.
//!
//! A command that opens such keys must have a declared key, or a `numkeys` list, as its first key spec.

use sign_core::keys::hash_tag;

use super::key::{Key, Kind, Mode};
use super::keyspace::Keyspace;
use super::spec::KeySpec;
use crate::error::{Error, Quoted, Result, error};
use crate::host::ffi::text::{Arg, Text};
use crate::host::server::acl::Refused;

/// The number of arguments in the probe: the made-up call that is shown to the ACL to ask about an undeclared key.
pub const PROBE_ARGS: usize = 6;

/// Whether two names have the same hash tag, which puts them in the same hash slot.
pub fn share_a_tag(one: Arg, other: Arg) -> bool {
    hash_tag::hashed_part(one.bytes()) == hash_tag::hashed_part(other.bytes())
}

/// The error for the key `name`, which may be in another hash slot than the command's first key.
pub fn cross_slot(name: Arg, first_key: Arg) -> Error {
    error!(
        CROSSSLOT,
        "{} must have the same hash tag as {}: put the same text in braces in both names",
        Quoted(name.bytes()),
        Quoted(first_key.bytes())
    )
}

impl<'c> Keyspace<'c> {
    /// In a cluster, refuses a name whose hash tag differs from that of the command's first key. The server would not
    /// refuse an undeclared key of another slot, but look it up in the wrong place.
    pub fn check_slot(&self, name: Arg) -> Result<()> {
        if self.is_in_slot(name) { Ok(()) } else { Err(cross_slot(name, self.first_key())) }
    }

    fn is_in_slot(&self, name: Arg) -> bool {
        !self.lock().in_cluster() || share_a_tag(name, self.first_key())
    }

    /// Opens an undeclared key for reading, after the checks that the server would make for a declared one.
    pub fn open_undeclared<'k>(&'k self, name: Arg<'c>, kind: Kind) -> Result<Key<'k, 'c>> {
        self.check_and_open(name, [kind, kind])
    }

    /// Opens an undeclared key like [`Keyspace::open_undeclared`], but returns `None` if it is in another hash slot or
    /// has another type.
    pub fn open_undeclared_if_fits<'k>(&'k self, name: Arg<'c>, kind: Kind) -> Result<Option<Key<'k, 'c>>> {
        if !self.is_in_slot(name) {
            return Ok(None);
        }
        self.check_acl(name)?;
        // SAFETY: every write takes this keyspace, which the result borrows. During a command the server stops the
        // clock that keys expire by.
        let key = unsafe { self.ctx.open(name, kind, Mode::Peek) };
        // Opening fails only for a key of another type.
        key.ok().map(|key| self.refuse_migrated(key, name)).transpose()
    }

    /// Opens an undeclared key that is missing, a String or a Hash.
    pub fn open_undeclared_string_or_hash<'k>(&'k self, name: Arg<'c>) -> Result<Key<'k, 'c>> {
        self.check_and_open(name, Kind::STRING_OR_HASH)
    }

    fn check_and_open<'k>(&'k self, name: Arg<'c>, kinds: [Kind; 2]) -> Result<Key<'k, 'c>> {
        self.check_slot(name)?;
        self.check_acl(name)?;
        // SAFETY: every write takes this keyspace, which the result borrows. During a command the server stops the
        // clock that keys expire by.
        let key = unsafe { self.ctx.open_either(name, kinds, Mode::Peek) }?;
        self.refuse_migrated(key, name)
    }

    fn refuse_migrated<'k>(&self, key: Key<'k, 'c>, name: Arg) -> Result<Key<'k, 'c>> {
        if !key.exists() && self.lock().in_cluster() && !self.ctx.serves_all(&[self.first_key(), name]) {
            return Err(error!(
                TRYAGAIN,
                "{} may be on another node while its slot migrates; retry",
                Quoted(name.bytes())
            ));
        }
        Ok(key)
    }

    fn first_key(&self) -> Arg<'c> {
        match *self.key_specs {
            [KeySpec::Counted(numkeys), ..] => self.args[numkeys as usize + 1],
            _ => self.args[1],
        }
    }

    /// Whether the ACL would let the caller run this command with `name` as a declared key that it reads.
    fn may_declare(&self, name: Arg) -> bool {
        let (caller, command) = (self.caller(), self.args[0]);
        let mut probe = [command; PROBE_ARGS];
        if let [.., KeySpec::Counted(numkeys)] = *self.key_specs {
            let (numkeys, one) = (numkeys as usize, Text::new(b"1"));
            probe[..numkeys].copy_from_slice(&self.args[..numkeys]);
            (probe[numkeys], probe[numkeys + 1]) = (one.arg(), name);
            return caller.may_run(self.ctx, &probe[..numkeys + 2]);
        }
        // Keep the call's second argument, which may be a key too. The rest of the probe is filled with the command's
        // name, which makes it a syntax error. For such a call, a command with movable keys reports its first key as
        // only read. Other write commands need write permission on it, which is why `check_acl` also tries `GET`.
        (probe[1], probe[2]) = (name, *self.args.get(2).unwrap_or(&name));
        caller.may_run(self.ctx, &probe)
    }

    fn check_acl(&self, name: Arg) -> Result<()> {
        let caller = self.caller();
        if self.may_declare(name) || caller.may_run(self.ctx, &[Text::new(b"GET").arg(), name]) {
            return Ok(());
        }
        caller.log_refusal(self.ctx, Refused::Key, name);
        Err(error!(
            NOPERM,
            "this user may not read {}, which the answer needs; add it to the user's key patterns",
            Quoted(name.bytes())
        ))
    }
}
