//! The `sign.*` settings. Each is parsed when it is set, and a call reads them all from one [`Settings`] value.

use std::sync::Arc;
use std::time::Duration;

use sign_core::bits::Backend;
use sign_core::calendar::{TimeOfDay, Zone, Zones};
use sign_core::guard::{Counters, DEFAULT_SLACK, Rules};

use crate::error::error;
use crate::host::{Global, NumberSetting, SCAN_BUDGET, ServerLock, Setting, TextSetting};

/// What happens to a native write that breaks a rule.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum NativeMode {
    /// The write is refused.
    #[default]
    Reject,
    /// The write runs, and is counted and logged.
    Log,
    /// Native writes are not checked.
    Off,
}

/// A snapshot of the settings. `CONFIG SET` makes a new one, so a running call never sees a change.
#[derive(Clone, Default)]
pub struct Settings {
    /// A cache of the time zones that `sign.timezone` and `TZ` clauses have named.
    pub zones: Arc<Zones>,
    /// `sign.timezone`, if it is set.
    pub zone: Option<Zone>,
    /// `sign.day-start`.
    pub day_start: TimeOfDay,
    /// `sign.guard-rules`.
    pub guard_rules: Arc<Rules>,
    /// `sign.guard-slack`.
    pub guard_slack: u64,
    /// `sign.guard-native`.
    pub native_mode: NativeMode,
    /// `sign.allow-eviction`.
    pub allows_eviction: bool,
    /// Whether `sign.scan-yield` is `always`.
    pub always_yields: bool,
    /// The instruction set that `sign.vector` selects.
    pub backend: Backend,
}

/// The current settings. This is `None` while the module is not loaded, so that unloading frees their memory.
static CURRENT: Global<Option<Arc<Settings>>> = Global::new(None);

/// The settings in force.
pub fn current(lock: ServerLock) -> Arc<Settings> {
    CURRENT.get(lock).borrow().clone().unwrap_or_default()
}

fn change(lock: ServerLock, edit: impl FnOnce(&mut Settings)) {
    edit(Arc::make_mut(CURRENT.get(lock).borrow_mut().get_or_insert_default()));
}

/// Frees the current settings.
pub fn reset(lock: ServerLock) {
    CURRENT.get(lock).take();
}

/// Every setting of the module.
pub static SETTINGS: &[Setting] = &[
    Setting::Number(&GUARD_SLACK),
    Setting::Number(&SCAN_BUDGET_US),
    Setting::Text(&TIMEZONE),
    Setting::Text(&DAY_START),
    Setting::Text(&GUARD_RULES),
    Setting::Text(&GUARD_NATIVE),
    Setting::Text(&ALLOW_EVICTION),
    Setting::Text(&SCAN_YIELD),
    Setting::Text(&VECTOR),
];

static GUARD_SLACK: NumberSetting = NumberSetting {
    name: c"guard-slack",
    default: DEFAULT_SLACK as i64,
    range: 0..=1 << 32,
    get: |lock| current(lock).guard_slack as i64,
    set: |lock, slack| change(lock, |settings| settings.guard_slack = slack as u64),
};

static SCAN_BUDGET_US: NumberSetting = NumberSetting {
    name: c"scan-budget-us",
    default: 150,
    range: 10..=1_000_000,
    get: |lock| SCAN_BUDGET.get(lock).borrow().as_micros() as i64,
    set: |lock, micros| *SCAN_BUDGET.get(lock).borrow_mut() = Duration::from_micros(micros as u64),
};

/// `sign.timezone`. The default is empty, which means UTC. If it were `UTC`, `CONFIG REWRITE` would drop the line of an
/// operator who chose UTC on purpose.
static TIMEZONE: TextSetting = TextSetting::new(c"timezone", c"", |lock, text| {
    let zone = (!text.is_empty()).then(|| current(lock).zones.get(text)).transpose()?;
    change(lock, |settings| settings.zone = zone);
    Ok(())
});

/// The name of the time zone for calls that give no `TZ`.
pub fn zone_name(lock: ServerLock) -> String {
    if current(lock).zone.is_some() { TIMEZONE.text(lock) } else { "UTC".into() }
}

/// `sign.day-start`: the local time at which a day begins, for calls that give no `DAYSTART`.
pub static DAY_START: TextSetting = TextSetting::new(c"day-start", c"00:00", |lock, text| {
    let day_start = TimeOfDay::parse_day_start(text)?;
    change(lock, |settings| settings.day_start = day_start);
    Ok(())
});

static GUARD_RULES: TextSetting = TextSetting::new(c"guard-rules", c"", |lock, text| {
    let rules = Rules::parse(text, if lock.in_cluster() { Counters::Refused } else { Counters::Allowed })?;
    change(lock, |settings| settings.guard_rules = Arc::new(rules));
    Ok(())
});

/// What happens to a native write that breaks a rule.
pub static GUARD_NATIVE: TextSetting = TextSetting::new(c"guard-native", c"reject", |lock, text| {
    let mode = match &text.to_ascii_lowercase()[..] {
        b"reject" => NativeMode::Reject,
        b"log" => NativeMode::Log,
        b"off" => NativeMode::Off,
        _ => return Err(error!("it must be reject, log or off")),
    };
    change(lock, |settings| settings.native_mode = mode);
    Ok(())
});

static ALLOW_EVICTION: TextSetting = TextSetting::new(c"allow-eviction", c"no", |lock, text| {
    let allows_eviction = match &text.to_ascii_lowercase()[..] {
        b"yes" => true,
        b"no" => false,
        _ => return Err(error!("it must be yes or no")),
    };
    change(lock, |settings| settings.allows_eviction = allows_eviction);
    Ok(())
});

static SCAN_YIELD: TextSetting = TextSetting::new(c"scan-yield", c"auto", |lock, text| {
    let always_yields = match &text.to_ascii_lowercase()[..] {
        b"auto" => false,
        b"always" => true,
        _ => return Err(error!("it must be auto or always")),
    };
    change(lock, |settings| settings.always_yields = always_yields);
    Ok(())
});

static VECTOR: TextSetting = TextSetting::new(c"vector", c"auto", |lock, text| {
    let backend = match &text.to_ascii_lowercase()[..] {
        b"auto" => Backend::best(),
        b"avx2" => Backend::avx2().ok_or_else(|| error!("this processor lacks AVX2; use auto"))?,
        b"portable" => Backend::PORTABLE,
        _ => return Err(error!("it must be auto, avx2 or portable")),
    };
    change(lock, |settings| settings.backend = backend);
    Ok(())
});
