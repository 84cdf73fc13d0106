//! `SIGN.CLAIM`: each streak is paid exactly once.

use crate::dates::{on_both_layouts, sign};
use crate::support::model::{Day, History, MONTHS, Shape, YEARS, day, iso};
use crate::support::{Client, Server, at_once, pack, wait_until};

#[test]
fn replies_come_in_order_and_the_record_is_pinned() {
    let (server, replica) = Server::with_replica("");
    let mut client = server.client();
    sign(&mut client, YEARS, "1", "2025-01-01..2025-01-04 2025-01-06..2025-01-08");
    let claim = "SIGN.CLAIM sign:{1}:2025 c";
    client.check(&format!(
        "{claim} 3 2025-01-02 TOKEN a => nil\nEXISTS c => 0
         {claim} 3 2025-01-05 GRACE TOKEN a:b => 1\nHGETALL c => {{3: 1:2025-01-04:a:b}}
         {claim} 3 2025-01-05 TOKEN a:b => 2
         {claim} 3 2025-01-03 TOKEN a => 0
         {claim} 3 2025-01-08 ONCE => 0
         {claim} 03 2025-01-08 => 1\nHGETALL c => {{3: 1:2025-01-08}}
         {claim} 3 2025-01-08 => 0
         {claim} 3 2025-01-04 TOKEN a:b => 0
         {claim} 2 2025-01-08 ONCE => 1
         {claim} 0 => !ERR whole number
         {claim} 3 5 => !ERR needs a date
         {claim} 3 ALONE => !ERR ALONE
         {claim} 3 TOKEN '' => !ERR 1 to 256 bytes
         HSET c 1 2:later\n{claim} 1 2025-01-08 => !ERR not the record of a grant
         SET text x\nSIGN.CLAIM s:2025 text 1 2025-01-08 => !WRONGTYPE"
    ));
    replica.assert_mirrors(&server);
    server.user("app", "+sign.claim %R~sign:* ~c").check("SIGN.CLAIM sign:{1}:2025 c 4 2025-01-04 => 1");
    server.user("app", "+sign.claim %R~*").check("SIGN.CLAIM sign:{1}:2025 c 4 2025-01-04 => !NOPERM");
}

#[test]
fn fifty_clients_at_once_get_one_check_in_and_one_grant() {
    for shape in [YEARS, MONTHS] {
        let (server, key) = (Server::start(""), shape.key("1", day("2025-01-03")));
        sign(&mut server.client(), shape, "1", "2024-12-28..2025-01-02");
        let replies = at_once(&server, 50, |index, client| {
            let added = client.run(&format!("SIGN.CHECKIN {key} 2025-01-03")).contains("added: 1");
            (i64::from(added), client.int(&format!("SIGN.CLAIM {key} c 7 2025-01-03 TOKEN {index}")))
        });
        assert_eq!(replies.iter().fold((0, 0), |sum, reply| (sum.0 + reply.0, sum.1 + reply.1)), (1, 1));
    }
}

#[test]
fn a_retry_after_a_cut_connection_learns_of_its_grant() {
    let (server, claim) = (Server::start(""), "SIGN.CLAIM s:2025 c 1 2025-01-01 TOKEN");
    let mut client = server.client();
    client.check("SIGN.ADD s:2025 2025-01-01");
    server.client().send(&pack(&format!("{claim} lost")));
    wait_until("the claim has run", || client.run("EXISTS c") == "1");
    client.check(&format!("{claim} lost => 2\n{claim} other => 0"));
}

#[test]
fn expiry_is_not_a_break() {
    on_both_layouts(
        &mut Server::start("").client(),
        "2024-12-01..2025-01-07 2025-01-09..2025-01-15",
        "SIGN.CLAIM KEY(2024-12-07) c 7 2024-12-07 => 1
         DEL KEY(2024-12-07) => 1
         SIGN.CLAIM KEY(2025-01-07) c 7 2025-01-07 => 0
         SIGN.CLAIM KEY(2025-01-15) c 7 2025-01-15 => 1",
    );
}

