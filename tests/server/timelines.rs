//! Every timeline command against the model, on random histories, for every layout and mix of rules.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use crate::support::model::{
    Day, History, MONTHS, Per, Shape, WEEKDAYS, YEARS, day, iso, random_days, weekday,
};
use crate::support::{Client, Server};

const SHAPES: [Shape; 9] = [
    YEARS,
    MONTHS,
    Shape { name: "s:U:Y-MM", clauses: "" },
    Shape { name: "s:U:Y:M", clauses: "" },
    Shape { name: "s:U:Y/MM", clauses: "" },
    Shape { name: "user:signins:Y:U", clauses: "LAYOUT user:signins:%Y:*" },
    Shape { name: "sign:UYMM", clauses: "LAYOUT sign:*%Y%m" },
    Shape { name: "M.Y.U", clauses: "LAYOUT %-m.%Y.*" },
    Shape { name: "life:U", clauses: "SINCE 2022-11-20" },
];

struct Trial {
    shape: Shape,
    base: i64,
    row: Option<usize>,
    /// The clauses that every command gets.
    calendar: String,
    signed: BTreeSet<Day>,
    frozen: BTreeSet<Day>,
}

fn span() -> (Day, Day) {
    (day("2022-11-20"), day("2025-02-10"))
}

/// What `SIGN.STATS` gives for the signed days of a streak, a range and its longest run.
fn stats_reply(signed: u8, streak: &[Day], all: &[Day], longest: &[Day], further_fields: &str) -> String {
    let show = |day: Option<&Day>| day.map_or("nil".into(), |&day| iso(day));
    format!(
        "{{signed: {signed}, streak: {}, streak_start: {}, count: {}, first: {}, last: {}, maxrun: {}, \
         maxrun_start: {}, maxrun_end: {}{further_fields}}}",
        streak.len(),
        show(streak.first()),
        all.len(),
        show(all.first()),
        show(all.last()),
        longest.len(),
        show(longest.first()),
        show(longest.last())
    )
}

/// Random clauses of `SIGN.RUNS`, and its reply for a range that has these `runs`.
fn runs_asked(rng: &mut fastrand::Rng, mut runs: Vec<Vec<Day>>) -> (String, String) {
    let (least, most, order) =
        (rng.usize(1..4), [1, 5, 999][rng.usize(..3)], ["", "REV", "LONGEST"][rng.usize(..3)]);
    match order {
        "REV" => runs.reverse(),
        "LONGEST" => runs.sort_by_key(|run| Reverse(run.len())),
        _ => {}
    }
    let show = |run: &Vec<Day>| format!("[{}, {}, {}]", iso(run[0]), iso(run[run.len() - 1]), run.len());
    let listed: Vec<_> = runs.iter().filter(|run| run.len() >= least).take(most).map(show).collect();
    (format!("MIN {least} {order} COUNT {most}"), format!("[{}]", listed.join(", ")))
}

impl Trial {
    fn new(rng: &mut fastrand::Rng, shape: Shape, base: i64) -> Self {
        let (first, last) = span();
        let (signed, frozen) = (random_days(rng, first, last), random_days(rng, first, last));
        let frozen = frozen.into_iter().filter(|_| rng.u8(..4) > 0).collect();
        Self { shape, base, row: None, calendar: format!("{} BASE {base}", shape.clauses), signed, frozen }
    }

    fn on_row(self, row: usize) -> Self {
        Self { row: Some(row), calendar: format!("{} ROW {row}", self.calendar), ..self }
    }

    /// Stores the history in pages: user 1's by SIGN.ADD, and user 2's directly, with every bit outside the timeline set.
    fn store_pages(&self, client: &mut Client, row: usize) {
        let width = if self.shape.name.contains('M') { 4 } else { 46 };
        for (first, last) in self.signed.iter().map(|&day| self.shape.period(day)).collect::<BTreeSet<_>>() {
            let (mut alone, mut crowded) = (vec![0; 3500 * width], vec![0xff; 3500 * width]);
            for day in first..=last {
                let (at, bit) = (row * width + (day - first) as usize / 8, 128u8 >> ((day - first) % 8));
                if self.signed.contains(&day) { alone[at] |= bit } else { crowded[at] &= !bit }
            }
            assert!(client.get(&self.shape.key("1", first)) == alone);
            client.set(&self.shape.key("2", first), &crowded);
        }
    }

