//! Retention tables, the lifecycle and actives on 90 walls of 100 million users: their time, and other clients' wait.

use std::time::{Duration, Instant};

use sign_core::bits::Backend;

use crate::cohorts::{BYTES_OF_100_MILLION, names, pings, server_with, walls_of};
use crate::report::{in_turns, milliseconds, row};
use crate::support::Server;

pub const WALLS: usize = 90;
const TURNS: usize = 5;

/// Walls of a site that gives IDs in the order in which users join, to as many users each day. Of the users who join,
/// `first_day` are the bits of those who come on that day, and the others never come. Later they come as in [`walls_of`].
fn in_order_of_joining(first_day: u8) -> impl Iterator<Item = Vec<u8>> {
    let joined_before = |day: usize| BYTES_OF_100_MILLION * day / WALLS;
    walls_of(BYTES_OF_100_MILLION, true).take(WALLS).enumerate().map(move |(day, mut wall)| {
        wall.truncate(joined_before(day));
        wall.iter_mut().for_each(|byte| *byte &= first_day);
        wall.resize(joined_before(day + 1), first_day);
        wall
    })
}

/// The call for a `question` such as `RETENTION TABLE`, over the first `walls` walls.
pub fn call(question: &str, walls: usize) -> String {
    let (command, clauses) = question.split_once(' ').unwrap_or((question, ""));
    format!("SIGN.{command} {walls} {} {clauses}", names(0..walls))
}

/// Runs `measure` with the best instruction set, and with AVX2 too if that is AVX-512. It receives the set's name.
pub fn on_each_back_end(server: &Server, mut measure: impl FnMut(&str)) {
    if Backend::avx512().is_some() {
        server.client().check("CONFIG SET sign.vector avx2");
        measure("avx2");
    }
    server.client().check("CONFIG SET sign.vector auto");
    measure(Backend::best().name());
}

fn compare_with_any(server: &Server, question: &str, remark: &str) {
    let timer = |question, runs| {
        let (mut client, call) = (server.client(), call(question, WALLS));
        move || milliseconds(runs, || _ = client.value(&call))
    };
    on_each_back_end(server, |back_end| {
        let (time, any) = in_turns(TURNS, timer(question, 1), timer("COHORT ANY", 5));
        row(&format!("{question}{remark}, {back_end}"), time, "ms", ("ANY", any));
    });
}

pub fn hundred_million() {
    let server = server_with(walls_of(BYTES_OF_100_MILLION, true).take(WALLS));
    for question in [
        "RETENTION TABLE",
        "RETENTION TABLE UNBOUNDED",
        "RETENTION TABLE ROLLING",
        "RETENTION TABLE NEW",
        "RETENTION TABLE GROUP 6",
        "LIFECYCLE",
        "ACTIVES WINDOW 1,7,30",
    ] {
        compare_with_any(&server, question, "");
    }
    drop(server);
    compare_with_any(&server_with(in_order_of_joining(0b1111_1110)), "RETENTION TABLE NEW", ", IDs in order");
    // `ANY` stops reading a range of IDs once it has found them all, which here takes just one or two walls.
    compare_with_any(
        &server_with(in_order_of_joining(0xff)),
        "RETENTION TABLE NEW",
        ", IDs in order, none unused",
    );
}

/// The time within which 99% of another client's PINGs are answered, and the longest, while `call` is repeated for three
/// seconds.
fn waits_during(server: &Server, call: &str) -> [f64; 2] {
    let mut scanner = server.client();
    let mut times = pings(&mut server.client(), || {
        let start = Instant::now();
        while start.elapsed() < Duration::from_secs(3) {
            scanner.value(call);
        }
    });
    times.sort_by(f64::total_cmp);
    [times[times.len() * 99 / 100], times[times.len() - 1]]
}

/// The baseline is the slowest of the other scans, on as many walls, or on the 1,024 that still get full tiles.
fn compare_waits(server: &Server, walls: usize, questions: &[&str]) {
    let baseline = waits_during(server, &call("HISTOGRAM BY DAYS", walls.min(1024)));
    for question in questions {
        let [usual, longest] = waits_during(server, &call(question, walls));
        row(&format!("PING during {question}, {walls} walls, p99"), usual, "ms", ("HISTOGRAM", baseline[0]));
        row(
            &format!("PING during {question}, {walls} walls, longest"),
            longest,
            "ms",
            ("HISTOGRAM", baseline[1]),
        );
    }
}

pub fn waits() {
    let server = server_with(walls_of(BYTES_OF_100_MILLION, true).take(WALLS));
    compare_waits(&server, WALLS, &["COHORT ANY", "RETENTION TABLE", "LIFECYCLE", "ACTIVES WINDOW 1,7,30"]);
    // The largest table, and the longest list of walls, on 2 million users.
    let server = server_with(walls_of(BYTES_OF_100_MILLION / 50, true).take(4096));
    compare_waits(&server, 446, &["RETENTION TABLE"]);
    compare_waits(&server, 1024, &["LIFECYCLE", "ACTIVES WINDOW 1,7,30"]);
    compare_waits(&server, 4096, &["LIFECYCLE", "ACTIVES WINDOW 1,7,30"]);

    // Each packed wall is listed in a step of its own, which must not reopen all the others.
    let mut client = server.client();
    client.check("FLUSHALL\nSETBIT one 5 1");
    client.run_all((0..4096).map(|wall| format!("SIGN.COHORTSTORE w{wall} 1 one ANY PACKED")));
    let [many, few] = [4096, 1024].map(|walls| milliseconds(11, || client.check(&call("LIFECYCLE", walls))));
    row("LIFECYCLE, 4096 packed walls of one user", many, "ms", ("1024 walls", few));
}
