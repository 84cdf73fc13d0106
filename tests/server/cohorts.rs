//! The cohort commands against a per-user model and the native commands, on every back end.

use fastrand::Rng;
use sign_core::bits::Backend;

use crate::support::model::walls::{Attendance, Wall, as_packed, as_string, random_groups, random_walls};
use crate::support::{Client, Cluster, Server, is_under_valgrind};

/// All the IDs that `SIGN.MEMBERS` gives for `question`, following its cursor to the end.
pub fn members(client: &mut Client, question: &str) -> Vec<u64> {
    let (mut cursor, mut ids) = (0, Vec::new());
    loop {
        let reply = client.value(&format!("SIGN.MEMBERS {cursor} {question}"));
        let (next, page): (u64, Vec<u64>) = redis::from_redis_value(reply).unwrap();
        ids.extend(page);
        if next == 0 {
            return ids;
        }
        cursor = next;
    }
}

/// Stores random walls of both kinds, some of them missing, padded, integer-encoded or repeated. Gives their names.
fn store_random_walls(client: &mut Client, rng: &mut Rng, walls: &mut [Wall]) -> Vec<String> {
    client.check("FLUSHALL");
    let (packed_in_2, odd_one_in) = (rng.u8(..=2), [4, 1000][rng.usize(..2)]);
    let mut names: Vec<_> = (0..walls.len()).map(|index| format!("w{index}")).collect();
    for index in 0..walls.len() {
        let (name, earlier) = (&names[index], rng.usize(..index.max(1)));
        match (rng.usize(..odd_one_in) == 0).then(|| rng.u8(..4)) {
            Some(0) if index > 0 => {
                (names[index], walls[index]) = (names[earlier].clone(), walls[earlier].clone())
            }
            Some(1) => walls[index].clear(),
            Some(2) => {
                client.set(name, b"12");
                walls[index] = Wall::from([2, 3, 7, 10, 11, 14]);
            }
            Some(_) => client.set(name, &[as_string(&walls[index]), vec![0; rng.usize(..9000)]].concat()),
            None if rng.u8(..2) < packed_in_2 => client.set_packed(name, &walls[index]),
            None => client.set(name, &as_string(&walls[index])),
        }
    }
    names
}

