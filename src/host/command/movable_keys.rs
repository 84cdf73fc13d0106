//! Movable keys: keys that have no fixed position among a command's arguments.
//!
//! The server normally finds them by asking the module. But Redis 8, and Valkey in a cluster, ask on their I/O threads,
//! and their own code for that races with replication and crashes. So if such threads run or could be started, commands
//! are registered in a way that never makes the server ask. It then routes and checks a call by its first key, and the
//! module checks the other keys.

use crate::error::{Quoted, Result, error};
use crate::host::ffi::lock::{Global, ServerLock};
use crate::host::ffi::text::Arg;
use crate::host::keys::spec::KeyUse;
use crate::host::keys::undeclared::{cross_slot, share_a_tag};
use crate::host::server::acl::{Caller, Refused};
use crate::host::server::call::Admin;
use crate::host::server::context::Ctx;
use crate::host::server::facts::Product;

static SERVER_MAY_ASK: Global<bool> = Global::new(false);

pub fn server_may_ask(lock: ServerLock) -> bool {
    *SERVER_MAY_ASK.get(lock).borrow()
}

impl Ctx {
    /// Whether the server has I/O threads. If `CONFIG` is disabled there is no way to tell, and this returns true.
    pub(in crate::host) fn may_have_io_threads(&self) -> bool {
        !self.admin(Admin::ConfigGet(b"io-threads")).ends_with(b"\r\n$1\r\n1\r\n")
    }

    pub(in crate::host) fn choose_who_finds_keys(&self) {
        // Valkey can start I/O threads while it runs, when it is too late to register the commands in the other way.
        let may_start_asking_on_threads =
            self.lock().in_cluster() && matches!(self.product(), Product::Valkey(_));
        SERVER_MAY_ASK.get(self.lock()).replace(!may_start_asking_on_threads && !self.may_have_io_threads());
    }

    fn share_a_slot(&self, one: Arg, other: Arg) -> bool {
        let [one, other] = [one, other].map(|name| self.admin(Admin::KeySlot(name.bytes())));
        one.starts_with(b":") && one == other
    }

    /// Makes the ACL and cluster checks that the server would have made on `keys`, if it had asked for their positions.
    pub(super) fn check_movable_keys(&self, keys: &[(usize, KeyUse)], args: &[Arg]) -> Result<()> {
        let [(first, first_use), ref others @ ..] = *keys else { return Ok(()) };
        // Only written keys need an ACL check here, as the key specs cover those that are read. The ACL sees only the
        // keys that the key specs find. So for each written key it is asked about a probe: a copy of the call in which
        // that key takes the first key's place.
        let mut written =
            others.iter().filter(|key| matches!(key.1, KeyUse::Update)).map(|key| key.0).peekable();
        if written.peek().is_some() {
            let (caller, mut probe) = (Caller::of(self), args.to_vec());
            for at in written {
                match first_use {
                    KeyUse::Update | KeyUse::Overwrite => probe[first] = args[at],
                    // The first key is only read, so a key in its place would not be checked for writing. Leave the key
                    // where it is, for its keyword's spec to find. Blank the arguments before it, in case one equals
                    // the keyword.
                    KeyUse::Read => probe[first + 1..at - 1].fill(args[0]),
                }
                if !caller.may_run(self, &probe) {
                    caller.log_refusal(self, Refused::Key, args[at]);
                    return Err(error!(NOPERM, "this user may not write {}", Quoted(args[at].bytes())));
                }
            }
        }
        if self.lock().in_cluster() && !others.is_empty() {
            let names: Vec<_> = keys.iter().map(|key| args[key.0]).collect();
            // Declared keys may share a slot by chance, without sharing a tag. The server would allow that.
            let is_in_slot =
                |name: Arg| share_a_tag(name, args[first]) || self.share_a_slot(name, args[first]);
            if let Some(&name) = names.iter().find(|&&name| !is_in_slot(name)) {
                return Err(cross_slot(name, args[first]));
            }
            if !self.serves_all(&names) {
                return Err(error!(
                    TRYAGAIN,
                    "some of the keys may be on another node while their slot migrates; retry"
                ));
            }
        }
        Ok(())
    }
}
