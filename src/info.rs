//! The module's section of `INFO`, and the log lines about writes that the guard refused.

use sign_core::guard::Refusal;

use crate::config;
use crate::error::Quoted;
use crate::host::{self, Global, ServerLock};
use crate::messages::{self, Growth};

/// What happened to a write that was past the guard's limit.
#[derive(Clone, Copy)]
pub enum Outcome {
    /// A module command was refused.
    Refused,
    /// A native write was refused.
    RefusedNative,
    /// A native write ran anyway, because `sign.guard-native` is `log`.
    WouldRefuse,
}

struct Counters {
    /// Refusals of module commands, indexed by the `Source` of the watermark.
    refused: [u64; 3],
    refused_native: u64,
    intercepted_native: u64,
    would_refuse: u64,
    bytes_not_allocated: u64,
    logged_at_second: i64,
    unlogged: u64,
}

const ZERO: Counters = Counters {
    refused: [0; 3],
    refused_native: 0,
    intercepted_native: 0,
    would_refuse: 0,
    bytes_not_allocated: 0,
    logged_at_second: 0,
    unlogged: 0,
};

static COUNTERS: Global<Counters> = Global::new(ZERO);

/// Sets every counter to 0.
pub fn reset(lock: ServerLock) {
    COUNTERS.get(lock).replace(ZERO);
}

/// Counts a native write that the command filter redirected to the guard.
pub fn note_interception(lock: ServerLock) {
    COUNTERS.get(lock).borrow_mut().intercepted_native += 1;
}

/// Counts a write to `key` that was past its limit, and logs it. At most one line a second is logged, so that a flood
/// of such writes can't fill the disk.
pub fn note(lock: ServerLock, outcome: Outcome, refusal: Refusal, key: &[u8], growth: Growth) {
    let counters = &mut *COUNTERS.get(lock).borrow_mut();
    let saved = match growth {
        Growth::From(bytes) => refusal.offset.bytes_needed().saturating_sub(bytes as u64),
        Growth::Packed => 0,
    };
    let (count, saved, verb) = match outcome {
        Outcome::Refused => (&mut counters.refused[refusal.limit.source as usize], saved, "refused a write"),
        Outcome::RefusedNative => (&mut counters.refused_native, saved, "refused a native write"),
        Outcome::WouldRefuse => (&mut counters.would_refuse, 0, "would refuse a native write"),
    };
    *count += 1;
    counters.bytes_not_allocated = counters.bytes_not_allocated.saturating_add(saved);
    let now = lock.now_seconds();
    if std::mem::replace(&mut counters.logged_at_second, now) == now {
        counters.unlogged += 1;
        return;
    }
    let unlogged = std::mem::take(&mut counters.unlogged);
    host::warn(&format!(
        "the guard {verb} to {}: {} ({unlogged} more since the last such line)",
        Quoted(key),
        messages::refusal(refusal, growth)
    ));
}

/// The fields of `INFO sign`.
pub fn fields(lock: ServerLock) -> Vec<(&'static str, String)> {
    let settings = config::current(lock);
    let counters = COUNTERS.get(lock).borrow();
    let [by_rule, by_caller, learned] = counters.refused;
    let numbers = [
        ("refused_rule", by_rule),
        ("refused_watermark", by_caller),
        ("refused_learned", learned),
        ("refused_native", counters.refused_native),
        ("intercepted_native", counters.intercepted_native),
        ("would_refuse_native", counters.would_refuse),
        ("bytes_not_allocated", counters.bytes_not_allocated),
        ("caught_panics", host::caught_panics()),
        ("scans_running", host::scans_running(lock) as u64),
        ("timezone_set", settings.zone.is_some().into()),
        ("guard_rules", settings.guard_rules.all().len() as u64),
    ];
    let texts = [
        ("guard_native", config::GUARD_NATIVE.text(lock).to_lowercase()),
        ("timezone", config::zone_name(lock)),
        ("day_start", config::DAY_START.text(lock)),
        ("tzdb", sign_core::calendar::ZONE_DATABASE_VERSION.to_owned()),
        ("vector", settings.backend.name().to_owned()),
    ];
    numbers.into_iter().map(|(name, number)| (name, number.to_string())).chain(texts).collect()
}
