//! `sign-cli show`: one user's card, and a heat map of their days.

mod heat_map;

use std::fmt::Write;

use anyhow::{Context, Result, bail};
use console::style;
use jiff::Timestamp;
use redis::{Cmd, FromRedisValue, Value, cmd};
use serde::Serialize;
use serde_json::{Map, Value as Json};
use sign_core::Quoted;

use crate::dates::{Days, clock_of_server, today, year_of};
use crate::keys::{Keys, Timelines, User};
use crate::log::Log;
use crate::options::{ClockOptions, Format, Shared, ShowOptions};
use crate::output::{self, counted, printable};
use crate::server::Server;

/// All that is shown, and the JSON.
#[derive(Serialize)]
struct Card {
    user: String,
    id: Option<u64>,
    key: String,
    from: String,
    to: String,
    /// The reply of `SIGN.STATS`.
    #[serde(flatten)]
    stats: Map<String, Json>,
    /// The reply of `SIGN.CALENDAR`.
    calendar: String,
}

pub fn run(shared: &Shared, options: &ShowOptions, log: &Log) -> Result<()> {
    let keys = Keys::of(&shared.keys)?;
    let timelines = keys.timelines()?;
    let mut server = Server::connect(&shared.server)?;
    let user = keys.look_up(options.user.as_encoded_bytes(), &mut server)?;
    if timelines.are_pages() && user.id.is_none() {
        bail!("the ID map has no user {}", Quoted(&user.name));
    }
    let clauses = Clauses { timelines, user: &user, clock: &shared.clock, given: &options.clauses };
    let last = match options.range.to {
        Some(last) => last,
        None => today(&clock_of_server(&clauses.clock_in_force(), &mut server)?),
    };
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
        log.warn(format_args!("the user signed no day from {days}; the key of the last is {}", Quoted(&key)));
    }
    match options.format {
        Format::Json => output::print_json(&card),
        Format::Text => {
            let heat_map = heat_map::draw(days, card.calendar.as_bytes());
            output::print(&format!("{}\n{heat_map}", card.in_words(&clauses)?))
        }
    }
}

/// The clauses of both calls: those after `--`, and those that the options stand for.
struct Clauses<'a> {
    timelines: &'a Timelines,
    user: &'a User,
    clock: &'a ClockOptions,
    given: &'a [String],
}

impl Clauses<'_> {
    fn place_of(&self, keyword: &str) -> Option<usize> {
        self.given.iter().position(|word| word.eq_ignore_ascii_case(keyword))
    }

    /// Today must be the day that the module takes it for.
    fn clock_in_force(&self) -> ClockOptions {
        let value_of = |keyword| self.given.get(self.place_of(keyword)? + 1).cloned();
        ClockOptions {
            tz: value_of("TZ").or(self.clock.tz.clone()),
            day_start: value_of("DAYSTART").or(self.clock.day_start.clone()),
        }
    }

    fn add_to(&self, call: &mut Cmd, days: Days) {
        call.arg("FROM").arg(&days.first.iso()).arg("TO").arg(&days.last.iso());
        let clock = [("TZ", self.clock.tz.clone()), ("DAYSTART", self.clock.day_start.clone())];
        let clock = clock.into_iter().filter_map(|(keyword, value)| Some((keyword, value?.into())));
        // The module refuses a clause that stands twice, and an application's list may well have these.
        for (keyword, value) in self
            .timelines
            .clauses(self.user)
            .chain(clock)
            .filter(|(keyword, _)| self.place_of(keyword).is_none())
        {
            call.arg(keyword).arg(&*value);
        }
        let expiry_at = self.place_of("EXPIRY");
        self.given
            .iter()
            .enumerate()
            .filter(|(at, _)| Some(*at) != expiry_at)
            .for_each(|(_, word)| _ = call.arg(word));
    }

    /// What a streak is counted in.
    fn unit(&self) -> String {
        self.place_of("PER")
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

impl Card {
    fn number(&self, field: &str) -> Option<u64> {
        self.stats.get(field)?.as_u64()
    }

    fn text(&self, field: &str) -> Option<&str> {
        self.stats.get(field)?.as_str()
    }

    fn in_words(&self, clauses: &Clauses) -> Result<String> {
        let (unit, count) = (clauses.unit(), |field, thing: &str| Some(counted(self.number(field)?, thing)));
        let span = |first, last| Some(format!(", from {} to {}", self.text(first)?, self.text(last)?));
        let is_signed = self.number("signed") == Some(1);
        let streak_note = match self.text("streak_start") {
            Some(start) => format!(", since {start}"),
            None if clauses.place_of("GRACE").is_none() => {
                " (with -- GRACE, one that ended the day before would count)".into()
            }
            None => String::new(),
        };
        let ends = self.number("expires_at").and_then(|second| Timestamp::from_second(second as i64).ok());
        let lines = [
            (self.to.as_str(), Some(if is_signed { "signed" } else { "not signed" }.to_owned())),
            ("Streak", count("streak", &unit).map(|length| length + &streak_note)),
            (
                "Streak ends",
                ends.map(|time| time.strftime("%Y-%m-%d %H:%M UTC, unless it is continued").to_string()),
            ),
            ("Progress", count("progress", "day").map(|days| format!("{days} in this {unit}"))),
            ("Signed", count("count", "day").map(|days| days + &span("first", "last").unwrap_or_default())),
            (
                "Longest run",
                count("maxrun", &unit)
                    .map(|run| run + &span("maxrun_start", "maxrun_end").unwrap_or_default()),
            ),
            (
                "In stock",
                count("freezes", "freeze")
                    .zip(count("cards", "make-up card"))
                    .map(|(a, b)| format!("{a}, {b}")),
            ),
        ];
        let title = format!("User {}, {} to {}", printable(&clauses.user.name), self.from, self.to);
        let mut words = format!("{}\n\n", style(title).bold());
        for (label, value) in lines.iter().filter_map(|(label, value)| Some((label, value.as_ref()?))) {
            writeln!(words, "  {label:<13}{value}")?;
        }
        Ok(words)
    }
}
