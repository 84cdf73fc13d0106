//! `sign-cli walls check`: lists each check-in that is on a timeline but not on its wall, or the other way round.

use anyhow::Result;
use redis::{Cmd, cmd};
use sign_core::calendar::Date;
use sign_core::{Quoted, UserId};

use super::signed_days::{batches_of_days, with_numbers_as_ids};
use crate::dates::Days;
use crate::io::log::Log;
use crate::io::output::{Rows, counted};
use crate::keys::{Keys, TimelineScan, User};
use crate::options::{CellOptions, RangeOptions, Shared};
use crate::server::{BATCH, Server};

/// Checks the timelines against the walls, and then the walls against the timelines.
pub fn run(shared: &Shared, range: &RangeOptions, cells: CellOptions, log: &Log) -> Result<()> {
    let (keys, days) = (Keys::of(&shared.keys)?, range.or(Days::ALL)?);
    // A missing option is reported before any connection is made.
    keys.walls().and(keys.timelines())?;
    let server = Server::connect(&shared.server)?;
    let rows = Rows::new(&["user", "date", "missing_from"], cells, log)?;
    let mut check = Check { server, keys: &keys, days, rows, log };
    let [not_on_walls, not_on_timelines] =
        [check.walls_have_the_timelines()?, check.timelines_have_the_walls()?];
    check.rows.flush()?;
    if not_on_walls > 0 {
        log.problem(
            "walls",
            format_args!("they lack {}; `walls build` adds those", counted(not_on_walls, "signed day")),
        );
    }
    if not_on_timelines > 0 {
        let lacking = counted(not_on_timelines, "day");
        log.problem(
            "timelines",
            format_args!(
                "they lack {lacking} that the walls have; a timeline may have expired, or a \
                 day may have been cleared"
            ),
        );
    }
    if log.problems() == 0 {
        log.say("the walls and the timelines agree");
    }
    Ok(())
}

struct Check<'a> {
    server: Server,
    keys: &'a Keys,
    days: Days,
    rows: Rows,
    log: &'a Log,
}

impl Check<'_> {
    /// Writes a row for each signed day that is missing from its wall, and returns the number of rows.
    fn walls_have_the_timelines(&mut self) -> Result<u64> {
        let (walls, mut lacking) = (self.keys.walls()?, 0);
        let mut scan = TimelineScan::start(self.keys, self.days, &mut self.server, self.log)?;
        while let Some(timelines) = scan.next(&mut self.server)? {
            let mut timelines = with_numbers_as_ids(timelines, self.keys, self.days, self.log);
            if let Some(ids) = self.keys.ids.as_ref().filter(|_| !self.keys.are_pages()) {
                ids.look_up(timelines.iter_mut().map(|timeline| &mut timeline.user), &mut self.server)?;
            }
            for batch in batches_of_days(&timelines, self.days) {
                let (with_id, without): (Vec<_>, Vec<_>) =
                    batch.into_iter().partition(|(user, _)| user.id.is_some());
                without.iter().try_for_each(|&(user, date)| self.list(user, date, "wall"))?;
                let is_on_wall = |user: &User, date| walls.call("SIGN.GET", user, date);
                lacking += without.len() as u64 + self.list_unset(&with_id, is_on_wall, "wall")?;
            }
        }
        Ok(lacking)
    }

    /// Writes a row for each user on a wall whose timeline lacks that day, and returns the number of rows.
    fn timelines_have_the_walls(&mut self) -> Result<u64> {
        let (walls, timelines, mut lacking) = (self.keys.walls()?, self.keys.timelines()?, 0);
        let dates = walls.existing(self.days.within(Days::until_ten_years_ahead()), &mut self.server)?;
        for date in self.log.progress("walls", Some(dates.len() as u64)).wrap_iter(dates.into_iter()) {
            let (wall, mut cursor) = (walls.name(date), Some(0));
            while let Some(from) = cursor {
                let mut call = cmd("SIGN.MEMBERS");
                call.arg(from).arg(1).arg(&wall).arg(&["ANY", "MISSINGOK", "COUNT"]).arg(BATCH);
                let (next, ids): (u64, Vec<u64>) = self.server.query_for_key(&call, &wall)?;
                let users = self.users_of(ids, &wall)?;
                let batch: Vec<_> = users.iter().map(|user| (user, date)).collect();
                lacking +=
                    self.list_unset(&batch, |user, date| timelines.call("SIGN.GET", user, date), "timeline")?;
                cursor = Some(next).filter(|&next| next != 0);
            }
        }
        Ok(lacking)
    }

    fn users_of(&mut self, ids: Vec<u64>, wall: &[u8]) -> Result<Vec<User>> {
        let ids: Vec<_> = ids.into_iter().map(UserId).collect();
        let Some(map) = &self.keys.ids else { return Ok(ids.into_iter().map(User::numbered).collect()) };
        let report =
            |problem: &anyhow::Error| self.log.problem(format_args!("wall {}", Quoted(wall)), problem);
        Ok(map
            .users_of(&ids, &mut self.server)?
            .into_iter()
            .filter_map(|user| user.inspect_err(report).ok())
            .collect())
    }

    /// Sends the call that `call_for` builds for each user and date in `batch`. For each reply of 0, it writes a row
    /// that says the day is missing from `place`. Returns the number of rows.
    fn list_unset(
        &mut self,
        batch: &[(&User, Date)],
        call_for: impl Fn(&User, Date) -> Cmd,
        place: &str,
    ) -> Result<u64> {
        let (calls, mut unset) = (batch.iter().map(|&(user, date)| call_for(user, date)), 0);
        for (&(user, date), reply) in batch.iter().zip(self.server.pipeline::<bool>(calls)?) {
            match reply {
                Ok(true) => {}
                Ok(false) => {
                    self.list(user, date, place)?;
                    unset += 1;
                }
                Err(refusal) => {
                    self.log.problem(format_args!("the {place} of {} on {date}", Quoted(&user.name)), refusal)
                }
            }
        }
        Ok(unset)
    }

    fn list(&mut self, user: &User, date: Date, place: &str) -> Result<()> {
        let user = self.rows.cell_for(&user.name);
        self.rows.write(&[&user[..], &date.iso(), place.as_bytes()])
    }
}
