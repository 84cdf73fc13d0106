//! The part of the fault workload that handles things of value: one user's freezes, cards and daily rewards.

use crate::support::Router;
use crate::support::model::{Account, Day, MONTHS, day, iso};

const FIRST_DAY: &str = "2024-12-20";
const CARDS: i64 = 4;

pub struct Subscriber {
    tag: &'static str,
    account: Account,
    today: Day,
    /// The day of the last grant.
    paid: Day,
    has_cards: bool,
    /// The arguments of the first gift, and what it added.
    first_gift: Option<(Day, String, i64)>,
}

impl Subscriber {
    pub fn new(tag: &'static str) -> Self {
        Self {
            tag,
            account: Account::default(),
            today: day(FIRST_DAY),
            paid: 0,
            has_cards: false,
            first_gift: None,
        }
    }

    fn key(&self, day: Day) -> String {
        format!("{}{}", self.tag, MONTHS.key("subscriber", day))
    }

    fn line(&self, command: &str, day: Day, args: &str) -> String {
        format!("SIGN.{command} {} {args} LEDGER {}ledger REWARDS 1:every", self.key(day), self.tag)
    }

    /// The end of a reply for `day`, which the call signs if it `is_new`. Each signed day has earned one prize.
    fn grants(&self, day: Day, is_new: bool) -> String {
        let prize = |has: bool| if has { format!("1:every@{}", iso(day)) } else { String::new() };
        let was_signed = !is_new && self.account.history.signed.contains(&day);
        format!("rewards: [{}], earlier_rewards: [{}]}}", prize(is_new), prize(was_signed))
    }

    pub fn step(&mut self, router: &mut Router, rng: &mut fastrand::Rng) {
        match rng.u8(..8) {
            0..3 => self.check_in_and_claim(router, rng.u64(..)),
            3 => self.give(router, rng.i64(-1..3), rng.u64(..)),
            4 => self.make_up(router, self.today - rng.i64(1..4)),
            5 if rng.bool() => self.retry_old_gift(router),
            _ => {
                self.account.end_day(self.today);
                self.today += 1;
            }
        }
    }

    fn check_in_and_claim(&mut self, router: &mut Router, token: u64) {
        let (today, date) = (self.today, iso(self.today));
        let (added, streak) = (self.account.check_in(today), self.account.history.streak(today).len());
        let stock = self.account.stock;
        let reply = |added| {
            format!(
                "{{added: {}, day: {date}, streak: {streak}, freezes: {stock}, {}",
                u8::from(added),
                self.grants(today, added)
            )
        };
        router.write(&self.line("CHECKIN", today, &date), &reply(added), &reply(false), |_| ());

        let claim =
            self.line("CLAIM", today, &format!("{}ledger 1 {date} EVERY AS tapped TOKEN {token}", self.tag));
        let (expected, repeated) = if self.paid < today { ("1", "2") } else { ("0", "0") };
        router.write(&claim, expected, repeated, |_| ());
        self.paid = today;
    }

    fn give(&mut self, router: &mut Router, freezes: i64, token: u64) {
        let added = self.account.give(freezes, 3);
        let reply =
            format!("{{added: {added}, freezes: {}, {}", self.account.stock, self.grants(self.today, false));
        let args = format!("{freezes} {} MAX 3 TOKEN {token}", iso(self.today));
        router.write(&self.line("FREEZE", self.today, &args), &reply, &reply, |_| ());
        self.first_gift.get_or_insert((self.today, args, added));
    }

    /// Sends the first gift again, as a webhook may after any number of faults.
    fn retry_old_gift(&mut self, router: &mut Router) {
        if let Some((day, args, added)) = &self.first_gift {
            let reply = router.insist(&self.line("FREEZE", *day, args));
            assert!(reply.starts_with(&format!("{{added: {added},")), "{reply}");
        }
    }

    fn make_up(&mut self, router: &mut Router, day: Day) {
        if !self.has_cards {
            router.insist(&format!("HSET {}ledger cards {CARDS}", self.tag));
            (self.has_cards, self.account.cards) = (true, CARDS);
        }
        let status = self.account.make_up(day, self.today, 3, None, true);
        let Account { history, cards, .. } = &self.account;
        let streak = if status == "cards" { "nil".into() } else { history.run_around(day).len().to_string() };
        let reply = |status| {
            format!(
                "{{status: {status}, day: {}, streak: {streak}, quota_left: nil, cards: {cards}, freezes: {}, {}",
                iso(day),
                self.account.stock_at_latest_check_in(),
                self.grants(day, status == "added")
            )
        };
        // A make-up that was half applied would show in the cards: charged twice, or not at all.
        let repeated = reply(if status == "added" { "signed" } else { status });
        let args = format!("{} WITHIN 3 ON {} CARD", iso(day), iso(self.today));
        router.write(&self.line("MAKEUP", day, &args), &reply(status), &repeated, |_| ());
    }

    /// Checks that nothing acknowledged is lost or counted twice, and gives the user's keys.
    pub fn close(&mut self, router: &mut Router) -> String {
        self.give(router, 0, 0);
        let (first, last) = (day(FIRST_DAY) - 4, self.today - 1);
        let calendar = self.line("CALENDAR", last, &format!("FROM {} TO {}", iso(first), iso(last)));
        assert_eq!(router.insist(&calendar), self.account.letters(first, last));
        let keys: Vec<_> = (first..=self.today).map(|day| self.key(day)).collect();
        format!("{}ledger {}", self.tag, keys.join(" "))
    }
}
