//! What may happen to `SIGN.COHORTSTORE` while it yields. It stores all or nothing, and never overwrites a check-in.

use std::time::Instant;

use crate::cohorts::members;
use crate::support::{
    Client, Cluster, Server, is_under_valgrind, pack, render, start_atomic_migration, wait_until,
};

const SLOW: &str = "sign.scan-budget-us 10\nsign.scan-yield always\nsign.vector portable";
const INPUT: &str = "SETBIT a{b} 7 1\nSETBIT a{b} 99999999 1";
const OLD_DESTINATIONS: [&str; 2] = ["SETBIT d{b} 3 1", "HSET d{b} sign:wall packed:1:0\nSIGN.ADD d{b} 3"];

/// A store that counts the days of 100 million users on 1,024 walls. That takes a good part of a second, so a
/// disturbance comes well before its end.
fn slow_store(destination: &str, kind: &str) -> String {
    let walls = if is_under_valgrind() { 64 } else { 1024 };
    format!(
        "SIGN.COHORTSTORE {destination} {walls} {} BETWEEN 1 {walls} WATERMARK 99999999 {kind}",
        "a{b} ".repeat(walls)
    )
}

/// A primary, and a replica without the module.
struct Pair {
    primary: Server,
    replica: Server,
}

impl Pair {
    fn start() -> Self {
        let (primary, replica) = Server::with_replica(SLOW);
        Self { primary, replica }
    }

    /// Runs the transcript `meanwhile` during a store, checks that the store's reply starts with `expected`, and then runs
    /// the transcript `afterwards`. If the reply is an error, the store must have changed nothing.
    #[track_caller]
    fn assert_outcome(&self, setup: &str, meanwhile: &str, expected: &str, afterwards: &str) {
        for kind in ["", "PACKED"] {
            let mut other = self.primary.client();
            other.check(&format!("FLUSHALL\n{INPUT}\n{setup}"));
            let mut storer = start(&self.primary, self.primary.user("app", "+@all ~*"), kind);
            other.check(meanwhile);
            let written = other.stat("rdb_changes_since_last_save");
            let reply = render(&storer.receive());
            assert!(reply.starts_with(expected), "after {setup} and {meanwhile}: {reply}");
            assert_eq!(
                other.stat("rdb_changes_since_last_save") > written,
                reply == "2",
                "after {meanwhile}"
            );
            other.check(afterwards);
            self.replica.assert_mirrors(&self.primary);
        }
    }
}

fn start(server: &Server, mut storer: Client, kind: &str) -> Client {
    let mut other = server.client();
    storer.send(&pack(&slow_store("d{b}", kind)));
    wait_until("the store runs", || other.stat("sign_scans_running") == 1);
    storer
}

#[test]
fn any_write_to_the_destination_gives_tryagain() {
    let (pair, refused) = (Pair::start(), "(error) TRYAGAIN 'd{b}' was created, changed or deleted");
    let kept = "SIGN.MEMBERS 0 1 d{b} ANY => [0, [3, 4]]";
    for old in OLD_DESTINATIONS {
        pair.assert_outcome(old, "SIGN.ADD d{b} 4", refused, kept);
        pair.assert_outcome(old, "SIGN.CHECKIN s 1 WALL d{b} 4 WATERMARK 9", refused, kept);
        for change in [
            "SIGN.DEL d{b} 3",
            "DEL d{b}",
            "SET d{b} x",
            "RENAME d{b} e{b}",
            "MOVE d{b} 1\nCLIENT INFO => ~db=0",
            "SADD s x\nSUNIONSTORE d{b} s",
            "MULTI\nCOPY d{b} e{b}\nRENAME e{b} d{b}\nEXEC",
            "SIGN.COHORTSTORE d{b} 1 d{b} ANY PACKED",
        ] {
            pair.assert_outcome(old, change, refused, "");
        }
    }
    for change in ["SETBIT d{b} 4 1", "BITFIELD d{b} SET u1 4 1", "SETRANGE d{b} 0 x", "APPEND d{b} x"] {
        pair.assert_outcome(OLD_DESTINATIONS[0], change, refused, "");
    }
    for change in ["HSET d{b} 0 aa", "HDEL d{b} 0"] {
        pair.assert_outcome(OLD_DESTINATIONS[1], change, refused, "");
    }
}

