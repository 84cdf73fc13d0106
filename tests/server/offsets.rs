//! Timeline commands with bit offsets.

use crate::support::{Client, Server};

fn setbits(client: &mut Client, key: &str, offsets: impl IntoIterator<Item = usize>) {
    client.run_all(offsets.into_iter().map(|offset| format!("SETBIT {key} {offset} 1")));
}

#[test]
fn known_faults_of_other_implementations_in_both_protocols() {
    let server = Server::start("");
    for resp in [2, 3] {
        let mut client = server.client_speaking(resp);
        client.run("FLUSHALL");
        setbits(&mut client, "order", 3..=32);
        setbits(&mut client, "gaps", [0, 2, 4]);
        setbits(&mut client, "split", (0..=14).chain(16..=30));
        setbits(&mut client, "straddle", 50..=79);
        setbits(&mut client, "long", 0..=69);
        client.check(
            "SIGN.MAXRUN order => 30
             SIGN.HAS30 order => 1
             SIGN.STREAK gaps 4 => 1
             SIGN.HAS30 split => 0
             SIGN.MAXRUN split => 15
             SIGN.COUNT split => 30
             SIGN.HAS30 straddle => 1
             SIGN.HAS30 straddle FROM 51 => 0
             SIGN.MAXRUN long => 70
             SIGN.HASRUN long 70 => 1
             SIGN.HASRUN long 71 => 0
             sign.streak long last => 70
             SIGN.STREAK long 70 => 0
             SIGN.STREAK long 70 grace => 70
             SIGN.STREAK long 71 GRACE => 0
             SIGN.ADD long 70 => 1
             SIGN.ADD long 70 => 0
             SIGN.GET long 70 => 1
             SIGN.DEL long 70 => 1
             SIGN.DEL long 70 => 0
             SIGN.GET long 70 => 0",
        );
    }
}

#[test]
fn random_values_match_a_per_bit_model() {
    let server = Server::start("");
    let (mut client, mut rng) = (server.client(), fastrand::Rng::with_seed(3));
    for _ in 0..200 {
        let density = [0, 50, 90, 98, 100][rng.usize(..5)];
        let flags: Vec<bool> = (0..400).map(|at| at < 366 && rng.u8(..100) < density).collect();
        let writer = if rng.bool() { "SIGN.ADD k {}" } else { "SETBIT k {} 1" };
        client.run("DEL k");
        client.run_all((0..400).filter(|&at| flags[at]).map(|at| writer.replace("{}", &at.to_string())));
        let streak = |end: usize| flags[..end].iter().rev().take_while(|&&on| on).count();
        let (first, n) = (rng.usize(..400), rng.usize(1..100));
        let last = rng.usize(first..400);
        let longest = flags[first..=last].split(|on| !on).map(<[_]>::len).max().unwrap();
        client.check(&format!(
            "SIGN.MAXRUN k FROM {first} TO {last} => {longest}
             SIGN.HAS30 k TO {last} FROM {first} => {}
             SIGN.HASRUN k {n} FROM {first} TO {last} => {}
             SIGN.COUNT k FROM {first} TO {last} => {}
             SIGN.STREAK k {first} => {}
             SIGN.STREAK k {first} GRACE => {}
             SIGN.STREAK k LAST => {}",
            u8::from(longest >= 30),
            u8::from(longest >= n),
            flags[first..=last].iter().filter(|&&on| on).count(),
            streak(first + 1),
            streak(first + usize::from(flags[first])),
            streak(flags.iter().rposition(|&on| on).map_or(0, |at| at + 1)),
        ));
    }
}

#[test]
fn missing_empty_and_integer_encoded_strings() {
    Server::start("").client().check(
        "SIGN.STREAK none LAST => 0
         SIGN.MAXRUN none => 0
         SIGN.DEL none 5 => 0
         EXISTS none => 0
         SET empty ''
         SIGN.HAS30 empty => 0
         SIGN.DEL empty 500 => 0
         STRLEN empty => 0
         SIGN.ADD empty 0 => 1
         SET k 123
         SET twin 123
         SIGN.COUNT k => 10
         INCR k => 124
         SIGN.ADD k 23 => 1
         GET k => 125
         GET twin => 123
         SET short 7
         SIGN.ADD short 0 WATERMARK short => !ERR 'short' is given for two purposes
         SIGN.CHECKIN short 0 WATERMARK short => !ERR two purposes
         SIGN.CHECKIN s 0 WALL short 0 WATERMARK short => !ERR two purposes
         SIGN.MAKEUP s:2026 2026-03-01 WITHIN 1 ON 2026-03-02 LEDGER l WALL short 0 WATERMARK short => !ERR two purposes
         SIGN.INSPECT short WATERMARK short => ~watermark: 7
         GET short => 7",
    );
}

