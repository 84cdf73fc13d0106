//! The `sign.*` settings.

use crate::error::Result;
use crate::host::settings::{self, Number};
use crate::host::{Ctx, Global};

static SLACK: Global<i64> = Global::new(0);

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

/// Registers the settings and sets each of them, which also clears what an earlier load left.
pub fn load(ctx: &Ctx) -> Result<()> {
    NUMBERS.iter().try_for_each(|setting| setting.register(ctx))?;
    settings::load(ctx)
}
