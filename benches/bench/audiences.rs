//! Histograms and scopes over 28 walls.

use sign_core::bits::Backend;

use crate::cohorts::{BYTES_OF_100_MILLION, memory_reader, names, populated, worst_ping};
use crate::cores::FIRST_CORE;
use crate::report::{Target::*, milliseconds, paired, row};
use crate::support::{Client, Server};

pub const WALLS: usize = 28;

/// `command` on the walls, with `clauses` after them.
pub fn on_walls(command: &str, clauses: &str) -> String {
    format!("SIGN.{command} {WALLS} {} {clauses}", names(0..WALLS))
}

/// A measurement of the time that `transcript` takes.
pub fn timer(server: &Server, transcript: String) -> impl FnMut() -> f64 + use<> {
    let mut client = server.client();
    move || milliseconds(1, || client.check(&transcript))
}

/// The walls of `populated`, a `city` of half the users and an `optout` of one in eight.
fn with_segments(bytes: usize) -> (Server, Client) {
    let ((server, mut client), mut rng) = (populated(bytes, true), fastrand::Rng::with_seed(5));
    for (name, power) in [("city", 1), ("optout", 3)] {
        let words =
            (0..bytes / 8).map(|_| (0..power).fold(u64::MAX, |word, _| word & rng.u64(..)).to_ne_bytes());
        client.set(name, words.collect::<Vec<_>>().as_flattened());
    }
    (server, client)
}

pub fn hundred_million() {
    let (server, mut client) = with_segments(BYTES_OF_100_MILLION);
    let read = memory_reader(WALLS * BYTES_OF_100_MILLION);
    for backend in Backend::available() {
        let (setting, target) = match backend.name() {
            "avx512" => ("auto", AtMost(1.5)),
            "avx2" => ("avx2", AtMost(2.5)),
            _ => ("portable", Unbounded),
        };
        client.check(&format!("CONFIG SET sign.vector {setting}"));
        for by in ["BY DAYS", "BY STREAK", "BY STREAK GRACE"] {
            let (time, baseline) =
                paired(timer(&server, on_walls("HISTOGRAM", by)), || milliseconds(1, &read));
            row(
                &format!("HISTOGRAM {by}, {}", backend.name()),
                time,
                "ms",
                ("memory read", baseline),
                target,
            );
        }
    }
    scopes(&server);
    evening_reminder(&server);
}

/// The last back end stays in use, which is the best.
fn scopes(server: &Server) {
    for (command, clauses, scope, further_walls) in [
        ("COHORT", "ALL", "AMONG 1 city", 1),
        ("COHORT", "ALL", "EXCEPT 1 optout", 1),
        ("COHORT", "ANY", "AMONG 1 city EXCEPT 1 optout", 2),
        ("HISTOGRAM", "BY DAYS", "AMONG 1 city EXCEPT 1 optout", 2),
        ("COHORT", "ALL", "GROUP 7", 0),
        ("COHORT", "ALL", "GROUP 2", 0),
        ("RETENTION", "", "GROUP 7", 0),
    ] {
        let [scoped, plain] =
            [scope, ""].map(|scope| timer(server, on_walls(command, &format!("{clauses} {scope}"))));
        let (time, baseline) = paired(scoped, plain);
        let share = (WALLS + further_walls) as f64 / WALLS as f64;
        let what = format!("{command} {clauses} {scope}").replace("  ", " ");
        row(&what, time, "ms", ("its share of the bytes", baseline * share), AtMost(1.1));
    }
    for (command, clauses) in [("COHORT", "BETWEEN 3 15"), ("RETENTION", "UNBOUNDED")] {
        let (time, all) =
            paired(timer(server, on_walls(command, clauses)), timer(server, on_walls("COHORT", "ALL")));
        row(&format!("{command} {clauses}"), time, "ms", ("ALL", all), Unbounded);
    }
}

fn evening_reminder(server: &Server) {
    let mut client = server.client();
    // Only Redis 8.2 and later have it.
    if client.run("BITOP DIFF t w0 w1").starts_with("(error)") {
        return;
    }
    let users = client.run("BITCOUNT t");
    let (time, native) = paired(
        timer(server, format!("SIGN.COHORT 1 w0 ANY EXCEPT 1 w1 => {users}")),
        timer(server, "BITOP DIFF t w0 w1\nBITCOUNT t".into()),
    );
    row("Yesterday but not today", time, "ms", ("BITOP DIFF, BITCOUNT", native), TimesLess(2.0));
}

pub fn billion() {
    let [(small, _), (large, mut client)] = [1, 10].map(|times| with_segments(times * BYTES_OF_100_MILLION));
    let idle = Server::start(FIRST_CORE);
    for (what, call) in [
        ("HISTOGRAM BY DAYS", on_walls("HISTOGRAM", "BY DAYS")),
        ("RETENTION with a scope", on_walls("RETENTION", "GROUP 7 AMONG 1 city EXCEPT 1 optout")),
        ("COHORTSTORE PACKED", on_walls("COHORTSTORE dest", "ALL PACKED")),
    ] {
        let (time, tenth) = paired(timer(&large, call.clone()), timer(&small, call.clone()));
        row(&format!("{what}, a billion"), time, "ms", ("10 times 100 million", 10.0 * tenth), AtMost(1.1));
        let ping = worst_ping(&large, || client.check(&call)).0;
        let noise =
            worst_ping(&idle, || std::thread::sleep(std::time::Duration::from_secs_f64(time / 1e3))).0;
        row("Worst PING meanwhile", ping, "ms", ("idle server", noise), FigureAtMost(2.0));
    }
}
