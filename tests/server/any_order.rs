//! Shuffles, repeats and delays the facts of random histories, and compares the outcome with that of a nightly job that
//! got each fact on time.

use fastrand::Rng;

use crate::rules::EVERY_KIND_OF_KEY;
use crate::support::model::{Account, Day, History, Per, Shape, day, iso, weekday};
use crate::support::{Client, Server, effort};

const DAYS: i64 = 200;
/// The longest delay that a ledger promises to make up for.
const MOST_LATE: i64 = 30;

#[derive(Clone)]
enum Fact {
    CheckIn,
    /// Signs the day with `SIGN.ADD`.
    Add,
    /// Gives this many freezes, or takes them back, with this token.
    Gift(i64, Day),
    /// Makes up this earlier day.
    MakeUp(Day),
    /// Adds the day to `EXCUSE`.
    Excuse,
    /// Adds the day to the `SKIP` key.
    Skip,
    /// Changes a rule with this clause. A change takes effect when it arrives, so it is never late.
    Rule(String),
}

/// A random history: the habit's first rules, each fact with its day, and the model after all of them.
struct Story {
    rules: String,
    skips: bool,
    facts: Vec<(Day, Fact)>,
    account: Account,
}

/// Gives `account` a random `EARN`, and returns the clause.
fn change_earn(account: &mut Account, rng: &mut Rng) -> String {
    account.earn = [(1, 1), (3, 2), (7, 2), (5, 1000)].get(rng.usize(..5)).copied();
    account.earn.map_or(" EARN 0 0".into(), |(every, most)| format!(" EARN {every} {most}"))
}

/// Gives `account` a random `REFILL`, and returns the clause.
fn change_refill(account: &mut Account, rng: &mut Rng) -> String {
    account.set_refill([0, 0, 1, 3][rng.usize(..4)]);
    format!(" REFILL {}", account.refill)
}

impl Story {
    fn random(rng: &mut Rng, first: Day) -> Self {
        let per = [Per::Week("SUN", 3), Per::Month(12)].get(rng.usize(..7)).copied().unwrap_or_default();
        let history = History { per, gap: [0, 0, 0, 1, 2][rng.usize(..5)], ..History::default() };
        let mut rest = if per == Per::Day && rng.bool() { "SAT,SUN" } else { "NONE" };
        let mut rules = format!("{} GAP {} REST {rest}", per.clauses(), history.gap);
        let (mut account, facts) = (Account { history, ..Account::default() }, Vec::new());
        if per == Per::Day && rng.bool() {
            rules += &[change_earn(&mut account, rng), change_refill(&mut account, rng)].concat();
        }
        let (mut story, diligence) =
            (Self { rules, skips: rng.u8(..3) == 0, facts, account }, [55, 80, 93][rng.usize(..3)]);
        let mut refundable = Vec::new();
        for today in first..first + DAYS {
            if today > first && rng.u8(..40) == 0 {
                story.change_a_rule(rng, today, &mut rest);
            }
            let Self { facts, account, skips, .. } = &mut story;
            let excuse =
                [Fact::Excuse, Fact::Skip].into_iter().take(1 + usize::from(*skips)).nth(rng.usize(..30));
            if excuse.is_some() || rest.contains(weekday(today)) {
                account.history.excused.insert(today);
            }
            facts.extend(excuse.map(|fact| (today, fact)));
            let missed = (today - rng.i64(1..8)).max(first);
            if rng.u8(..5) == 0 && account.make_up(missed, today, 7, None, false) == "added" {
                facts.push((today, Fact::MakeUp(missed)));
            }
            // The first and the last day have a check-in, so that the habit is stored and every day copied.
            let is_end = today == first || today == first + DAYS - 1;
            if is_end || rng.u8(..100) < diligence {
                account.check_in(today);
                facts.push((today, if is_end || rng.u8(..5) > 0 { Fact::CheckIn } else { Fact::Add }));
            }
            // The order within a day is that of arrival, so a day has only one gift, and perhaps its own refund.
            let gifts = match rng.u8(..24) {
                _ if per != Per::Day => vec![],
                0..3 => vec![(rng.i64(1..4), today)],
                3 => vec![(2, today), (-2, today)],
                4 => refundable.pop().map(|(count, token): (i64, Day)| (-count, token)).into_iter().collect(),
                5 => vec![(-1, today)],
                _ => vec![],
            };
            refundable.extend(gifts.last().filter(|gift| gift.0 > 0));
            for (count, token) in gifts {
                account.give(count, 1000);
                facts.push((today, Fact::Gift(count, token)));
            }
            if today < first + DAYS - 1 {
                account.end_day(today);
            }
        }
        story
    }

