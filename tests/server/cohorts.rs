//! The cohort commands against a per-user model and the native commands, on every back end.

use crate::support::{Client, Cluster, Server};

/// Follows the cursor to its end.
pub fn members(client: &mut Client, question: &str) -> Vec<usize> {
    let (mut cursor, mut ids) = (0, Vec::new());
    loop {
        let reply = client.value(&format!("SIGN.MEMBERS {cursor} {question}"));
        let (next, page): (u64, Vec<usize>) = redis::from_redis_value(reply).unwrap();
        ids.extend(page);
        if next == 0 {
            return ids;
        }
        cursor = next;
    }
}

/// Stores random walls, some of them missing, empty, integer-encoded or repeated, and gives their names and bytes.
fn random_walls(
    client: &mut Client,
    rng: &mut fastrand::Rng,
    count: usize,
    size: usize,
) -> Vec<(String, Vec<u8>)> {
    client.check("FLUSHALL");
    let (density, odd_one_in) = (rng.usize(..5), [4, 1000][rng.usize(..2)]);
    let mut walls: Vec<(String, Vec<u8>)> = Vec::new();
    for index in 0..count {
        let byte = |rng: &mut fastrand::Rng| {
            let [a, b, c, ..] = rng.u32(..).to_le_bytes();
            [if a == 0 { b & c } else { 0 }, a & b, a, a | b | c, if a == 0 { b | c } else { 0xff }][density]
        };
        let (name, oddity) = (format!("w{index}"), (rng.usize(..odd_one_in) == 0).then(|| rng.u8(..5)));
        let bytes = match oddity {
            Some(0) if index > 0 => {
                walls.push(walls[rng.usize(..index)].clone());
                continue;
            }
            Some(1 | 2) => Vec::new(),
            Some(3) => b"123".to_vec(),
            Some(_) => (0..rng.usize(..=size)).map(|_| byte(rng)).collect(),
            None => (0..size).map(|_| byte(rng)).collect(),
        };
        if oddity != Some(1) {
            client.set(&name, &bytes);
        }
        walls.push((name, bytes));
    }
    walls
}

fn check_against_the_model(client: &mut Client, rng: &mut fastrand::Rng, count: usize, size: usize) {
    let walls = random_walls(client, rng, count, size);
    let names = walls.iter().map(|wall| wall.0.as_str()).collect::<Vec<_>>().join(" ");
    let is_on =
        |bytes: &[u8], user: usize| bytes.get(user / 8).is_some_and(|byte| byte & 128 >> (user % 8) != 0);
    let users: Vec<Vec<bool>> =
        (0..size.max(3) * 8).map(|user| walls.iter().map(|wall| is_on(&wall.1, user)).collect()).collect();
    let days: Vec<_> = users.iter().map(|days| days.iter().filter(|&&on| on).count()).collect();
    let runs: Vec<_> = users.iter().map(|days| days.split(|on| !on).map(<[_]>::len).max().unwrap()).collect();
    let mut questions = vec![("ALL".to_owned(), &days, count), ("ANY".to_owned(), &days, 1)];
    let user = rng.usize(..users.len());
    for least in
        [1, count, rng.usize(1..=count), rng.usize(1..=count.min(5)), days[user].max(1), runs[user].max(1)]
    {
        questions
            .extend([(format!("ATLEAST {least}"), &days, least), (format!("RUN {least}"), &runs, least)]);
    }
    for (who, measure, least) in questions {
        let expected: Vec<_> = (0..users.len()).filter(|&user| measure[user] >= least).collect();
        let question = format!("{count} {names} {who} MISSINGOK");
        client.check(&format!("SIGN.COHORT {question} => {}", expected.len()));
        let page = rng.usize(expected.len() / 8 + 1..=expected.len() + 1).min(100_000);
        assert!(members(client, &format!("{question} COUNT {page}")) == expected, "{question}");
    }
    for (who, operation) in [("ALL", "AND"), ("ANY", "OR")] {
        client.check(&format!("BITOP {operation} native {names}"));
        assert_eq!(
            client.run(&format!("SIGN.COHORT {count} {names} {who} MISSINGOK")),
            client.run("BITCOUNT native")
        );
    }
    for rolling in ["", "ROLLING"] {
        let stays = |days: &[bool], at: usize| {
            days[0] && days[at] && (rolling.is_empty() || !days[..at].contains(&false))
        };
        let counts: Vec<_> =
            (0..count).map(|at| users.iter().filter(|days| stays(days, at)).count()).collect();
        client.check(&format!("SIGN.RETENTION {count} {names} MISSINGOK {rolling} => {counts:?}"));
    }
}

