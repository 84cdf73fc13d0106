//! The ledger against a model of an app that runs a nightly job. A *life* is one user's random series of check-ins,
//! gifts, refunds, make-ups, claims and reads.

use std::collections::BTreeMap;

use fastrand::Rng;

use crate::rules::EVERY_KIND_OF_KEY;
use crate::support::model::{Account, Day, History, Per, Shape, iso, random_days, unix_seconds, weekday};
use crate::support::{Client, Server, effort};

/// Each life lasts long enough to cross a New Year, and ends today.
const DAYS: i64 = 400;

/// Clauses that set the clock, each with the seconds by which its days begin before those of UTC.
const CLOCKS: [(&str, i64); 4] = [
    ("", 0),
    ("TZ Pacific/Kiritimati", 14 * 3600),
    ("TZ -12:00", -12 * 3600),
    ("TZ Asia/Shanghai DAYSTART 04:00", 4 * 3600),
];

struct Life<'a> {
    primary: &'a mut Client,
    replica: &'a mut Client,
    rng: &'a mut Rng,
    /// How often each outcome has occurred.
    seen: &'a mut BTreeMap<String, usize>,
    shape: Shape,
    rules: String,
    clock: (&'static str, i64),
    skips: bool,
    account: Account,
    /// The simulated today. It advances up to `end`, which is the real today.
    now: Day,
    end: Day,
    /// What each token's gift or refund has changed.
    gifts: BTreeMap<String, i64>,
    /// For each reward's last grant: its recorded day, its token, and the first day of its range.
    grants: BTreeMap<String, (Day, u8, Day)>,
}

fn or_nil(value: Option<impl ToString>) -> String {
    value.map_or("nil".into(), |value| value.to_string())
}

