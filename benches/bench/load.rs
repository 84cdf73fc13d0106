//! Check-ins of millions of users, offered at a steady rate.

use std::time::{Duration, Instant};

use crate::button::{BUTTON, live};
use crate::checkin::{CHECKIN, fill};
use crate::cores::FIRST_CORE;
use crate::report::row;
use crate::support::model::{day, iso};
use crate::support::{Client, Server, at_once, pack, render};

const USERS: usize = 10_000_000;
const CLIENTS: usize = 8;
const DEPTH: usize = 25;
const P99_LIMIT_MS: f64 = 10.0;

const SETBIT: &str = "SETBIT KEY DAY 1";

fn with_a_wall() -> String {
    CHECKIN.replace(" RANK board:DAY ID", "")
}

/// A server with a timeline for each user, in which no day of 2025 from the offset `next_day` on is signed.
struct Site {
    server: Server,
    users: usize,
    next_day: usize,
}

impl Site {
    fn new() -> Self {
        let server = Server::start(FIRST_CORE);
        let mut client = server.client();
        let mut for_each_key = |body: &str| {
            for first in (0..USERS).step_by(1_000_000) {
                client.eval(&format!(
                    "for user = {first}, {first} + 999999 do local key = 'sign:' .. user .. ':2025' {body} end"
                ));
            }
        };
        for_each_key(
            "redis.call('SETRANGE', key, 0, string.char(math.random(0, 255)):rep(25) .. ('\\0'):rep(21))",
        );
        // A keyspace that has just been filled is still rehashing, and each look-up moves that on.
        for_each_key("redis.call('EXISTS', key)");
        client.check(&format!("DBSIZE => {USERS}"));
        assert!(!client.run("DEBUG HTSTATS 0").contains("rehashing target"));
        Self { server, users: USERS, next_day: 200 }
    }

    /// A million users who have pressed the button for a year. Also returns their call.
    fn with_ledgers() -> (Self, String) {
        let (server, users, end) = (Server::start(FIRST_CORE), 1_000_000, day("2025-01-01") + 200);
        let habit = format!("TZ Asia/Shanghai GRACE {BUTTON}");
        live(&mut server.client(), "b", users, 93, end, &habit);
        let call = format!("SIGN.CHECKIN b:ID DATE LEDGER b:ledger:ID SINCE {} {habit}", iso(end - 390));
        (Self { server, users, next_day: 200 }, call)
    }

    /// Offers `rate` calls a second for different users, on a new day. Gives the 99th percentile in milliseconds from
    /// the time a pipeline was due, so that a stall also counts against the pipelines behind it.
    fn p99(&mut self, template: &str, rate: usize, seconds: usize) -> f64 {
        let day = self.next_day;
        self.next_day += 1;
        let call = fill(template, "sign:USER:2025", "USER", day);
        let batch = |number: usize| -> Vec<u8> {
            let users = (number * DEPTH..(number + 1) * DEPTH).map(|n| n * 7_368_787 % self.users);
            users.flat_map(|user| pack(&call.replace("USER", &user.to_string()))).collect()
        };
        let batches: Vec<_> = (0..rate * seconds / DEPTH).map(batch).collect();
        let start = Instant::now() + Duration::from_millis(200);
        let play = |index: usize, client: &mut Client| -> Vec<f64> {
            let play_one = |number: usize| {
                let due = start + Duration::from_secs_f64((number * DEPTH) as f64 / rate as f64);
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
                client.send(&batches[number]);
                let last = (0..DEPTH).map(|_| client.receive()).last();
                let latency = due.elapsed().as_secs_f64() * 1e3;
                let reply = render(&last.unwrap());
                assert!(reply.len() == 1 || reply.contains("added: 1"), "{reply}");
                latency
            };
            (index..batches.len()).step_by(CLIENTS).map(play_one).collect()
        };
        let mut latencies = at_once(&self.server, CLIENTS, play).concat();

        let on_wall = if template.contains("WALL") { rate * seconds } else { 0 };
        self.server.client().check(&format!("BITCOUNT wall:{day} => {on_wall}\nDEL wall:{day} board:{day}"));
        latencies.sort_by(f64::total_cmp);
        latencies[latencies.len() * 99 / 100]
    }

    /// The highest rate, to 12,500 a second, at which two runs of three keep the p99 under `P99_LIMIT_MS`.
    fn highest_rate(&mut self, template: &str) -> f64 {
        const STEP: usize = 12_500;
        // A run must not have more calls than there are users.
        let (mut kept, mut failed) = (0, 64.min(self.users / 3 / STEP));
        while failed - kept > 1 {
            let steps = (kept + failed) / 2;
            let mut keeps = || self.p99(template, steps * STEP, 3) < P99_LIMIT_MS;
            let (first, second) = (keeps(), keeps());
            let is_kept = if first == second { first } else { keeps() };
            if is_kept { kept = steps } else { failed = steps }
        }
        (kept * STEP) as f64
    }
}

pub fn latency() {
    const RUNS: usize = 10;
    let mut site = Site::new();
    let loads = [SETBIT, &with_a_wall()];
    let mut p99s = loads.map(|_| Vec::new());
    for _ in 0..RUNS {
        for (template, p99s) in loads.iter().zip(&mut p99s) {
            p99s.push(site.p99(template, 100_000, 10));
        }
    }
    p99s.iter_mut().for_each(|p99s| p99s.sort_by(f64::total_cmp));
    let [plain, ours] = p99s;
    for (which, rank) in [("the median run", RUNS / 2), ("the ninth best of ten", RUNS - 2)] {
        row(&format!("p99 with a wall, {which}"), ours[rank], "ms", ("SETBIT", plain[rank]));
    }
}

pub fn highest_rate() {
    let mut site = Site::new();
    let (plain, ours) = (site.highest_rate(SETBIT), site.highest_rate(&with_a_wall()));
    row("Rate with a wall", ours, "/s", ("SETBIT", plain));
    row("Rate with a wall and a board", site.highest_rate(CHECKIN), "/s", ("SETBIT", plain));
}

pub fn highest_rate_of_buttons() {
    let (mut site, button) = Site::with_ledgers();
    let ours = site.highest_rate(&button);
    row("Rate of the button", ours, "/s", ("SETBIT", Site::new().highest_rate(SETBIT)));
}
