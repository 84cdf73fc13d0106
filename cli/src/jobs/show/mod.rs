//! `sign-cli show`: prints one user's *card*, which has their streak and totals, and a heat map of their days.

mod card;
mod heat_map;

use anyhow::{Context, Result, bail};
use redis::{Cmd, FromRedisValue, Value, cmd};
use serde_json::Value as Json;
use sign_core::Quoted;

use self::card::Card;
use crate::dates::{Days, year_of};
use crate::io::log::Log;
use crate::io::output;
use crate::keys::{Keys, Timelines, User};
use crate::options::{ClockOptions, Format, Shared, ShowOptions};
use crate::server::Server;

/// Asks the module for the card and the calendar, and prints both.
pub fn run(shared: &Shared, options: &ShowOptions, log: &Log) -> Result<()> {
    let keys = Keys::of(&shared.keys)?;
    let timelines = keys.timelines()?;
    let mut server = Server::connect(&shared.server)?;
    let user = keys.look_up(options.user.as_encoded_bytes(), &mut server)?;
    if timelines.are_pages() && user.id.is_none() {
        bail!("the ID map has no user {}", Quoted(&user.name));
    }
    let clauses = Clauses { timelines, user: &user, clock: &shared.clock, given: &options.clauses };
    let last = server.last_day(&options.range, &clauses.clock_in_force())?;
    let days = options.range.or(Days { first: year_of(last).first(), last })?;

    let key = timelines.name(&user, days.last);
    let mut stats = cmd("SIGN.STATS");
    clauses.add_to(stats.arg(&key).arg(&days.last.iso()).arg("EXPIRY"), days);
    let stats: Vec<(String, Value)> = server.query(&stats).context("the module refuses the call")?;
    let mut calendar = cmd("SIGN.CALENDAR");
    clauses.add_to(calendar.arg(&key), days);
    let card = Card {
        user: String::from_utf8_lossy(&user.name).into_owned(),
        id: user.id.map(|id| id.0),
        key: String::from_utf8_lossy(&key).into_owned(),
        from: days.first.to_string(),
        to: days.last.to_string(),
        stats: stats.into_iter().map(|(field, value)| (field, json_of(value))).collect(),
        calendar: server.query(&calendar)?,
    };
    if card.number("count") == Some(0) {
        log.warn(format_args!(
            "the user signed no day from {days}; the key for the last day is {}",
            Quoted(&key)
        ));
    }
    match options.format {
        Format::Json => output::print_json(&card),
        Format::Text => {
            let heat_map = heat_map::draw(days, card.calendar.as_bytes());
            let text = card.as_text(&clauses.unit(), clauses.position_of("GRACE").is_some())?;
            output::print(&format!("{text}\n{heat_map}"))
        }
    }
}

/// The clauses for `SIGN.STATS` and `SIGN.CALENDAR`: those that are given after `--`, and those that follow from the
/// options.
struct Clauses<'a> {
    timelines: &'a Timelines,
    user: &'a User,
    clock: &'a ClockOptions,
    given: &'a [String],
}

impl Clauses<'_> {
    fn position_of(&self, keyword: &str) -> Option<usize> {
        self.given.iter().position(|argument| argument.eq_ignore_ascii_case(keyword))
    }

    /// The time zone and the day start that the module will use, so that the tool and the module agree on today's date.
    /// A clause after `--` overrides an option.
    fn clock_in_force(&self) -> ClockOptions {
        let value_of = |keyword| self.given.get(self.position_of(keyword)? + 1).cloned();
        ClockOptions {
            tz: value_of("TZ").or(self.clock.tz.clone()),
            day_start: value_of("DAYSTART").or(self.clock.day_start.clone()),
        }
    }

    fn add_to(&self, call: &mut Cmd, days: Days) {
        call.arg("FROM").arg(&days.first.iso()).arg("TO").arg(&days.last.iso());
        let clock = [("TZ", self.clock.tz.clone()), ("DAYSTART", self.clock.day_start.clone())];
        let clock = clock.into_iter().filter_map(|(keyword, value)| Some((keyword, value?.into())));
        // The module refuses a clause that is given twice, and the clauses after `--` may already include these.
        let own = self.timelines.clauses(self.user).chain(clock);
        for (keyword, value) in own.filter(|(keyword, _)| self.position_of(keyword).is_none()) {
            call.arg(keyword).arg(&*value);
        }
        // `EXPIRY` is dropped, because the call of `SIGN.STATS` has it already and `SIGN.CALENDAR` would refuse it.
        let mut given = self.given.to_vec();
        if let Some(at) = self.position_of("EXPIRY") {
            given.remove(at);
        }
        call.arg(given);
    }

    /// The unit of a streak: `day`, or the value of the `PER` clause.
    fn unit(&self) -> String {
        self.position_of("PER")
            .and_then(|at| self.given.get(at + 1))
            .map_or("day".into(), |unit| unit.to_lowercase())
    }
}

fn json_of(value: Value) -> Json {
    match value {
        Value::Int(number) => number.into(),
        other => String::from_redis_value(other).ok().into(),
    }
}