fn check_against_the_model(client: &mut Client, rng: &mut Rng, count: usize) {
    let [among, except] = [(); 2].map(|()| rng.usize(..6).saturating_sub(2));
    let (mut walls, groups) = (random_walls(rng, count + among + except), random_groups(rng, count));
    walls[count + among..].iter_mut().for_each(|wall| wall.retain(|_| rng.u8(..8) == 0));
    let names = store_random_walls(client, rng, &mut walls);
    let model = Attendance::of(&walls[..count], &groups, &walls[count..][..among], &walls[count + among..]);

    let sizes = if groups.iter().all(|&size| size == groups[0]) { &groups[..1] } else { &groups };
    let mut clauses = vec![
        "MISSINGOK".to_owned(),
        format!("GROUP {}", sizes.iter().map(usize::to_string).collect::<Vec<_>>().join(",")),
    ];
    for (keyword, names) in [("AMONG", &names[count..][..among]), ("EXCEPT", &names[count + among..])] {
        clauses.extend((!names.is_empty()).then(|| format!("{keyword} {} {}", names.len(), names.join(" "))));
    }
    names[count..][..among].iter().for_each(|name| _ = client.run(&format!("SETNX {name} ''")));
    rng.shuffle(&mut clauses);
    let scoped = format!("{count} {} {}", names[..count].join(" "), clauses.join(" "));

    let (days, (number, run)) = (groups.len(), model.of_someone(rng));
    let (lower, higher, any) = (rng.usize(1..=number), rng.usize(number..=days), rng.usize(1..=days));
    let mut cases =
        vec![("ALL".to_owned(), model.between(days, days)), ("ANY".to_owned(), model.between(1, days))];
    cases.extend([number, any].map(|least| (format!("ATLEAST {least}"), model.between(least, days))));
    cases.extend([run, any].map(|length| (format!("RUN {length}"), model.with_run(length))));
    cases.push((format!("BETWEEN {lower} {higher}"), model.between(lower, higher)));
    for (who, expected) in cases {
        let (question, users) = (format!("{scoped} {who}"), expected.len());
        let (page, packed) = (rng.usize(users / 8 + 1..=users + 1).min(100_000), rng.bool());
        client.check(&format!(
            "SIGN.COHORT {question} => {users}\nSIGN.COHORTSTORE dest {question} {} => {users}",
            if packed { "PACKED" } else { "" }
        ));
        assert!(members(client, &format!("{question} COUNT {page}")).iter().eq(&expected), "{question}");
        let is_stored = if packed {
            client.fields("dest") == as_packed(&expected)
        } else {
            client.get("dest") == as_string(&expected)
        };
        assert!(is_stored, "{question}");
    }
    for kind in ["", "ROLLING", "UNBOUNDED"] {
        client.check(&format!("SIGN.RETENTION {scoped} {kind} => {:?}", model.retention(kind)));
        if days <= 130 {
            let new = ["", "NEW"][rng.usize(..2)];
            client.check(&format!(
                "SIGN.RETENTION {scoped} TABLE {new} {kind} => {:?}",
                model.table(kind, new == "NEW")
            ));
        }
    }
    client.check(&format!("SIGN.LIFECYCLE {scoped} => {:?}", model.lifecycle()));
    client.check(&format!(
        "SIGN.ACTIVES {scoped} WINDOW {any},1,{lower} => {:?}",
        model.actives(&[any, 1, lower])
    ));
    for by in ["DAYS", "STREAK", "STREAK GRACE"] {
        client.check(&format!("SIGN.HISTOGRAM {scoped} BY {by} => {:?}", model.histogram(by)));
    }
}

#[test]
fn every_back_end_matches_the_model() {
    let server = Server::start("sign.scan-budget-us 10");
    let (mut client, mut rng) = (server.client(), Rng::with_seed(15));
    for backend in Backend::available() {
        let setting = if backend == Backend::best() { "auto" } else { backend.name() };
        client.check(&format!("CONFIG SET sign.vector {setting}"));
        // Valgrind hides AVX-512 from the server.
        if !is_under_valgrind() {
            assert_eq!(client.info("sign_vector"), backend.name());
        }
        for count in (1..=40).chain(1..=8).chain([65, 130, 1024]) {
            check_against_the_model(&mut client, &mut rng, count);
        }
    }
}

#[test]
fn all_and_any_are_what_the_native_commands_give() {
    let server = Server::start("");
    let (mut client, mut rng) = (server.client(), Rng::with_seed(16));
    for count in 1..=20 {
        let names = (0..count).map(|index| format!("w{index} ")).collect::<String>();
        names
            .split(' ')
            .zip(random_walls(&mut rng, count))
            .for_each(|(name, wall)| client.set(name, &as_string(&wall)));
        for (who, operation) in [("ALL", "AND"), ("ANY", "OR")] {
            client.check(&format!("BITOP {operation} native {names}"));
            assert_eq!(
                client.run(&format!("SIGN.COHORT {count} {names} {who}")),
                client.run("BITCOUNT native")
            );
        }
    }
}

#[test]
fn who_left_includes_the_ids_past_the_end_of_todays_wall() {
    Server::start("").client().check(
        "SETBIT yesterday 3 1\nSETBIT yesterday 5 1\nSETBIT yesterday 900000 1\nSETBIT today 5 1
         SIGN.MEMBERS 0 1 yesterday ANY EXCEPT 1 today => [0, [3, 900000]]
         SIGN.COHORT 1 yesterday ANY EXCEPT 1 tomorrow MISSINGOK => 3
         SIGN.COHORT 1 yesterday ANY AMONG 1 today => 1",
    );
}

