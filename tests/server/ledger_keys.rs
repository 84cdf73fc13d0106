//! The ledger as a key: a command that writes it declares it, and one that reads it does not.

use crate::support::random_calls::{Call, shown};
use crate::support::{Cluster, ReplicationStream, Server, render};

const THREADS: &str = "io-threads 2\nio-threads-do-reads yes";

/// The calls that write a ledger, each without its `LEDGER` clause.
const WRITES: [&str; 3] = [
    "SIGN.FREEZE s{b}:2026 1 2026-05-03",
    "SIGN.CHECKIN s{b}:2026 2026-05-04",
    "SIGN.MAKEUP s{b}:2026 2026-05-02 WITHIN 7 ON 2026-05-04",
];
const READS: [&str; 8] = [
    "SIGN.STREAK s{b}:2026 2026-05-04",
    "SIGN.STATS s{b}:2026 2026-05-04",
    "SIGN.MAXRUN s{b}:2026",
    "SIGN.HAS30 s{b}:2026",
    "SIGN.HASRUN s{b}:2026 2",
    "SIGN.RUNS s{b}:2026",
    "SIGN.CALENDAR s{b}:2026",
    "SIGN.CLAIM s{b}:2026 s{b}:claims 1 2026-05-04",
];

fn each(calls: &[&str], ledger: &str, reply: &str) -> String {
    calls.iter().map(|call| format!("{call} LEDGER {ledger} => {reply}\n")).collect()
}

#[test]
fn a_write_needs_the_right_to_write_the_ledger_and_a_read_only_to_read_it() {
    for config in ["", THREADS] {
        let server = Server::start(config);
        let mut app = server.user("app", "+@all ~s{b}:* ~own %R~seen %W~blind");
        for (ledger, on_write, on_read) in
            [("secret", "!NOPERM", "!NOPERM"), ("blind", "!NOPERM", "!NOPERM"), ("seen", "!NOPERM", "~")]
        {
            app.check(&(each(&WRITES, ledger, on_write) + &each(&READS, ledger, on_read) + "DBSIZE => 0"));
        }
        app.check(&(each(&WRITES, "own", "~") + &each(&READS, "own", "~")));
        // One selector must allow both the command and the key.
        server
            .user("mixed", "'(+@all ~s{b}:* %R~*)' '(+hincrby ~*)'")
            .check(&each(&WRITES, "own", "!NOPERM"));
        // A shop gives freezes without the right to sign. A token that reads `ledger` must not be taken for the keyword.
        server.user("shop", "+sign.freeze %R~* ~own ~LEDGER").check(&format!(
            "{0} LEDGER own => ~added: 1\n{0} TOKEN ledger LEDGER own => ~added: 1
             {0} TOKEN ledger LEDGER other => !NOPERM",
            WRITES[0]
        ));
    }
}

#[test]
fn the_server_is_told_of_the_ledger_only_where_it_is_written() {
    let server = Server::start("");
    let mut client = server.client();
    for (call, first) in WRITES.iter().zip(["RO, access", "RW, access, update", "RW, access, update"]) {
        let keys = format!("[[s{{b}}:2026, [{first}]], [l, [RW, access, update]]]");
        client.check(&format!("COMMAND GETKEYSANDFLAGS {call} LEDGER l => {keys}"));
    }
    for call in READS {
        let (keys, name) = (client.run(&format!("COMMAND GETKEYS {call}")), call.split(' ').next().unwrap());
        client.check(&format!("COMMAND GETKEYS {call} LEDGER l => {keys}"));
        assert!(client.run(&format!("COMMAND DOCS {name}")).contains("name: ledger, type: string"));
    }
}