#[test]
fn every_other_type_is_wrongtype() {
    assert_each_key_is_wrongtype("RPUSH list a\nSADD set a\nHSET hash a b\nZADD zset 1 a\nXADD stream * a b");
}

/// The `redis-module` crate doesn't know this type.
#[test]
#[ignore = "needs the arrays of Redis 8.8; `make test-all` runs it"]
fn redis_8_arrays_are_wrongtype() {
    assert_each_key_is_wrongtype("ARSET array 0 a");
}

fn assert_each_key_is_wrongtype(setup: &str) {
    let server = Server::start("");
    let mut client = server.client();
    client.check(setup);
    for key in client.run("KEYS *").trim_matches(['[', ']']).split(", ") {
        for call in [
            "ADD {} 1",
            "DEL {} 1",
            "GET {} 1",
            "STREAK {} 1",
            "MAXRUN {}",
            "HAS30 {}",
            "HASRUN {} 2",
            "COUNT {}",
        ] {
            client.check(&format!("SIGN.{} => !WRONGTYPE '{key}'", call.replace("{}", key)));
        }
        client.check(&format!("SIGN.ADD new 1 WATERMARK {key} => !WRONGTYPE '{key}'"));
    }
}

#[test]
fn keys_are_bytes_and_errors_stay_one_line() {
    let server = Server::start("");
    let mut client = server.client();
    for key in ["签到:一".as_bytes(), b"a\0b", b"\xff\r\n+OK", b"", b"%s%n"] {
        assert_eq!(client.run_raw(&[b"SIGN.ADD", key, b"1"]), "1");
        assert_eq!(client.run_raw(&[b"GETBIT", key, b"1"]), "1");
        assert!(client.run_raw(&[b"SIGN.ADD", key, b"999999999"]).starts_with("(error) SPARSE"));
        assert!(client.run_raw(&[b"SIGN.STREAK", key, b"1", key]).starts_with("(error) ERR syntax error"));
    }
    client.check("SIGN.ADD 签到:一 999999999 => !SPARSE '签到:一'\nDBSIZE => 5");
    assert!(client.run_raw(&[b"SIGN.GET", b"k", &vec![b'x'; 100_000]]).len() < 400);
}

#[test]
fn bad_arguments_are_named_and_change_nothing() {
    Server::start("").client().check(
        "SIGN.ADD => !ERR wrong number of arguments
         SIGN.ADD k -1 => !ERR '-1'
         SIGN.ADD k 1.5 => !ERR '1.5'
         SIGN.ADD k 9223372036854775807 => !ERR '9223372036854775807'
         SIGN.ADD k 99999999999999999999999 => !ERR '99999999999999999999999'
         SIGN.ADD k LAST => !ERR LAST
         SIGN.ADD k 1 EX 0 => !ERR EX must be
         SIGN.ADD k 1 EX 9223372036854775807 => !ERR EX must be
         SIGN.ADD k 1 EX => !ERR write EX seconds
         SIGN.ADD k 1 EX 5 EX 5 => !ERR EX is given twice
         SIGN.ADD k 1 WATERMARK -5 => !ERR WATERMARK must be
         SIGN.ADD k 1 WATERMARK 5,000,000 => !ERR WATERMARK must be
         SIGN.ADD k 4294967296 WATERMARK 9223372036854775807 => !ERR longer than a String may be
         SIGN.MAXRUN k FROM 5 TO 4 => !ERR FROM is after TO
         SIGN.MAXRUN k 5 => !ERR syntax error at '5'
         SIGN.HASRUN k 0 => !ERR n must be
         SIGN.HASRUN k 9223372036854775807 => 0
         SIGN.STREAK k 9999999 => 0
         SIGN.STREAK k 20261225 => !ERR 20261225
         SIGN.COUNT k TO 1798214400 => !ERR 1798214400
         SIGN.GET wall 4294967295 => 0
         DBSIZE => 0",
    );
}