#[test]
fn the_longest_lists_are_taken() {
    let [walls, among, except] = ["w ", "city ", "staff "].map(|name| format!("4096 {}", name.repeat(4096)));
    Server::start("").client().check(&format!(
        "BITFIELD w SET u4 0 15\nBITFIELD city SET u4 0 7\nBITFIELD staff SET u4 0 1
         SIGN.HISTOGRAM {walls} AMONG {among} EXCEPT {except} BY DAYS GROUP 2048 => [0, 2]"
    ));
}

#[test]
fn the_largest_table_is_given_and_a_larger_one_refused() {
    let server = Server::start("");
    let mut client = server.client();
    let table = |walls: usize, clauses: &str| {
        format!("SIGN.RETENTION {walls} {} TABLE {clauses}", "w ".repeat(walls))
    };
    let rows: Vec<_> = (1..=446).rev().map(|cells| vec![2; cells]).collect();
    client.check(&format!(
        "SETBIT w 5 1\nSETBIT w 9000 1\n{} => {rows:?}\n{} => {rows:?}\n{} => !ERR the limit is 99681, or 446 rows",
        table(446, ""),
        table(892, "GROUP 2"),
        table(447, "NEW"),
    ));
}

#[test]
fn tables_lifecycles_and_actives_name_bad_input() {
    Server::start("").client().check(
        "SETBIT a 1 1\nSETBIT w:20250101 1 1\nSETBIT w:20250102 1 1
         SIGN.RETENTION 2 a a NEW => !ERR NEW needs TABLE
         SIGN.RETENTION 2 a a TABLE ROLLING UNBOUNDED => !ERR not both
         SIGN.RETENTION 3 a a TABLE MISSINGOK => !ERR TABLE was taken for a wall
         SIGN.LIFECYCLE 2 a typo => !ERR 'typo' doesn't exist
         SIGN.LIFECYCLE 2 a a NEW => !ERR only by SIGN.RETENTION
         SIGN.LIFECYCLE 2 w:20250102 w:20250101 => !ERR oldest first
         SIGN.ACTIVES 2 w:20250102 w:20250101 WINDOW 1 => !ERR oldest first
         SIGN.ACTIVES 2 a a => !ERR needs WINDOW
         SIGN.ACTIVES 2 a a WINDOW 1 2 => !ERR joined by commas
         SIGN.ACTIVES 2 a a WINDOW 1,7 => !ERR none longer than the 2 walls
         SIGN.ACTIVES 4 a a a a WINDOW 3 GROUP 2 => !ERR none longer than the 2 groups
         SIGN.ACTIVES 2 a a WINDOW 0 => !ERR not '0'
         SIGN.ACTIVES 2 a a WINDOW 1,1,1,1,1 => !ERR up to 4 lengths",
    );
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
         SIGN.COHORT 0 a ALL => !ERR from 1 to 4096
         SIGN.COHORT 4097 a ALL => !ERR from 1 to 4096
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
fn a_bad_scope_is_named() {
    Server::start("").client().check(
        "SETBIT a 1 1\nSETBIT AMONG 1 1\nSETBIT BY 1 1\nLPUSH list x\nHSET hash a b\nSIGN.LITEADD lite 1
         SIGN.COHORT 1 AMONG AMONG 1 AMONG ANY => 1
         SIGN.HISTOGRAM 1 BY by days EXCEPT 1 ANY missingok => [1]
         SIGN.COHORT 1 a ANY AMONG 1 typo MISSINGOK => !ERR even with MISSINGOK
         SIGN.COHORT 1 a ANY EXCEPT 1 typo => !ERR give MISSINGOK
         SIGN.COHORT 1 a ANY AMONG 1 list => !WRONGTYPE
         SIGN.COHORT 1 a ANY EXCEPT 1 hash => !WRONGTYPE nor is it a packed wall
         SIGN.COHORT 1 a ANY EXCEPT 1 lite => !ERR lite page
         SIGN.COHORT 1 a ANY AMONG a => !ERR AMONG numkeys key [key ...]
         SIGN.COHORT 1 a AMONG a ANY => !ERR numkeys of AMONG must be
         SIGN.COHORT 1 a ANY EXCEPT 0 a => !ERR numkeys of EXCEPT must be
         SIGN.COHORT 1 a ANY EXCEPT 4097 a => !ERR from 1 to 4096
         SIGN.COHORT 1 a ANY EXCEPT 2 a => !ERR only 1 arguments
         SIGN.COHORT 1 a EXCEPT 2 a ANY => !ERR ANY was taken for a wall
         SIGN.COHORT 1 a ANY EXCEPT 1 a a => !ERR raise numkeys
         SIGN.COHORT 1 a ANY AMONG 1 a AMONG 1 a => !ERR given twice
         SIGN.COHORT 3 a a a ANY GROUP 2 => !ERR as in 2,1
         SIGN.COHORT 3 a a a ANY GROUP 2,2 => !ERR add up to the 3
         SIGN.COHORT 3 a a a ANY GROUP 1,1,1,1,1 => !ERR add up to the 3
         SIGN.COHORT 3 a a a ANY GROUP 0,3 => !ERR from 1 to 3
         SIGN.COHORT 3 a a a ANY GROUP 3, => !ERR from 1 to 3
         SIGN.COHORT 3 a a a ANY GROUP 2 1 => !ERR joined by commas
         SIGN.COHORT 3 a a a ATLEAST 3 GROUP 2,1 => !ERR from 1 to 2, not '3'; with GROUP it counts groups
         SIGN.COHORT 2 a a BETWEEN 0 1 => !ERR first number of BETWEEN
         SIGN.COHORT 2 a a BETWEEN 2 1 => !ERR second number of BETWEEN
         SIGN.COHORT 2 a a BETWEEN 1 3 => !ERR from 1 to 2
         SIGN.COHORT 2 a a BETWEEN 1 2 ANY => !ERR exactly one of
         SIGN.RETENTION 1 a ROLLING UNBOUNDED => !ERR not both
         SIGN.HISTOGRAM 1 a => !ERR needs BY DAYS|STREAK
         SIGN.HISTOGRAM 2 a BY DAYS => !ERR BY was taken for a wall
         SIGN.HISTOGRAM 1 a BY WEEKS => !ERR DAYS or STREAK
         SIGN.HISTOGRAM 1 a BY DAYS GRACE => !ERR no effect
         SIGN.HISTOGRAM 1 a BY DAYS ANY => !ERR not supported
         SIGN.COHORT 1 a ANY PACKED => !ERR only by SIGN.COHORTSTORE",
    );
}

/// Each command that takes a scope, on the wall `a{b}`.
const SCOPED: [&str; 5] = [
    "SIGN.COHORT 1 a{b} ANY",
    "SIGN.MEMBERS 0 1 a{b} ANY",
    "SIGN.RETENTION 1 a{b}",
    "SIGN.HISTOGRAM 1 a{b} BY DAYS",
    "SIGN.COHORTSTORE dest{b} 1 a{b} ANY",
];

#[test]
fn the_walls_of_a_scope_are_undeclared_keys() {
    for config in ["", "io-threads 2"] {
        let cluster = Cluster::of(2, 0, config);
        let owner = cluster.owner_and_other("{b}").0;
        owner.client().check("SETBIT a{b} 1 1\nSETBIT open{b} 1 1\nSETBIT secret{b} 1 1\nSET dest{b} ''");
        let mut app = owner.user("app", "+@all -get %R~a{b} %R~open* %W~dest{b} %W~secret*");
        for (call, clause) in SCOPED.iter().flat_map(|call| [(call, "AMONG"), (call, "EXCEPT")]) {
            app.check(&format!(
                "{call} {clause} 1 open{{b}}
                 {call} {clause} 2 open{{b}} secret{{b}} => !NOPERM secret
                 {call} {clause} 1 secret-and-missing{{b}} MISSINGOK => !NOPERM
                 {call} {clause} 1 open{{c}} MISSINGOK => !CROSSSLOT"
            ));
        }
        app.check(&format!(
            "{0} WATERMARK secret{{b}} => !NOPERM\n{0} WATERMARK open-counter{{b}} => 1
             {0} WATERMARK open{{c}} => !CROSSSLOT",
            SCOPED[4]
        ));
        cluster.migrate_slot_of("{b}").move_key("open{b}");
        SCOPED
            .iter()
            .for_each(|call| app.check(&format!("{call} EXCEPT 1 open{{b}} MISSINGOK => !TRYAGAIN")));
    }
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

#[test]
fn a_clause_is_never_taken_for_a_missing_wall() {
    Server::start("").client().check(
        "SETBIT a 1 1\nSETBIT b 1 1
         SIGN.RETENTION 2 a b EXCEPT 2 optout UNBOUNDED MISSINGOK => !ERR UNBOUNDED was taken for a wall
         SIGN.RETENTION 3 a b rolling MISSINGOK => !ERR ROLLING was taken for a wall
         SIGN.HISTOGRAM 3 a b GRACE BY STREAK MISSINGOK => !ERR GRACE was taken for a wall
         SIGN.COHORTSTORE d 1 a ANY EXCEPT 3 optout EX 60 MISSINGOK => !ERR EX was taken for a wall
         SIGN.COHORT 2 a rolling ANY MISSINGOK => 1
         SETBIT rolling 1 1\nSIGN.RETENTION 3 a b rolling MISSINGOK => [1, 1, 1]",
    );
}

#[test]
fn dated_walls_must_not_descend_where_order_matters() {
    let server = Server::start("");
    let mut client = server.client();
    for walls in ["w:20260302 w:20260301", "w:2026-3-10 w:2026-3-9", "202601:w 202512:w", "y:2026 y:2025"] {
        client.check(&format!(
            "SIGN.HISTOGRAM 2 {walls} BY STREAK MISSINGOK => !ERR oldest first
             SIGN.RETENTION 2 {walls} MISSINGOK => !ERR oldest first
             SIGN.MEMBERS 0 3 {walls} other RUN 2 MISSINGOK => !ERR oldest first
             SIGN.COHORTSTORE d 2 {walls} RUN 2 MISSINGOK => !ERR oldest first
             SIGN.HISTOGRAM 2 {walls} BY DAYS MISSINGOK => [0, 0]\nSIGN.COHORT 2 {walls} ALL MISSINGOK => 0"
        ));
    }
    client.check(
        "SIGN.RETENTION 3 w:20260302 new:20260301 w:20260301 MISSINGOK => !ERR 'w:20260301' comes after 'w:20260302'
         SIGN.RETENTION 4 w:20260303 w:20260304 w:20260301 w:20260302 GROUP 2 MISSINGOK => !ERR oldest first
         SIGN.RETENTION 4 w:20260302 w:20260301 w:20260304 w:20260303 GROUP 2 MISSINGOK => [0, 0]
         SIGN.RETENTION 3 w:20260302 w:20260301 w:20260302 GROUP 1,2 MISSINGOK => [0, 0]
         SIGN.RETENTION 3 w:20260301 w:20260302 w:20260301 GROUP 2,1 MISSINGOK => [0, 0]
         SIGN.RETENTION 4 new:20260302 w:20260301 w:20260301 w:20260302 MISSINGOK => [0, 0, 0, 0]
         SIGN.RETENTION 2 w:2026-3-9 w:2026-3-10 MISSINGOK => [0, 0]\nSIGN.RETENTION 2 d2 d1 MISSINGOK => [0, 0]",
    );
}
