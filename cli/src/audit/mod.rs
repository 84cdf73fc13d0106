//! `sign-cli audit`: what bitmaps a server has, and what the module would do for them. It only reads, with native commands.
//!
//! | File | Job |
//! |---|---|
//! | `survey` | Measures each String, without a call that takes long |
//! | `shape`, `tally`, `groups` | Sort the keys by the shape of their names, and keep a few numbers for each shape |
//! | `reading` | Works out which parts of a shape are the date and the user |
//! | `finding` | What to tell of each shape: its options, sparse keys, TTLs, savings and guard rule |
//! | `text` | Tells it |

mod finding;
mod groups;
mod reading;
mod shape;
mod survey;
mod tally;
mod text;

use std::cmp::Reverse;

use anyhow::Result;
use serde::Serialize;
use sign_core::Quoted;
use sign_core::guard::{Counters, DEFAULT_SLACK, Rules};

use self::finding::Finding;
use self::groups::Groups;
use crate::log::Log;
use crate::options::{AuditOptions, Format, Shared};
use crate::output;
use crate::server::{Scan, Server};

/// All that was found, and the JSON.
#[derive(Serialize)]
struct Audit {
    /// The keys that were looked at, of any type.
    keys: u64,
    /// False if a glob or `--sample` left keys out.
    is_complete: bool,
    /// Those that are no bitmaps.
    other_keys: u64,
    /// The largest first.
    shapes: Vec<Finding>,
    /// A value for `sign.guard-rules`.
    guard_rules: String,
}

impl Audit {
    fn of(groups: Groups, keys: u64, is_complete: bool, log: &Log) -> Self {
        let mut shapes: Vec<_> = groups.bitmaps().map(|(shape, tally)| Finding::of(&shape, tally)).collect();
        shapes.sort_by(|one, other| (other.bytes, &one.shape).cmp(&(one.bytes, &other.shape)));
        let other_keys = keys - shapes.iter().map(|shape| shape.keys).sum::<u64>();
        Self { keys, is_complete, other_keys, guard_rules: guard_rules(&shapes, log), shapes }
    }
}

/// The text of an audit of short Strings that are at hand, each given by its name and its value.
pub fn of_values(strings: &[(&[u8], &[u8])], log: &Log) -> Result<String> {
    let mut groups = Groups::new();
    let mut keys =
        strings.iter().filter_map(|(name, value)| survey::Key::of_string(name.to_vec(), value.to_vec()));
    keys.try_for_each(|key| groups.add(key))?;
    Ok(text::of(&Audit::of(groups, strings.len() as u64, true, log))?)
}

/// Scans the keys, and prints what was found.
pub fn run(shared: &Shared, options: &AuditOptions, log: &Log) -> Result<()> {
    let mut server = Server::connect(&shared.server)?;
    let mut scan = Scan::start(&mut server, options.glob.clone().into(), log)?;
    let (mut groups, progress, mut is_complete) =
        (Groups::new(), log.progress("keys", None), options.glob == "*");
    while let Some(mut names) = scan.next(&mut server)? {
        let wanted = options.sample.map_or(usize::MAX, |sample| (sample - progress.position()) as usize);
        let is_enough = names.len() > wanted;
        names.truncate(wanted);
        progress.inc(names.len() as u64);
        for key in survey::measure(names, &mut server, log)? {
            groups.add(key)?;
        }
        if is_enough {
            is_complete = false;
            break;
        }
    }
    log.end_progress();

    let audit = Audit::of(groups, progress.position(), is_complete, log);
    match options.format {
        Format::Json => output::print_json(&audit),
        Format::Text => output::print(&text::of(&audit)?),
    }
}

/// The first rule that matches counts. With the most generous first, no key gets a lower limit than its own shape's.
fn guard_rules(shapes: &[Finding], log: &Log) -> String {
    let is_valid = |rule: &&str| Rules::parse(rule.as_bytes(), Counters::Refused).is_ok();
    let mut by_limit: Vec<_> = shapes.iter().collect();
    by_limit.sort_by_key(|shape| Reverse(shape.highest_offset));
    let mut rules: Vec<_> =
        by_limit.iter().filter_map(|shape| shape.rule.as_deref().filter(is_valid)).collect();
    rules.dedup();
    if rules.len() > Rules::MAX {
        log.warn(format_args!("there may be only {} guard rules, so some shapes have none", Rules::MAX));
        rules.truncate(Rules::MAX);
    }
    let rules = rules.join(" ");
    let parsed =
        Rules::parse(rules.as_bytes(), Counters::Refused).expect("each is valid, and they are not too many");
    for key in shapes.iter().flat_map(|shape| &shape.sparse) {
        let limit = parsed.first_match(key.key.as_bytes()).map(|rule| rule.limit(DEFAULT_SLACK));
        if limit.is_none_or(|limit| key.bytes <= limit.highest().bytes_needed()) {
            log.warn(format_args!(
                "no rule can tell the sparse key {} from others by its name",
                Quoted(key.key.as_bytes())
            ));
        }
    }
    rules
}
