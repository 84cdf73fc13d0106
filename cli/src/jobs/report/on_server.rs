//! Counts the walls of one bucket with the module's cohort commands, which yield to other clients and write nothing.

use anyhow::Result;
use redis::cmd;
use sign_core::cohort::Measure;
use sign_core::keys::hash_tag;

use super::numbers::Report;
use super::questions::{Counter, MOST_WALLS};
use crate::dates::Days;
use crate::keys::Walls;
use crate::server::Server;

/// The walls of one bucket, left on the server.
pub struct OnServer<'a> {
    pub walls: &'a Walls,
    pub server: &'a mut Server,
}

impl OnServer<'_> {
    /// The reason why one command can't take all the walls of `report`, or `None` if it can.
    pub fn obstacle(&self, report: &Report) -> Option<&'static str> {
        let tag_of = |date| hash_tag::hashed_part(&self.walls.name(date)).to_vec();
        if self.server.is_cluster() && report.days_read().iter().any(|date| tag_of(date) != tag_of(report.to))
        {
            return Some("the walls share no hash tag");
        }
        (report.days.len() > MOST_WALLS).then_some("the range has over 1,024 days")
    }

    /// Runs `command` on the walls of all `groups`, in order.
    fn query(&mut self, command: &str, groups: &[Days], clause: [&str; 2]) -> Result<Vec<u64>> {
        let names: Vec<_> =
            groups.iter().flat_map(|group| group.iter()).map(|date| self.walls.name(date)).collect();
        self.server
            .query_for_key(cmd(command).arg(names.len()).arg(&names).arg(&clause).arg("MISSINGOK"), &names[0])
    }
}

impl Counter for OnServer<'_> {
    fn retention(&mut self, groups: &[Days]) -> Result<Vec<u64>> {
        let sizes: Vec<_> = groups.iter().map(|group| group.count().to_string()).collect();
        self.query("SIGN.RETENTION", groups, ["GROUP", &sizes.join(",")])
    }

    fn histogram(&mut self, days: Days, measure: Measure) -> Result<Vec<u64>> {
        self.query(
            "SIGN.HISTOGRAM",
            &[days],
            ["BY", if measure == Measure::Days { "DAYS" } else { "STREAK" }],
        )
    }
}
