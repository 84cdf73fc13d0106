//! The `sign.*` settings.

use crate::calendar::{TimeOfDay, Zone, Zones};
use crate::error::Result;
use crate::host::settings::{self, Number, Parsed};
use crate::host::{Ctx, Global};

static SLACK: Global<i64> = Global::new(0);
static ZONES: Global<Zones> = Global::new(Zones::new());
static DEFAULT_ZONE: Global<Zone> = Global::new(Zone::Fixed(0));
static DEFAULT_DAY_START: Global<TimeOfDay> = Global::new(TimeOfDay::MIDNIGHT);

pub static TIMEZONE: Parsed =
    Parsed::new(c"timezone", c"UTC", |text| zone(text).map(|zone| *DEFAULT_ZONE.borrow_mut() = zone));
pub static DAY_START: Parsed = Parsed::new(c"day-start", c"00:00", |text| {
    TimeOfDay::parse_day_start(text).map(|time| *DEFAULT_DAY_START.borrow_mut() = time)
});
static PARSED: [&Parsed; 2] = [&TIMEZONE, &DAY_START];

static NUMBERS: [Number; 1] = [Number {
    name: c"guard-slack",
    default: 1 << 20,
    range: 0..=1 << 32,
    get: || *SLACK.borrow(),
    set: |slack| *SLACK.borrow_mut() = slack,
}];

pub fn guard_slack() -> u64 {
    *SLACK.borrow() as u64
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
pub fn release() {
    PARSED.iter().for_each(|setting| setting.release());
    DEFAULT_ZONE.replace(Zone::Fixed(0));
    ZONES.replace(Zones::new());
}

/// Registers the settings and sets each of them, which also clears what an earlier load left.
pub fn load(ctx: &Ctx) -> Result<()> {
    NUMBERS.iter().try_for_each(|setting| setting.register(ctx))?;
    PARSED.iter().try_for_each(|setting| setting.register(ctx))?;
    settings::load(ctx)
}
