//! A server whose users each have a key for life and a ledger, and the calls that are sent for all of them.

use crate::cpu::CALLS;
use crate::support::Server;
use crate::support::model::{Day, iso, today};

/// Each call of a round is for another user, so that each check-in is new.
pub const USERS: usize = CALLS;
pub const ROUNDS: usize = 41;
/// The zone has a name, as an application's has, but its days are those of UTC.
pub const CLOCK: &str = "TZ Africa/Abidjan GRACE";

/// A server for users who have lived a year up to today.
pub struct Year {
    pub server: Server,
    /// The day of the timelines' first bit.
    pub since: Day,
    pub today: Day,
}

impl Year {
    /// An empty server, for timelines in which today has the offset `days`.
    pub fn empty(days: Day) -> Self {
        let today = today();
        Self { server: Server::start(""), since: today - days, today }
    }

    /// Fills in `template` for `user`.
    pub fn line(&self, template: &str, user: usize) -> String {
        let line =
            template.replace("HABIT", &format!("SINCE START {CLOCK}")).replace("START", &iso(self.since));
        line.replace("DATE", &iso(self.today)).replace("ID", &user.to_string())
    }

    /// Runs the commands of `template` for each user.
    pub fn for_all(&self, template: &str) -> Vec<String> {
        let lines = (0..USERS).flat_map(|user| template.lines().map(move |line| self.line(line, user)));
        let replies = self.server.client_speaking(2).run_all(lines);
        assert_eq!(replies.iter().find(|reply| reply.starts_with("(error)")), None);
        replies
    }
}
