//! Rewards that recur, that count days, or that have a name, and boards that rank a range.

use crate::rules::on_every_kind_of_key;
use crate::support::model::{Day, History, MONTHS, Per, Shape, day, iso};
use crate::support::{Server, at_once};

#[test]
fn every_seventh_day_is_granted_once() {
    let each_day = |length: Day| {
        let date = iso(day("2025-12-19") + length);
        let claim = format!("SIGN.CLAIM KEY({date}) c 7 {date} EVERY");
        let (first, second) =
            if length < 7 { ("nil", "nil") } else { (["1", "0"][usize::from(length % 7 > 0)], "0") };
        format!("SIGN.CHECKIN ON({date}) => ~streak: {length}\n{claim} => {first}\n{claim} => {second}")
    };
    let transcript: Vec<_> = (1..=21).map(each_day).collect();
    on_every_kind_of_key(&mut Server::start("").client(), "", "", &transcript.join("\n"));
}

#[test]
fn an_expired_month_shifts_no_multiple() {
    let server = Server::start("");
    let mut client = server.client();
    for clauses in ["", "ROW 77"] {
        let mut grants = Vec::new();
        for today in day("2026-06-30")..day("2026-08-10") {
            let (key, date) = (MONTHS.key("1", today), iso(today));
            if date == "2026-07-28" {
                // The page expires, and another user's check-in creates it again.
                client.check("DEL sign:{1}:202606 => 1");
                client.check(&clauses.replace("ROW 77", "SIGN.ADD sign:{1}:202606 2026-06-30 ROW 1"));
            }
            client.check(&format!("SIGN.CHECKIN {key} {date} {clauses}"));
            if client.run(&format!("SIGN.CLAIM {key} c 7 {date} EVERY {clauses}")) == "1" {
                grants.push(date);
            }
        }
        assert_eq!(grants, ["2026-07-06", "2026-07-13", "2026-07-20", "2026-07-27", "2026-08-03"]);
        client.check("FLUSHALL");
    }
}

#[test]
fn a_make_up_moves_the_multiples_and_a_lost_start_does_not() {
    on_every_kind_of_key(
        &mut Server::start("").client(),
        "2025-12-28..2025-12-29 2025-12-31..2026-01-20",
        "",
        "SIGN.CLAIM KEY(2026-01-07) c 7 2026-01-07 EVERY => 1
         HGET c FIELD(7:every) => 1:7:2026-01-06
         SIGN.ADD ON(2025-12-30) => 1
         SIGN.CLAIM KEY(2026-01-09) c 7 2026-01-09 EVERY => 0
         SIGN.CLAIM KEY(2026-01-10) c 7 2026-01-10 EVERY => 1
         SIGN.DEL ON(2025-12-29) => 1
         SIGN.CLAIM KEY(2026-01-16) c 7 2026-01-16 EVERY => 0
         SIGN.CLAIM KEY(2026-01-17) c 7 2026-01-17 EVERY => 1
         HGET c FIELD(7:every) => 1:21:2026-01-17",
    );
}

#[test]
fn without_a_key_for_the_break_a_make_up_moves_no_multiple() {
    Server::start("").client().check(
        "BITFIELD s:202606 SET u16 0 61439\nSIGN.CLAIM s:202606 c 7 2026-06-11 EVERY => 1\nSIGN.ADD s:202606 2026-06-04
         SIGN.STREAK s:202606 2026-06-14 => 14\nSIGN.CLAIM s:202606 c 7 2026-06-14 EVERY => 0
         SIGN.ADD s:202605 2026-05-01\nSIGN.CLAIM s:202606 c 7 2026-06-14 EVERY => 1",
    );
}

#[test]
fn a_make_up_that_makes_an_expired_month_again_brings_no_grant_forward() {
    let server = Server::start("");
    let mut client = server.client();
    // The old key expires before the first grant of July, or after it.
    for expiry in ["2026-07-02", "2026-07-09"] {
        let mut grants = Vec::new();
        for today in day("2026-06-03")..day("2026-07-23") {
            let (key, date) = (MONTHS.key("1", today), iso(today));
            if date == expiry {
                client.check("DEL sign:{1}:202606 => 1");
            } else if date == "2026-07-10" {
                client.check(
                    "SIGN.MAKEUP sign:{1}:202606 2026-06-30 WITHIN 30 ON 2026-07-10 LEDGER l => ~added",
                );
            }
            client.check(&format!("SIGN.CHECKIN {key} {date}"));
            if client.run(&format!("SIGN.CLAIM {key} l 7 {date} EVERY")) == "1" {
                grants.push(today - day("2026-06-02"));
            }
        }
        assert_eq!(grants, [7, 14, 21, 28, 35, 42, 49]);
        client.check("FLUSHALL");
    }
}

