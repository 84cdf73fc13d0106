//! `sign-cli audit`: finds the bitmaps on a server, and suggests options, guard rules and ways to save memory. It only
//! reads, and uses only native commands.
//!
//! Keys are grouped by their *shape*, which is what their names have in common apart from users and dates.
//!
//! | File | Job |
//! |---|---|
//! | `survey` | Measures each String, using only short calls |
//! | `shape`, `tally`, `groups` | Group the keys by shape, and keep a few totals for each shape |
//! | `reading` | Works out which parts of a shape are the date and the user |
//! | `finding`, `summary` | Derive each shape's options, sparse keys, TTLs, savings and guard rule |
//! | `text` | Formats the result for a terminal |

mod finding;
mod groups;
mod reading;
mod shape;
mod summary;
mod survey;
mod tally;
mod text;

use anyhow::Result;

use self::groups::Groups;
use self::summary::Audit;
use crate::io::log::Log;
use crate::io::output;
use crate::options::{AuditOptions, Format, Shared};
use crate::server::{Scan, Server};

/// Audits `strings`, each a key's name and its short value, without a server, and returns the text. The fuzz target
/// calls this.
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
