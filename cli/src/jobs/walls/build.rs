//! `sign-cli walls build`: puts each signed day on its wall. It clears no bit, so it is safe beside a live application.

use anyhow::Result;
use sign_core::Quoted;

use super::signed_days::{batches_of_days, with_numbers_as_ids};
use crate::dates::Days;
use crate::io::log::Log;
use crate::io::output::counted;
use crate::keys::{Keys, TimelineScan, User};
use crate::options::{IdLimit, RangeOptions, Shared};
use crate::server::Server;

/// Scans the timelines and sets their bits on the walls. With `--ids`, it assigns an ID to each name that has none.
pub fn run(shared: &Shared, range: &RangeOptions, id_limit: IdLimit, log: &Log) -> Result<()> {
    let (keys, days) = (Keys::of(&shared.keys)?, range.or(Days::ALL)?);
    let (walls, _) = (keys.walls()?, keys.timelines()?);
    let mut server = Server::connect(&shared.server)?;
    let (mut scan, mut new, mut known) = (TimelineScan::start(&keys, days, &mut server, log)?, 0, 0);
    while let Some(timelines) = scan.next(&mut server)? {
        let mut timelines = with_numbers_as_ids(timelines, &keys, days, log);
        if let Some(ids) = keys.ids.as_ref().filter(|_| !keys.are_pages()) {
            ids.assign(timelines.iter_mut().map(|timeline| &mut timeline.user), &mut server)?;
        }
        let is_dense = |user: &User| {
            user.check_id(id_limit).inspect_err(|problem| log.problem("--walls", problem)).is_ok()
        };
        timelines.retain(|timeline| is_dense(&timeline.user));
        for batch in batches_of_days(&timelines, days) {
            let calls = batch.iter().map(|&(user, date)| walls.call_to_add(user, date, id_limit));
            for (&(_, date), reply) in batch.iter().zip(server.pipeline::<bool>(calls)?) {
                match reply {
                    Ok(true) => new += 1,
                    Ok(false) => known += 1,
                    Err(refusal) => log.problem(format_args!("wall {}", Quoted(&walls.name(date))), refusal),
                }
            }
        }
    }
    log.say(format_args!("set {} on the walls; {known} were there already", counted(new, "new bit")));
    Ok(())
}
