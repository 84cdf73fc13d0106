//! The guard on native writes.
//!
//! A filter can only rewrite a command. So a write that breaks a rule is renamed to a module command with the
//! same arguments, which has a client to refuse. A write that passes is left alone, and so are its ACL checks.

use sign_core::guard::{Native, Watermark};

use super::Call;
use super::advice::Given;
use super::guarding::{refuse, remember_counter, rule_limit};
use crate::config::{self, NativeMode};
use crate::error::Result;
use crate::host::{BackgroundKeys, Filtered, Mode, Reply, ServerLock, Text};
use crate::info::{self, Outcome};

pub const fn guarded_name(native: Native) -> &'static str {
    match native {
        Native::Setbit => "sign.guarded.setbit",
        Native::Bitfield => "sign.guarded.bitfield",
        Native::Setrange => "sign.guarded.setrange",
    }
}

pub fn is_guarded(lock: ServerLock) -> bool {
    let settings = config::current(lock);
    settings.native_mode != NativeMode::Off && !settings.guard_rules.0.is_empty()
}

/// Refreshes the watermarks that the filter judges by.
pub fn read_counters(mut keys: BackgroundKeys) {
    let settings = config::current(keys.lock());
    // A counter that can't be read counts as 0, and the write that then breaks its rule gets the error.
    for rule in &settings.guard_rules.0 {
        if let Watermark::Counter(name) = &rule.watermark {
            _ = remember_counter(rule, keys.peek_in(0, Text::new(name).arg()));
        }
    }
}

#[inline]
pub fn filter(lock: ServerLock, command: &mut Filtered) {
    let Some(native) = Native::named(command.word(0)) else { return };
    let Some(extent) = native.extent(command.count(), |at| command.word(at)) else { return };
    let settings = config::current(lock);
    let Some(rule) = settings.guard_rules.first_match(command.word(1)) else { return };
    let Err(refusal) = rule.limit(rule.last_read.get(), settings.guard_slack).judge(extent.offset) else {
        return;
    };
    // The filter also runs on a replica's link to its primary.
    if lock.is_replica() {
        return;
    }
    if settings.native_mode == NativeMode::Log {
        return info::note(lock, Outcome::WouldRefuse, refusal, command.word(1), 0);
    }
    info::note_interception(lock);
    command.rename(guarded_name(native));
}

/// Judges the write again with what the filter lacked: the caller, the key and the counter's present value.
pub fn guarded(request: &crate::request::Call, ctx: &crate::host::Keyspace, native: Native) -> Result<Reply> {
    let call = &Call { request, ctx };
    let (ctx, args, settings) = (call.ctx, call.args, call.settings);
    if !ctx.must_obey()
        && settings.native_mode == NativeMode::Reject
        && let Some(extent) = native.extent(args.len(), |at| args[at].bytes())
        && let Some(rule) = settings.guard_rules.first_match(args[1].bytes())
        && ctx.rejects_string(args[1], extent.checked_bytes) != Some(true)
        && let Err(refusal) = rule_limit(ctx, settings, rule)?.judge(extent.offset)
    {
        return Err(refuse(ctx.lock(), refusal, Given::NativeOffset, &call.open(Mode::Peek)?));
    }
    ctx.forward(native)
}