    fn change_a_rule(&mut self, rng: &mut Rng, today: Day, rest: &mut &'static str) {
        let history = &mut self.account.history;
        let clause = if history.per == Per::Day && rng.bool() {
            [change_earn, change_refill][rng.usize(..2)](&mut self.account, rng)
        } else if rng.bool() {
            history.later_gaps.push((today, rng.usize(..3)));
            format!("GAP {}", history.later_gaps.last().unwrap().1)
        } else if history.per == Per::Day {
            *rest = ["NONE", "WED", "SAT,SUN"][rng.usize(..3)];
            format!("REST {rest}")
        } else {
            history.later_goals.push((today, rng.usize(1..7)));
            format!("ATLEAST {}", history.later_goals.last().unwrap().1)
        };
        self.facts.push((today, Fact::Rule(clause)));
    }

    /// The facts in a random order of arrival. Some come twice, and none comes more than [`MOST_LATE`] days late.
    fn arrivals(&self, rng: &mut Rng) -> Vec<(Day, Fact)> {
        let (mut arrivals, lateness) = (Vec::new(), [10, 50, 100][rng.usize(..3)]);
        for (day, fact) in &self.facts {
            let is_on_time = matches!(fact, Fact::Rule(_));
            for _ in 0..if is_on_time { 1 } else { [1, 1, 1, 2][rng.usize(..4)] } {
                let delay = if !is_on_time && rng.u8(..100) < lateness { rng.i64(0..=MOST_LATE) } else { 0 };
                arrivals.push((day + delay, rng.u32(..), *day, fact.clone()));
            }
        }
        arrivals.sort_by_key(|arrival| (arrival.0, arrival.1));
        arrivals.into_iter().map(|(.., day, fact)| (day, fact)).collect()
    }
}

/// An application that gives the whole habit in its first call, and afterwards only the clauses that are never stored.
struct App<'a> {
    client: &'a mut Client,
    shape: Shape,
    skips: bool,
    /// Whether the keys of past periods expire.
    expires: bool,
    first: Day,
    latest: Day,
    excused: Vec<String>,
}