/// A user's whole history, and how much of it has not expired on the server.
struct Life {
    shape: Shape,
    truth: History,
    /// Periods before this day have expired.
    kept_from: Day,
    /// The last signed day and the token of each grant.
    grants: Vec<(Day, u8)>,
}

impl Life {
    const MILESTONE: usize = 4;

    fn expected(&self, asked: Day, token: u8, grace: bool) -> (&'static str, Vec<Day>) {
        let mut visible = self.truth.clone();
        visible.signed.retain(|&day| day >= self.kept_from);
        visible.excused.extend(grace.then_some(asked));
        let streak = visible.streak(asked);
        let has_key_by = |day| visible.signed.first().is_some_and(|&first| self.shape.period(first).0 <= day);
        let is_seen_gap =
            |day| !visible.signed.contains(&day) && !visible.excused.contains(&day) && has_key_by(day);
        let reply = match self.grants.last() {
            Some(last) if last.1 == token => "2",
            _ if streak.len() < Self::MILESTONE => "nil",
            Some(last) if !(last.0 + 1..streak[0]).any(is_seen_gap) => "0",
            _ => "1",
        };
        (reply, streak)
    }

    fn claim(&mut self, client: &mut Client, asked: Day, token: u8, grace: bool) {
        let (reply, streak) = self.expected(asked, token, grace);
        let (key, skip) = (self.shape.key("1", asked), self.shape.key("2", asked));
        let clauses = format!("TOKEN {token} SKIP {skip} {}", if grace { "GRACE" } else { "" });
        client.check(&format!("SIGN.CLAIM {key} c {} {} {clauses} => {reply}", Self::MILESTONE, iso(asked)));
        let Some(&last_day) = streak.last() else { return };
        let run = self.truth.run_around(last_day);
        let was_paid = self.grants.iter().any(|grant| grant.0 >= run[0]);
        match reply {
            "1" => assert!(!was_paid, "paid twice"),
            // A streak may go unpaid in just one documented case: every key since the last grant has expired.
            "0" => assert!(was_paid || self.grants.last().unwrap().0 < self.kept_from, "never paid"),
            _ => {}
        }
        self.grants.extend((reply == "1").then_some((last_day, token)));
    }
}

#[test]
fn no_streak_is_paid_twice_or_left_unpaid() {
    let (server, mut rng, mut grants) = (Server::start(""), fastrand::Rng::with_seed(14), 0);
    let mut client = server.client();
    for shape in [MONTHS, MONTHS, YEARS].repeat(4) {
        let (start, diligence) = (day("2023-10-15"), [70, 90, 99][rng.usize(..3)]);
        let mut life = Life { shape, truth: History::default(), kept_from: start, grants: Vec::new() };
        for today in start..start + 200 {
            let past = (today - rng.i64(0..12)).max(life.kept_from);
            let signed = (rng.u8(..100) < diligence).then_some(today);
            for day in signed.into_iter().chain((rng.u8(..8) == 0).then_some(past)) {
                client.check(&format!("SIGN.CHECKIN {} {}", shape.key("1", day), iso(day)));
                life.truth.signed.insert(day);
            }
            if rng.u8(..12) == 0 {
                client.check(&format!("SIGN.ADD {} {}", shape.key("2", past), iso(past)));
                life.truth.excused.insert(past);
            }
            let oldest_end = shape.period(life.kept_from).1;
            if oldest_end < today && rng.u8(..10) == 0 {
                client.check(&format!("DEL {}", shape.key("1", oldest_end)));
                life.kept_from = oldest_end + 1;
            }
            life.claim(&mut client, today, rng.u8(..30), rng.bool());
            life.claim(&mut client, past, rng.u8(..30), rng.bool());
        }
        grants += life.grants.len();
        client.check("FLUSHALL");
    }
    assert!(grants > 50);
}
