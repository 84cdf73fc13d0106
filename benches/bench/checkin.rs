//! A whole check-in: against the calls that it replaces, and under a steady load.

use std::time::{Duration, Instant};

use crate::cores::FIRST_CORE;
use crate::cpu::{CALLS, Case, nanoseconds};
use crate::offsets::{USERS, populated, year_key};
use crate::report::{Target::*, row};
use crate::support::model::{day, iso};
use crate::support::{Client, Server, at_once, pack, render};

const CHECKIN: &str = "SIGN.CHECKIN KEY DATE WALL wall:DAY ID RANK board:DAY ID WATERMARK 10000000";

fn fill(template: &str, key: &str, user: usize, offset: usize) -> String {
    let line = template.replace("KEY", key).replace("ID", &user.to_string());
    line.replace("DATE", &iso(day("2025-01-01") + offset as i64)).replace("DAY", &offset.to_string())
}

pub fn calls() {
    let (server, _) = populated();
    let line = |template: &str, n: usize| fill(template, &year_key(n), n % USERS, 200 + n / USERS);
    let undo = "SETBIT KEY DAY 0\nDEL wall:DAY board:DAY";
    let lua = "FCALL checkin 3 KEY wall:DAY board:DAY DATE ID 10000000";
    let unchecked = "FCALL unchecked_checkin 3 KEY wall:DAY board:DAY DAY ID DATE";
    let block = "MULTI\nSETBIT KEY DAY 1\nSETBIT wall:DAY ID 1\nGET KEY\nZADD board:DAY GT SCORE ID\nEXEC";
    let mut flat = server.client_speaking(2);
    let scores: Vec<_> = (0..CALLS)
        .map(|n| {
            let [ours, theirs] = [CHECKIN, lua].map(|template| {
                flat.check(&line(undo, n));
                flat.list(&line(template, n))
            });
            assert_eq!(ours, theirs);
            ours[5].clone()
        })
        .collect();
    let case = |template: &str| {
        Case::new(&server, |n| line(template, n).replace("SCORE", &scores[n])).after(CALLS, |n| line(undo, n))
    };
    let [checkin, block, lua, unchecked] = nanoseconds([CHECKIN, block, lua, unchecked].map(case));
    row("CHECKIN with a wall and a board", checkin, "ns", ("MULTI block", block), AtMost(1.0));
    row("CHECKIN with a wall and a board", checkin, "ns", ("Lua", lua), AtMost(0.5));
    row("CHECKIN with a wall and a board", checkin, "ns", ("unchecked Lua", unchecked), Unbounded);
}

const LOADED_USERS: usize = 10_000_000;
const RATE: usize = 100_000;
const CLIENTS: usize = 8;
const DEPTH: usize = 25;
const SECONDS: usize = 10;

/// Offers `RATE` calls a second for different users. Gives the rate reached, and the 99th percentile in
/// milliseconds from the time a pipeline was due, so that a stall also counts against those behind it.
fn steady_load(server: &Server, template: &str, offset: usize) -> (f64, f64) {
    let batch = |number: usize| -> Vec<u8> {
        let users = (number * DEPTH..(number + 1) * DEPTH).map(|n| n * 7_368_787 % LOADED_USERS);
        users.flat_map(|user| pack(&fill(template, &format!("sign:{user}:2025"), user, offset))).collect()
    };
    let batches: Vec<_> = (0..RATE * SECONDS / DEPTH).map(batch).collect();
    let start = Instant::now() + Duration::from_millis(200);
    let play = |index: usize, client: &mut Client| -> Vec<f64> {
        let play_one = |number: usize| {
            let due = start + Duration::from_secs_f64((number * DEPTH) as f64 / RATE as f64);
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
            client.send(&batches[number]);
            let last = (0..DEPTH).map(|_| client.receive()).last();
            let latency = due.elapsed().as_secs_f64() * 1e3;
            assert!(
                last.as_ref().map(render).is_some_and(|reply| reply.len() == 1 || reply.contains("added: 1"))
            );
            latency
        };
        (index..batches.len()).step_by(CLIENTS).map(play_one).collect()
    };
    let mut latencies = at_once(server, CLIENTS, play).concat();
    let rate = (RATE * SECONDS) as f64 / start.elapsed().as_secs_f64();
    latencies.sort_by(f64::total_cmp);
    (rate, latencies[latencies.len() * 99 / 100])
}

pub fn load() {
    let server = Server::start(FIRST_CORE);
    let mut client = server.client();
    for first in (0..LOADED_USERS).step_by(1_000_000) {
        client.eval(&format!(
            "for user = {first}, {first} + 999999 do
               local days = string.char(math.random(0, 255)):rep(25) .. ('\\0'):rep(21)
               redis.call('SETRANGE', 'sign:' .. user .. ':2025', 0, days)
             end"
        ));
    }
    client.check(&format!("DBSIZE => {LOADED_USERS}"));
    let (plain_rate, plain_p99) = steady_load(&server, "SETBIT KEY DAY 1", 300);
    let wall_only = CHECKIN.replace(" RANK board:DAY ID", "");
    for (what, template, offset) in
        [("a wall", wall_only.as_str(), 200), ("a wall and a board", CHECKIN, 201)]
    {
        let (rate, p99) = steady_load(&server, template, offset);
        client.check(&format!("BITCOUNT wall:{offset} => {}", RATE * SECONDS));
        row(&format!("Rate with {what}"), rate, "/s", ("SETBIT", plain_rate), Unbounded);
        row(&format!("p99 with {what}"), p99, "ms", ("SETBIT", plain_p99), FigureAtMost(10.0));
    }
    let (_, board_p99) = steady_load(&server, "ZADD board:DAY GT 1 ID", 202);
    row("p99 of the board's ZADD alone", board_p99, "ms", ("SETBIT", plain_p99), Unbounded);
}