impl Life<'_> {
    fn line(&self, command: &str, day: Day, args: &str) -> String {
        let skip_shape = Shape { clauses: "", ..self.shape };
        let skip = if self.skips { format!("SKIP {}", skip_shape.key("off", day)) } else { String::new() };
        let (key, Self { rules, clock, shape, .. }) = (self.shape.key("1", day), self);
        format!("SIGN.{command} {key} {args} {rules} {skip} {} {} LEDGER ledger", clock.0, shape.clauses)
    }

    #[track_caller]
    fn write(&mut self, command: &str, day: Day, args: &str, expected: &str) {
        self.primary.check(&format!("{} => {expected}", self.line(command, day, args)));
    }

    /// The simulated today as an argument, in a form that is chosen at random.
    fn now_written(&mut self) -> String {
        match self.rng.u8(..3) {
            _ if self.now == self.end => "TODAY".into(),
            0 => format!("@{}", self.now * 86_400 - self.clock.1 + self.rng.i64(0..86_400)),
            _ => iso(self.now),
        }
    }

    fn saw(&mut self, outcome: String) {
        *self.seen.entry(outcome).or_default() += 1;
    }

    /// The account as a read for `day` sees it: the nightly job has run for each day before the real today or before `day`.
    fn as_read(&self, day: Day) -> Account {
        self.account.after(self.now..self.end.max(day))
    }

    /// The fields of `EXPIRY` for the streak on `day`. The nightly job has run on `account` for the days before `today`.
    fn expiry(&self, account: &Account, today: Day, day: Day) -> String {
        let in_the_end = account.after(today..day + 1100);
        let (lapse, is_alive) = (
            in_the_end.history.expiry(day, Day::MAX),
            !account.history.streak_and_break(day, true).0.is_empty(),
        );
        let after_freeze =
            in_the_end.frozen.range(day..).next().filter(|_| is_alive).map(|frozen| frozen + 1);
        let times = [lapse, lapse.into_iter().chain(after_freeze).min()];
        let [lapse, due] = times.map(|day| or_nil(day.map(|day| day * 86_400 - self.clock.1)));
        format!("expires_at: {lapse}, due_at: {due}")
    }

    fn check_in(&mut self) {
        let added = u8::from(self.account.check_in(self.now));
        let streak = self.account.history.run_around(self.now).len();
        let (mut day, stock) = (self.now_written(), self.account.stock);
        let mut reply =
            format!("{{added: {added}, day: {}, streak: {streak}, freezes: {stock}}}", iso(self.now));
        if self.now % 83 == 0 {
            reply = reply.replace('}', &format!(", {}}}", self.expiry(&self.account, self.now, self.now)));
            day += " EXPIRY";
        }
        self.write("CHECKIN", self.now, &day, &reply);
    }

    fn give(&mut self) {
        let (freezes, most) =
            ([1, 1, 2, 3, 40, 0, -1, -2][self.rng.usize(..8)], [2, 5, 1000][self.rng.usize(..3)]);
        let token = self.rng.bool().then(|| format!("{freezes}/{}", self.rng.u8(..3)));
        let repeated = token.as_ref().and_then(|token| self.gifts.get(token)).copied();
        let added = repeated.unwrap_or_else(|| self.account.give(freezes, most));
        self.gifts.extend(token.clone().map(|token| (token, added)));
        self.saw(format!("gift {}", added.signum()));
        let token = token.map_or(String::new(), |token| format!("TOKEN {token}"));
        let args = format!("{freezes} {} MAX {most} {token}", self.now_written());
        self.write(
            "FREEZE",
            self.now,
            &args,
            &format!("{{added: {added}, freezes: {}}}", self.account.stock),
        );
    }

    fn make_up(&mut self) {
        let field = if self.shape.clauses.contains("ROW") { "77:cards" } else { "cards" };
        if self.rng.u8(..4) == 0 {
            self.account.cards += 1;
            self.primary.check(&format!("HINCRBY ledger {field} 1 => {}", self.account.cards));
        }
        let (day, quota, by_card) =
            (self.now - self.rng.i64(-1..9), self.rng.bool().then_some(2), self.rng.bool());
        let status = self.account.make_up(day, self.now, 6, quota, by_card);
        self.saw(format!("make-up {status}"));
        let Account { history, cards, .. } = &self.account;
        let reply = format!(
            "{{status: {status}, day: {}, streak: {}, quota_left: {}, cards: {cards}, freezes: {}}}",
            iso(day),
            or_nil(history.signed.contains(&day).then(|| history.run_around(day).len())),
            or_nil(quota.map(|quota| self.account.quota_left(quota, self.now))),
            self.account.stock_at_latest_check_in()
        );
        let terms =
            format!("{} {}", if quota.is_some() { "QUOTA 2" } else { "" }, if by_card { "CARD" } else { "" });
        let args = format!("{} WITHIN 6 ON {} {terms}", iso(day), self.now_written());
        self.write("MAKEUP", day, &args, &reply);
    }

    /// Whether it is certain that no key of `day` has expired: the key has days, or the ledger has copied an earlier one.
    fn is_known(&self, day: Day) -> bool {
        let (first, last) = self.shape.period(day);
        let Account { history, make_ups, .. } = &self.account;
        let has_checked_in = history.signed.len() > make_ups.len();
        history.signed.range(if has_checked_in { 0 } else { first }..=last).next().is_some()
    }

    fn claim(&mut self) {
        let (n, token, grace) = ([1, 3, 7][self.rng.usize(..3)], self.rng.u8(..20), self.rng.bool());
        let kind = ["", "EVERY", "EVERY AS other", "BYCOUNT"][self.rng.usize(..4)];
        let (reward, history) = (format!("{n} {kind}"), self.as_read(self.now).history);
        let (streak, broken) = history.streak_and_break(self.now, grace);
        let (from, last) = (self.now - self.rng.i64(0..15), self.grants.get(&reward).copied());
        let paid = last.map(|last| last.0);
        let (length, earned) = match kind {
            "BYCOUNT" => {
                (history.signed.range(from..=self.now).count(), Some(self.now).filter(|_| paid < Some(from)))
            }
            "" => (streak.len(), streak.last().copied().filter(|_| paid < Some(broken))),
            _ => {
                let counted: Vec<_> =
                    streak.iter().filter(|&&day| self.is_known(broken) || Some(day) > paid).collect();
                let multiple = counted.chunks_exact(n).last().map(|days| *days[n - 1]);
                (streak.len(), multiple.filter(|_| multiple > paid))
            }
        };
        let reply = match earned {
            _ if last.is_some_and(|last| last.1 == token) => "2",
            _ if length < n => "nil",
            None if kind == "BYCOUNT" && last.is_some_and(|last| (last.2, last.0) != (from, self.now)) => {
                "!ERR with AS"
            }
            None => "0",
            Some(day) => {
                self.grants.insert(reward, (day, token, from));
                "1"
            }
        };
        self.saw(format!("claim {kind} {reply}"));
        let range =
            if kind == "BYCOUNT" { format!("FROM {} TO {}", iso(from), iso(self.now)) } else { "".into() };
        let (day, grace) = (self.now_written(), if grace { "GRACE" } else { "" });
        // The ledger is the claims Hash too, or an undeclared key beside it.
        let claims = if n == 3 { "claims" } else { "ledger" };
        self.write(
            "CLAIM",
            self.now,
            &format!("{claims} {n} {day} {kind} {range} TOKEN {token} {grace}"),
            reply,
        );
    }

    fn read(&mut self) {
        let (day, first) = (self.now + self.rng.i64(-9..9), self.now - self.rng.i64(0..70));
        let (on_day, in_range) = (self.as_read(day), self.as_read(self.now));
        let (last, date) = (first + self.rng.i64(0..80), iso(day));
        let range = format!("FROM {} TO {}", iso(first), iso(last));
        let runs = in_range.history.runs(first, last);
        let shown = |run: &Vec<Day>| format!("[{}, {}, {}]", iso(run[0]), iso(run[run.len() - 1]), run.len());
        let longest = runs.iter().map(Vec::len).max().unwrap_or(0);
        let expiry = self.expiry(&on_day, self.end.max(day), day);
        let stock = format!("~freezes: {}, cards: {}, {expiry}}}", on_day.stock, on_day.cards);
        let streak = |grace| on_day.history.streak_and_break(day, grace).0.len().to_string();
        let lines = [
            ("STREAK", date.clone(), streak(false)),
            ("STREAK", format!("{date} GRACE"), streak(true)),
            ("STATS", date.clone(), format!("~streak: {},", streak(false))),
            ("STATS", format!("{date} EXPIRY"), stock),
            ("CALENDAR", range.clone(), in_range.letters(first, last)),
            ("MAXRUN", range.clone(), longest.to_string()),
            ("HASRUN", format!("4 {range}"), u8::from(longest >= 4).to_string()),
            ("RUNS", range, format!("[{}]", runs.iter().map(shown).collect::<Vec<_>>().join(", "))),
        ];
        let transcript =
            lines.map(|(command, args, reply)| format!("{} => {reply}", self.line(command, day, &args)));
        self.primary.check("WAIT 1 0 => 1");
        let reader = if self.rng.bool() { &mut self.primary } else { &mut self.replica };
        reader.check(&transcript.join("\n"));
    }

    /// Chooses the habit's rules at random, and stores the days that they excuse.
    fn choose_rules(&mut self) {
        let (rng, first, last) = (&mut *self.rng, self.now - 100, self.end + 1200);
        let per = [Per::Week("SUN", 2), Per::Month(9)].get(rng.usize(..8)).copied().unwrap_or_default();
        let mut history = History { per, gap: [0, 0, 1, 3][rng.usize(..4)], ..History::default() };
        self.rules = format!("{} GAP {}", per.clauses(), history.gap);
        if per == Per::Day && rng.bool() {
            self.rules += " REST SAT,SUN";
            history.excused.extend((first..last).filter(|&day| ["SAT", "SUN"].contains(&weekday(day))));
        }
        if rng.bool() {
            let start = self.now + rng.i64(0..DAYS);
            self.rules += &format!(" EXCUSE {}..{}", iso(start), iso(start + 70));
            history.excused.extend(start..=start + 70);
        }
        for day in (first..self.end).filter(|_| self.skips && rng.u8(..12) == 0) {
            let since = if self.shape.clauses.contains("SINCE") { self.shape.clauses } else { "" };
            self.primary.check(&format!("SIGN.ADD {} {} {since}", self.shape.key("off", day), iso(day)));
            history.excused.insert(day);
        }
        self.account.history = history;
    }

    fn live(mut self) {
        self.choose_rules();
        let present = random_days(self.rng, self.now, self.end);
        let diligence = [70, 90, 100][self.rng.usize(..3)];
        while self.now <= self.end {
            let (is_present, is_last) = (present.contains(&self.now), self.now == self.end);
            for _ in 0..if is_last { 12 } else { 2 } {
                match self.rng.u8(..30) {
                    0..2 if self.account.history.per == Per::Day => self.give(),
                    2..6 if is_present => self.make_up(),
                    6..20 if is_present => self.claim(),
                    20 => self.read(),
                    21.. if is_last => self.read(),
                    _ => {}
                }
            }
            if is_present && self.rng.u8(..100) < diligence {
                self.check_in();
                self.claim();
            }
            if !is_last {
                self.account.end_day(self.now);
            }
            self.now += 1;
        }
        self.now = self.end;
        self.read();
        *self.seen.entry("frozen".into()).or_default() += self.account.frozen.len();
    }
}