    fn setbit(&self, user: &str, day: Day) -> String {
        format!("SETBIT {} {} 1", self.shape.key(user, day), day - self.shape.period(day).0 + self.base)
    }

    /// Stores the history twice: as user 1 by SIGN.ADD, and as user 2 by SETBIT.
    fn store(&self, client: &mut Client) {
        let key = |user, day| self.shape.key(user, day);
        client.check("FLUSHALL");
        let added = client.run_all(
            self.signed
                .iter()
                .map(|&day| format!("SIGN.ADD {} {} {}", key("1", day), iso(day), self.calendar)),
        );
        assert!(added.iter().all(|reply| reply == "1"), "{added:?}");
        client.run_all(self.frozen.iter().map(|&day| self.setbit("3", day)));
        if let Some(row) = self.row {
            return self.store_pages(client, row);
        }
        client.run_all(self.signed.iter().map(|&day| self.setbit("2", day)));
        for day in self.signed.iter().copied().step_by(20) {
            assert_eq!(client.get(&key("1", day)), client.get(&key("2", day)));
        }
        if !self.calendar.contains("SINCE") {
            for day in self.signed.iter().copied().step_by(20) {
                // Bits past the period's last day must be ignored.
                let (first, last) = self.shape.period(day);
                client.check(&format!("SETBIT {} {} 1", key("2", day), last + 1 - first + self.base));
            }
        }
    }

    /// Chooses random rules other than `GRACE` for a call about the day `asked`. Returns their clauses, and the model's
    /// history under them. The keys that the call reads hold only the days in the range `readable`.
    fn rules(&self, rng: &mut fastrand::Rng, asked: Day, readable: (Day, Day)) -> (String, History) {
        let (earliest, latest) = span();
        let read = |days: &BTreeSet<Day>| days.range(readable.0..=readable.1).copied().collect();
        let per = match rng.u8(..6) {
            0 => Per::Week("MON", 1),
            1 => Per::Week(WEEKDAYS[rng.usize(..7)], rng.usize(1..=7)),
            2 => Per::Month(rng.usize(1..=28)),
            _ => Per::Day,
        };
        let gap = [0, 0, 0, 1, 2, 70][rng.usize(..6)];
        let mut history = History { signed: read(&self.signed), per, gap, ..History::default() };
        let mut rules = per.clauses();
        if gap > 0 {
            rules += &format!(" GAP {gap}");
        }
        if rng.bool() {
            history.excused = read(&self.frozen);
            rules += &format!(" SKIP {}", self.shape.key("3", asked));
        }
        if per == Per::Day && rng.bool() {
            let count = rng.usize(1..=6);
            let rest = rng.choose_multiple(WEEKDAYS, count);
            history
                .excused
                .extend((earliest - 400..latest + 1200).filter(|&day| rest.contains(&weekday(day))));
            rules += &format!(" REST {}", rest.join(","));
        }
        if rng.u8(..3) == 0 {
            let span = |_| {
                let (first, more) = (asked + rng.i64(-300..60), rng.i64(0..20));
                history.excused.extend(first..=first + more);
                format!("{}..{}", iso(first), iso(first + more))
            };
            rules += &format!(" EXCUSE {}", (0..8).map(span).collect::<Vec<_>>().join(","));
        }
        (rules, history)
    }

