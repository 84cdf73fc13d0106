//! The result of an audit: a finding for each shape, and the guard rules for all of them.

use std::cmp::Reverse;

use serde::Serialize;
use sign_core::guard::{Counters, DEFAULT_SLACK, Rules};

use super::finding::Finding;
use super::groups::Groups;
use crate::io::escape::quoted;
use crate::io::log::Log;

/// Everything that an audit found, which is also its JSON.
#[derive(Serialize)]
pub struct Audit {
    /// The number of keys that were scanned, of any type.
    pub keys: u64,
    /// False if a glob or `--sample` left keys out.
    pub is_complete: bool,
    /// The number of scanned keys that are not bitmaps.
    pub other_keys: u64,
    /// A finding for each shape, in descending order of memory.
    pub shapes: Vec<Finding>,
    /// A value for `sign.guard-rules`.
    pub guard_rules: String,
}

impl Audit {
    /// Makes a finding of each shape in `groups`. `keys` is the number of keys that were scanned.
    pub fn of(groups: Groups, keys: u64, is_complete: bool, log: &Log) -> Self {
        let mut shapes: Vec<_> = groups.bitmaps().map(|(shape, tally)| Finding::of(&shape, tally)).collect();
        shapes.sort_by(|one, other| (other.bytes, &one.shape).cmp(&(one.bytes, &other.shape)));
        let other_keys = keys - shapes.iter().map(|shape| shape.keys).sum::<u64>();
        Self { keys, is_complete, other_keys, guard_rules: guard_rules(&shapes, log), shapes }
    }
}

/// Joins the shapes' rules into a value for `sign.guard-rules`, and warns of each sparse key that they would let
/// through.
///
/// The guard uses the first rule that matches a key. The highest limits come first, so that no key gets a lower limit
/// than that of its own shape.
fn guard_rules(shapes: &[Finding], log: &Log) -> String {
    let is_valid = |rule: &&str| Rules::parse(rule.as_bytes(), Counters::Refused).is_ok();
    let mut by_limit: Vec<_> = shapes.iter().collect();
    by_limit.sort_by_key(|shape| Reverse(shape.highest_offset));
    let mut rules: Vec<_> =
        by_limit.iter().filter_map(|shape| shape.rule.as_deref().filter(is_valid)).collect();
    rules.dedup();
    if rules.len() > Rules::MAX {
        log.warn(format_args!("the guard takes at most {} rules, so some shapes get none", Rules::MAX));
        rules.truncate(Rules::MAX);
    }
    let rules = rules.join(" ");
    let parsed =
        Rules::parse(rules.as_bytes(), Counters::Refused).expect("each is valid, and they are not too many");
    for key in shapes.iter().flat_map(|shape| &shape.sparse) {
        let limit = parsed.first_match(key.key.as_bytes()).map(|rule| rule.limit(DEFAULT_SLACK));
        if limit.is_none_or(|limit| key.bytes <= limit.highest().bytes_needed()) {
            log.warn(format_args!(
                "the suggested rules would not have stopped the sparse key {}, as its name doesn't set it apart",
                quoted(&key.key)
            ));
        }
    }
    rules
}
