//! The `sign.*` settings.

use std::cell::Ref;
use std::time::Duration;

use sign_core::bits::simd::Backend;
use sign_core::calendar::{TimeOfDay, Zone, Zones};
use sign_core::guard::Rules;

use crate::error::{Result, error};
use crate::host::{self, Global, NumberSetting, Setting, TextSetting};

/// What happens to a native write that breaks a rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NativeMode {
    Reject,
    Log,
    Off,
}

static SLACK: Global<i64> = Global::new(0);
static RULES: Global<Rules> = Global::new(Rules::NONE);
static NATIVE_MODE: Global<NativeMode> = Global::new(NativeMode::Reject);
static ZONES: Global<Zones> = Global::new(Zones::new());
static DEFAULT_ZONE: Global<Zone> = Global::new(Zone::Fixed(0));
static DEFAULT_DAY_START: Global<TimeOfDay> = Global::new(TimeOfDay::MIDNIGHT);

pub static TIMEZONE: TextSetting =
    TextSetting::new(c"timezone", c"UTC", |text| zone(text).map(|zone| *DEFAULT_ZONE.borrow_mut() = zone));
pub static DAY_START: TextSetting = TextSetting::new(c"day-start", c"00:00", |text| {
    TimeOfDay::parse_day_start(text).map(|time| *DEFAULT_DAY_START.borrow_mut() = time)
});
static GUARD_RULES: TextSetting = TextSetting::new(c"guard-rules", c"", |text| {
    Rules::parse(text, !host::in_cluster()).map(|rules| *RULES.borrow_mut() = rules)
});
pub static GUARD_NATIVE: TextSetting = TextSetting::new(c"guard-native", c"reject", |text| {
    *NATIVE_MODE.borrow_mut() = match &text.to_ascii_lowercase()[..] {
        b"reject" => NativeMode::Reject,
        b"log" => NativeMode::Log,
        b"off" => NativeMode::Off,
        _ => return Err(error!("it must be reject, log or off")),
    };
    Ok(())
});
static VECTOR: TextSetting = TextSetting::new(c"vector", c"auto", |text| {
    match &text.to_ascii_lowercase()[..] {
        b"auto" => Backend::best().make_current(),
        b"portable" => Backend::PORTABLE.make_current(),
        _ => return Err(error!("it must be auto or portable")),
    }
    Ok(())
});
static GUARD_SLACK: NumberSetting = NumberSetting {
    name: c"guard-slack",
    default: 1 << 20,
    range: 0..=1 << 32,
    get: || *SLACK.borrow(),
    set: |slack| *SLACK.borrow_mut() = slack,
};
static SCAN_BUDGET: NumberSetting = NumberSetting {
    name: c"scan-budget-us",
    default: 150,
    range: 10..=1_000_000,
    get: || host::SCAN_BUDGET.borrow().as_micros() as i64,
    set: |micros| *host::SCAN_BUDGET.borrow_mut() = Duration::from_micros(micros as u64),
};

pub static SETTINGS: &[Setting] = &[
    Setting::Number(&GUARD_SLACK),
    Setting::Number(&SCAN_BUDGET),
    Setting::Text(&TIMEZONE),
    Setting::Text(&DAY_START),
    Setting::Text(&GUARD_RULES),
    Setting::Text(&GUARD_NATIVE),
    Setting::Text(&VECTOR),
];

pub fn guard_slack() -> u64 {
    *SLACK.borrow() as u64
}

pub fn guard_rules() -> Ref<'static, Rules> {
    RULES.borrow()
}

pub fn native_mode() -> NativeMode {
    *NATIVE_MODE.borrow()
}

pub fn zone(name: &[u8]) -> Result<Zone> {
    ZONES.borrow_mut().get(name)
}

pub fn default_zone() -> Zone {
    DEFAULT_ZONE.borrow().clone()
}

pub fn day_start() -> TimeOfDay {
    *DEFAULT_DAY_START.borrow()
}

/// Frees what the settings hold, since nothing drops a static.
pub fn reset() {
    DEFAULT_ZONE.replace(Zone::Fixed(0));
    ZONES.replace(Zones::new());
    RULES.replace(Rules::NONE);
}
