//! `WATERMARK`, with the guard's settings.

use sign_core::grammar::Clause;
use sign_core::guard::Watermark;

use super::call::Call;
use crate::config::Settings;
use crate::error::Result;
use crate::host::{Arg, require_distinct};
use crate::messages;

/// The guard's inputs for one call.
#[derive(Clone, Copy)]
pub struct Guard<'a> {
    /// The settings, for `sign.guard-rules` and `sign.guard-slack`.
    pub settings: &'a Settings,
    /// The call's `WATERMARK`. It applies to keys that no rule matches.
    pub watermark: Option<Watermark<Arg<'a>>>,
}

impl<'a> Guard<'a> {
    /// Reads `WATERMARK`.
    pub fn parse(call: &Call<'a>) -> Result<Self> {
        let watermark = call.arg(Clause::Watermark).map(|arg| Watermark::parse(arg.bytes(), arg)).transpose();
        let watermark = watermark.map_err(|error| messages::bad_number("WATERMARK", &error))?;
        Ok(Self { settings: call.settings, watermark })
    }

    /// Reads `WATERMARK` for a write, and refuses a counter that is also one of the keys written.
    #[inline(always)]
    pub fn parse_for_write(call: &Call<'a>) -> Result<Self> {
        let guard = Self::parse(call)?;
        if let Some(Watermark::Counter(counter)) = guard.watermark {
            for written in [Some(call.key()), call.arg(Clause::Wall), call.arg(Clause::Rank)] {
                require_distinct([written, Some(counter)])?;
            }
        }
        Ok(guard)
    }
}
