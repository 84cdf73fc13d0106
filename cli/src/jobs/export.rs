//! `sign-cli export`: writes the signed days as `user,date` rows. It deletes nothing, and needs no module.

use anyhow::Result;

use crate::dates::Days;
use crate::io::log::Log;
use crate::io::output::Rows;
use crate::keys::{Keys, TimelineScan};
use crate::options::{ExportOptions, Shared};
use crate::server::Server;

/// Writes the rows as the scan finds them.
pub fn run(shared: &Shared, options: &ExportOptions, log: &Log) -> Result<()> {
    let keys = Keys::of(&shared.keys)?;
    keys.timelines()?;
    let days = options.range.or(options.period.map_or(Days::ALL, Days::from))?;
    let mut server = Server::connect(&shared.server)?;
    let mut scan = TimelineScan::start(&keys, days, &mut server, log)?;
    let (mut rows, mut count) = (Rows::new(&["user", "date"], options.cells, log)?, 0u64);
    while let Some(timelines) = scan.next(&mut server)? {
        for timeline in &timelines {
            let mut dates = timeline.signed(days).peekable();
            if dates.peek().is_none() {
                continue;
            }
            let user = rows.cell_for(&timeline.user.name);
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
