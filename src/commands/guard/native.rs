//! The guard on `SETBIT`, `BITFIELD` and `SETRANGE`.
//!
//! A command filter can rewrite a command, but can't refuse it. So a write that breaks a rule is renamed to a module
//! command with the same arguments, which can reply with an error. Any other write is left alone, so ACLs still check
//! it under its own name.

use sign_core::guard::Native;

use crate::config::{self, NativeMode};
use crate::error::Result;
use crate::host::{BackgroundKeys, Filtered, Keyspace, Kind, Mode, Reply, ServerLock, Text};
use crate::info::{self, Outcome};
use crate::messages::Growth;
use crate::messages::advice::Given;
use crate::request::Call;
use crate::store::guard::{RULES_DATABASE, refuse, rule_limit, update_rule};

/// The module command that a native write is renamed to.
pub const fn guarded_name(native: Native) -> &'static str {
    match native {
        Native::Setbit => "sign.guarded.setbit",
        Native::Bitfield => "sign.guarded.bitfield",
        Native::Setrange => "sign.guarded.setrange",
    }
}

/// Whether the settings turn on the guard for native writes.
pub fn is_guarded(lock: ServerLock) -> bool {
    let settings = config::current(lock);
    settings.native_mode != NativeMode::Off && !settings.guard_rules.all().is_empty()
}

/// Reads the counters that rules use as watermarks. The filter can't open keys, so it relies on these cached values.
pub fn read_counters(mut keys: BackgroundKeys) {
    for rule in config::current(keys.lock()).guard_rules.all() {
        if let Some(name) = rule.counter() {
            // A counter that can't be read counts as 0. The next write that breaks its rule reads it again, and reports
            // the error.
            _ = update_rule(rule, keys.peek_in(RULES_DATABASE, Text::new(name).arg()));
        }
    }
}

/// The command filter. It renames a native write that breaks a rule, or in `log` mode only counts and logs it.
pub fn filter(lock: ServerLock, command: &mut Filtered) {
    let Some(native) = Native::named(command.arg(0)) else { return };
    let Some(extent) = native.extent(command.count(), |at| command.arg(at)) else { return };
    let settings = config::current(lock);
    let Some(rule) = settings.guard_rules.first_match(command.arg(1)) else { return };
    let Err(refusal) = rule.limit(settings.guard_slack).check(extent.offset) else { return };
    // The filter also sees the commands from a replica's primary, and those must never be refused.
    if lock.is_replica() {
        return;
    }
    if settings.native_mode == NativeMode::Log {
        return info::note(lock, Outcome::WouldRefuse, refusal, command.arg(1), Growth::From(0));
    }
    info::note_interception(lock);
    command.rename(guarded_name(native));
}

/// The handler of a renamed write. It checks the write again with the counter's current value, and runs it if it
/// passes.
///
/// A write that the server would reject anyway is passed on too, so that the client gets the server's own error.
pub fn guarded(call: &Call, keyspace: Keyspace, native: Native) -> Result<Reply> {
    let (name, settings) = (call.key(), call.settings);
    if !keyspace.must_obey()
        && settings.native_mode == NativeMode::Reject
        && let Some(extent) = native.extent(call.args.len(), |at| call.args[at].bytes())
        && let Some(rule) = settings.guard_rules.first_match(name.bytes())
        && !keyspace.rejects_string(name, extent.checked_bytes)
        && let Err(refusal) = rule_limit(&keyspace, rule, settings.guard_slack)?.check(extent.offset)
    {
        return Err(refuse(refusal, Given::NativeOffset, &keyspace.open(name, Kind::String, Mode::Write)?));
    }
    keyspace.forward(native.name())
}
