//! A mixed workload whose every reply is checked against the model, whatever happens to the servers.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use crate::subscriber::Subscriber;
use crate::support::model::{Day, History, MONTHS, day, iso};
use crate::support::{Router, wait_until};

pub const WORKERS: usize = 3;
const USERS: usize = 3;
/// The lowest user ID. It is high so that the walls are long enough for their scans to yield.
const FIRST_ID: usize = 1_200_000;
const STEPS: usize = 120;

/// The hash tag of all of a worker's keys. These three fall in different thirds of the slots.
pub fn tag(worker: usize) -> &'static str {
    ["{b}", "{c}", "{a}"][worker]
}

/// A group of users under one hash tag, from their first check-in until their keys are deleted.
struct Bucket<'a> {
    router: &'a mut Router,
    tag: &'static str,
    days: Vec<Day>,
    users: [History; USERS],
    rows: [History; USERS],
    paid: BTreeSet<usize>,
    names: Vec<Day>,
    lite_days: i64,
    subscriber: Subscriber,
}

impl Bucket<'_> {
    fn timeline(&self, user: usize, day: Day) -> String {
        format!("{}{}", self.tag, MONTHS.key(&user.to_string(), day))
    }

    fn page(&self, day: Day) -> String {
        format!("{}{}", self.tag, MONTHS.key("page", day))
    }

    #[track_caller]
    fn read(&mut self, line: &str, expected: impl ToString) {
        assert_eq!(self.router.insist(line), expected.to_string(), "{line}");
    }

    /// A command that counts how many of a check-in's three writes, to the timeline, wall and board, are stored.
    fn parts_of(&self, user: usize, day: Day) -> String {
        let (tag, key, offset) = (self.tag, self.timeline(user, day), day - MONTHS.period(day).0);
        let script = "return redis.call('GETBIT', KEYS[1], ARGV[1]) + redis.call('GETBIT', KEYS[2], ARGV[2]) + \
                      (redis.call('ZSCORE', KEYS[3], ARGV[2]) and 1 or 0)";
        format!("EVAL_RO \"{script}\" 3 {key} {tag}wall{day} {tag}board{day} {offset} {}", FIRST_ID + user)
    }

    fn check_in(&mut self, user: usize, day: Day) {
        let (tag, date, id) = (self.tag, iso(day), FIRST_ID + user);
        let (added, streak) = (self.users[user].signed.insert(day), self.users[user].run_around(day).len());
        let reply = |added| format!("{{added: {}, day: {date}, streak: {streak}}}", u8::from(added));
        let keys =
            format!("{} {date} WALL {tag}wall{day} {id} RANK {tag}board{day} {id}", self.timeline(user, day));
        let parts = self.parts_of(user, day);
        self.router.write(
            &format!("SIGN.CHECKIN {keys} WATERMARK {id}"),
            &reply(added),
            &reply(false),
            |router| {
                assert!(["0", "3"].contains(&router.insist(&parts).as_str()), "a check-in is half applied");
            },
        );
    }

    fn step(&mut self, rng: &mut fastrand::Rng) {
        let (tag, user, day) = (self.tag, rng.usize(..USERS), *rng.choice(&self.days).unwrap());
        let (key, row) = (self.timeline(user, day), format!("{} {} ROW {user}", self.page(day), iso(day)));
        let streak = self.users[user].streak(day).len();
        match rng.u8(..16) {
            0..4 => self.check_in(user, day),
            4 => self.read(&format!("SIGN.STREAK {key} {}", iso(day)), streak),
            5 => {
                let signed = &mut self.rows[user].signed;
                let (command, changed) =
                    if rng.u8(..4) > 0 { ("ADD", signed.insert(day)) } else { ("DEL", signed.remove(&day)) };
                self.router.write(
                    &format!("SIGN.{command} {row}"),
                    if changed { "1" } else { "0" },
                    "0",
                    |_| (),
                );
            }
            6 => self.read(&format!("SIGN.STREAK {row}"), self.rows[user].streak(day).len()),
            7 => {
                let expected = if streak < 2 {
                    "nil"
                } else if self.paid.insert(user) {
                    "1"
                } else {
                    "0"
                };
                let line =
                    format!("SIGN.CLAIM {key} {tag}claims{user} 2 {} ONCE TOKEN {}", iso(day), rng.u64(..));
                self.router.write(&line, expected, if expected == "1" { "2" } else { expected }, |_| ());
            }
            8 => {
                let (walls, least): (String, _) =
                    (self.days.iter().map(|day| format!("{tag}wall{day} ")).collect(), rng.usize(1..8));
                let count = self.users.iter().filter(|user| user.signed.len() >= least).count();
                self.read(
                    &format!("SIGN.COHORT {} {walls} ATLEAST {least} MISSINGOK", self.days.len()),
                    count,
                );
            }
            9 => {
                self.lite_days += 1;
                let (streak, has_30) = (self.lite_days.min(31), u8::from(self.lite_days >= 30));
                let capped = u8::from(self.lite_days >= 31);
                let reply = |added| {
                    format!("{{added: {added}, streak: {streak}, has30: {has_30}, capped: {capped}}}")
                };
                let line = format!("SIGN.LITEADD {tag}lite 7 {}", iso(self.days[0] + self.lite_days));
                self.router.write(&line, &reply(1), &reply(0), |_| ());
            }
            10..14 => self.subscriber.step(self.router, rng),
            _ => {
                self.names.extend((!self.names.contains(&day)).then_some(day));
                let id = self.names.iter().position(|&name| name == day).unwrap() + 1;
                self.read(&format!("SIGN.ID {tag}next {tag}ids name{day}"), id);
            }
        }
    }

    /// Checks that nothing acknowledged is lost, and deletes every key.
    fn close(mut self) {
        let tag = self.tag;
        let mut keys = vec![format!("{tag}lite {tag}next {tag}ids"), self.subscriber.close(self.router)];
        for (user, day) in
            (0..USERS).flat_map(|user| self.days.iter().map(move |&day| (user, day))).collect::<Vec<_>>()
        {
            self.read(&self.parts_of(user, day), 3 * u8::from(self.users[user].signed.contains(&day)));
            let signed = u8::from(self.rows[user].signed.contains(&day));
            self.read(&format!("SIGN.GET {} {} ROW {user}", self.page(day), iso(day)), signed);
            keys.extend([
                self.timeline(user, day),
                self.page(day),
                format!("{tag}wall{day} {tag}board{day} {tag}claims{user}"),
            ]);
        }
        self.router.insist(&format!("DEL {}", keys.join(" ")));
    }
}

