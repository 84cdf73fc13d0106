//! Formats an audit as text for a terminal.

use std::fmt::{self, Write};
use std::time::Duration;

use console::style;
use indicatif::{HumanBytes, HumanCount, HumanDuration};

use super::finding::{Finding, Kind, SparseKey};
use super::summary::Audit;
use crate::io::escape::quoted;
use crate::io::output::counted;

const MOST_SHAPES: usize = 30;
const MOST_SPARSE_KEYS: usize = 5;

/// Formats `audit`, with a paragraph for each shape. The last line has the guard rules, ready for `redis.conf`.
pub fn of(audit: &Audit) -> Result<String, fmt::Error> {
    let (mut text, bitmaps) = (String::new(), audit.keys - audit.other_keys);
    let (keys, shapes) = (counted(audit.keys, "key"), counted(audit.shapes.len() as u64, "shape"));
    writeln!(text, "Looked at {keys}, and found {} in {shapes}.", counted(bitmaps, "bitmap"))?;
    for finding in audit.shapes.iter().take(MOST_SHAPES) {
        add_finding(&mut text, finding)?;
    }
    if let Some(more @ 1..) = audit.shapes.len().checked_sub(MOST_SHAPES) {
        writeln!(text, "\nAnd {}, which --format json lists.", counted(more as u64, "smaller shape"))?;
    }
    if !audit.guard_rules.is_empty() {
        let which = if audit.is_complete {
            "all these keys"
        } else {
            "the keys that were looked at, which are not all,"
        };
        writeln!(
            text,
            "\nThese rules pass {which} but the sparse ones. Try them with `sign.guard-native log` first.\n"
        )?;
        writeln!(text, "sign.guard-rules \"{}\"", audit.guard_rules)?;
    }
    Ok(text)
}

fn add_finding(text: &mut String, finding: &Finding) -> fmt::Result {
    let kind = match finding.kind {
        Kind::Timelines => "timelines",
        Kind::Pages => "history pages",
        Kind::LitePages => "lite pages",
        Kind::Walls => "walls",
        Kind::Unknown => "bitmaps",
    };
    writeln!(
        text,
        "\n{}  {kind}: {}, {}",
        style(&finding.shape).bold(),
        counted(finding.keys, "key"),
        HumanBytes(finding.bytes)
    )?;
    let mut line = |label: &str, value: String| writeln!(text, "  {label:<9}{value}");
    if let Some(options) = options_for(finding) {
        line("Options", options)?;
    }
    if let Some(why) = &finding.why {
        line("Unclear", why.clone())?;
    }
    if !finding.sparse.is_empty() {
        let keys = counted(finding.sparse.len() as u64, "key");
        let bytes = HumanBytes(finding.sparse.iter().map(|key| key.bytes).sum());
        line("Sparse", format!("{keys}, {bytes}; a hashed ID or a date may have been used as an offset"))?;
    }
    for SparseKey { key, bytes, bits_set } in finding.sparse.iter().take(MOST_SPARSE_KEYS) {
        line("", format!("{}: {} for {}", quoted(key), HumanBytes(*bytes), counted(*bits_set, "set bit")))?;
    }
    if let Some(ttl) = &finding.ttl {
        let (keys, soonest) =
            (HumanCount(ttl.keys), HumanDuration(Duration::from_secs(ttl.shortest_seconds)));
        let effect = "without a ledger, an expired key cuts a streak";
        line("TTL", format!("on {keys} of them, the first to expire in {soonest}; {effect}"))?;
    }
    let (format, saved) = match finding.kind {
        Kind::Timelines => ("history pages", finding.saved_by_pages),
        Kind::Walls => ("packed walls", finding.saved_by_packing),
        _ => return Ok(()),
    };
    let needs_ids = finding.saved_by_pages.is_some() && finding.lacks_dense_ids;
    let cost = if needs_ids { ", less the cost of giving users dense IDs" } else { "" };
    let saved = saved.map_or("nothing".into(), |bytes| format!("about {}", HumanBytes(bytes)));
    line("Memory", format!("{format} would save {saved}{cost}"))
}

/// The options that describe the keys of `finding`, quoted for a shell.
fn options_for(finding: &Finding) -> Option<String> {
    let for_shell = |pattern: &str| format!("'{}'", pattern.replace('\'', r"'\''"));
    if let Some(walls) = &finding.walls {
        return Some(format!("--walls {}", for_shell(walls)));
    }
    let rest = match finding.kind {
        Kind::Pages => " --pages".into(),
        _ => finding.base.map(|base| format!(" --base {base}")).unwrap_or_default(),
    };
    Some(format!("--layout {}{rest}", for_shell(finding.layout.as_ref()?)))
}
