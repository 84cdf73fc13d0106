//! Questions over 30 walls: their time, and how long they keep other clients waiting.

use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use crate::cores::FIRST_CORE;
use crate::cpu::{Case, nanoseconds};
use crate::report::{median, milliseconds, row};
use crate::support::{Client, Server, pack};

const RUNS: u32 = 11;
const WALLS: usize = 30;
pub const BYTES_OF_100_MILLION: usize = 12_500_000;

pub fn names(walls: std::ops::Range<usize>) -> String {
    walls.map(|wall| format!("w{wall} ")).collect()
}

pub fn ask(question: &str) -> String {
    let (command, who) =
        question.strip_prefix("RETENTION").map_or(("COHORT", question), |rest| ("RETENTION", rest));
    format!("SIGN.{command} {WALLS} {} {who}", names(0..WALLS))
}

/// An endless series of walls. With `realistic`, one user in 64 is there every day and the rest one day in 8.
/// Otherwise the bits are random.
pub fn walls_of(bytes: usize, realistic: bool) -> impl Iterator<Item = Vec<u8>> {
    let mut rng = fastrand::Rng::with_seed(4);
    let mut one_in_two_to = move |power: usize| (0..power).fold(u64::MAX, |word, _| word & rng.u64(..));
    let loyal: Vec<_> = (0..bytes / 8).map(|_| if realistic { one_in_two_to(6) } else { 0 }).collect();
    std::iter::repeat_with(move || {
        let words =
            loyal.iter().map(|loyal| (loyal | one_in_two_to(if realistic { 3 } else { 1 })).to_ne_bytes());
        words.collect::<Vec<_>>().into_flattened()
    })
}

/// Starts a server with `walls`, under the names that [`names`] gives.
pub fn server_with(walls: impl Iterator<Item = Vec<u8>>) -> Server {
    let server = Server::start(FIRST_CORE);
    let mut client = server.client();
    walls.enumerate().for_each(|(wall, bits)| client.set(&format!("w{wall}"), &bits));
    server
}

/// Starts a server with 30 walls from [`walls_of`].
pub fn populated(bytes: usize, realistic: bool) -> (Server, Client) {
    let server = server_with(walls_of(bytes, realistic).take(WALLS));
    let client = server.client();
    (server, client)
}

/// Counts the users on all walls with native commands. It uses two BITOPs, as one with more than 16 keys takes a slow path.
fn native(client: &mut Client) -> String {
    client.check(&format!("BITOP AND t {}\nBITOP AND t t {}", names(0..16), names(16..WALLS)));
    client.run("BITCOUNT t")
}

/// The longest that one of `client`'s PINGs takes while `work` runs.
pub fn longest_ping(client: &mut Client, work: impl FnOnce()) -> f64 {
    pings(client, work).into_iter().fold(0.0, f64::max)
}

/// The time of each PING that `client` sends, one after the other, while `work` runs.
pub fn pings(client: &mut Client, work: impl FnOnce()) -> Vec<f64> {
    let is_done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        let pinger = scope.spawn(|| {
            let mut times = Vec::new();
            while !is_done.load(Relaxed) {
                times.push(milliseconds(1, || client.check("PING")));
            }
            times
        });
        work();
        is_done.store(true, Relaxed);
        pinger.join().unwrap()
    })
}

/// Takes the longest PING in each of several runs of `work`, and returns the median and the maximum of these times.
fn worst_ping(server: &Server, mut work: impl FnMut()) -> (f64, f64) {
    let mut client = server.client();
    let runs: Vec<_> = (0..RUNS).map(|_| longest_ping(&mut client, &mut work)).collect();
    (median(runs.clone()), runs.into_iter().fold(0.0, f64::max))
}

fn report_pings(server: &Server) {
    let mut client = server.client();
    let baseline = worst_ping(server, || _ = native(&mut client));
    for scans in [1, 8] {
        let mut clients: Vec<_> = (0..scans).map(|_| server.client()).collect();
        let start = Instant::now();
        let (usual, worst) = worst_ping(server, || {
            clients.iter_mut().for_each(|client| client.send(&pack(&ask("ALL"))));
            clients.iter_mut().for_each(|client| assert!(matches!(client.receive(), redis::Value::Int(_))));
        });
        let as_long = start.elapsed() / RUNS;
        let idle = worst_ping(server, || std::thread::sleep(as_long));
        let what = format!("Longest PING, {scans} running");
        row(&what, usual, "ms", ("BITOP", baseline.0));
        row(&format!("{what}, the worst run"), worst, "ms", ("idle server", idle.1));
    }
}

/// A function that reads `bytes` bytes of memory in order, which is the least that a scan of that size must do.
pub fn memory_reader(bytes: usize) -> impl Fn() {
    let words: Vec<u64> = (0..bytes as u64 / 8).collect();
    move || _ = black_box(black_box(&words).iter().fold(0, |sum, word| sum ^ word))
}

fn time(client: &mut Client, question: &str) -> f64 {
    milliseconds(11, || client.check(&ask(question)))
}

pub fn hundred_million() {
    for (bits, realistic) in [("random", false), ("realistic", true)] {
        let (server, mut client) = populated(BYTES_OF_100_MILLION, realistic);
        assert_eq!(client.run(&ask("ALL")), native(&mut client));
        let (all, baseline) = (time(&mut client, "ALL"), milliseconds(11, || _ = native(&mut client)));
        row(&format!("ALL, {bits}"), all, "ms", ("BITOP", baseline));
        if realistic {
            row(
                "ALL, realistic",
                all,
                "ms",
                ("memory read", milliseconds(11, memory_reader(WALLS * BYTES_OF_100_MILLION))),
            );
            for question in
                ["ATLEAST 3", "ATLEAST 15", "RUN 2", "RUN 7", "RUN 21", "RETENTION", "RETENTION ROLLING"]
            {
                row(question, time(&mut client, question), "ms", ("ALL", all));
            }
            report_pings(&server);
            let fresh = Server::start(FIRST_CORE);
            let [after, before] =
                nanoseconds([&server, &fresh].map(|server| Case::new(server, |n| format!("SET k {n}"))));
            row("SET after the scans", after, "ns", ("never scanned", before));
        }
    }
}

pub fn billion() {
    let small = {
        let (_server, mut client) = populated(BYTES_OF_100_MILLION, true);
        time(&mut client, "ALL")
    };
    let (server, mut client) = populated(10 * BYTES_OF_100_MILLION, true);
    row("ALL, a billion", time(&mut client, "ALL"), "ms", ("100 million", small));
    report_pings(&server);
}
