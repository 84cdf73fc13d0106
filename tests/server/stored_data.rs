//! Data that earlier versions wrote still gives the same answers. In `tests/stored`, each `.rdb` file was saved on Redis 7.0
//! by the build that introduced its formats. The `.txt` file beside it has the answers which that build gave.

use std::fs;
use std::path::{Path, PathBuf};

use crate::support::Server;

fn stored() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored")
}

fn server_with(dump: impl AsRef<Path>) -> Server {
    let mut server = Server::start("");
    fs::copy(stored().join(dump), server.path("dump.rdb")).unwrap();
    server.restart();
    server
}

#[test]
fn the_data_of_each_format_version_gives_the_same_answers() {
    let files = fs::read_dir(stored()).unwrap().map(|file| file.unwrap().path());
    let dumps: Vec<_> = files.filter(|path| path.extension() == Some("rdb".as_ref())).collect();
    assert!(dumps.len() >= 7, "the stored data was not found");
    for dump in dumps {
        let (server, answers) = (server_with(&dump), fs::read_to_string(dump.with_extension("txt")).unwrap());
        let mut client = server.client();
        for line in answers.lines().filter(|line| !line.starts_with('#')) {
            // A map may have gained fields at its end.
            match line.split_once(" => {").and_then(|(call, map)| Some((call, map.strip_suffix('}')?))) {
                Some((call, fields)) => {
                    let reply = client.run(call).replace('}', ",");
                    assert!(reply.starts_with(&format!("{{{fields},")), "{line}\n  got: {reply}");
                }
                None => client.check(line),
            }
        }
    }
}

const WORK: &str = "BASE 1 TZ Asia/Shanghai REST SAT,SUN GRACE LEDGER ledger:work";

#[test]
fn the_next_write_upgrades_a_ledger_of_version_1_and_nothing_is_paid_twice() {
    server_with("1bae801.rdb").client().check(&format!(
        "SIGN.INSPECT ledger:work => []\nSIGN.CLAIM work:7:202505 ledger:work 10 2025-05-09 BASE 1 REST SAT,SUN => 0
         SIGN.CHECKIN work:7:202505 2025-05-09 {WORK} => {{added: 0, day: 2025-05-09, streak: 14, freezes: 2}}
         SIGN.INSPECT ledger:work => [BASE, 1, TZ, Asia/Shanghai, GRACE, REST, SAT,SUN]\nDEL work:7:202504
         SIGN.CLAIM work:7:202505 ledger:work 10 2025-05-09 TOKEN t1 => 2
         SIGN.CLAIM work:7:202505 ledger:work 10 2025-05-09 => 0\nSIGN.CLAIM work:7:202505 ledger:work 5 2025-05-09 EVERY => 0
         SIGN.FREEZE work:7:202505 3 2025-05-09 TOKEN order-1 LEDGER ledger:work => {{added: 3, freezes: 2}}
         SIGN.FREEZE work:7:202505 -3 2025-05-09 TOKEN order-1 LEDGER ledger:work => {{added: -2, freezes: 0}}
         SIGN.CHECKIN work:7:202505 2025-05-12 LEDGER ledger:work => ~streak: 15
         SIGN.CLAIM work:7:202505 ledger:work 5 2025-05-12 EVERY => 1"
    ));
}

#[test]
fn a_streak_whose_start_expired_before_the_upgrade_is_not_paid_again() {
    server_with("1bae801.rdb").client().check(&format!(
        "HSET ledger:work 5 1:2025-04-25\nDEL work:7:202504\nSIGN.CHECKIN work:7:202505 2025-05-12 {WORK} => ~streak: 8
         SIGN.CLAIM work:7:202505 ledger:work 5 2025-05-12 => 0"
    ));
}

#[test]
fn a_first_write_that_lacks_the_habits_clauses_does_no_harm() {
    for first_write in ["FREEZE work:7:202507 0 2025-07-07", "CHECKIN work:7:202507 2025-07-07 BASE 1"] {
        let first_write = format!("SIGN.{first_write} LEDGER ledger:work");
        server_with("1bae801.rdb").client().check(&format!(
            "{first_write}\n{first_write}
             SIGN.CHECKIN work:7:202507 2025-07-08 {WORK} EXCUSE 2025-05-13..2025-07-07
             SIGN.CALENDAR work:7:202505 FROM 2025-05-09 TO 2025-05-13 LEDGER ledger:work => SEEFE
             SIGN.FREEZE work:7:202507 0 2025-07-08 LEDGER ledger:work => {{added: 0, freezes: 1}}"
        ));
    }
    server_with("1bae801.rdb").client().check(
        "SIGN.FREEZE gym:7 0 2025-05-19 SINCE 2025-01-01 LEDGER ledger:gym
         SIGN.CLAIM gym:7 ledger:gym 2 2025-05-14 PER WEEK => !ERR no check-in has stored this habit yet
         SIGN.CHECKIN gym:7 2025-05-19 SINCE 2025-01-01 LEDGER ledger:gym
         SIGN.CHECKIN gym:7 2025-05-20 PER WEEK ATLEAST 2 LEDGER ledger:gym => ~streak: 3
         SIGN.CLAIM gym:7 ledger:gym 2 2025-05-20 => 0
         SIGN.CHECKIN long:7 2024-12-31 SINCE 2024-01-01 PER WEEK LEDGER ledger:long => !ERR habit is PER DAY",
    );
}
