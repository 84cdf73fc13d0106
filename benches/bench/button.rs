//! The whole button in one call: a check-in with an earned freeze and three rewards, after a year of them.

use crate::cpu::{Case, nanoseconds_in};
use crate::ledger::{NATIVE, TOKEN};
use crate::report::{median, row};
use crate::support::Client;
use crate::support::model::{Day, iso};
use crate::year::{CLOCK, ROUNDS, USERS, Year};

/// The clauses that make a check-in the whole button.
pub const BUTTON: &str = "EARN 7 2 REWARDS 1:every,7:every,30";
/// The number of different lives. Each further user is a copy of one.
const LIVES: usize = 200;

/// Gives each of `users` users a year of check-ins with `clauses`, which ends before the day `end`. Their keys are
/// `NAME:USER` and `NAME:ledger:USER`.
///
/// A user comes on `percent` of the days, makes up one missed day in five with a card, and buys a freeze every four
/// months. They join over three weeks, so that not all their ledgers archive days on the same date.
pub fn live(client: &mut Client, name: &str, users: usize, percent: u8, end: Day, clauses: &str) {
    let call = |command: &str, user: usize, words: String| {
        format!("SIGN.{command} {name}:{user} {words} LEDGER {name}:ledger:{user}")
    };
    let (mut rng, habit) = (fastrand::Rng::with_seed(30), format!("SINCE {} {clauses}", iso(end - 390)));
    for user in 0..LIVES {
        let first = end - 365 - user as Day % 21;
        let mut lines = vec![format!("HSET {name}:ledger:{user} cards 99")];
        let mut is_yesterday_signed = true;
        for day in first..end {
            let is_signed = day == first || rng.u8(..100) < percent;
            if is_signed {
                lines.push(call("CHECKIN", user, format!("{} {habit}", iso(day))));
            }
            if is_signed && !is_yesterday_signed && rng.u8(..5) == 0 {
                lines.push(call("MAKEUP", user, format!("{} WITHIN 7 ON {} CARD", iso(day - 1), iso(day))));
            }
            if is_signed && rng.u8(..120) == 0 {
                lines.push(call("FREEZE", user, format!("1 {} TOKEN {day}{TOKEN}", iso(day))));
            }
            is_yesterday_signed = is_signed;
        }
        assert_eq!(client.run_all(lines).iter().find(|reply| reply.starts_with("(error)")), None);
    }
    let copied = client.eval(&format!(
        "for user = {LIVES}, {users} - 1 do
           redis.call('COPY', '{name}:' .. user % {LIVES}, '{name}:' .. user)
           redis.call('COPY', '{name}:ledger:' .. user % {LIVES}, '{name}:ledger:' .. user)
           redis.call('SIGN.FREEZE', '{name}:' .. user, 0, '{}', 'LEDGER', '{name}:ledger:' .. user, 'REBIND')
         end",
        iso(end - 1)
    ));
    assert_eq!(copied, "nil");
}

/// A server whose users have lived the same year twice: as `b` with the button, and as `c` with claims.
fn lived_twice(percent: u8) -> Year {
    let year = Year::empty(390);
    let client = &mut year.server.client();
    live(client, "b", USERS, percent, year.today, &format!("{CLOCK} {BUTTON}"));
    live(client, "c", USERS, percent, year.today, CLOCK);
    year
}

/// A case that sends `template` for each user. Before each round, today is unsigned and the Hash `state` restored.
fn case(year: &Year, template: &str, timeline: &str, state: &str) -> Case {
    year.for_all(&format!("COPY {state} before:{state} REPLACE"));
    let undo = format!("SETBIT {timeline} 390 0\nCOPY before:{state} {state} REPLACE");
    Case::new(&year.server, |user| year.line(template, user)).after(USERS, |user| year.line(&undo, user))
}

/// Gives the Lua function the state that each user's latest check-in has left.
fn copy_for_lua(year: &Year) {
    let mut client = year.server.client_speaking(2);
    assert_eq!(client.run_raw(&[b"FUNCTION", b"LOAD", include_bytes!("button.lua")]), "button");
    for user in 0..USERS {
        let last: Day = client.list(&format!("SIGN.DAYS b:{user} OFFSETS")).pop().unwrap().parse().unwrap();
        let date = iso(year.since + last);
        let reply = client.list(&format!("SIGN.CHECKIN b:{user} {date} LEDGER b:ledger:{user}"));
        client.check(&format!("HSET script:{user} last {last} streak {} stock {}", reply[5], reply[7]));
    }
}

/// Makes each user's claims of yesterday, and of a day on which the longer ones are granted, if there is one.
fn claim_before(year: &Year, claims: &str) {
    for days in [20, 1] {
        year.for_all(&claims.replace("DATE", &iso(year.today - days)).replace("TOKEN ", "TOKEN old"));
    }
}

pub fn calls() {
    for (who, percent) in [("a regular", 93), ("an irregular user", 60)] {
        let year = lived_twice(percent);
        let button = format!("SIGN.CHECKIN b:ID LEDGER b:ledger:ID HABIT {BUTTON}");
        let claims = ["1 DATE EVERY", "7 DATE EVERY", "30 DATE"]
            .map(|reward| {
                format!("SIGN.CLAIM c:ID c:ledger:ID {reward} TOKEN {TOKEN} LEDGER c:ledger:ID HABIT")
            })
            .join("\n");
        let lua = "FCALL button 2 b:ID script:ID DATE START";
        claim_before(&year, &claims);
        copy_for_lua(&year);
        let cases = [
            case(&year, &button, "b:ID", "b:ledger:ID"),
            case(&year, "SIGN.CHECKIN b:ID LEDGER b:ledger:ID", "b:ID", "b:ledger:ID"),
            case(
                &year,
                &format!("SIGN.CHECKIN c:ID LEDGER c:ledger:ID HABIT\n{claims}"),
                "c:ID",
                "c:ledger:ID",
            ),
            Case::new(&year.server, |user| year.line(NATIVE, user))
                .after(USERS, |user| format!("SETBIT s:{user} 365 0\nHSET lua:{user} stock 2 unsettled 364")),
            case(&year, lua, "b:ID", "script:ID"),
        ];
        let ours = year.for_all(&button);
        year.for_all("SETBIT b:ID 390 0");
        assert_eq!(ours.iter().zip(year.for_all(lua)).find(|(ours, theirs)| *ours != theirs), None);

        let [button, short, claims, native, lua] = nanoseconds_in(ROUNDS, cases);
        let what = format!("The button of {who}");
        row(&what, button, "ns", ("three CLAIMs", claims));
        row(&what, button, "ns", ("native", native));
        row(&what, button, "ns", ("Lua", lua));
        row(&format!("{what}, only LEDGER"), short, "ns", ("native", native));
    }
}

pub fn memory() {
    for (who, percent) in [("a regular", 93), ("an irregular user", 60)] {
        let year = lived_twice(percent);
        let usage = |name: &str| -> Vec<f64> {
            let replies = year.for_all(&format!("MEMORY USAGE {name}:ledger:ID"));
            replies.iter().map(|bytes| bytes.parse().unwrap()).collect()
        };
        assert!(year.for_all("OBJECT ENCODING b:ledger:ID").iter().all(|encoding| encoding == "listpack"));
        row(&format!("The ledger of {who}"), median(usage("b")), "B", ("no button", median(usage("c"))));
    }
}