#[test]
fn no_run_is_paid_more_than_its_multiples_whatever_expires_or_is_made_up() {
    let (server, mut rng, mut grants) = (Server::start(""), fastrand::Rng::with_seed(22), 0);
    let mut client = server.client();
    for shape in [MONTHS, Shape { clauses: "ROW 77", ..MONTHS }].repeat(12) {
        let (n, per) = ([2, 3, 7][rng.usize(..3)], [Per::Day, Per::Day, Per::Week("MON", 3)][rng.usize(..3)]);
        let mut truth = History { per, gap: rng.usize(..2), ..History::default() };
        let habit = format!("{} GAP {} {} GRACE LEDGER l", per.clauses(), truth.gap, shape.clauses);
        let (start, diligence, mut paid) = (day("2024-10-15"), [85, 97, 100][rng.usize(..3)], Vec::new());
        let mut kept_from = start;
        for today in start..start + 250 {
            if rng.u8(..100) < diligence {
                client.check(&format!("SIGN.CHECKIN {} {} {habit}", shape.key("1", today), iso(today)));
                truth.signed.insert(today);
            }
            let past = (today - rng.i64(1..12)).max(kept_from);
            if past < today && rng.u8(..4) == 0 {
                let terms = format!("WITHIN 12 ON {}", iso(today));
                client.check(&format!("SIGN.MAKEUP {} {} {terms} {habit}", shape.key("1", past), iso(past)));
                truth.signed.insert(past);
            }
            let oldest_end = shape.period(kept_from).1;
            if oldest_end < today && rng.u8(..12) == 0 {
                client.check(&format!("DEL {}", shape.key("1", oldest_end)));
                kept_from = oldest_end + 1;
            }
            for asked in [today, past, today] {
                let claim =
                    format!("SIGN.CLAIM {} l {n} {} EVERY {habit}", shape.key("1", asked), iso(asked));
                if client.run(&claim) == "1" {
                    paid.push(*truth.streak_and_break(asked, true).0.last().unwrap());
                    for run in truth.runs(start - 7, today) {
                        let times = paid.iter().filter(|day| run.contains(day)).count();
                        assert!(times <= run.len() / n, "{claim}: {times} grants for a run of {}", run.len());
                    }
                }
            }
        }
        grants += paid.len();
        client.check("FLUSHALL");
    }
    assert!(grants > 500, "{grants}");
}

#[test]
fn fifty_clients_at_once_get_one_grant_of_each_kind() {
    let server = Server::start("");
    server.client().check("SIGN.ADD s:2026 2026-06-01");
    for kind in ["EVERY", "BYCOUNT FROM 2026-06-01 TO 2026-06-30", "AS other"] {
        let claim = |index| format!("SIGN.CLAIM s:2026 c 1 2026-06-01 {kind} TOKEN {index}");
        let replies = at_once(&server, 50, |index, client| client.int(&claim(index)));
        assert_eq!(replies.iter().sum::<i64>(), 1);
        let winner = replies.iter().position(|&reply| reply == 1).unwrap();
        server.client().check(&format!("{} => 2", claim(winner)));
    }
}