impl App<'_> {
    fn call(&mut self, command: &str, day: Day, args: &str, reply: &str) {
        let skip = if self.skips { format!("SKIP {}", self.shape.key("off", day)) } else { String::new() };
        let row = if self.shape.clauses.contains("ROW") { self.shape.clauses } else { "" };
        let key = self.shape.key("1", day);
        self.client.check(&format!("SIGN.{command} {key} {args} LEDGER l {row} {skip} => {reply}"));
    }

    /// The clauses that say where the days are, except `ROW`.
    fn place(&self) -> &'static str {
        if self.shape.clauses.contains("ROW") { "" } else { self.shape.clauses }
    }

    fn ttl(&self) -> &'static str {
        if self.expires { "EX 999" } else { "" }
    }

    /// Stores `clause` on the day `on`, with a write that records no fact.
    fn store(&mut self, on: Day, clause: &str) {
        let latest = self.latest;
        match on > latest {
            true => self.call(
                "MAKEUP",
                latest,
                &format!("{} WITHIN 999 ON {} {clause}", iso(latest), iso(on)),
                "~signed",
            ),
            false => self.call("CHECKIN", latest, &format!("{} {clause}", iso(latest)), "~added: 0"),
        }
    }

    fn send(&mut self, day: Day, fact: Fact, rng: &mut Rng) {
        let date = iso(day);
        match fact {
            Fact::CheckIn => {
                self.call("CHECKIN", day, &format!("{date} {}", self.ttl()), "~");
                self.latest = self.latest.max(day);
                if self.expires && rng.u8(..8) == 0 {
                    self.expire(rng.i64(self.first..=self.latest));
                }
            }
            Fact::Add => self.call("ADD", day, &date, "~"),
            Fact::Gift(count, token) => {
                self.call("FREEZE", day, &format!("{count} {date} TOKEN {token}"), "~")
            }
            Fact::MakeUp(missed) => {
                self.call("MAKEUP", missed, &format!("{} WITHIN 7 ON {date}", iso(missed)), "~")
            }
            Fact::Excuse => {
                self.excused.push(date);
                self.store(self.latest, &format!("EXCUSE {}", self.excused.join(",")));
            }
            Fact::Skip => {
                self.client.check(&format!("SIGN.ADD {} {date} {}", self.shape.key("off", day), self.place()))
            }
            Fact::Rule(clause) => self.store(day, &clause),
        }
    }

    /// Deletes the keys of the period of `day`, if it is over. Another user may then create a page again.
    fn expire(&mut self, day: Day) {
        if self.shape.period(day).1 < self.latest {
            self.client.check(&format!("DEL {} {}", self.shape.key("1", day), self.shape.key("off", day)));
            if self.shape.clauses.contains("ROW") && day % 2 == 0 {
                self.client.check(&format!("SIGN.ADD {} {} ROW 1", self.shape.key("1", day), iso(day)));
            }
            self.store(self.latest, "");
        }
    }
}

#[test]
fn the_order_of_arrival_changes_no_calendar_streak_or_stock() {
    let others = [
        Shape { name: "sign:Y:M:U", clauses: "LAYOUT sign:%Y:%-m:* BASE 1" },
        Shape { name: "sign:U:Y:M", clauses: "" },
    ];
    let (server, replica) = Server::with_replica("");
    let (mut rng, shapes) = (Rng::with_seed(29), [&EVERY_KIND_OF_KEY[..], &others].concat());
    let (first, mut frozen) = (day("2025-10-10"), 0);
    let last = first + DAYS - 1;
    for number in 0..effort(140, 5000) {
        let (story, shape) = (Story::random(&mut rng, first), shapes[number % shapes.len()]);
        let (client, expires) = (&mut server.client(), number % 3 == 0);
        client.check("FLUSHALL");
        let mut app =
            App { client, shape, skips: story.skips, expires, first, latest: first, excused: Vec::new() };
        app.call(
            "CHECKIN",
            first,
            &format!("{} {} {} {}", iso(first), story.rules, app.place(), app.ttl()),
            "~added: 1",
        );
        for (day, fact) in story.arrivals(&mut rng) {
            app.send(day, fact, &mut rng);
        }

        let Story { account, .. } = story;
        let streak = account.history.streak(last);
        // Where keys expire, only the days that the streak or a late fact can depend on are kept.
        let from =
            if expires { (last - MOST_LATE).min(*streak.first().unwrap_or(&last)).max(first) } else { first };
        app.call(
            "CALENDAR",
            last,
            &format!("FROM {} TO {}", iso(from), iso(last)),
            &account.letters(from, last),
        );
        for day in (from + 31..last).step_by(7).filter(|_| !expires).chain([last]) {
            app.call("STREAK", day, &iso(day), &account.history.streak(day).len().to_string());
        }
        if account.history.per == Per::Day {
            app.call(
                "FREEZE",
                last,
                &format!("0 {}", iso(last)),
                &format!("{{added: 0, freezes: {}}}", account.stock),
            );
        }
        frozen += account.frozen.len();
        replica.assert_mirrors(&server);
    }
    assert!(frozen > 500, "{frozen}");
}