    /// One transcript of every command, with one random list of clauses and a random range.
    fn questions(&self, rng: &mut fastrand::Rng) -> String {
        let (earliest, latest) = span();
        let asked = rng.i64(earliest..=latest + 3);
        let (own_first, own_last) = self.shape.period(asked);
        let (alone, grace) = (rng.u8(..4) == 0, rng.bool());
        let readable = if alone { (own_first, own_last) } else { (0, Day::MAX) };
        let (rules, mut history) = self.rules(rng, asked, readable);
        let flags =
            [("ALONE", alone), ("GRACE", grace)].map(|(flag, is_given)| if is_given { flag } else { "" });
        let habit = format!("{} {rules} {}", self.calendar, flags.join(" "));

        let first = rng.i64(earliest - 40..=own_last.min(latest));
        let last = first + rng.i64(0..[5, 70, 900][first as usize % 3]);
        let (first, last, range) = match rng.u8(..3) {
            0 => (first, last, format!("FROM {} TO {}", iso(first), iso(last))),
            1 => (first, own_last.min(latest + 400), format!("FROM {}", iso(first))),
            _ => (own_first, asked, format!("TO {}", iso(asked))),
        };
        let (longest, all) = (
            history.longest_run(first, last),
            history.signed.range(first..=last).copied().collect::<Vec<_>>(),
        );
        let (streak, signed) =
            (history.streak_and_break(asked, grace).0, u8::from(history.signed.contains(&asked)));
        let progress = (history.per != Per::Day).then(|| format!(", progress: {}", history.progress(asked)));
        let expiry = history.expiry(asked, readable.1).map_or("nil".into(), |day| (day * 86_400).to_string());
        let further_fields =
            format!("{}, expires_at: {expiry}, due_at: {expiry}", progress.unwrap_or_default());
        let stats = stats_reply(signed, &streak, &all, &longest, &further_fields);
        let (runs_clauses, runs) = runs_asked(rng, history.runs(first, last));

        let (key, date) = (self.shape.key(["1", "2"][rng.usize(..2)], asked), iso(asked));
        let length = (longest.len() + rng.usize(..2)).max(1);
        let listed: Vec<_> = all.iter().map(|&day| iso(day)).collect();
        let mut lines = vec![
            format!("SIGN.GET {key} {date} {habit} => {signed}"),
            format!("SIGN.STREAK {key} {date} {habit} => {}", streak.len()),
            format!("SIGN.MAXRUN {key} {range} {habit} => {}", longest.len()),
            format!("SIGN.HAS30 {key} {habit} {range} => {}", u8::from(longest.len() >= 30)),
            format!("SIGN.HASRUN {key} {length} {range} {habit} => {}", u8::from(longest.len() >= length)),
            format!("SIGN.COUNT {key} {range} {habit} => {}", all.len()),
            format!("SIGN.DAYS {key} {range} {habit} => [{}]", listed.join(", ")),
            format!("SIGN.RUNS {key} {range} {runs_clauses} {habit} => {runs}"),
            format!("SIGN.STATS {key} {date} {range} EXPIRY {habit} => {stats}"),
            format!(
                "SIGN.CALENDAR {key} FROM {} TO {} {habit} => {}",
                iso(first),
                iso(last),
                history.letters(first, last)
            ),
        ];
        // Ask only about user 1. User 2's keys have bits past their periods, so a call without a range reads each alone.
        if !alone && !self.calendar.contains("SINCE") {
            let (key, best) = (self.shape.key("1", asked), history.best_streak(own_first, own_last));
            let own: Vec<_> = history.signed.range(own_first..=own_last).copied().collect();
            let shown = if streak.len() > best.len() || (streak.len() == best.len() && streak < best) {
                &streak
            } else {
                &best
            };
            lines.extend([
                format!("SIGN.MAXRUN {key} {habit} => {}", best.len()),
                format!("SIGN.HASRUN {key} {} {habit} => {}", best.len().max(1), best.len().min(1)),
                format!("SIGN.HASRUN {key} {} {habit} => 0", best.len() + 1),
                format!(
                    "SIGN.STATS {key} {date} EXPIRY {habit} => {}",
                    stats_reply(signed, &streak, &own, shown, &further_fields)
                ),
            ]);
        }
        if !alone {
            let (earned, unearned) = (streak.len().max(1), streak.len() + 1);
            let granted = if streak.is_empty() { ["nil"; 2] } else { ["1", "0"] };
            lines.push(format!("DEL claims\nSIGN.CLAIM {key} claims {unearned} {date} {habit} => nil"));
            lines.extend(
                granted.map(|reply| format!("SIGN.CLAIM {key} claims {earned} {date} {habit} => {reply}")),
            );
        }
        history.signed.insert(asked);
        let (added, run) = (1 - signed, history.run_around(asked).len());
        lines.push(format!(
            "SIGN.CHECKIN {key} {date} {habit} => {{added: {added}, day: {date}, streak: {run}}}"
        ));
        lines.extend((added == 1).then(|| format!("SIGN.CLEAR {key} FROM {date} TO {date} {habit} => 1")));
        lines.join("\n")
    }

