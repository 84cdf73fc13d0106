//! Freezes and make-ups: the calls of an ordinary day, a return after ten years, and memory.

use std::collections::BTreeSet;

use crate::button::BUTTON;
use crate::cpu::{Case, nanoseconds_in};
use crate::report::{median, row};
use crate::support::model::{Day, MONTHS, Shape, YEARS, iso, today};
use crate::support::{Client, Server};
use crate::year::{ROUNDS, USERS, Year};

pub const TOKEN: &str = "6f1e4c1a-7b7e-4f0c-9d55-0c2b8a1d3e90";
const FOR_LIFE: Shape = Shape { name: "sign:{U}", clauses: "SINCE 2015-01-01" };
/// The least that an application without the module would send for a check-in with freezes.
pub const NATIVE: &str = "SETBIT s:ID 365 1\nHMGET lua:ID stock unsettled\nHSET lua:ID unsettled 365";

/// Users with a key for life, who have come for a year, up to the day before yesterday. In each 30 days they missed two:
/// one took a freeze, and one was made up with a card. So each has a streak of 350 days and more, and two freezes left.
fn lived() -> Year {
    let year = Year::empty(365);
    let lives = year.server.client().eval(&format!(
        "for user = 0, {USERS} - 1 do
           local key, ledger, frozen, made_up = 's:' .. user, 'ledger:' .. user, 0, 0
           local function on(day) return '@' .. (day + {since}) * 86400 end
           local function call(command, ...)
             local words = {{ 'SIGN.' .. command, key, ... }}
             for _, word in ipairs({{ 'SINCE', '{first}', 'TZ', 'Africa/Abidjan', 'GRACE', 'LEDGER', ledger }}) do table.insert(words, word) end
             redis.call(unpack(words))
           end
           redis.call('HINCRBY', ledger, 'cards', 15)
           for day = 0, 363 do
             if day % 30 == 0 then
               call('FREEZE', day < 360 and 1 or 2, on(day), 'TOKEN', day .. string.sub('{TOKEN}', 4))
               frozen, made_up = day + math.random(4, 14), day + math.random(16, 28)
             end
             if day == made_up + 1 then call('MAKEUP', on(made_up), 'WITHIN', 7, 'ON', on(day), 'CARD') end
             if day ~= frozen and day ~= made_up then call('CHECKIN', on(day)) end
           end
         end",
        since = year.since,
        first = iso(year.since)
    ));
    assert_eq!(lives, "nil");
    let letters = &calendars(&year)[7];
    assert_eq!(['F', 'M', '.'].map(|letter| letters.matches(letter).count()), [12, 12, 0]);
    year
}

fn calendars(year: &Year) -> Vec<String> {
    year.for_all(&format!("SIGN.CALENDAR s:ID TO {} HABIT LEDGER ledger:ID", iso(year.today - 2)))
}

/// For each user, the commands that undo a check-in today.
fn undoing(year: &Year) -> Vec<String> {
    year.for_all("COPY ledger:ID before:ID REPLACE");
    (0..USERS)
        .map(|user| format!("SETBIT s:{user} 365 0\nCOPY before:{user} ledger:{user} REPLACE"))
        .collect()
}

fn case(year: &Year, template: &str, undoing: &[String]) -> Case {
    Case::new(&year.server, |user| year.line(template, user))
        .after(undoing.len(), |user| undoing[user].clone())
}

pub fn calls() {
    let year = lived();
    year.for_all(&format!("SIGN.CHECKIN s:ID {} HABIT LEDGER ledger:ID", iso(year.today - 1)));

    let (undoing, getbit) = (undoing(&year), "GETBIT s:ID 364");
    let streaks =
        ["SIGN.STREAK s:ID LEDGER ledger:ID", "SIGN.STREAK s:ID DATE HABIT LEDGER ledger:ID", getbit];
    let [inherited, listed, getbit] = nanoseconds_in(ROUNDS, streaks.map(|call| case(&year, call, &[])));
    row("STREAK, only LEDGER", inherited, "ns", ("GETBIT", getbit));
    row("STREAK, the whole list", listed, "ns", ("GETBIT", getbit));

    let checkins =
        ["SIGN.CHECKIN s:ID LEDGER ledger:ID", "SIGN.CHECKIN s:ID DATE HABIT LEDGER ledger:ID", NATIVE];
    let [inherited, listed, native] =
        nanoseconds_in(ROUNDS, checkins.map(|call| case(&year, call, &undoing)));
    row("CHECKIN, only LEDGER", inherited, "ns", ("native", native));
    row("CHECKIN, the whole list", listed, "ns", ("native", native));
}

/// Users who have lived through the same `days` days up to yesterday, with keys of `shape` and further `clauses`.
/// Each got a freeze ahead of every missed day, which is one in `missing`.
/// Returns the cases for today's check-in and streak.
fn copies_of_one_life(
    server: &Server,
    name: &str,
    (shape, clauses): (Shape, &str),
    days: i64,
    missing: i64,
) -> [Case; 2] {
    let (mut client, today) = (server.client(), today());
    let call = |command: &str, user: usize, day: Day, words: &str| {
        format!("SIGN.{command} {} {words} LEDGER {name}:{user}", shape.key(&format!("{name}{user}"), day))
    };
    let habit = format!("{} TZ Africa/Abidjan GRACE {clauses}", shape.clauses);
    client.run_all((today - days..today).map(|day| match (today - day) % missing {
        0 if day > today - days => call("FREEZE", 0, day, &format!("1 {} {habit}", iso(day))),
        _ => call("CHECKIN", 0, day, &format!("{} {habit}", iso(day))),
    }));
    let streak = client.run(&call("STREAK", 0, today, ""));
    assert_eq!(streak, (days - (days - 1) / missing).to_string());

    let keys: BTreeSet<_> = (today - days..today).map(|day| shape.key(&format!("{name}USER"), day)).collect();
    client.run_all((1..=USERS).flat_map(|user| {
        let copies = keys.iter().map(move |key| {
            format!("COPY {} {}", key.replace("USER", "0"), key.replace("USER", &user.to_string()))
        });
        let rebind = call("FREEZE", user, today, &format!("0 {habit} REBIND"));
        copies.chain([
            format!("COPY {name}:0 {name}:{user}"),
            rebind,
            format!("COPY {name}:{user} before:{name}:{user}"),
        ])
    }));
    client.check(&format!("{} => {streak}", call("STREAK", USERS, today, "")));
    let undo = |at| {
        format!("{}\nCOPY before:{name}:{1} {name}:{1} REPLACE", call("DEL", at + 1, today, "TODAY"), at + 1)
    };
    [
        Case::new(server, |at| call("CHECKIN", at + 1, today, "")).after(USERS, undo),
        Case::new(server, |at| call("STREAK", at + 1, today, "")),
    ]
}

