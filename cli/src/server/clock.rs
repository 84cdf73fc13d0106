//! Fills in the time zone and the day start from the module's settings, where the command line gives none.

use anyhow::Result;
use redis::{InfoDict, cmd};
use sign_core::calendar::Date;

use super::client::{Server, no_module};
use crate::dates::today;
use crate::options::{ClockOptions, RangeOptions};

impl Server {
    /// The `given` options, with `sign.timezone` and `sign.day-start` as their defaults. The zone stays `None` if
    /// `sign.timezone` is not set either.
    pub fn complete_clock(&mut self, given: &ClockOptions) -> Result<ClockOptions> {
        let info: InfoDict = self.query(cmd("INFO").arg("sign"))?;
        let day_start = info.get("sign_day_start").ok_or_else(no_module)?;
        let zone = info.get("sign_timezone").filter(|_| info.get("sign_timezone_set") != Some(0));
        Ok(ClockOptions {
            tz: given.tz.clone().or(zone),
            day_start: given.day_start.clone().or(Some(day_start)),
        })
    }

    /// The last day of `range`: the value of `--to`, or else today's date for the users.
    pub fn last_day(&mut self, range: &RangeOptions, given: &ClockOptions) -> Result<Date> {
        range.to.map_or_else(|| self.today(given), Ok)
    }

    /// Today's date for the users.
    pub fn today(&mut self, given: &ClockOptions) -> Result<Date> {
        let clock = if given.is_complete() { given.clock() } else { self.complete_clock(given)?.clock() };
        Ok(today(&clock?))
    }
}