    fn run(&self, client: &mut Client, rng: &mut fastrand::Rng) {
        self.store(client);
        (0..40).for_each(|_| client.check(&self.questions(rng)));
    }
}

#[test]
fn every_layout_and_rule_matches_the_model() {
    let (server, mut rng) = (Server::start(""), fastrand::Rng::with_seed(6));
    for shape in SHAPES {
        for base in [0, 1, 0, 1] {
            Trial::new(&mut rng, shape, base).run(&mut server.client(), &mut rng);
        }
    }
}

#[test]
fn rows_of_pages_match_the_model() {
    let (server, mut rng) = (Server::start(""), fastrand::Rng::with_seed(16));
    for shape in SHAPES.into_iter().filter(|shape| !shape.clauses.contains("SINCE")) {
        for row in [0, rng.usize(1..3499), 3499] {
            Trial::new(&mut rng, shape, 0).on_row(row).run(&mut server.client(), &mut rng);
        }
    }
}

/// Long values are read in blocks of 2,048 days, and most blocks are ruled out without a look at their runs.
#[test]
fn decades_in_one_key_match_the_model() {
    const DAYS: Day = 9000;
    let (server, mut rng) = (Server::start(""), fastrand::Rng::with_seed(20));
    let (mut client, since) = (server.client(), day("1990-01-01"));
    for _ in 0..300 {
        let (mut history, base) = (History::default(), rng.i64(0..2));
        for (key, days) in [("signed", &mut history.signed), ("skip", &mut history.excused)] {
            let (in_10_000, len) =
                ([0, 30, 1250, 5000, 8750, 9900, 9998, 10_000][rng.usize(..8)], rng.i64(3000..2 * DAYS));
            days.extend((since..since + len.min(DAYS)).filter(|_| rng.u32(..10_000) < in_10_000));
            let mut bytes = vec![0u8; len.min(DAYS) as usize / 8 + 1];
            days.iter()
                .map(|day| (day - since + base) as usize)
                .for_each(|at| bytes[at / 8] |= 0x80 >> (at % 8));
            client.set(key, &bytes);
        }
        let rest = if rng.bool() { "REST SUN" } else { "" };
        history
            .excused
            .extend((since..since + DAYS).filter(|&day| !rest.is_empty() && weekday(day) == "SUN"));
        let (first, last) = (since + rng.i64(0..2100), since + rng.i64(6000..DAYS));
        let clauses =
            format!("FROM {} TO {} SINCE 1990-01-01 BASE {base} SKIP skip {rest}", iso(first), iso(last));
        let (streak, longest) = (history.streak(last), history.longest_run(first, last));
        let all: Vec<_> = history.signed.range(first..=last).copied().collect();
        let (stats, maxrun) =
            (stats_reply(history.signed.contains(&last).into(), &streak, &all, &longest, ""), longest.len());
        client.check(&format!(
            "SIGN.STATS signed {} {clauses} => {stats}
             SIGN.HASRUN signed {} {clauses} => {}\nSIGN.HASRUN signed {} {clauses} => 0",
            iso(last),
            maxrun.max(1),
            maxrun.min(1),
            maxrun + 1
        ));
    }
}
