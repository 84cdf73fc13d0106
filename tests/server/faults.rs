//! The mixed workload on each kind of deployment, while things go wrong. `make soak` repeats the faults.

use std::time::{Duration, Instant};

use crate::support::{Client, Cluster, Server, effort, module_path, wait_until};
use crate::workload::{Load, WORKERS, tag};

const AOF: &str = "appendonly yes\nappendfsync always";

fn rounds() -> std::ops::Range<usize> {
    0..effort(1, 20)
}

/// Leaves `fault` in force until it has refused a command, and then runs `repair`.
fn refuse_for_a_while(server: &Server, fault: &str, repair: &str) {
    let mut client = server.client();
    // UNLOAD is refused while a scan runs.
    wait_until(fault, || client.run(fault) == "OK");
    let errors = client.stat("total_error_replies");
    wait_until("a command is refused", || client.stat("total_error_replies") > errors);
    client.check(repair);
}

fn fill_memory_and_reload(server: &Server, load: &Load) {
    refuse_for_a_while(server, "CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0");
    load.go_on();
    if server.client().is_valkey() {
        server.client().check("MODULE UNLOAD sign => !ERR");
    } else {
        refuse_for_a_while(server, "MODULE UNLOAD sign", &format!("MODULE LOAD {:?}", module_path()));
    }
    load.go_on();
}

fn rewrite_and_kill(server: &mut Server, load: &Load) {
    let mut client = server.client();
    for waits_for_the_rewrite in [true, false] {
        wait_until("a rewrite starts", || client.run("BGREWRITEAOF").contains("started"));
        if waits_for_the_rewrite {
            wait_until("the rewrite ends", || client.stat("aof_rewrite_in_progress") == 0);
        }
        server.restart();
        client = server.client();
        load.go_on();
    }
}

/// Whether the node's `INFO replication` contains `text`. It connects anew, as a change of role closes connections.
fn reports(node: &Server, text: &str) -> bool {
    let info = Client::try_connect(node.port, 2).and_then(|mut client| client.try_run("INFO replication"));
    info.is_some_and(|info| info.contains(text))
}

fn await_replica(replica: &Server) {
    wait_until("the replica is online", || reports(replica, "master_link_status:up"));
}

/// Makes `replica` a primary by a failover, and retries as needed. An attempt lapses after five seconds if the other
/// nodes don't yet know the roles, or have voted too recently.
fn promote(replica: &Server) {
    let mut next_attempt = Instant::now();
    wait_until("the replica is promoted", || {
        if Instant::now() >= next_attempt {
            replica.client().try_run("CLUSTER FAILOVER");
            next_attempt += Duration::from_secs(6);
        }
        reports(replica, "role:master")
    });
}

/// Waits for twice the node timeout. Until then, a Redis 7.0 node that is asked to fail over again counts the votes of
/// its last election, takes over with an old epoch, and steps down a moment later.
fn let_old_votes_lapse() {
    std::thread::sleep(Duration::from_secs(11));
}

#[test]
fn standalone_with_full_memory_and_reloads() {
    let server = Server::start("");
    assert!(
        Load::during(&[server.port], |load| rounds().for_each(|_| fill_memory_and_reload(&server, load))) > 0
    );
}

#[test]
fn with_an_aof_through_rewrites_and_kills() {
    let mut server = Server::start(AOF);
    assert!(
        Load::during(&[server.port], |load| rounds().for_each(|_| rewrite_and_kill(&mut server, load))) > 0
    );
}

#[test]
fn with_a_replica_through_failovers() {
    let (first, second) = (Server::start(""), Server::start(""));
    second.follow(&first);
    let nodes = [&first, &second];
    let setbacks = Load::during(&nodes.map(|node| node.port), |load| {
        for primary in nodes.repeat(rounds().len()) {
            primary.client().check("FAILOVER");
            await_replica(primary);
            load.go_on();
        }
    });
    assert!(setbacks > 0);
    second.assert_mirrors(&first);
}

#[test]
fn on_a_cluster_through_resharding_failovers_and_kills() {
    // A failover after a crash may lose writes, so automatic failovers are turned off.
    let mut cluster = Cluster::of(3, 3, &format!("{AOF}\ncluster-replica-no-failover yes"));
    let ports: Vec<_> = cluster.nodes.iter().map(|node| node.port).collect();
    Load::during(&ports, |load| {
        for round in rounds() {
            if round > 0 {
                let_old_votes_lapse();
            }
            fill_memory_and_reload(&cluster.nodes[0], load);
            rewrite_and_kill(&mut cluster.nodes[1], load);
            for (promoted, demoted) in [(5, 2), (2, 5)] {
                await_replica(&cluster.nodes[promoted]);
                promote(&cluster.nodes[promoted]);
                await_replica(&cluster.nodes[demoted]);
                load.go_on();
            }
        }
        for worker in rounds().flat_map(|_| 0..WORKERS) {
            let migration = cluster.migrate_slot_of(tag(worker));
            let mut source = migration.source.client();
            let errors = source.stat("total_error_replies");
            migration.move_key(&format!("{}next", tag(worker)));
            wait_until("a command is sent on", || source.stat("total_error_replies") > errors);
            migration.finish();
            load.go_on();
        }
    });
    (0..3).for_each(|shard| cluster.nodes[shard + 3].assert_mirrors(&cluster.nodes[shard]));
}
