//! Histograms and scopes over 28 walls.

use crate::cohorts::{BYTES_OF_100_MILLION, memory_reader, names, populated};
use crate::report::{milliseconds, paired, row};
use crate::support::Server;

pub const WALLS: usize = 28;

/// A call of `command` on the 28 walls, with `clauses` after them.
pub fn on_walls(command: &str, clauses: &str) -> String {
    format!("SIGN.{command} {WALLS} {} {clauses}", names(0..WALLS))
}

/// A measurement of the time that `transcript` takes.
pub fn timer(server: &Server, transcript: String) -> impl FnMut() -> f64 + use<> {
    let mut client = server.client();
    move || milliseconds(1, || client.check(&transcript))
}

/// Starts a server with the realistic walls, a `city` of half the users and an `optout` of one in eight.
fn with_segments() -> Server {
    let bytes = BYTES_OF_100_MILLION;
    let ((server, mut client), mut rng) = (populated(bytes, true), fastrand::Rng::with_seed(5));
    for (name, power) in [("city", 1), ("optout", 3)] {
        let words =
            (0..bytes / 8).map(|_| (0..power).fold(u64::MAX, |word, _| word & rng.u64(..)).to_ne_bytes());
        client.set(name, words.collect::<Vec<_>>().as_flattened());
    }
    server
}

pub fn hundred_million() {
    let server = with_segments();
    let read = memory_reader(WALLS * BYTES_OF_100_MILLION);
    for by in ["BY DAYS", "BY STREAK", "BY STREAK GRACE"] {
        let (time, baseline) = paired(timer(&server, on_walls("HISTOGRAM", by)), || milliseconds(1, &read));
        row(&format!("HISTOGRAM {by}"), time, "ms", ("memory read", baseline));
    }
    scopes(&server);
    evening_reminder(&server);
}

/// Times calls with a scope. The baseline is the call without it, scaled up for the further walls that it reads.
fn scopes(server: &Server) {
    for (command, clauses, scope, further_walls) in [
        ("COHORT", "ANY", "AMONG 1 city EXCEPT 1 optout", 2),
        ("COHORT", "ALL", "GROUP 2", 0),
        ("RETENTION", "", "GROUP 7", 0),
    ] {
        let [scoped, plain] =
            [scope, ""].map(|scope| timer(server, on_walls(command, &format!("{clauses} {scope}"))));
        let (time, baseline) = paired(scoped, plain);
        let share = (WALLS + further_walls) as f64 / WALLS as f64;
        let what = format!("{command} {clauses} {scope}").replace("  ", " ");
        row(&what, time, "ms", ("no scope", baseline * share));
    }
    for (command, clauses) in [("COHORT", "BETWEEN 3 15"), ("RETENTION", "UNBOUNDED")] {
        let (time, all) =
            paired(timer(server, on_walls(command, clauses)), timer(server, on_walls("COHORT", "ALL")));
        row(&format!("{command} {clauses}"), time, "ms", ("ALL", all));
    }
}

fn evening_reminder(server: &Server) {
    let mut client = server.client();
    // Only Redis 8.2 and later have BITOP DIFF, so other servers get no row.
    if client.run("BITOP DIFF t w0 w1").starts_with("(error)") {
        return;
    }
    let users = client.run("BITCOUNT t");
    let (time, native) = paired(
        timer(server, format!("SIGN.COHORT 1 w0 ANY EXCEPT 1 w1 => {users}")),
        timer(server, "BITOP DIFF t w0 w1\nBITCOUNT t".into()),
    );
    row("Yesterday but not today", time, "ms", ("BITOP DIFF, BITCOUNT", native));
}
