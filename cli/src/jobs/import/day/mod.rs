//! Turns the date cell of a row into a day. The cell is parsed as a date, a local time or an instant. The users' time
//! zone and day start then decide which day a time belongs to.

mod formatted;
#[cfg(test)]
mod tests;
mod unformatted;

use std::cell::{Cell, OnceCell};

use anyhow::{Result, anyhow, bail};
use sign_core::calendar::{AskedDay, Clock, Date, TimeOfDay, WrittenDay, Zone};

use self::formatted::{DateFormat, instant_in};
use crate::dates::{parse_zone, year_last};
use crate::io::escape::quoted;
use crate::options::{ClockOptions, ImportOptions};

/// A function that returns the clock options, completed with the module's settings.
type AskModule<'a> = Box<dyn Fn() -> Result<ClockOptions> + 'a>;

/// Turns the cells of the date column into days.
pub struct DayReader<'a> {
    format: Option<DateFormat>,
    /// The zone of `--source-tz`.
    source_zone: Option<Zone>,
    is_day_start_given: bool,
    ask_module: AskModule<'a>,
    /// The users' clock. It is looked up at the first cell with a time of day, since plain dates need no clock.
    users_clock: OnceCell<Result<UsersClock>>,
    /// Whether the column has had a local time other than midnight.
    has_real_times: Cell<bool>,
}

struct UsersClock {
    clock: Clock,
    /// Whether `--tz` or `sign.timezone` names a time zone.
    has_zone: bool,
}

impl<'a> DayReader<'a> {
    /// Creates a reader. `given` has the clock options from the command line, without the module's settings.
    pub fn new(options: &ImportOptions, given: &ClockOptions, ask_module: AskModule<'a>) -> Result<Self> {
        Ok(Self {
            format: options.date_format.as_deref().map(DateFormat::new).transpose()?,
            source_zone: options.source_tz.as_deref().map(parse_zone).transpose()?,
            is_day_start_given: given.day_start.is_some(),
            ask_module,
            users_clock: OnceCell::new(),
            has_real_times: Cell::new(false),
        })
    }

    /// The day that `text` means. Fails if that is uncertain, with a message that names the option to give.
    pub fn read(&self, text: &str) -> Result<Date> {
        let (written, text) = (self.parse(text)?, quoted(text));
        if let WrittenDay::Date(date) = written {
            return Ok(date);
        }
        let UsersClock { clock, has_zone } = self.users_clock()?;
        if matches!(written, WrittenDay::Local(_, time) if time != TimeOfDay::MIDNIGHT) {
            self.has_real_times.set(true);
        }
        // Many programs print a plain date with 00:00:00, and it must not move to the day before.
        let may_be_plain = matches!(written, WrittenDay::Local(..)) && !self.has_real_times.get();
        if may_be_plain && clock.day_start != TimeOfDay::MIDNIGHT && !self.is_day_start_given {
            bail!(
                "{text} may be a plain date, or a time that sign.day-start puts on the day before; give --day-start \
                 00:00 for dates, or the value of sign.day-start for times"
            );
        }
        let written = match (written, &self.source_zone, has_zone) {
            (WrittenDay::Local(..), None, false) => written,
            (_, _, false) => {
                bail!("{text} is an instant, whose date depends on the time zone; give --tz, the users' zone")
            }
            (WrittenDay::Local(date, time), Some(zone), true) => instant_in(zone, date, time),
            (WrittenDay::Local(..), None, true) if may_be_plain => bail!(
                "{text} has no zone; if the column has plain dates, give the users' own zone as --source-tz, and \
                 otherwise the zone that its times are in"
            ),
            (WrittenDay::Local(..), None, true) => bail!(
                "{text} has no zone; give --source-tz, which is UTC for most database dumps, and the users' own zone for \
                 local times"
            ),
            _ => written,
        };
        let day = clock.resolve(written, || unreachable!("a file can't say TODAY"));
        day.ok().and_then(AskedDay::date).ok_or_else(|| anyhow!("{text} is not a date from 1970 to 9999"))
    }

    /// Whether `text` is a date or a time, even if more options are needed to determine its day.
    pub fn is_a_date(&self, text: &str) -> bool {
        self.parse(text).is_ok() || year_last(text).is_some()
    }

    fn parse(&self, text: &str) -> Result<WrittenDay> {
        match &self.format {
            _ if text.is_empty() => bail!("the date is missing"),
            Some(format) => format.parse(text),
            None => unformatted::parse(text),
        }
    }

    fn users_clock(&self) -> Result<&UsersClock> {
        let outcome = self.users_clock.get_or_init(|| {
            let options = (self.ask_module)()?;
            Ok(UsersClock { clock: options.clock()?, has_zone: options.tz.is_some() })
        });
        outcome.as_ref().map_err(|error| {
            anyhow!("a time needs the module's settings, or both --tz and --day-start; can't read the settings: {error:#}")
        })
    }
}
