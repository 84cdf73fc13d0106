//! `sign-cli export`: the signed days as `user,date` rows. It deletes nothing, and needs no module.

use std::borrow::Cow;

use anyhow::Result;
use sign_core::Quoted;

use crate::dates::Days;
use crate::keys::{Keys, TimelineScan};
use crate::log::Log;
use crate::options::{ExportOptions, Shared};
use crate::output::Rows;
use crate::server::Server;

pub fn run(shared: &Shared, options: &ExportOptions, log: &Log) -> Result<()> {
    let keys = Keys::of(&shared.keys)?;
    keys.timelines()?;
    let days = options.range.or(options.period.map_or(Days::ALL, Days::from))?;
    let mut server = Server::connect(&shared.server)?;
    let (mut rows, mut count) = (Rows::new(&["user", "date"], log)?, 0u64);
    let mut scan = TimelineScan::start(&keys, days, &mut server, log)?;
    while let Some(timelines) = scan.next(&mut server)? {
        for timeline in &timelines {
            let mut dates = timeline.signed(days).peekable();
            if dates.peek().is_none() {
                continue;
            }
            let user = cell_for(&timeline.user.name, options.spreadsheet, log);
            for date in dates {
                rows.write(&[&user[..], &date.iso()])?;
                count += 1;
            }
        }
    }
    rows.flush()?;
    log.say(format_args!("exported {count} rows"));
    Ok(())
}

/// A database needs the name as it is, but a spreadsheet would run one that starts like a formula.
pub fn cell_for<'n>(name: &'n [u8], is_for_spreadsheet: bool, log: &Log) -> Cow<'n, [u8]> {
    let is_formula = name.trim_ascii_start().first().is_some_and(|first| b"=+-@".contains(first));
    if is_formula && is_for_spreadsheet {
        return [b"'", name].concat().into();
    }
    if is_formula {
        log.warn(format_args!(
            "a spreadsheet would run the user {} as a formula; give --spreadsheet before you open this in one",
            Quoted(name)
        ));
    }
    name.into()
}
