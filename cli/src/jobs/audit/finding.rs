//! What to tell of one shape.

use std::cmp::Reverse;

use serde::Serialize;
use sign_core::Offset;

use sign_core::formats::history_page;
use sign_core::guard::DEFAULT_SLACK;
use sign_core::keys::Dated;

use super::reading::Reading;
use super::shape::Shape;
use super::tally::{CENTURY, Fit, Tally, sample_period};
use crate::io::output::counted;

/// If so many keys have bit 1 and none has bit 0, that is seldom chance.
const KEYS_THAT_SUGGEST_BASE_1: u64 = 20;

/// What the keys of a shape are.
#[derive(Serialize, Clone, Copy, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Timelines,
    Pages,
    LitePages,
    Walls,
    Unknown,
}

/// One shape, as the JSON has it.
#[derive(Serialize)]
pub struct Finding {
    pub shape: String,
    pub kind: Kind,
    pub keys: u64,
    /// The memory that they take.
    pub bytes: u64,
    /// The values of the options that fit.
    pub layout: Option<String>,
    pub base: Option<u8>,
    pub walls: Option<String>,
    /// Why one of those can't be told, or is not certain.
    pub why: Option<String>,
    /// The keys that `rule` would have stopped, the largest first.
    pub sparse: Vec<SparseKey>,
    /// None unless some timelines expire.
    pub ttl: Option<Ttls>,
    /// Estimates in bytes; none if nothing would be saved.
    pub saved_by_pages: Option<u64>,
    pub saved_by_packing: Option<u64>,
    pub rule: Option<String>,
    #[serde(skip)]
    pub highest_offset: u64,
    /// Whether pages would first need an ID map.
    #[serde(skip)]
    pub lacks_dense_ids: bool,
}

/// A key that is far longer than its bits need.
#[derive(Serialize)]
pub struct SparseKey {
    pub key: String,
    pub bytes: u64,
    pub bits_set: u64,
}

/// The keys of a shape that expire, and how soon.
#[derive(Serialize)]
pub struct Ttls {
    pub keys: u64,
    pub shortest_seconds: u64,
    pub longest_seconds: u64,
}

impl Finding {
    /// Judges the keys of `shape` by their `tally`.
    pub fn of(shape: &Shape, tally: Tally) -> Self {
        let reading = Reading::of(shape, &tally);
        let (kind, fault) = kind_of(&reading, &tally);
        let is_timeline = matches!(kind, Kind::Timelines | Kind::Pages);
        let (base, doubt_of_base) = match kind {
            Kind::Timelines => base_of(&tally, fit_of(&reading, &tally)),
            _ => ((kind == Kind::Pages).then_some(0), None),
        };
        let padding = "no month or day below 10 was seen; if those have no leading zero, write %-m or %-d";
        let doubts: Vec<_> = match fault {
            Some(fault) => vec![format!("can't tell the options: {fault}")],
            None => doubt_of_base
                .into_iter()
                .chain(reading.lacks_a_low_number().then(|| padding.into()))
                .collect(),
        };
        let shape = reading.pattern();
        let pattern = fault.is_none().then(|| shape.clone());
        let (limit, highest_offset) = limit_for(kind, &tally);
        let mut sparse: Vec<_> =
            tally.thin.iter().filter(|key| key.length > Offset(highest_offset).bytes_needed()).collect();
        sparse.sort_by_key(|key| (Reverse(key.length), &key.name));
        let sparse_memory: u64 = sparse.iter().map(|key| key.memory).sum();
        let (as_pages, lacks_dense_ids) = memory_as_pages(&reading, &tally);
        let positive = |saved: u64| Some(saved).filter(|&saved| saved > 0);
        Self {
            shape,
            kind,
            keys: tally.keys,
            bytes: tally.memory,
            layout: pattern.clone().filter(|_| is_timeline),
            base,
            walls: pattern.filter(|_| kind == Kind::Walls),
            why: Some(doubts.join(". Also, ")).filter(|why| !why.is_empty()),
            sparse: sparse
                .iter()
                .map(|key| SparseKey {
                    key: String::from_utf8_lossy(&key.name).into(),
                    bytes: key.length,
                    bits_set: key.bits_set,
                })
                .collect(),
            ttl: tally.ttls.filter(|_| kind != Kind::Walls).map(|(shortest_seconds, longest_seconds)| Ttls {
                keys: tally.with_ttl,
                shortest_seconds,
                longest_seconds,
            }),
            saved_by_pages: positive((tally.memory - sparse_memory).saturating_sub(as_pages))
                .filter(|_| kind == Kind::Timelines),
            saved_by_packing: positive(tally.saved_by_packing).filter(|_| kind == Kind::Walls),
            rule: reading.has_a_word().then(|| format!("{}={limit}", reading.glob())),
            highest_offset,
            lacks_dense_ids,
        }
    }
}