#[test]
fn every_back_end_matches_the_model_and_the_native_commands() {
    let server = Server::start("sign.scan-budget-us 10");
    let (mut client, mut rng) = (server.client(), fastrand::Rng::with_seed(15));
    for backend in ["auto", "portable"] {
        client.check(&format!("CONFIG SET sign.vector {backend}"));
        for count in (1..=40).chain([65, 130]) {
            let size = [1, 63, 64, 65, 700, 4096, 4097, 8300][rng.usize(..8)];
            check_against_the_model(&mut client, &mut rng, count, size);
        }
        // These are too large to answer at once.
        check_against_the_model(&mut client, &mut rng, 1024, 1100);
        check_against_the_model(&mut client, &mut rng, 30, 36_000);
    }
    assert_ne!(client.info("sign_vector"), "avx2");
}

#[test]
fn a_page_of_members_does_bounded_work() {
    let server = Server::start("");
    let mut client = server.client_speaking(2);
    client.check(
        "SETBIT w 5 1\nSETBIT w 134217727 1\nSETBIT w 134217728 1\nSETBIT w 300000000 1
         SIGN.MEMBERS 0 1 w ALL => [134217728, [5, 134217727]]
         SIGN.MEMBERS 134217729 1 w ALL => [268435456, []]
         SIGN.MEMBERS 0 1 w ALL COUNT 1 => [6, [5]]
         SIGN.MEMBERS 9999999999 1 w ALL => [0, []]",
    );
    assert_eq!(members(&mut client, "3 w w w RUN 2"), [5, 134_217_727, 134_217_728, 300_000_000]);
}

#[test]
fn bad_input_is_named() {
    let server = Server::start("");
    server.client().check(
        "SETBIT a 1 1\nSETBIT ALL 1 1\nLPUSH list x
         SIGN.COHORT 2 a ALL ALL => 1
         SIGN.COHORT 2 a typo ALL => !ERR 'typo' doesn't exist
         SIGN.COHORT 2 a list ANY MISSINGOK => !WRONGTYPE
         SIGN.COHORT 0 a ALL => !ERR from 1 to 1024
         SIGN.COHORT 1025 a ALL => !ERR from 1 to 1024
         SIGN.COHORT a a ALL => !ERR number of walls
         SIGN.COHORT 9 a ALL => !ERR only 2 arguments
         SIGN.COHORT 2 a ALL => !ERR exactly one of
         SIGN.COHORT 1 a ALL ANY => !ERR exactly one of
         SIGN.COHORT 1 a a ALL => !ERR syntax error at 'a'
         SIGN.COHORT 1 a ATLEAST 2 => !ERR from 1 to 1
         SIGN.COHORT 1 a RUN 0 => !ERR from 1 to 1
         SIGN.RETENTION 1 a ALL => !ERR no effect
         SIGN.MEMBERS -1 1 a ALL => !ERR cursor
         SIGN.MEMBERS 0 1 a ALL COUNT 100001 => !ERR to 100000
         DBSIZE => 3",
    );
    server
        .user("reader", "+@all %R~a")
        .check("SIGN.COHORT 2 a a ALL => 1\nSIGN.MEMBERS 0 2 a ALL ALL => !NOPERM");
}

#[test]
fn a_cluster_routes_by_the_walls() {
    let cluster = Cluster::start("");
    cluster.client_for("{b}").check(
        "SETBIT a{b} 9000000 1\nSETBIT b{b} 9000000 1
         SIGN.COHORT 2 a{b} b{b} ALL => 1
         SIGN.RETENTION 2 a{b} elsewhere MISSINGOK => !CROSSSLOT
         COMMAND GETKEYS SIGN.MEMBERS 0 2 x y ATLEAST 1 => [x, y]",
    );
    cluster.owner_and_other("{b}").1.client().check("SIGN.MEMBERS 0 1 a{b} ALL MISSINGOK => !MOVED");
}