#[test]
fn a_destination_that_appears_or_expires_gives_tryagain() {
    let pair = Pair::start();
    for change in ["SIGN.ADD d{b} 4", "LPUSH d{b} x", "MULTI\nSETBIT d{b} 4 1\nDEL d{b}\nEXEC"] {
        pair.assert_outcome("", change, "(error) TRYAGAIN 'd{b}'", "");
    }
    // With active expiry off, only the store's own look-up finds that the key has expired.
    pair.primary.client().check(&format!("FLUSHALL\n{INPUT}\nSET d{{b}} x\nDEBUG SET-ACTIVE-EXPIRE 0"));
    let mut storer = start(&pair.primary, pair.primary.client(), "");
    pair.primary.client().check("PEXPIRE d{b} 1");
    assert!(render(&storer.receive()).starts_with("(error) TRYAGAIN 'd{b}'"));
    pair.replica.assert_mirrors(&pair.primary);
}

#[test]
fn losing_an_input_or_the_database_gives_tryagain() {
    let pair = Pair::start();
    let refilled = format!("MULTI\nFLUSHALL\n{INPUT}\nEXEC");
    for change in ["DEL a{b}", "FLUSHALL", "FLUSHDB ASYNC", "SWAPDB 0 1", "SWAPDB 0 1\nSWAPDB 0 1", &refilled]
    {
        pair.assert_outcome("", change, "(error) TRYAGAIN", "EXISTS d{b} => 0");
    }
}

#[test]
fn other_changes_leave_it_whole() {
    let pair = Pair::start();
    let stored = "SIGN.COUNT d{b} => 2\nSIGN.GET d{b} 99999999 => 1\nPEXPIRETIME d{b} => 4000000000000";
    let harmless =
        "PEXPIREAT d{b} 4000000000000\nSIGN.ADD d{b} 3 => 0\nSETBIT a{b} 100000000 1\nHSET other a b
                    CLIENT PAUSE 10000 WRITE\nCLIENT UNPAUSE\nMODULE UNLOAD sign => !ERR
                    SELECT 1\nSET d{b} x\nFLUSHDB\nSELECT 0";
    OLD_DESTINATIONS.iter().for_each(|old| pair.assert_outcome(old, harmless, "2", stored));
    // On Valkey 9, a subscription to some keyspace notifications makes COPY and MOVE leave their client in the other
    // database. The notifications that a store subscribes to must not be among them.
    let mut client = pair.primary.client();
    client.check("SET x 1\nCOPY x x DB 3\nMOVE x 4\nCLIENT INFO => ~db=0");
    client.unload();
}

#[test]
fn it_writes_only_if_the_server_still_would() {
    let pair = Pair::start();
    for (change, code, undo) in [
        ("CLIENT PAUSE 100000 WRITE", "TRYAGAIN writes were paused", "CLIENT UNPAUSE"),
        ("ACL SETUSER app resetkeys ~a{b} %R~d{b}", "NOPERM", ""),
        ("ACL SETUSER app -sign.cohortstore", "NOPERM", ""),
        ("ACL SETUSER app -@write", "NOPERM", ""),
        ("CONFIG SET min-replicas-to-write 2", "NOREPLICAS", "CONFIG SET min-replicas-to-write 0"),
        ("CONFIG SET maxmemory 1", "OOM", "CONFIG SET maxmemory 0"),
        ("CONFIG SET maxmemory 1 maxmemory-policy volatile-lru", "OOM", "CONFIG SET maxmemory 0"),
    ] {
        let afterwards = format!("{undo}\nSIGN.MEMBERS 0 1 d{{b}} ANY => [0, [3]]");
        pair.assert_outcome(OLD_DESTINATIONS[0], change, &format!("(error) {code}"), &afterwards);
    }
}