/// Today's date where days begin `seconds` before those of UTC. If the day ends within a minute, this waits for the next
/// one, so that the date doesn't change during a life.
fn today_by(seconds: i64) -> Day {
    while (unix_seconds() + seconds) % 86_400 > 86_400 - 60 {
        std::thread::sleep(std::time::Duration::from_secs(1));
    }
    (unix_seconds() + seconds) / 86_400
}

#[test]
fn every_reply_is_that_of_an_app_with_a_nightly_job() {
    let (primary, replica) = (Server::start(""), Server::start(""));
    replica.follow(&primary);
    let (mut rng, mut seen) = (Rng::with_seed(21), BTreeMap::new());
    for number in 0..effort(40, 1000) {
        primary.client().check("FLUSHALL");
        let clock = CLOCKS[number % CLOCKS.len()];
        let end = today_by(clock.1);
        let life = Life {
            primary: &mut primary.client(),
            replica: &mut replica.client(),
            skips: rng.u8(..4) == 0,
            rng: &mut rng,
            seen: &mut seen,
            shape: EVERY_KIND_OF_KEY[number % EVERY_KIND_OF_KEY.len()],
            rules: String::new(),
            clock,
            account: Account::default(),
            now: end - DAYS,
            end,
            gifts: BTreeMap::new(),
            grants: BTreeMap::new(),
        };
        life.live();
    }
    replica.assert_mirrors(&primary);
    // Each outcome must have occurred: three of a gift, five of a make-up, four of each of four rewards, and the frozen days.
    assert!(seen.len() == 26 && seen.values().all(|&times| times >= 5), "{seen:?}");
}
