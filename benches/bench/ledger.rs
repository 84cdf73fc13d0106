//! Freezes, make-ups and the daily reward: the calls of an ordinary day, a return after ten years, and memory.

use crate::cpu::{CALLS, Case, nanoseconds_in};
use crate::report::row;
use crate::support::model::{Day, MONTHS, Shape, YEARS, iso, today};
use crate::support::{Client, Server};

/// Each call of a round is for another user, so that each check-in is new.
const USERS: usize = CALLS;
const ROUNDS: usize = 41;
const TOKEN: &str = "6f1e4c1a-7b7e-4f0c-9d55-0c2b8a1d3e90";
const OLD_TOKEN: &str = "0b9d2f66-31c4-4a8e-b7a1-5e6f7a8b9c0d";

/// Users with a key for life, who have come for a year, up to the day before yesterday. In each 30 days they missed two:
/// one took a freeze, and one was made up with a card. So each has a streak of 350 days and more, and two freezes left.
struct Year {
    server: Server,
    since: Day,
    today: Day,
}

impl Year {
    fn lived() -> Self {
        let today = today();
        let year = Self { server: Server::start(""), since: today - 365, today };
        let lives = year.server.client().eval(&format!(
            "for user = 0, {USERS} - 1 do
               local key, ledger, frozen, made_up = 's:' .. user, 'ledger:' .. user, 0, 0
               local function on(day) return '@' .. (day + {since}) * 86400 end
               local function call(command, ...)
                 local words = {{ 'SIGN.' .. command, key, ... }}
                 for _, word in ipairs({{ 'SINCE', '{first}', 'LEDGER', ledger }}) do table.insert(words, word) end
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
        let letters = &year.calendars()[7];
        assert_eq!(['F', 'M', '.'].map(|letter| letters.matches(letter).count()), [12, 12, 0]);
        year
    }

    /// Fills in `template` for `user`. The zone has a name, as an application's has, but its days are those of UTC.
    fn line(&self, template: &str, user: usize) -> String {
        let line =
            template.replace("HABIT", "SINCE START TZ Africa/Abidjan").replace("START", &iso(self.since));
        line.replace("DATE", &iso(self.today)).replace("ID", &user.to_string())
    }

    fn for_all(&self, template: &str) -> Vec<String> {
        let replies =
            self.server.client_speaking(2).run_all((0..USERS).map(|user| self.line(template, user)));
        assert_eq!(replies.iter().find(|reply| reply.starts_with("(error)")), None);
        replies
    }

    fn calendars(&self) -> Vec<String> {
        self.for_all(&format!("SIGN.CALENDAR s:ID TO {} HABIT LEDGER ledger:ID", iso(self.today - 2)))
    }

    /// For each user, the commands that undo a check-in today and its reward.
    fn undoing(&self) -> Vec<String> {
        let (freezes, grants) =
            (self.for_all("HGET ledger:ID freezes"), self.for_all("HGET ledger:ID 1:every"));
        let undo = |user: usize| {
            format!(
                "SETBIT s:{user} 365 0\nHSET ledger:{user} freezes {} 1:every {}",
                freezes[user], grants[user]
            )
        };
        (0..USERS).map(undo).collect()
    }

    fn case(&self, template: &str, undoing: &[String]) -> Case {
        Case::new(&self.server, |user| self.line(template, user))
            .after(undoing.len(), |user| undoing[user].clone())
    }

    /// Copies each ledger into the Lua function's format. Returns, for each user, the commands that restore that copy.
    fn copy_for_lua(&self, last_signed: i64) -> Vec<String> {
        let mut client = self.server.client();
        let copy = |(user, letters): (usize, &String)| {
            let byte =
                |days: &[u8]| (0..days.len()).map(|at| u8::from(days[at] == b'F') << (7 - at)).sum::<u8>();
            let frozen: Vec<_> = letters.as_bytes().chunks(8).map(byte).collect();
            client.value_raw((
                "HSET",
                format!("saved:{user}"),
                "frozen",
                frozen,
                "stock",
                2,
                "token",
                OLD_TOKEN,
            ));
            client.value_raw((
                "HSET",
                format!("saved:{user}"),
                "unsettled",
                last_signed,
                "paid",
                last_signed,
            ));
            format!("SETBIT s:{user} 365 0\nCOPY saved:{user} lua:{user} REPLACE")
        };
        self.calendars().iter().enumerate().map(copy).collect()
    }

    /// Checks in on the day with this offset, and claims its reward.
    fn press_button(&self, offset: i64) {
        let date = iso(self.since + offset);
        self.for_all(&format!("SIGN.CHECKIN s:ID {date} HABIT LEDGER ledger:ID"));
        self.for_all(&format!(
            "SIGN.CLAIM s:ID ledger:ID 1 {date} EVERY TOKEN {OLD_TOKEN} HABIT LEDGER ledger:ID"
        ));
    }

    fn compare_button(&self, what: &str, last_signed: i64) {
        let checkin = "SIGN.CHECKIN s:ID DATE HABIT LEDGER ledger:ID";
        let claim = format!("SIGN.CLAIM s:ID ledger:ID 1 DATE EVERY TOKEN {TOKEN} HABIT LEDGER ledger:ID");
        let lua = format!("FCALL button 2 s:ID lua:ID DATE START {TOKEN}");
        let (undoing, undoing_lua) = (self.undoing(), self.copy_for_lua(last_signed));
        let undo =
            |undoing: &[String]| self.server.client().run_all(undoing.join("\n").lines().map(String::from));

        let (checkins, grants) = (self.for_all(checkin), self.for_all(&claim));
        undo(&undoing_lua);
        for ((checkin, grant), theirs) in checkins.iter().zip(grants).zip(self.for_all(&lua)) {
            assert!(
                theirs == checkin.replace(']', &format!(", {grant}]")) && grant == "1",
                "{checkin} {theirs}"
            );
        }
        let [button, lua] = nanoseconds_in(
            ROUNDS,
            [self.case(&format!("{checkin}\n{claim}"), &undoing), self.case(&lua, &undoing_lua)],
        );
        row(what, button, "ns", ("Lua", lua));
        undo(&undoing);
    }
}

pub fn calls() {
    let year = Year::lived();
    assert_eq!(year.server.client().run_raw(&[b"FUNCTION", b"LOAD", include_bytes!("ledger.lua")]), "ledger");
    year.press_button(363);
    year.compare_button("The button, spending a freeze", 363);
    year.press_button(364);
    year.compare_button("The button, after signing yesterday", 364);

    for (what, call, undoing) in [
        ("STREAK", "SIGN.STREAK s:ID DATE GRACE HABIT", Vec::new()),
        ("CHECKIN", "SIGN.CHECKIN s:ID DATE HABIT", year.undoing()),
    ] {
        let calls = [call.into(), format!("{call} LEDGER none:ID"), format!("{call} LEDGER ledger:ID")];
        let [plain, no_key, full] =
            nanoseconds_in(ROUNDS, calls.map(|call: String| year.case(&call, &undoing)));
        row(&format!("{what}, a user without a ledger"), no_key, "ns", ("no LEDGER", plain));
        row(&format!("{what}, a year's ledger"), full, "ns", ("no LEDGER", plain));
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
    let stored = client.run("HGET ledger:0 freezes");
    let left = if days_before == 0 { 0 } else { 1000 };
    client.check(&format!(
        "{} => {{added: 0, freezes: {left}}}",
        with_ledger(call("FREEZE", 0, today, "0"), 0)
    ));

    let undo = |user| format!("{}\nHSET ledger:{user} freezes {stored}", call("DEL", user, today, ""));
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
    let for_life = Shape { name: "sign:{U}", clauses: "SINCE 2015-01-01" };
    return_after_ten_years("All are spent, a key for life", for_life, 0);
    return_after_ten_years("All are spent, year keys", YEARS, 0);
    return_after_ten_years("All are spent, month keys", MONTHS, 0);
    return_after_ten_years("None is spent, year keys", YEARS, 5);
    return_after_ten_years("None is spent, month keys", MONTHS, 5);
}

pub fn memory() {
    let year = Year::lived();
    let mut client = year.server.client();
    let used_by_each = |client: &mut Client| client.stat("used_memory") as f64 / USERS as f64;
    // A user with no freeze and no make-up gets a timeline, and no other key.
    year.for_all("SIGN.CHECKIN none:ID DATE HABIT LEDGER no-ledger:ID");
    client.check(&format!("DBSIZE => {}", 3 * USERS));
    let with_ledgers = used_by_each(&mut client);
    client.eval(&format!("for user = 0, {USERS} - 1 do redis.call('SET', 'ledger:' .. user, 1) end"));
    let with_keys = used_by_each(&mut client);
    client.eval(&format!("for user = 0, {USERS} - 1 do redis.call('DEL', 'ledger:' .. user) end"));
    let whole = ("with its key", with_ledgers - used_by_each(&mut client));
    row("A year's ledger, beside its key", with_ledgers - with_keys, "B", whole);
}
