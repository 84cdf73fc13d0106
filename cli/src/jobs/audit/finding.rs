//! Derives what the audit reports for one shape of key names.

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

/// If this many keys have bit 1 and none has bit 0, the base is probably 1.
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

/// What the audit reports for one shape. The fields are those of the JSON.
#[derive(Serialize)]
pub struct Finding {
    pub shape: String,
    pub kind: Kind,
    pub keys: u64,
    /// The memory that the keys take.
    pub bytes: u64,
    /// The value for `--layout`. This and the next two fields are `None` if the option doesn't apply or can't be
    /// determined.
    pub layout: Option<String>,
    pub base: Option<u8>,
    pub walls: Option<String>,
    /// Why `layout`, `base` or `walls` is unknown or uncertain.
    pub why: Option<String>,
    /// The keys that `rule` would have stopped, the largest first.
    pub sparse: Vec<SparseKey>,
    /// The keys' TTLs. It is `None` if no key expires, and for walls.
    pub ttl: Option<Ttls>,
    /// The estimated bytes that history pages would save, or `None` if they would save nothing.
    pub saved_by_pages: Option<u64>,
    /// The estimated bytes that packed walls would save, or `None` if they would save nothing.
    pub saved_by_packing: Option<u64>,
    /// The guard rule for the shape. It is `None` if the names have no fixed text to match.
    pub rule: Option<String>,
    /// The highest offset that `rule` allows.
    #[serde(skip)]
    pub highest_offset: u64,
    /// Whether the users would need an ID map before they could move to history pages.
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

/// The number of keys of a shape that expire, and the range of their TTLs.
#[derive(Serialize)]
pub struct Ttls {
    pub keys: u64,
    pub shortest_seconds: u64,
    pub longest_seconds: u64,
}

impl Finding {
    /// Derives the finding for the keys of `shape` from their `tally`.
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
                .chain(reading.is_padding_unknown().then(|| padding.into()))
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
            rule: reading.has_fixed_text().then(|| format!("{}={limit}", reading.glob())),
            highest_offset,
            lacks_dense_ids,
        }
    }
}

fn fit_of(reading: &Reading, tally: &Tally) -> Fit {
    if reading.dated == Dated::ByMonth { tally.as_months } else { tally.as_years }
}

/// The kind of the keys, and the reason why no options can be suggested for them, if there is one.
fn kind_of(reading: &Reading, tally: &Tally) -> (Kind, Option<&'static str>) {
    let (fit, stars) = (fit_of(reading, tally), reading.stars().count());
    let several_stars = "several parts of the name vary, but a pattern may have only one *; write a value \
                         for the others, and run the tool for each value";
    let kind = match reading.dated {
        _ if tally.is_at_least_half(tally.lite_pages) => {
            return (Kind::LitePages, Some("lite pages keep streaks, but no days"));
        }
        Dated::ByDay => Kind::Walls,
        Dated::Not => {
            let why = "the names have no date; if each key has one user's days, counted from a launch day, give --since";
            return (Kind::Unknown, Some(why));
        }
        _ if stars == 0 => return (Kind::Unknown, Some("no part of the names seems to be a user")),
        _ if tally.is_at_least_half(fit.pages) => Kind::Pages,
        // A long value with hardly any set bits counts as a timeline that was once written at a wrong offset.
        _ if fit.short_enough > 0 && tally.is_at_least_half(fit.short_enough + tally.thin.len() as u64) => {
            Kind::Timelines
        }
        _ => {
            return (
                Kind::Unknown,
                Some("the values are too long for timelines of the period in their names"),
            );
        }
    };
    (kind, reading.doubt.or((stars > 1).then_some(several_stars)))
}

/// The base that the keys seem to use, and a message if it is unknown or a guess. Bit 0 is a day only with `--base 0`,
/// and the bit after the period's last day only with `--base 1`.
fn base_of(tally: &Tally, fit: Fit) -> (Option<u8>, Option<String>) {
    let advice = "check the bits of a user whose days you know";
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

/// The limit for the shape's guard rule, in the syntax of a rule, and the highest offset that the limit allows.
fn limit_for(kind: Kind, tally: &Tally) -> (String, u64) {
    let bits = tally.longest_dense * 8;
    if matches!(kind, Kind::Timelines | Kind::Pages | Kind::LitePages) {
        let watermark = bits.max(CENTURY);
        return (format!("{watermark}+0"), watermark);
    }
    // Leave room for the number of users to double, and round up to one significant digit.
    let watermark = (2 * bits).next_multiple_of(10u64.pow((2 * bits).max(1).ilog10())).max(CENTURY);
    (watermark.to_string(), watermark + DEFAULT_SLACK)
}

/// The estimated memory of the timelines as history pages, and whether their users would first need dense IDs.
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