#[test]
fn a_caller_that_leaves_stores_nothing() {
    let server = Server::start(SLOW);
    let mut client = server.client();
    client.check(INPUT);
    for way_out in ["", "CLIENT KILL USER app", "ACL DELUSER app"] {
        let storer = start(&server, server.user("app", "+@all ~*"), "");
        client.check(way_out);
        let _still_open = (!way_out.is_empty()).then_some(storer);
        wait_until("the store is dropped", || client.stat("sign_scans_running") == 0);
        client.check("EXISTS d{b} => 0");
    }
    client.check(&format!("{} => 2", slow_store("d{b}", "")));
    client.unload();
}

#[test]
fn a_failover_or_a_demotion_stores_nothing() {
    for is_planned in [true, false] {
        let Pair { primary, replica } = &Pair::start();
        let mut client = primary.client();
        client.check(&format!("{INPUT}\nWAIT 1 0 => 1"));
        let mut storer = start(primary, primary.client(), "");
        if is_planned {
            client.check("FAILOVER");
        } else {
            replica.client().check("REPLICAOF NO ONE");
            client.check(&format!("REPLICAOF 127.0.0.1 {}", replica.port));
        }
        let reply = render(&storer.receive());
        assert!(["UNBLOCKED", "TRYAGAIN", "REDIRECT"].iter().any(|code| reply.contains(code)), "{reply}");
        wait_until("the roles are swapped", || client.info("master_link_status") == "up");
        wait_until("the store is dropped", || client.stat("sign_scans_running") == 0);
        primary.assert_mirrors(replica);
        client.check("EXISTS d{b} => 0");
    }
}

#[test]
fn a_slot_that_migrates_key_by_key_loses_no_key() {
    let cluster = Cluster::of(2, 0, SLOW);
    let (source, _) = cluster.owner_and_other("{b}");
    let mut client = source.client();
    client.check(INPUT);

    // The store must not create its destination here, since clients are already sent to the target for a missing key.
    let mut storer = start(source, source.client(), "");
    let migration = cluster.migrate_slot_of("{b}");
    assert!(render(&storer.receive()).starts_with("(error) TRYAGAIN this node stopped serving"));
    let slot = client.int("CLUSTER KEYSLOT {b}");
    client.check(&format!(
        "CLUSTER COUNTKEYSINSLOT {slot} => 1\nCLUSTER SETSLOT {slot} STABLE\nSETBIT d{{b}} 3 1"
    ));

    cluster.migrate_slot_of("{b}");
    assert_eq!(render(&start(source, source.client(), "PACKED").receive()), "2");
    let mut storer = start(source, source.client(), "");
    migration.move_key("d{b}");
    assert!(render(&storer.receive()).starts_with("(error) TRYAGAIN 'd{b}'"));
    migration.finish();
    cluster.client_for("{b}").check("TYPE d{b} => hash\nSIGN.COUNT d{b} => 2");
}

#[test]
#[ignore = "needs atomic slot migration, from Redis 8.4 or Valkey 9; `make test-all` runs it"]
fn a_slot_that_migrates_atomically_has_every_store_that_was_acknowledged() {
    let cluster = Cluster::of(2, 0, SLOW);
    let (source, target) = cluster.owner_and_other("{b}");
    let mut client = source.client();
    client.check(INPUT);
    let mut storers: Vec<_> = (0..100).map(|_| source.client()).collect();
    for (index, storer) in storers.iter_mut().enumerate() {
        storer.send(&pack(&slow_store(&format!("d{index}{{b}}"), ["", "PACKED"][index % 2])));
    }
    wait_until("a store has ended", || client.int("DBSIZE") > 1);
    let slot = client.int("CLUSTER KEYSLOT {b}");
    start_atomic_migration(slot, source, target);
    let replies: Vec<_> = storers.iter_mut().map(|storer| render(&storer.receive())).collect();
    assert!(replies.iter().any(|reply| reply.starts_with("(error) TRYAGAIN")), "{replies:?}");
    let mut importer = target.client();
    wait_until("the target serves the slot", || importer.run("EXISTS a{b}") == "1");
    for (index, reply) in replies.iter().enumerate() {
        importer.check(&format!("SIGN.COUNT d{index}{{b}} => {}", if reply == "2" { 2 } else { 0 }));
    }
    wait_until("the source has no key left", || client.int("DBSIZE") == 0);
}

