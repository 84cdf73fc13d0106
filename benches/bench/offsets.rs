//! Commands with offsets, on a year of bits.

use crate::cpu::{CALLS, Case, nanoseconds};
use crate::report::row;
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

pub fn fill_year_keys(client: &mut Client) {
    let mut rng = fastrand::Rng::with_seed(2);
    (0..USERS).for_each(|user| client.set(&year_key(user), &year_of_bits(&mut rng)));
}

/// A server with a year key for each user, and the Lua baselines.
pub fn populated() -> (Server, Client) {
    let server = Server::start("");
    let mut client = server.client();
    fill_year_keys(&mut client);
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
        row(what, cost, "ns", ("GETBIT", getbit));
    }
    row("MAXRUN", maxrun, "ns", ("Lua", lua));

    let case = |template: &str, bit: u8| {
        let place = |n: usize| format!("{} {}", year_key(n), 200 + n / USERS);
        Case::new(&server, |n| template.replace("PLACE", &place(n)))
            .after(CALLS, |n| format!("SETBIT {} {bit}", place(n)))
    };
    let (setbit, add) = ("SETBIT PLACE 1", "SIGN.ADD PLACE");
    let [setbit_new, add_new, setbit_repeat, add_repeat] =
        nanoseconds([case(setbit, 0), case(add, 0), case(setbit, 1), case(add, 1)]);
    row("ADD, a new bit", add_new, "ns", ("SETBIT", setbit_new));
    row("ADD, a repeat", add_repeat, "ns", ("SETBIT", setbit_repeat));
}

/// Times MAXRUN and HAS30 with no clause. Each earlier period ends in a missed day, so every run stays inside its key.
/// But where the 1st is signed, the command has to open the key before to find that out.
pub fn best_streaks() {
    let server = Server::start("");
    let (mut client, mut rng) = (server.client(), fastrand::Rng::with_seed(2));
    for user in 0..USERS {
        let mut year = year_of_bits(&mut rng);
        for (kind, first_day) in [("missed", 0), ("signed", 0x80)] {
            year[0] = year[0] & 0x7f | first_day;
            let month = [year[0], year[1], year[2], year[3] & 0xfc];
            for (period, value) in
                [("2024", &year[..]), ("2025", &year), ("202510", &month), ("202511", &month)]
            {
                client.set(&format!("{kind}:{}:{period}", 100_000 + user), value);
            }
        }
    }
    for (keys, period) in [("year", "2025"), ("month", "202511")] {
        let case = |(call, kind): (&str, &str)| {
            Case::new(&server, |n| call.replace("KEY", &format!("{kind}:{}:{period}", 100_000 + n % USERS)))
        };
        let (maxrun, has30) = ("SIGN.MAXRUN KEY", "SIGN.HAS30 KEY");
        let calls = [
            ("GETBIT KEY 20", "missed"),
            (maxrun, "missed"),
            (has30, "missed"),
            (maxrun, "signed"),
            (has30, "signed"),
        ];
        let [getbit, costs @ ..] = nanoseconds(calls.map(case));
        for ((call, kind), cost) in calls[1..].iter().zip(costs) {
            let command = &call["SIGN.".len()..call.len() - " KEY".len()];
            let what = format!("{command}, a {keys} whose 1st is {kind}");
            row(&what, cost, "ns", ("GETBIT", getbit));
        }
    }
}
