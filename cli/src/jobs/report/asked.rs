//! The numbers of one bucket, from the module's cohort commands. Those yield to other clients, and write nothing.

use anyhow::Result;
use indicatif::ProgressBar;
use redis::{FromRedisValue, ToRedisArgs, cmd};
use sign_core::keys::hash_tag;

use super::numbers::{Day, MONTH, Report, WINDOWS};
use crate::dates::{Days, shifted};
use crate::keys::Walls;
use crate::server::Server;

/// The most that one call takes.
const MOST_WALLS: usize = 1024;
/// The days whose actives one call counts: the walls of their windows, and one more each for the group of all.
const DAYS_IN_CALL: usize = (MOST_WALLS - MONTH as usize) / (1 + 7 + MONTH as usize + 1);

/// Why no call can take the walls of `report` together, if so.
pub fn obstacle(report: &Report, walls: &Walls, server: &Server) -> Option<&'static str> {
    let tag_of = |date| hash_tag::hashed_part(&walls.name(date)).to_vec();
    if server.is_cluster() && report.days_read().iter().any(|date| tag_of(date) != tag_of(report.to)) {
        return Some("the walls share no hash tag");
    }
    (report.days.len() > MOST_WALLS).then_some("the range has over 1,024 days")
}

/// Adds the numbers of `walls` to those in `report`.
pub fn add_to(report: &mut Report, walls: &Walls, server: &mut Server, progress: &ProgressBar) -> Result<()> {
    let (days, mut bucket) = (report.range(), Bucket { walls, server });
    progress.inc_length((days.count() + report.units.len()) as u64);
    for days in report.days.chunks_mut(DAYS_IN_CALL) {
        bucket.add_actives(days)?;
        progress.inc(days.len() as u64);
    }
    for (index, cohort) in report.retention.iter_mut().enumerate() {
        add_each(&mut cohort.retained, bucket.retention(&report.units[index..])?);
        progress.inc(1);
    }
    add_each(&mut report.days_active, bucket.ask("SIGN.HISTOGRAM", &[days], ("BY", "DAYS"))?);
    add_each(&mut report.streaks, bucket.ask("SIGN.HISTOGRAM", &[days], ("BY", "STREAK"))?);
    if let Some(day_before) = days.last.previous() {
        let but_not_last = ("ANY", "EXCEPT", 1, walls.name(days.last));
        report.at_risk += bucket.ask::<u64>("SIGN.COHORT", &[Days::up_to(day_before, 1)], but_not_last)?;
    }
    Ok(())
}

struct Bucket<'a> {
    walls: &'a Walls,
    server: &'a mut Server,
}

impl Bucket<'_> {
    /// A call for each window would fetch each wall from memory 38 times. But `SIGN.RETENTION` with a first group that
    /// has everybody gives the size of each later group, and then reads them all from the processor's cache.
    fn add_actives(&mut self, days: &mut [Day]) -> Result<()> {
        let everybody = Days { first: shifted(days[0].date, 1 - MONTH), last: days[days.len() - 1].date };
        let windows = days.iter().flat_map(|day| WINDOWS.map(|length| Days::up_to(day.date, length)));
        let sizes = self.retention(&[everybody].into_iter().chain(windows).collect::<Vec<_>>())?;
        days.iter_mut().zip(sizes[1..].as_chunks().0).for_each(|(day, &actives)| day.add(actives));
        Ok(())
    }

    /// For each of `groups`, the users of the first who are active on some day of it.
    fn retention(&mut self, groups: &[Days]) -> Result<Vec<u64>> {
        let sizes: Vec<_> = groups.iter().map(|group| group.count().to_string()).collect();
        self.ask("SIGN.RETENTION", groups, ("GROUP", sizes.join(",")))
    }

    /// Runs `command` on the walls of each of `spans`.
    fn ask<T: FromRedisValue>(
        &mut self,
        command: &str,
        spans: &[Days],
        clauses: impl ToRedisArgs,
    ) -> Result<T> {
        let names: Vec<_> =
            spans.iter().flat_map(|span| span.iter()).map(|date| self.walls.name(date)).collect();
        self.server
            .query_beside(cmd(command).arg(names.len()).arg(&names).arg(clauses).arg("MISSINGOK"), &names[0])
    }
}

fn add_each(sums: &mut [u64], counts: Vec<u64>) {
    sums.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
}