/// The other tests here disturb the start of a scan, and `store_commit.rs` its end. This one disturbs it at random moments.
#[test]
fn packing_a_wall_again_and_again_under_pauses_loses_no_check_in() {
    const USERS: u64 = 400;
    for config in ["", "io-threads 2\nio-threads-do-reads yes"] {
        let (primary, replica) = Server::with_replica(&format!("sign.scan-yield always\n{config}"));
        let mut client = primary.client();
        client.check("SETBIT w 9000000 1");
        let mut store =
            |kind: &str| client.run(&format!("SIGN.COHORTSTORE w 1 w ANY WATERMARK 9000000 {kind}"));
        let start = Instant::now();
        ["PACKED", ""].repeat(10).into_iter().for_each(|kind| assert_eq!(store(kind), "1"));
        let time_of_a_store = start.elapsed() / 20;

        let replies = std::thread::scope(|scope| {
            let adder = scope.spawn(|| {
                let (mut client, mut rng) = (primary.client(), fastrand::Rng::with_seed(21));
                for user in 0..USERS {
                    client.check(&format!("SIGN.ADD w {user} => 1"));
                    std::thread::sleep(time_of_a_store.mul_f64(4.0 * rng.f64()));
                    if rng.u8(..4) == 0 {
                        client.check("CLIENT PAUSE 10000 WRITE\nPING\nCLIENT UNPAUSE");
                    }
                }
            });
            let kinds = ["PACKED", ""].into_iter().cycle().take_while(|_| !adder.is_finished());
            kinds.map(store).collect::<Vec<_>>()
        });
        let refused = replies.iter().filter(|reply| reply.starts_with("(error) TRYAGAIN")).count();
        let stored = replies.iter().filter(|reply| !reply.starts_with("(error)")).count();
        assert!(refused >= 10 && stored >= 10 && refused + stored == replies.len(), "{replies:?}");
        assert!(members(&mut primary.client(), "1 w ANY").into_iter().eq((0..USERS).chain([9_000_000])));
        replica.assert_mirrors(&primary);
    }
}

const WALL_BYTES: i64 = 10 << 20;

/// Sends thirty stores of a dense wall at once. Gives their replies, and the most memory that they added.
fn thirty_stores(
    client: &mut Client,
    server: &Server,
    destination: fn(usize) -> String,
) -> (Vec<String>, i64) {
    let mut storers: Vec<_> = (0..30).map(|_| server.client()).collect();
    let before = client.stat("used_memory");
    // The stores all start together, when the pause ends.
    client.check("CLIENT PAUSE 100000 WRITE");
    for (index, storer) in storers.iter_mut().enumerate() {
        storer.send(&pack(&format!("SIGN.COHORTSTORE {} 1 a ANY", destination(index))));
    }
    wait_until("the stores wait", || client.stat("blocked_clients") == 30);
    client.check("CLIENT UNPAUSE");
    // The server updates `used_memory_peak` at each command, so keep sending commands.
    while client.stat("blocked_clients") > 0 {}
    let replies = storers.iter_mut().map(|storer| render(&storer.receive())).collect();
    (replies, client.stat("used_memory_peak") - before)
}

#[test]
fn many_stores_at_once_hold_one_result_and_stop_at_maxmemory() {
    let server = Server::start("sign.scan-yield always");
    let mut client = server.client();
    client.eval(&format!("redis.call('SET', 'a', string.rep('U', {WALL_BYTES}))"));
    let refused = |replies: &[String], code| replies.iter().filter(|reply| reply.contains(code)).count();

    let (replies, peak) = thirty_stores(&mut client, &server, |_| "d".into());
    assert!(refused(&replies, "TRYAGAIN") == 29 && peak < 4 * WALL_BYTES, "{peak} bytes for {replies:?}");

    let limit = client.stat("used_memory") + 8 * WALL_BYTES;
    client.check(&format!("CONFIG SET maxmemory {limit}"));
    let (replies, peak) = thirty_stores(&mut client, &server, |index| format!("d{index}"));
    assert!(
        (20..=25).contains(&refused(&replies, "OOM")) && peak < 11 * WALL_BYTES,
        "{peak} bytes for {replies:?}"
    );
    assert_eq!(client.int("DBSIZE") as usize, 32 - refused(&replies, "OOM"));
}
