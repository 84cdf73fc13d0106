//! A whole check-in, against the calls that it replaces.

use crate::cpu::{CALLS, Case, nanoseconds};
use crate::offsets::{USERS, populated, year_key};
use crate::report::row;
use crate::support::model::{day, iso};

pub const CHECKIN: &str = "SIGN.CHECKIN KEY DATE WALL wall:DAY ID RANK board:DAY ID WATERMARK 10000000";

pub fn fill(template: &str, key: &str, user: &str, offset: usize) -> String {
    let line = template.replace("KEY", key).replace("ID", user);
    line.replace("DATE", &iso(day("2025-01-01") + offset as i64)).replace("DAY", &offset.to_string())
}

pub fn calls() {
    let (server, _) = populated();
    let line =
        |template: &str, n: usize| fill(template, &year_key(n), &(n % USERS).to_string(), 200 + n / USERS);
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
    row("CHECKIN with a wall and a board", checkin, "ns", ("MULTI block", block));
    row("CHECKIN with a wall and a board", checkin, "ns", ("Lua", lua));
    row("CHECKIN with a wall and a board", checkin, "ns", ("unchecked Lua", unchecked));
}
