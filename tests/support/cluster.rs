//! A real Redis Cluster on loopback.

use super::{Client, Server, wait_until};

pub const CLUSTER: &str = "cluster-enabled yes\ncluster-node-timeout 5000";
const SLOTS: usize = 16384;

pub struct Cluster {
    /// The primaries, then any replicas in the same order.
    pub nodes: Vec<Server>,
}

pub fn node_id(node: &Server) -> String {
    node.client().run("CLUSTER MYID")
}

impl Cluster {
    /// Starts three primaries with the module, each with `config`.
    pub fn start(config: &str) -> Self {
        Self::of(3, 0, config)
    }

    pub fn of(primaries: usize, replicas: usize, config: &str) -> Self {
        let nodes: Vec<_> =
            (0..primaries + replicas).map(|_| Server::start(&format!("{CLUSTER}\n{config}"))).collect();
        for (index, node) in nodes.iter().enumerate() {
            let mut client = node.client();
            client.check(&format!("CLUSTER SET-CONFIG-EPOCH {}", index + 1));
            if index < primaries {
                let (first, end) = (index * SLOTS / primaries, (index + 1) * SLOTS / primaries);
                client.check(&format!("CLUSTER ADDSLOTSRANGE {first} {}", end - 1));
            }
        }
        for (index, node) in nodes.iter().enumerate() {
            for other in &nodes[..index] {
                node.client().check(&format!("CLUSTER MEET 127.0.0.1 {} {}", other.port, other.bus_port));
            }
        }
        for (replica, primary) in nodes[primaries..].iter().zip(&nodes) {
            let (mut client, replicate) =
                (replica.client(), format!("CLUSTER REPLICATE {}", node_id(primary)));
            wait_until("the replica knows its primary", || client.run(&replicate) == "OK");
            wait_until("the replica is online", || client.info("master_link_status") == "up");
        }
        for node in &nodes {
            let mut client = node.client();
            wait_until("the cluster forms", || {
                client.run("CLUSTER INFO").contains("cluster_state:ok")
                    && client.run("CLUSTER NODES").matches("slave").count() == replicas
            });
        }
        Self { nodes }
    }

    /// The node that serves `key`, and another one.
    pub fn owner_and_other(&self, key: &str) -> (&Server, &Server) {
        let serves = |node: &Server| !node.client().run(&format!("EXISTS {key}")).starts_with("(error)");
        let owner = self.nodes.iter().position(serves).expect("no node serves the key");
        (&self.nodes[owner], &self.nodes[usize::from(owner == 0)])
    }

    pub fn client_for(&self, key: &str) -> Client {
        self.owner_and_other(key).0.client()
    }

    /// Starts to move the hash slot of `key` to another node, key by key.
    pub fn migrate_slot_of(&self, key: &str) -> Migration<'_> {
        let (source, target) = self.owner_and_other(key);
        let slot = source.client().int(&format!("CLUSTER KEYSLOT {key}"));
        target.client().check(&format!("CLUSTER SETSLOT {slot} IMPORTING {}", node_id(source)));
        source.client().check(&format!("CLUSTER SETSLOT {slot} MIGRATING {}", node_id(target)));
        Migration { cluster: self, slot, source, target }
    }
}

/// Starts to move `slot` atomically, which Redis 7 can't.
pub fn start_atomic_migration(slot: i64, source: &Server, target: &Server) {
    let mut exporter = source.client();
    if exporter.is_valkey() {
        exporter.check(&format!("CLUSTER MIGRATESLOTS SLOTSRANGE {slot} {slot} NODE {}", node_id(target)));
    } else {
        target.client().check(&format!("CLUSTER MIGRATION IMPORT {slot} {slot}"));
    }
}

pub struct Migration<'a> {
    cluster: &'a Cluster,
    slot: i64,
    pub source: &'a Server,
    pub target: &'a Server,
}

impl Migration<'_> {
    pub fn move_key(&self, key: &str) {
        self.source.client().check(&format!("MIGRATE 127.0.0.1 {} {key} 0 60000", self.target.port));
    }

    pub fn finish(self) {
        let mut source = self.source.client();
        while let Some(key) = source.list(&format!("CLUSTER GETKEYSINSLOT {} 1", self.slot)).pop() {
            self.move_key(&key);
        }
        let assign = format!("CLUSTER SETSLOT {} NODE {}", self.slot, node_id(self.target));
        self.target.client().check(&assign);
        // Replicas refuse the command, and learn of the move by gossip.
        self.cluster.nodes.iter().for_each(|node| _ = node.client().run(&assign));
    }
}
