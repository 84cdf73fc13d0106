//! The user of a row: what can't be one, and what may be one user under two spellings.

use std::sync::LazyLock;

use anyhow::{Result, bail};
use regex::RegexSet;
use sign_core::Quoted;

use crate::keys::without_zero_fraction;
use crate::log::Log;

/// Each pattern, and what is wrong with a cell that matches it.
const FAULTS: [(&str, &str); 5] = [
    (
        r"^(?:19|20)\d\d[-/](?:0?\d|1[0-2])[-/][0-3]?\d(?:[ T].*)?$",
        "is a date; give --user-column and --date-column",
    ),
    (
        r"(?i)^(?:|-|\\N|[(<]?(?:null|none|NaN|n/a|undefined)[>)]?|<NA>|#N/A|#[A-Z/0]+[!?])$",
        "is missing, or stands for a missing value",
    ),
    ("\u{fffd}", "doesn't fit the encoding; give --encoding, such as gb18030"),
    ("[\x00-\x1f\x7f\u{200b}\u{feff}]", "has an invisible character; check the quoting and --encoding"),
    (
        r#"^(?:\d+[.,]\d+|\d(?:[.,]\d+)?[Ee]\+\d+|\d{1,3}(?:[,'\s]\d{3})+(?:[.,]\d+)?|\d{1,3}(?:\.\d{3})+(?:,\d+)?|['=].*\d"?)$"#,
        "was formatted by a spreadsheet; save the column as text",
    ),
];

/// Refuses a cell in which the real user is lost.
pub fn check(name: &str) -> Result<()> {
    static PATTERNS: LazyLock<RegexSet> =
        LazyLock::new(|| RegexSet::new(FAULTS.map(|(pattern, _)| pattern)).expect("valid patterns"));
    if is_number(name) || without_zero_fraction(name.as_bytes()).is_some() || !PATTERNS.is_match(name) {
        return Ok(());
    }
    let (_, fault) = FAULTS[PATTERNS.matches(name).iter().next().expect("one has matched")];
    bail!("the user {} {fault}", Quoted(name.as_bytes()))
}

fn is_number(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_digit())
}

/// Notices numbers that are spelled in several ways, without keeping the users.
#[derive(Default)]
pub struct Spellings {
    shortest: Option<String>,
    longest_with_leading_zero: Option<String>,
    with_fraction: Option<String>,
}

impl Spellings {
    /// Takes in one row's user.
    pub fn note(&mut self, name: &str) {
        if is_number(name) {
            if self.shortest.as_ref().is_none_or(|shortest| name.len() < shortest.len()) {
                self.shortest = Some(name.to_owned());
            }
            let is_longest =
                self.longest_with_leading_zero.as_ref().is_none_or(|longest| name.len() > longest.len());
            if name.starts_with('0') && is_longest {
                self.longest_with_leading_zero = Some(name.to_owned());
            }
        } else if self.with_fraction.is_none() && without_zero_fraction(name.as_bytes()).is_some() {
            self.with_fraction = Some(name.to_owned());
        }
    }

    /// Numbers that all have one width can't be the same user twice.
    pub fn warn(&self, log: &Log) {
        if let (Some(short), Some(padded)) = (&self.shortest, &self.longest_with_leading_zero)
            && short.len() < padded.len()
        {
            log.warn(format_args!(
                "users are numbers of several widths, as '{short}' and '{padded}'; those that differ only in leading \
                 zeros were taken as different users"
            ));
        }
        if let Some((name, whole)) = self
            .with_fraction
            .as_deref()
            .and_then(|name| Some((name, without_zero_fraction(name.as_bytes())?)))
        {
            let whole = whole.escape_ascii();
            log.warn(format_args!(
                "'{name}' and '{whole}' were taken as different users, and so were any others like them"
            ));
        }
    }
}
