//! `sign-cli walls`: makes the walls from the timelines, or lists where the two disagree.

use anyhow::Result;
use redis::{Cmd, cmd};
use sign_core::calendar::Date;
use sign_core::number::canonical;
use sign_core::{Quoted, UserId};

use crate::dates::Days;
use crate::export::cell_for;
use crate::keys::{Keys, StoredTimeline, TimelineScan, User, not_an_id};
use crate::log::Log;
use crate::options::{IdLimit, RangeOptions, Shared};
use crate::output::{Rows, counted};
use crate::server::{BATCH, Server};

/// `sign-cli walls build`
pub fn build(shared: &Shared, range: &RangeOptions, id_limit: IdLimit, log: &Log) -> Result<()> {
    let (keys, days) = (Keys::of(&shared.keys)?, range.or(Days::ALL)?);
    let (walls, _) = (keys.walls()?, keys.timelines()?);
    let mut server = Server::connect(&shared.server)?;
    let (mut scan, mut new, mut known) = (TimelineScan::start(&keys, days, &mut server, log)?, 0, 0);
    while let Some(timelines) = scan.next(&mut server)? {
        let mut timelines = with_numbers_as_ids(timelines, &keys, days, log);
        if let Some(ids) = keys.ids.as_ref().filter(|_| !keys.are_pages()) {
            ids.assign(
                &mut timelines.iter_mut().map(|timeline| &mut timeline.user).collect::<Vec<_>>(),
                &mut server,
            )?;
        }
        let is_dense =
            |user: &User| id_limit.check(user).inspect_err(|problem| log.problem("--walls", problem)).is_ok();
        timelines.retain(|timeline| is_dense(&timeline.user));
        for batch in batches_of_days(&timelines, days) {
            let calls: Vec<_> =
                batch.iter().map(|&(user, date)| walls.call_to_add(user, date, id_limit)).collect();
            for (&(_, date), reply) in batch.iter().zip(server.pipeline::<bool>(&calls)?) {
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

/// `sign-cli walls check`
pub fn check(shared: &Shared, range: &RangeOptions, is_for_spreadsheet: bool, log: &Log) -> Result<()> {
    let (keys, days) = (Keys::of(&shared.keys)?, range.or(Days::ALL)?);
    _ = (keys.walls()?, keys.timelines()?);
    let server = Server::connect(&shared.server)?;
    let rows = Rows::new(&["user", "date", "missing_from"], log)?;
    let mut check = Check { server, keys: &keys, days, rows, is_for_spreadsheet, log };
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
            format_args!("they lack {lacking} of the walls; some may have expired or been unsigned"),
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
    is_for_spreadsheet: bool,
    log: &'a Log,
}

impl Check<'_> {
    /// Lists the signed days that their walls lack, and gives their number.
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

    /// Lists the users of each wall whose timelines lack its day, and gives their number.
    fn timelines_have_the_walls(&mut self) -> Result<u64> {
        let (walls, timelines, mut lacking) = (self.keys.walls()?, self.keys.timelines()?, 0);
        let dates = walls.existing(self.days.within(Days::until_ten_years_ahead()), &mut self.server)?;
        for date in self.log.progress("walls", Some(dates.len() as u64)).wrap_iter(dates.into_iter()) {
            let (wall, mut cursor) = (walls.name(date), Some(0));
            while let Some(from) = cursor {
                let mut call = cmd("SIGN.MEMBERS");
                call.arg(from).arg(1).arg(&wall).arg(&["ANY", "MISSINGOK", "COUNT"]).arg(BATCH);
                let (next, ids): (u64, Vec<u64>) = self.server.query_beside(&call, &wall)?;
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
        let tell = |problem: &anyhow::Error| self.log.problem(format_args!("wall {}", Quoted(wall)), problem);
        Ok(map
            .users_of(&ids, &mut self.server)?
            .into_iter()
            .filter_map(|user| user.inspect_err(tell).ok())
            .collect())
    }

    /// Lists each of `batch` whose call gives 0 as missing from `place`, and gives their number.
    fn list_unset(
        &mut self,
        batch: &[(&User, Date)],
        call_for: impl Fn(&User, Date) -> Cmd,
        place: &str,
    ) -> Result<u64> {
        let (calls, mut unset): (Vec<_>, _) =
            (batch.iter().map(|&(user, date)| call_for(user, date)).collect(), 0);
        for (&(user, date), reply) in batch.iter().zip(self.server.pipeline::<bool>(&calls)?) {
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
        self.rows.write(&[
            &cell_for(&user.name, self.is_for_spreadsheet, self.log)[..],
            &date.iso(),
            place.as_bytes(),
        ])
    }
}

/// Those of `timelines` that have some of `days`. Without an ID map, each user's name is taken for the ID.
fn with_numbers_as_ids(
    mut timelines: Vec<StoredTimeline>,
    keys: &Keys,
    days: Days,
    log: &Log,
) -> Vec<StoredTimeline> {
    timelines.retain(|timeline| timeline.signed(days).next().is_some());
    if keys.names_are_ids() {
        timelines.retain_mut(|StoredTimeline { user, .. }| {
            // `007` would not do, since the wall's bit 7 leads back to another key.
            user.id = canonical(&user.name).and_then(|id| id.try_into().ok()).map(UserId);
            if user.id.is_none() {
                log.problem("--walls", not_an_id(&user.name));
            }
            user.id.is_some()
        });
    }
    timelines
}

/// Each signed day among `days` with its user, a batch at a time.
fn batches_of_days(timelines: &[StoredTimeline], days: Days) -> impl Iterator<Item = Vec<(&User, Date)>> {
    let mut signed =
        timelines.iter().flat_map(move |timeline| timeline.signed(days).map(|date| (&timeline.user, date)));
    std::iter::from_fn(move || {
        Some(signed.by_ref().take(BATCH).collect::<Vec<_>>()).filter(|batch| !batch.is_empty())
    })
}