#[test]
fn in_a_cluster_a_ledger_in_another_slot_or_on_its_way_is_an_error() {
    for config in ["", THREADS] {
        let (cluster, calls) = (Cluster::start(config), [&WRITES[..], &READS].concat());
        let mut owner = cluster.client_for("{b}");
        owner.check(&(each(&calls, "l{c}", "!CROSSSLOT") + "DBSIZE => 0\n" + &each(&calls, "l{b}", "~")));
        // Even a range inside the key may need the period before it, whose key has another hash tag here.
        cluster
            .client_for("{s:2026}")
            .check("SIGN.MAXRUN {s:2026} LAYOUT {s:%Y} LEDGER l{s:2026} => !CROSSSLOT");
        let card = owner.run("SIGN.CALENDAR s{b}:2026 LEDGER l{b}");

        // Either key may migrate first. A client follows `ASK`.
        for moved in ["l{b}", "s{b}:2026"] {
            let migration = cluster.migrate_slot_of("{b}");
            migration.move_key(moved);
            for call in calls.iter().map(|call| format!("{call} LEDGER l{{b}}")) {
                let mut reply = migration.source.client().run(&call);
                if reply.starts_with("(error) ASK") {
                    reply = migration.target.client().run_all(["ASKING".into(), call.clone()]).remove(1);
                }
                assert!(reply.starts_with("(error) TRYAGAIN"), "{call}, with {moved} moved: {reply}");
            }
            migration.finish();
        }
        cluster.client_for("{b}").check(&format!("SIGN.CALENDAR s{{b}}:2026 LEDGER l{{b}} => {card}"));
    }
}

#[test]
fn replicas_get_native_commands_in_one_transaction() {
    let (server, replica) = Server::with_replica("notify-keyspace-events KA");
    let (mut client, mut listener) = (server.client(), server.client_speaking(2));
    client
        .check("SIGN.ADD s:2026 2026-05-04\nHSET l cards 2 7 1:2026-01-07\nEXPIRE s:2026 500\nEXPIRE l 1000");
    listener.run("SUBSCRIBE __keyspace@0__:l");
    let mut stream = ReplicationStream::of(&server);
    stream.take();
    for (call, replicated) in [
        ("FREEZE s:2026 2 2026-05-04 TOKEN a", "HSET l gift freezes"),
        ("CHECKIN s:2026 2026-05-06", "MULTI; SETBIT s:2026 125; HSET l days freezes; EXEC"),
        (
            "MAKEUP s:2026 2026-05-07 WITHIN 1 ON 2026-05-08 CARD",
            "MULTI; SETBIT s:2026 126; HSET l days makeups cards freezes; EXEC",
        ),
        ("CLAIM s:2026 l 3 2026-05-07 EVERY", "HSET l 3:every"),
    ] {
        client.check(&format!("SIGN.{call} LEDGER l"));
        let without_values = |command: &Call| {
            shown(&command.iter().take(2).chain(command.iter().skip(2).step_by(2)).cloned().collect())
        };
        assert_eq!(stream.take().iter().map(without_values).collect::<Vec<_>>().join("; "), replicated);
        assert_eq!(render(&listener.receive()), "[message, __keyspace@0__:l, hset]");
    }
    assert!(client.int("TTL l") > 0);
    replica.assert_mirrors(&server);
}

#[test]
fn a_ledger_that_could_not_be_replicated_leaves_the_day_unsigned() {
    Server::start("rename-command HSET \"\"")
        .client()
        .check(&format!("{} LEDGER l => !ERR rename-command\nDBSIZE => 0", WRITES[2]));
}

#[test]
fn a_ledger_that_has_expired_is_empty() {
    assert_ledger_is_empty_after("PEXPIRE s{b}:claims 1");
}

#[test]
#[ignore = "needs TTLs on fields, from Redis 7.4 or Valkey 9; `make test-all` runs it"]
fn a_ledger_whose_only_field_has_expired_is_empty() {
    assert_ledger_is_empty_after("HPEXPIRE s{b}:claims 1 FIELDS 1 freezes");
}

/// Checks that no call sees a damaged ledger once the TTL that the command `expire` sets has run out.
fn assert_ledger_is_empty_after(expire: &str) {
    let server = Server::start("");
    let mut client = server.client();
    client.check("DEBUG SET-ACTIVE-EXPIRE 0");
    for call in WRITES.iter().chain(&READS) {
        client.check(&format!(
            "FLUSHALL\nSIGN.ADD s{{b}}:2026 2026-05-04\nHSET s{{b}}:claims freezes damaged\n{expire}\nDEBUG SLEEP 0.005
             {call} LEDGER s{{b}}:claims"
        ));
    }
}
