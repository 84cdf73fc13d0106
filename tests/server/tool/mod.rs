//! `sign-cli`, run as users run it.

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

/// Users and their days: the model of all that the tool does.
type CheckIns = BTreeSet<(String, Day)>;

/// Each way to keep timelines, as options.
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

/// Runs the tool with `arguments`, which a shell reads.
fn tool(server: &Server, arguments: &str) -> Outcome {
    server.shell(&format!("sign-cli {arguments}"))
}

/// Starts the tool itself, so that a signal to the child reaches it.
fn spawn(server: &Server, arguments: &str) -> Child {
    server.spawn(&format!("exec \"$SIGN_CLI\" --url $URL {arguments}"))
}

#[track_caller]
fn json(server: &Server, arguments: &str) -> serde_json::Value {
    serde_json::from_str(&tool(server, &format!("{arguments} --format json")).expect(0, &[]).out).unwrap()
}

fn random_check_ins(
    seed: u64,
    users: impl IntoIterator<Item = impl ToString>,
    first: &str,
    last: &str,
) -> CheckIns {
    let mut rng = fastrand::Rng::with_seed(seed);
    let of_user = |user: String| {
        random_days(&mut rng, day(first), day(last)).into_iter().map(move |day| (user.clone(), day))
    };
    users.into_iter().map(|user| user.to_string()).flat_map(of_user).collect()
}

/// As lines of CSV. No user has a comma.
fn rows<'a>(check_ins: impl IntoIterator<Item = &'a (String, Day)>) -> BTreeSet<String> {
    check_ins.into_iter().map(|(user, day)| format!("{user},{}", iso(*day))).collect()
}

/// Writes the file `in.csv`.
fn save(server: &Server, check_ins: &CheckIns) {
    fs::write(server.path("in.csv"), rows(check_ins).into_iter().map(|row| row + "\n").collect::<String>())
        .unwrap();
}

#[track_caller]
fn import(server: &Server, options: &str, check_ins: &CheckIns) -> Outcome {
    save(server, check_ins);
    tool(server, &format!("import {options} in.csv")).expect(0, &[])
}

/// The lines after the header.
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
