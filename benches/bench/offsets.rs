//! Commands with offsets, on a year of bits and on very long values.

use std::hint::black_box;
use std::time::Instant;

use crate::cpu::{CALLS, Case, nanoseconds};
use crate::report::{Target::*, median, row};
use crate::support::{Client, Server};

pub const USERS: usize = 1000;

/// A year of a user who signs on 30 to 97 days in 100.
pub fn year_of_bits(rng: &mut fastrand::Rng) -> Vec<u8> {
    let density = rng.u8(30..98);
    let mut bytes: Vec<u8> =
        (0..46).map(|_| (0..8).fold(0, |byte, _| byte << 1 | u8::from(rng.u8(..100) < density))).collect();
    bytes[45] &= 0xf8;
    bytes
}

/// A server with a year key for each user, and the Lua baselines.
pub fn populated() -> (Server, Client) {
    let server = Server::start("");
    let (mut client, mut rng) = (server.client(), fastrand::Rng::with_seed(2));
    (0..USERS).for_each(|user| client.set(&year_key(user), &year_of_bits(&mut rng)));
    assert_eq!(client.run_raw(&[b"FUNCTION", b"LOAD", include_bytes!("runs.lua")]), "runs");
    (server, client)
}

pub fn year_key(call: usize) -> String {
    format!("sign:{}:2025", 100_000 + call % USERS)
}

pub fn calls() {
    let (server, mut client) = populated();
    for key in (0..USERS).map(year_key) {
        assert_eq!(client.run(&format!("FCALL maxrun 1 {key}")), client.run(&format!("SIGN.MAXRUN {key}")));
    }
    let case = |template: &str| {
        Case::new(&server, |n| {
            template.replace("KEY", &year_key(n)).replace("DAY", &(n * 7 % 365).to_string())
        })
    };
    let reads =
        ["GETBIT KEY DAY", "SIGN.STREAK KEY DAY", "SIGN.MAXRUN KEY", "SIGN.HAS30 KEY", "FCALL maxrun 1 KEY"];
    let [getbit, streak, maxrun, has30, lua] = nanoseconds(reads.map(case));
    for (what, cost) in [("STREAK", streak), ("MAXRUN", maxrun), ("HAS30", has30)] {
        row(what, cost, "ns", ("GETBIT", getbit), AtMost(1.3));
    }
    row("MAXRUN", maxrun, "ns", ("Lua", lua), TimesLess(7.0));

    let case = |template: &str, bit: u8| {
        let place = |n: usize| format!("{} {}", year_key(n), 200 + n / USERS);
        Case::new(&server, |n| template.replace("PLACE", &place(n)))
            .after(CALLS, |n| format!("SETBIT {} {bit}", place(n)))
    };
    let (setbit, add) = ("SETBIT PLACE 1", "SIGN.ADD PLACE");
    let [setbit_new, add_new, setbit_repeat, add_repeat] =
        nanoseconds([case(setbit, 0), case(add, 0), case(setbit, 1), case(add, 1)]);
    row("ADD, a new bit", add_new, "ns", ("SETBIT", setbit_new), AtMost(1.7));
    row("ADD, a repeat", add_repeat, "ns", ("SETBIT", setbit_repeat), AtMost(1.3));
}

fn per_bit_longest_run(bytes: &[u8]) -> u64 {
    let (mut best, mut run) = (0, 0u64);
    for byte in bytes {
        for shift in (0..8).rev() {
            run = run.wrapping_add(1) & u64::from(byte >> shift & 1).wrapping_neg();
            best = best.max(run);
        }
    }
    best
}

pub fn milliseconds(runs: usize, mut work: impl FnMut()) -> f64 {
    let mut time = |_| {
        let start = Instant::now();
        work();
        start.elapsed().as_secs_f64() * 1e3
    };
    median((0..runs).map(&mut time).collect())
}

pub fn long_values() {
    let server = Server::start("");
    let mut client = server.client();
    let times = [12, 120].map(|megabytes| {
        let mut bytes = vec![0; megabytes * 1_000_000];
        fastrand::Rng::with_seed(3).fill(&mut bytes);
        // Break up the rare runs of 30, or HAS30 would stop early.
        for at in 0..bytes.len() - 8 {
            let word = u64::from_be_bytes(bytes[at..at + 8].try_into().unwrap());
            if bytes[at + 1] == 0xff && (0..8).any(|shift| (word << shift).leading_ones() >= 30) {
                bytes[at + 2] = 0;
            }
        }
        client.set("long", &bytes);
        let longest = per_bit_longest_run(&bytes);
        let per_bit = milliseconds(3, || assert_eq!(per_bit_longest_run(black_box(&bytes)), longest));
        [("MAXRUN", longest), ("HAS30", 0)].map(|(command, answer)| {
            let time = milliseconds(11, || client.check(&format!("SIGN.{command} long => {answer}")));
            row(
                &format!("{command}, {megabytes} MB"),
                time,
                "ms",
                ("per-bit loop", per_bit),
                TimesLess(15.0),
            );
            (command, time)
        })
    });
    for ((command, small), (_, large)) in times[0].into_iter().zip(times[1]) {
        row(&format!("{command}, growth to 120 MB"), large, "ms", ("12 MB", small), Unbounded);
    }
}