#[derive(Default)]
pub struct Load {
    steps: [AtomicUsize; WORKERS],
    setbacks: AtomicUsize,
    is_over: AtomicBool,
}

impl Load {
    fn work(&self, worker: usize, ports: &[u16]) {
        let (mut router, mut rng) = (Router::new(ports.to_vec()), fastrand::Rng::with_seed(worker as u64));
        while !self.is_over.load(Relaxed) {
            let mut bucket = Bucket {
                router: &mut router,
                tag: tag(worker),
                days: (day("2024-12-26")..day("2025-01-07")).collect(),
                users: Default::default(),
                rows: Default::default(),
                paid: BTreeSet::new(),
                names: Vec::new(),
                lite_days: 0,
                subscriber: Subscriber::new(tag(worker)),
            };
            for _ in 0..STEPS {
                bucket.step(&mut rng);
                self.steps[worker].fetch_add(1, Relaxed);
            }
            bucket.close();
        }
        self.setbacks.fetch_add(router.setbacks, Relaxed);
    }

    /// Waits until every worker has checked all that it has written so far.
    pub fn go_on(&self) {
        for steps in &self.steps {
            let goal = steps.load(Relaxed) + STEPS + 1;
            wait_until("the workers go on", || steps.load(Relaxed) >= goal);
        }
    }

    /// Runs `faults` under the load. Returns how many redirections, errors and broken connections the workers met.
    pub fn during(ports: &[u16], faults: impl FnOnce(&Self)) -> usize {
        struct End<'a>(&'a Load);
        impl Drop for End<'_> {
            fn drop(&mut self) {
                self.0.is_over.store(true, Relaxed);
            }
        }
        let load = &Self::default();
        std::thread::scope(|scope| {
            let _even_on_failure = End(load);
            (0..WORKERS).for_each(|worker| _ = scope.spawn(move || load.work(worker, ports)));
            load.go_on();
            faults(load);
        });
        load.setbacks.load(Relaxed)
    }
}
