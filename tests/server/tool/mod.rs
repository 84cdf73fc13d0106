//! Tests of `sign-cli`, which run it through a shell against real servers.

mod audit;
mod browser;
mod compressed_files;
mod connections;
mod erase;
mod export;
mod import;
mod mariadb;
mod report;
mod show;
mod timeouts;
mod walls;

use std::collections::BTreeSet;
use std::fs;
use std::process::Child;

use crate::support::model::{Day, day, iso, random_days};
use crate::support::{Outcome, Server};

/// Pairs of a user and a signed day. Tests compare the tool's results with such a set.
type CheckIns = BTreeSet<(String, Day)>;

/// The options for each way to store timelines.
const LAYOUTS: [&str; 6] = [
    "--layout 's:{*}:%Y'",
    "--layout 's:{*}:%Y%m'",
    "--layout 's[%Y:%-m:{*}' --base 1",
    "--layout 's:{*}' --since 2020-02-29",
    "--layout 's:{*}:%Y' --pages",
    "--layout 's:%Y-%m:{*}' --pages",
];
const YEARS: &str = "--layout 's:*:%Y'";
const WALLS: &str = "--walls 'w:{all}:%Y%m%d'";

/// Runs the tool against `server`. A shell splits and expands `arguments`.
fn tool(server: &Server, arguments: &str) -> Outcome {
    server.shell(&format!("sign-cli {arguments}"))
}

/// Starts the tool in the background. It replaces the shell, so that a signal to the child process reaches the tool.
fn spawn(server: &Server, arguments: &str) -> Child {
    server.spawn(&format!("exec \"$SIGN_CLI\" --url $URL {arguments}"))
}

#[track_caller]
fn json(server: &Server, arguments: &str) -> serde_json::Value {
    serde_json::from_str(&tool(server, &format!("{arguments} --format json")).expect(0, &[]).out).unwrap()
}

/// Random check-ins of each of `users`, between the first and the last day that `stay` picks for the user.
fn check_ins_during(
    seed: u64,
    users: impl IntoIterator<Item = impl ToString>,
    stay: impl Fn(&mut fastrand::Rng) -> (Day, Day),
) -> CheckIns {
    let mut rng = fastrand::Rng::with_seed(seed);
    let of_user = |user: String| {
        let (first, last) = stay(&mut rng);
        random_days(&mut rng, first, last).into_iter().map(move |day| (user.clone(), day))
    };
    users.into_iter().map(|user| user.to_string()).flat_map(of_user).collect()
}

fn random_check_ins(
    seed: u64,
    users: impl IntoIterator<Item = impl ToString>,
    first: &str,
    last: &str,
) -> CheckIns {
    check_ins_during(seed, users, |_| (day(first), day(last)))
}

/// The check-ins of users who each come for some part of the range, so that there are new users all through it.
fn coming_and_going(seed: u64, users: impl IntoIterator<Item = u64>, first: &str, last: &str) -> CheckIns {
    let (first, last) = (day(first), day(last));
    check_ins_during(seed, users, |rng| {
        let joins = rng.i64(first..=last);
        (joins, last.min(joins + rng.i64(0..=last - first)))
    })
}

/// Formats `check_ins` as `user,date` lines. No user may contain a comma.
fn rows<'a>(check_ins: impl IntoIterator<Item = &'a (String, Day)>) -> BTreeSet<String> {
    check_ins.into_iter().map(|(user, day)| format!("{user},{}", iso(*day))).collect()
}

/// Writes `check_ins` to the file `in.csv` in the server's folder.
fn save(server: &Server, check_ins: &CheckIns) {
    fs::write(server.path("in.csv"), rows(check_ins).into_iter().map(|row| row + "\n").collect::<String>())
        .unwrap();
}

#[track_caller]
fn import(server: &Server, options: &str, check_ins: &CheckIns) -> Outcome {
    save(server, check_ins);
    tool(server, &format!("import {options} in.csv")).expect(0, &[])
}

/// The lines of `csv` after its header.
fn lines_of(csv: &str) -> BTreeSet<String> {
    csv.lines().skip(1).map(str::to_owned).collect()
}

#[track_caller]
fn export(server: &Server, options: &str) -> BTreeSet<String> {
    lines_of(&tool(server, &format!("export {options}")).expect(0, &[]).out)
}

fn set_of(lines: &str) -> BTreeSet<String> {
    lines.split_whitespace().map(str::to_owned).collect()
}