/// How the calls grow with a user's history: with a third of all days frozen, and with a key for each period.
pub fn histories() {
    let server = Server::start("");
    let [[ten_years, _], [one_year, _]] = [("ten", 3653), ("one", 365)]
        .map(|(name, days)| copies_of_one_life(&server, name, (FOR_LIFE, ""), days, 3));
    let [ten_years, one_year] = nanoseconds_in(ROUNDS, [ten_years, one_year]);
    row("CHECKIN after ten years, a third frozen", ten_years, "ns", ("one year", one_year));

    for (what, name, shape, days) in [
        ("year keys, a streak of a year", "years", (YEARS, ""), 365),
        ("month keys, a streak of a week", "week", (MONTHS, ""), 7),
        ("month keys, a streak of a year", "months", (MONTHS, ""), 365),
        ("month keys, a streak of a year, the button", "button", (MONTHS, BUTTON), 365),
    ] {
        let [checkin, streak] = copies_of_one_life(&server, name, shape, days, 30);
        let [native, getbit] = [NATIVE, "GETBIT s:ID 364"].map(|calls| {
            Case::new(&server, |user| calls.replace("ID", &user.to_string()).replace("DATE", "2026-05-20"))
        });
        let [checkin, streak, native, getbit] = nanoseconds_in(ROUNDS, [checkin, streak, native, getbit]);
        row(&format!("STREAK, {what}"), streak, "ns", ("GETBIT", getbit));
        row(&format!("CHECKIN, {what}"), checkin, "ns", ("native", native));
    }
}

/// Times the check-in of users who got 1,000 freezes ten years ago, and last signed `days_before` days before the gift.
fn return_after_ten_years(what: &str, shape: Shape, days_before: i64) {
    let (server, today) = (Server::start(""), today());
    let (mut client, gift) = (server.client(), today - 3653);
    let call = |command: &str, user: usize, day: Day, words: &str| {
        format!(
            "SIGN.{command} {} {words} {} TZ Africa/Abidjan {}",
            shape.key(&user.to_string(), day),
            iso(day),
            shape.clauses
        )
    };
    let with_ledger = |call: String, user| format!("{call} LEDGER ledger:{user}");
    client.run_all((0..USERS).map(|user| call("ADD", user, gift - days_before, "")));
    client.run_all((0..USERS).map(|user| with_ledger(call("FREEZE", user, gift, "1000"), user)));
    client.run_all((0..USERS).map(|user| format!("COPY ledger:{user} before:{user}")));
    let left = if days_before == 0 { 0 } else { 1000 };
    client.check(&format!(
        "{} => {{added: 0, freezes: {left}}}",
        with_ledger(call("FREEZE", 0, today, "0"), 0)
    ));

    let undo = |user| format!("{}\nCOPY before:{user} ledger:{user} REPLACE", call("DEL", user, today, ""));
    let [returning, plain] = nanoseconds_in(
        11,
        [
            Case::new(&server, |user| with_ledger(call("CHECKIN", user, today, ""), user)).after(USERS, undo),
            Case::new(&server, |user| call("CHECKIN", user, today, "")).after(USERS, undo),
        ],
    );
    row(what, returning / 1e3, "µs", ("no LEDGER", plain / 1e3));
}

pub fn returns() {
    return_after_ten_years("All are spent, a key for life", FOR_LIFE, 0);
    return_after_ten_years("All are spent, year keys", YEARS, 0);
    return_after_ten_years("All are spent, month keys", MONTHS, 0);
    return_after_ten_years("None is spent, year keys", YEARS, 5);
    return_after_ten_years("None is spent, month keys", MONTHS, 5);
}

pub fn memory() {
    let year = lived();
    let mut client = year.server.client();
    let used_by_each = |client: &mut Client| client.stat("used_memory") as f64 / USERS as f64;
    assert!(year.for_all("OBJECT ENCODING ledger:ID").iter().all(|encoding| encoding == "listpack"));
    let usage = year.for_all("MEMORY USAGE ledger:ID").iter().map(|bytes| bytes.parse().unwrap()).collect();
    let with_ledgers = used_by_each(&mut client);
    client.eval(&format!("for user = 0, {USERS} - 1 do redis.call('SET', 'ledger:' .. user, 1) end"));
    let with_keys = used_by_each(&mut client);
    client.eval(&format!("for user = 0, {USERS} - 1 do redis.call('DEL', 'ledger:' .. user) end"));
    let whole = ("with its key", with_ledgers - used_by_each(&mut client));
    row("A year's ledger, beside its key", with_ledgers - with_keys, "B", whole);
    row("A year's ledger, by MEMORY USAGE", median(usage), "B", whole);
}
