//! The guard on native writes.
//!
//! A filter can only rewrite a command. So a write that breaks a rule is renamed to a module command with the
//! same arguments, which has a client to refuse. A write that passes is left alone, and so are its ACL checks.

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

/// Whether the settings ask for native writes to be looked at.
pub fn is_guarded(lock: ServerLock) -> bool {
    let settings = config::current(lock);
    settings.native_mode != NativeMode::Off && !settings.guard_rules.all().is_empty()
}

/// Refreshes the watermarks that the filter judges by.
pub fn read_counters(mut keys: BackgroundKeys) {
    for rule in config::current(keys.lock()).guard_rules.all() {
        if let Some(name) = rule.counter() {
            // A counter that can't be read counts as 0, and the write that then breaks its rule gets the error.
            _ = update_rule(rule, keys.peek_in(RULES_DATABASE, Text::new(name).arg()));
        }
    }
}

/// Renames a native write that breaks a rule, or in `log` mode notes it.
pub fn filter(lock: ServerLock, command: &mut Filtered) {
    let Some(native) = Native::named(command.arg(0)) else { return };
    let Some(extent) = native.extent(command.count(), |at| command.arg(at)) else { return };
    let settings = config::current(lock);
    let Some(rule) = settings.guard_rules.first_match(command.arg(1)) else { return };
    let Err(refusal) = rule.limit(settings.guard_slack).check(extent.offset) else { return };
    // The filter also runs on a replica's link to its primary.
    if lock.is_replica() {
        return;
    }
    if settings.native_mode == NativeMode::Log {
        return info::note(lock, Outcome::WouldRefuse, refusal, command.arg(1), Growth::From(0));
    }
    info::note_interception(lock);
    command.rename(guarded_name(native));
}

/// Judges the write again with what the filter lacked: the caller, the key and the counter's present value.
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