#[test]
fn scattered_days_earn_one_grant_for_each_month() {
    let days: Vec<_> = (0..30).map(|n| iso(day("2026-06-02") + 2 * n)).collect();
    let (june, july) = ("BYCOUNT FROM 2026-06-01 TO 2026-06-30", "BYCOUNT TO 2026-07-31 FROM 2026-07-01");
    on_every_kind_of_key(
        &mut Server::start("").client(),
        &days.join(" "),
        "PER WEEK GRACE",
        &format!(
            "SIGN.CLAIM KEY(2026-06-01) c 16 {june} => nil
             SIGN.CLAIM KEY(2026-07-01) c 15 {june} => 1
             SIGN.CLAIM KEY(2026-06-01) c 15 {june} => 0
             SIGN.CLAIM KEY(2026-07-01) c 15 BYCOUNT FROM 2026-06-30 TO 2026-07-31 => !ERR from 2026-06-01 to 2026-06-30
             SIGN.CLAIM KEY(2026-07-01) c 15 BYCOUNT FROM 2026-06-02 TO 2026-06-30 => !ERR with AS
             SIGN.CLAIM KEY(2026-07-01) c 15 {july} => 1
             SIGN.CLAIM KEY(2026-07-01) c 15 {july} => 0
             SIGN.CLAIM KEY(2026-07-01) c 15 {june} => !ERR from 2026-07-01 to 2026-07-31
             SIGN.CLAIM KEY(2026-07-01) c 15 {june} AS bonus => 1
             HGET c FIELD(15:count) => 2:2026-07-01:2026-07-31
             HGET c FIELD(15:count:as:bonus) => 2:2026-06-01:2026-06-30
             HSET c FIELD(15:count) 1:2026-06-30:old => 0
             SIGN.CLAIM KEY(2026-07-01) c 15 {june} => 0
             SIGN.CLAIM KEY(2026-07-01) c 15 {june} TOKEN old => 2
             SIGN.CLAIM KEY(2026-07-01) c 15 BYCOUNT FROM 2026-06-30 TO 2026-07-31 => !ERR range to 2026-06-30
             SIGN.CLAIM KEY(2026-07-01) c 15 {july} => 1"
        ),
    );
}

#[test]
fn kinds_units_and_names_have_records_of_their_own_beside_released_ones_and_a_ledger() {
    let (server, claim) = (Server::start(""), "SIGN.CLAIM s:2026 l 1 2026-06-01 LEDGER l");
    let mut client = server.client();
    client.check(&format!(
        "SIGN.ADD s:2026 2026-06-01\nHSET l 1 1:2026-06-01:old\nSIGN.FREEZE s:2026 1 2026-06-01 LEDGER l
         {claim} TOKEN old => 2\n{claim} => 0\n{claim} ONCE => 0"
    ));
    let count = "BYCOUNT FROM 2026-06-01 TO 2026-06-01";
    for reward in ["EVERY", "EVERY PER WEEK", "EVERY AS 1", count, "AS every", "AS 签到:a ONCE"] {
        client.check(&format!("{claim} {reward} TOKEN old => 1\n{claim} {reward} => 0"));
    }
    client.check(&format!(
        "HKEYS l => [1, freezes, 1:every, week:1:every, 1:every:as:1, 1:count, 1:as:every, 1:as:签到:a]
         HSET l 1:every 1:2026-06-01 1:count x
         {claim} EVERY => !ERR not the record of a grant\n{claim} {count} => !ERR not the record of a grant
         {claim} EVERY ONCE => !ERR keep one\n{claim} EVERY {count} => !ERR keep one\n{claim} ONCE {count} => !ERR keep one
         {claim} BYCOUNT => !ERR needs both FROM and TO
         {claim} BYCOUNT FROM 2026-06-01 => !ERR needs both FROM and TO
         {claim} BYCOUNT FROM 1 TO 5 => !ERR as dates
         {claim} FROM 2026-06-01 TO 2026-06-30 => !ERR without BYCOUNT
         {claim} AS '' => !ERR 1 to 64 bytes\n{claim} AS {} => !ERR 1 to 64 bytes",
        "x".repeat(65)
    ));
}

#[test]
fn a_board_ranks_the_days_of_a_range() {
    let server = Server::start("");
    on_every_kind_of_key(
        &mut server.client(),
        "2025-12-30 2026-01-05 2026-02-01",
        "",
        "SIGN.CHECKIN ON(2026-01-06) RANK january ann BYCOUNT FROM 2026-01-01 TO 2026-01-31 => ~added: 1
         ZSCORE january ann => 2
         SIGN.CHECKIN ON(2026-02-02) RANK january ann BYCOUNT FROM 2026-01-01 TO 2026-01-31 => ~added: 1
         ZSCORE january ann => 2
         SIGN.CHECKIN ON(2026-02-02) RANK winter ann BYCOUNT FROM 2025-12-01 => ~added: 0
         ZSCORE winter ann => 5",
    );
    server.client().check(
        "SIGN.ADD k 1\nSIGN.ADD k 3\nSIGN.CHECKIN k 4 RANK b ann BYCOUNT FROM 2\nZSCORE b ann => 2
         SIGN.CHECKIN k 5 RANK b ann BYCOUNT FROM 2026-01-01 => !ERR all dates or all offsets
         SIGN.CHECKIN k 5 RANK b ann TO 9 => !ERR without BYCOUNT\nGETBIT k 5 => 0",
    );
}
