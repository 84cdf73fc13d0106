//! Servers with I/O threads, where the module checks movable keys itself.

use crate::support::{Cluster, Server, at_once, wait_until};

const AOF: &str = "appendonly yes\nappendfsync always";
const THREADS: &str = "io-threads 2\nio-threads-do-reads yes\nappendonly yes\nappendfsync always";

fn assert_writes_from_many_clients_reach_the_aof(server: &mut Server) {
    // Valkey would otherwise wait for a heavy load before it used the threads.
    server.client().run("CONFIG SET io-threads-always-active yes");
    at_once(server, 10, |index, client| {
        for round in 0..50 {
            let calls = |user| {
                let checkin = format!("SIGN.CHECKIN {{a}}{index}-{user} 1 RANK {{a}}board {index}-{user}");
                [
                    checkin,
                    format!("SIGN.ID {{a}}next {{a}}ids {index}-{user}"),
                    "SIGN.COHORT x {a}next ALL".into(),
                ]
            };
            let replies = client.run_all((round * 10..round * 10 + 10).flat_map(calls));
            let mut writes = replies.chunks(3).flat_map(|replies| &replies[..2]);
            assert_eq!(writes.find(|reply| reply.starts_with("(error)")), None);
        }
    });
    let expected = "ZCARD {a}board => 5000\nHLEN {a}ids => 5000\nDBSIZE => 5003";
    // Redis 8's threads can reply before the AOF is written. A new connection is accepted only once it is written.
    server.client().check(expected);
    server.restart();
    let mut client = server.client();
    wait_until("it serves", || !client.run("ZCARD {a}board").starts_with("(error)"));
    client.check(expected);
}

#[test]
fn writes_from_many_clients_all_reach_the_aof() {
    assert_writes_from_many_clients_reach_the_aof(&mut Server::start(THREADS));
    assert_writes_from_many_clients_reach_the_aof(&mut Cluster::of(1, 0, THREADS).nodes[0]);
}

#[test]
fn threads_start_at_run_time_only_on_valkey_9_and_are_safe_there() {
    let mut cluster = Cluster::of(1, 0, AOF);
    for server in [&mut Server::start(AOF), &mut cluster.nodes[0]] {
        let mut client = server.client();
        // Other servers refuse the change by themselves.
        let (reply, threads) = if client.valkey_version() >= Some((9, 0)) { ("OK", 4) } else { ("!ERR", 1) };
        client.check(&format!("CONFIG SET io-threads 4 => {reply}"));
        client.check(&format!("CONFIG GET io-threads => {{io-threads: {threads}}}"));
        assert_writes_from_many_clients_reach_the_aof(server);
    }
}

#[test]
fn the_server_is_told_every_key_that_a_key_spec_can_find() {
    Cluster::of(1, 0, THREADS).nodes[0].client().check(
        "COMMAND GETKEYS SIGN.COHORT 2 a b ALL => [a, b]
         COMMAND GETKEYS SIGN.MEMBERS 0 2 a b ALL => [a, b]
         COMMAND GETKEYS SIGN.ID n ids REVERSE => [n, ids]
         COMMAND GETKEYS SIGN.ID n ids REVERSE reverse names => [n, ids, names]
         COMMAND GETKEYS SIGN.CHECKIN s 1 RANK board WALL BYCOUNT => [s]",
    );
}

#[test]
fn keys_of_one_slot_need_not_share_a_tag() {
    Cluster::of(1, 0, THREADS).nodes[0].client().check(
        "CLUSTER KEYSLOT s => 3828\nCLUSTER KEYSLOT board3007 => 3828\nSIGN.CHECKIN s 1 RANK board3007 ann => ~added: 1",
    );
}

#[test]
fn every_key_is_still_checked() {
    let cluster = Cluster::start(THREADS);
    let (owner, other) = cluster.owner_and_other("{b}");
    let calls = [
        "SIGN.CHECKIN s{b} 1 RANK KEY WALL",
        "SIGN.ID s{b} ids{b} ann REVERSE KEY",
        "SIGN.MEMBERS 0 2 s{b} KEY ANY MISSINGOK",
    ];
    for call in calls {
        let with = |key| call.replace("KEY", key);
        other.client().check(&format!("{} => !MOVED", with("x{b}")));
        owner.client().check(&format!("{} => !CROSSSLOT", with("x{c}")));
        let is_write = !call.contains("MEMBERS");
        owner.user("app", "+@all ~s{b} ~ids{b} ~x{b} %R~read{b}").check(&format!(
            "ACL LOG RESET\n{} => !NOPERM\nACL LOG => ~object: secret{{b}}, username: app\n{} => {}\nDBSIZE => 0\n{}\nFLUSHALL",
            with("secret{b}"),
            with("read{b}"),
            if is_write { "!NOPERM" } else { "~" },
            with("x{b}")
        ));
    }
    owner.client().check("SET s{b} 0\nSET x{b} 0");
    cluster.migrate_slot_of("{b}").move_key("x{b}");
    for call in calls {
        let reply = owner.client().run(&call.replace("KEY", "x{b}"));
        assert!(reply.starts_with("(error) TRYAGAIN") || reply.starts_with("(error) ASK"), "{call}: {reply}");
    }
}