fn fit_of(reading: &Reading, tally: &Tally) -> Fit {
    if reading.dated == Dated::ByMonth { tally.as_months } else { tally.as_years }
}

/// The kind of the keys, and why no option fits them, if so.
fn kind_of(reading: &Reading, tally: &Tally) -> (Kind, Option<&'static str>) {
    let (fit, stars) = (fit_of(reading, tally), reading.stars().count());
    let several_stars = "several parts of the name vary, and only one * may stand; spell out the others, and run the tool for each";
    let kind = match reading.dated {
        _ if tally.is_most(tally.lite_pages) => {
            return (Kind::LitePages, Some("lite pages keep streaks, but no days"));
        }
        Dated::ByDay => Kind::Walls,
        Dated::Not => {
            let why = "the names have no date; if each key has one user's days, counted from a launch day, give --since";
            return (Kind::Unknown, Some(why));
        }
        _ if stars == 0 => return (Kind::Unknown, Some("no part of the names varies with a user")),
        _ if tally.is_most(fit.pages) => Kind::Pages,
        // A long value with hardly a bit is a timeline that was given a wrong offset.
        _ if fit.short_enough > 0 && tally.is_most(fit.short_enough + tally.thin.len() as u64) => {
            Kind::Timelines
        }
        _ => {
            return (
                Kind::Unknown,
                Some("the values are too long to be the days of the period in their names"),
            );
        }
    };
    (kind, reading.doubt.or((stars > 1).then_some(several_stars)))
}

/// Bit 0 is only signed with `--base 0`, and the bit after the period's last day only with `--base 1`.
/// Gives the base, and any doubt about it.
fn base_of(tally: &Tally, fit: Fit) -> (Option<u8>, Option<String>) {
    let advice = "look at a user whose days you know";
    match (tally.with_bit[0], fit.one_past_the_end) {
        (0, 0) if tally.with_bit[1] >= KEYS_THAT_SUGGEST_BASE_1 => {
            let why = "many keys have bit 1 and none bit 0, but the first day may have been a holiday";
            (Some(1), Some(format!("the base is a guess: {why}; {advice}")))
        }
        (0, 0) => (
            None,
            Some(format!("can't tell --base: no key has bit 0, or the bit after its period's end; {advice}")),
        ),
        (_, 0) => (Some(0), None),
        (0, _) => (Some(1), None),
        (first, past) => {
            let [first, past] = [first, past].map(|keys| counted(keys, "key"));
            (
                None,
                Some(format!(
                    "both bases seem to be in use: {first} with bit 0, and {past} with the bit after the period's end"
                )),
            )
        }
    }
}

/// The limit as a rule spells it, and the highest offset that it passes.
fn limit_for(kind: Kind, tally: &Tally) -> (String, u64) {
    let bits = tally.longest_dense * 8;
    if matches!(kind, Kind::Timelines | Kind::Pages | Kind::LitePages) {
        let watermark = bits.max(CENTURY);
        return (format!("{watermark}+0"), watermark);
    }
    // Room for the users to double, as a round number.
    let watermark = (2 * bits).next_multiple_of(10u64.pow((2 * bits).max(1).ilog10())).max(CENTURY);
    (watermark.to_string(), watermark + DEFAULT_SLACK)
}

/// What the timelines would take as history pages, and whether their users would first need dense IDs.
fn memory_as_pages(reading: &Reading, tally: &Tally) -> (u64, bool) {
    const HIGHEST_DENSE_ID: i64 = 1 << 32;
    let period = sample_period(reading.dated == Dated::ByMonth);
    let ids = reading.stars().next().flatten().filter(|ids| ids.most < HIGHEST_DENSE_ID);
    let rows = history_page::ROWS as u64;
    let pages = ids.map_or(tally.keys.div_ceil(rows), |ids| {
        (ids.most as u64 / rows - ids.least as u64 / rows + 1) * reading.periods()
    });
    (pages * history_page::page_bytes(period) as u64, ids.is_none())
}
