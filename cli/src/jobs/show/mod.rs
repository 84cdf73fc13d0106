//! `sign-cli show`: prints one user's *card*, which has their streak and totals, and a heat map of their days.

mod card;
mod clauses;
mod heat_map;

use anyhow::{Context, Result, bail};
use redis::{FromRedisValue, Value, cmd};
use serde_json::Value as Json;
use sign_core::Quoted;
use sign_core::calendar::Date;
use sign_core::formats::history_page::Row;

use self::card::Card;
use self::clauses::Clauses;
use crate::dates::{Days, parse_date, year_of};
use crate::io::log::Log;
use crate::io::output;
use crate::keys::Keys;
use crate::options::{Format, KeyOptions, Shared, ShowOptions};
use crate::server::Server;

/// Asks the module for the card and the calendar, and prints both.
pub fn run(shared: &Shared, options: &ShowOptions, log: &Log) -> Result<()> {
    let keys = Keys::of(&KeyOptions { since: since(shared, options)?, ..shared.keys.clone() })?;
    let timelines = keys.timelines()?;
    let mut server = Server::connect(&shared.server)?;
    let user = keys.look_up(options.user.as_encoded_bytes(), &mut server)?;
    if timelines.are_pages() && user.id.is_none() {
        bail!("the ID map has no user {}", Quoted(&user.name));
    }
    let row = user.id.filter(|_| timelines.are_pages()).map(|id| Row::of(id).1);
    let clauses = Clauses::read(&options.clauses, row, &mut server)?;
    let last = server.last_day(&options.range, &clauses.clock(&shared.clock))?;
    let days = options.range.or(Days { first: year_of(last).first(), last })?;

    let key = timelines.name(&user, days.last);
    let ask = |command: &str, words: &[&[u8]]| {
        let mut call = cmd(command);
        call.arg(&key).arg(words).arg("FROM").arg(&days.first.iso()).arg("TO").arg(&days.last.iso());
        clauses.add_to(&mut call, timelines, &user, &shared.clock);
        call
    };
    let stats = ask("SIGN.STATS", &[&days.last.iso(), b"EXPIRY"]);
    let stats: Vec<(String, Value)> = server.query(&stats).context("the module refuses the call")?;
    let card = Card {
        user: String::from_utf8_lossy(&user.name).into_owned(),
        id: user.id.map(|id| id.0),
        key: String::from_utf8_lossy(&key).into_owned(),
        from: days.first.to_string(),
        to: days.last.to_string(),
        stats: stats.into_iter().map(|(field, value)| (field, json_of(value))).collect(),
        calendar: server.query(&ask("SIGN.CALENDAR", &[]))?,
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
            let unit = clauses.value("PER").unwrap_or("day").to_lowercase();
            let text = card.as_text(&unit, clauses.has("GRACE"))?;
            output::print(&format!("{text}\n{heat_map}"))
        }
    }
}

/// The first day of a key for life: the value of `--since`, or else that of `SINCE` after `--` or in the ledger.
fn since(shared: &Shared, options: &ShowOptions) -> Result<Option<Date>> {
    let may_be_for_life = shared.keys.layout.as_ref().is_some_and(|layout| !layout.contains("%Y"));
    if shared.keys.since.is_some() || !may_be_for_life || options.clauses.is_empty() {
        return Ok(shared.keys.since);
    }
    let clauses = Clauses::read(&options.clauses, None, &mut Server::connect(&shared.server)?)?;
    clauses.value("SINCE").map(parse_date).transpose().context("SINCE is not a date")
}

fn json_of(value: Value) -> Json {
    match value {
        Value::Int(number) => number.into(),
        other => String::from_redis_value(other).ok().into(),
    }
}
