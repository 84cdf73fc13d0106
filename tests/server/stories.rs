//! Random histories of one user, and an application that sends their facts in any order.

use fastrand::Rng;

use crate::rules::EVERY_KIND_OF_KEY;
use crate::support::model::{Account, Day, History, Per, Shape, civil, iso, weekday};
use crate::support::{Client, Server};

pub const DAYS: i64 = 200;
/// The longest delay that a ledger promises to make up for.
pub const MOST_LATE: i64 = 30;
/// The rewards of every habit.
pub const REWARDS: &str = "1:every,3:every,7:every,2,5,20,4:once,25:once,3:month,22:month";

/// One of the ways to keep a timeline in keys.
pub fn shape_number(number: usize) -> Shape {
    let others = [
        Shape { name: "sign:Y:M:U", clauses: "LAYOUT sign:%Y:%-m:* BASE 1" },
        Shape { name: "sign:U:Y:M", clauses: "" },
    ];
    *EVERY_KIND_OF_KEY.iter().chain(&others).cycle().nth(number).unwrap()
}

#[derive(Clone)]
pub enum Fact {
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
pub struct Story {
    rules: String,
    skips: bool,
    pub facts: Vec<(Day, Fact)>,
    /// For each fact, what each of [`REWARDS`] has earned in all by then.
    pub earnings: Vec<Vec<usize>>,
    pub account: Account,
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
    /// Only with `has_other_writes` are there facts that `SIGN.ADD` writes, which can't grant anything.
    pub fn random(rng: &mut Rng, first: Day, has_other_writes: bool) -> Self {
        let per = [Per::Week("SUN", 3), Per::Month(12)].get(rng.usize(..7)).copied().unwrap_or_default();
        let history = History { per, gap: [0, 0, 0, 1, 2][rng.usize(..5)], ..History::default() };
        let mut rest = if per == Per::Day && rng.bool() { "SAT,SUN" } else { "NONE" };
        let mut rules = format!("{} GAP {} REST {rest}", per.clauses(), history.gap);
        let mut account = Account { history, ..Account::default() };
        if per == Per::Day && rng.bool() {
            rules += &[change_earn(&mut account, rng), change_refill(&mut account, rng)].concat();
        }
        let (skips, diligence) = (has_other_writes && rng.u8(..3) == 0, [55, 80, 93][rng.usize(..3)]);
        let mut story = Self { rules, skips, facts: Vec::new(), earnings: Vec::new(), account };
        let mut refundable = Vec::new();
        for today in first..first + DAYS {
            // A new `REFILL` replaces the old for its whole day, but the model has refilled at midnight on the 1st.
            if today > first && rng.u8(..40) == 0 && civil(today).2 != 1 {
                story.change_a_rule(rng, today, &mut rest);
            }
            let missed = (today - rng.i64(1..8)).max(first);
            if rng.u8(..5) == 0 && story.account.make_up(missed, today, 7, None, false) == "added" {
                story.record(today, Fact::MakeUp(missed));
            }
            let excuse =
                [Fact::Excuse, Fact::Skip].into_iter().take(1 + usize::from(skips)).nth(rng.usize(..30));
            if excuse.is_some() || rest.contains(weekday(today)) {
                story.account.history.excused.insert(today);
            }
            // The first and the last day have a check-in, so that the habit is stored and every day copied.
            let is_end = today == first || today == first + DAYS - 1;
            if is_end || rng.u8(..100) < diligence {
                story.account.check_in(today);
                let is_added = has_other_writes && !is_end && rng.u8(..5) == 0;
                story.record(today, if is_added { Fact::Add } else { Fact::CheckIn });
            }
            excuse.into_iter().for_each(|fact| story.record(today, fact));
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
                story.account.give(count, 1000);
                story.record(today, Fact::Gift(count, token));
            }
            if today < first + DAYS - 1 {
                story.account.end_day(today);
            }
        }
        story
    }

    /// A story with the rules of `history`, and no facts but check-ins for `days`, in that order.
    pub fn of_check_ins(history: History, days: &[Day]) -> Self {
        let rules = format!("{} GAP {}", history.per.clauses(), history.gap);
        let facts = days.iter().map(|&day| (day, Fact::CheckIn)).collect();
        Self {
            rules,
            skips: false,
            facts,
            earnings: Vec::new(),
            account: Account { history, ..Account::default() },
        }
    }

    fn record(&mut self, day: Day, fact: Fact) {
        self.facts.push((day, fact));
        self.earnings.push(self.account.history.earnings(REWARDS));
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
        self.record(today, Fact::Rule(clause));
    }

    /// The facts in a random order of arrival. Some come twice, and none comes more than [`MOST_LATE`] days late.
    pub fn arrivals(&self, rng: &mut Rng) -> Vec<(Day, Fact)> {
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
pub struct App {
    pub client: Client,
    shape: Shape,
    skips: bool,
    /// Whether the keys of past periods expire.
    expires: bool,
    first: Day,
    latest: Day,
    excused: Vec<String>,
    /// Every grant that a reply has had in `rewards`.
    pub paid: Vec<String>,
    /// Each call with its reply, to show if a test fails.
    transcript: Vec<String>,
}

impl Drop for App {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}", self.transcript.join("\n"));
        }
    }
}

impl App {
    /// Empties `server`, and sends the first check-in of `story`.
    pub fn start(server: &Server, story: &Story, shape: Shape, expires: bool) -> Self {
        let (client, first, skips) = (server.client(), story.facts[0].0, story.skips);
        let mut app = Self {
            client,
            shape,
            skips,
            expires,
            first,
            latest: first,
            excused: Vec::new(),
            paid: Vec::new(),
            transcript: Vec::new(),
        };
        app.client.check("FLUSHALL");
        let habit = format!("{} REWARDS {REWARDS} {} {}", story.rules, app.place(), app.ttl());
        app.call("CHECKIN", first, &format!("{} {habit}", iso(first)), "~added: 1");
        app
    }

    /// Sends a command about the key of `day`, and checks its `reply`, which is written as for [`Client::check`].
    pub fn call(&mut self, command: &str, day: Day, args: &str, reply: &str) {
        let skip = if self.skips { format!("SKIP {}", self.shape.key("off", day)) } else { String::new() };
        let row = if self.shape.clauses.contains("ROW") { self.shape.clauses } else { "" };
        let line = format!("SIGN.{command} {} {args} LEDGER l {row} {skip}", self.shape.key("1", day));
        let reply = self.client.expect(&line, reply);
        self.transcript.push(format!("{line} => {reply}"));
        if let Some((now, earlier)) =
            reply.split_once(", rewards: [").and_then(|(_, lists)| lists.split_once("], earlier_rewards: ["))
        {
            let grants = |list: &str| {
                list.split([',', ' ', ']', '}'])
                    .filter(|grant| !grant.is_empty())
                    .map(String::from)
                    .collect::<Vec<_>>()
            };
            let is_open = day >= self.latest - MOST_LATE;
            let mut expected: Vec<_> =
                self.paid.iter().filter(|grant| is_open && grant.contains(&iso(day))).cloned().collect();
            expected.sort_by_key(|grant| {
                REWARDS.split(',').position(|reward| grant.starts_with(&format!("{reward}@")))
            });
            assert_eq!(grants(earlier), expected, "{line}");
            self.paid.extend(grants(now));
        }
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

    pub fn send(&mut self, day: Day, fact: Fact, rng: &mut Rng) {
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
