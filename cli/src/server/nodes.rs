//! The connections to the nodes, and which node serves each hash slot. A standalone server counts as one node that has
//! every slot.
//!
//! The cluster client of the `redis` crate is not used, because one error reply in a pipeline makes it drop the replies
//! to the other calls.

use anyhow::{Context, Result, anyhow};
use redis::{Connection, FromRedisValue, RedisError, Value};
use sign_core::keys::hash_tag;

use super::address::{Address, Hello};
use super::replies::Replies;

const SLOTS: usize = 16_384;

/// How long to wait for a reply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    /// Give up after `--timeout`.
    UntilTimeout,
    /// Keep waiting while the server answers on a new connection, which is tried after each `--timeout`.
    WhileServerAnswers,
}

/// A node, as its index in [`Nodes`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Node(usize);

impl Node {
    /// The node that `--url` names.
    pub const FIRST: Self = Self(0);
}

/// Every node that `--url`, `CLUSTER SLOTS` or a redirection has named.
pub struct Nodes {
    known: Vec<Link>,
    /// The owner of each hash slot. It is empty for a standalone server.
    owner_of_slot: Vec<Node>,
}

/// The address of one node and the connection to it, which is made when the node is first needed.
struct Link {
    address: Address,
    /// `None` before the first call, and while another thread reads replies from the connection.
    idle: Option<Connection>,
    hello: Hello,
}

impl Nodes {
    /// Connects to the `first` node, which counts as a standalone server until [`Nodes::learn_slots`] is called.
    pub fn connect(first: Address) -> Result<Self> {
        let (connection, hello) = first.connect()?;
        Ok(Self {
            known: vec![Link { address: first, idle: Some(connection), hello }],
            owner_of_slot: Vec::new(),
        })
    }

    /// What `node` said about itself when the tool connected to it.
    pub fn hello(&self, node: Node) -> &Hello {
        &self.known[node.0].hello
    }

    /// Whether the nodes form a cluster, which is known once [`Nodes::learn_slots`] has been called.
    pub fn are_a_cluster(&self) -> bool {
        !self.owner_of_slot.is_empty()
    }

    /// Records the owner of each hash slot from the reply to `CLUSTER SLOTS`.
    pub fn learn_slots(&mut self, ranges: &[Value]) -> Result<()> {
        self.owner_of_slot.resize(SLOTS, Node::FIRST);
        for range in ranges {
            let [first, last, primary] = items_of(range)?;
            let [host, port] = items_of(primary)?;
            let host = Option::<String>::from_redis_value_ref(host)?.unwrap_or_default();
            let node = self.node_at(&host, u16::from_redis_value_ref(port)?);
            let slots = usize::from_redis_value_ref(first)?..=usize::from_redis_value_ref(last)?;
            self.owner_of_slot.get_mut(slots).context(UNKNOWN_FORM)?.fill(node);
        }
        Ok(())
    }

    /// The nodes that own hash slots, or the standalone server.
    pub fn primaries(&self) -> Vec<Node> {
        let nodes = (0..self.known.len()).map(Node);
        nodes.filter(|node| !self.are_a_cluster() || self.owner_of_slot.contains(node)).collect()
    }

    /// The node that was last known to serve `key`.
    pub fn owner_of(&self, key: &[u8]) -> Node {
        if self.are_a_cluster() { self.owner_of_slot[slot_of(key)] } else { Node::FIRST }
    }

    /// The node that a `MOVED` or `ASK` redirection points to. Its `message` has the form `slot host:port`.
    pub fn target_of(&mut self, message: &str) -> Result<Node> {
        let address = message.split_once(' ').and_then(|(_, address)| address.rsplit_once(':'));
        let (host, port) = address.context(UNKNOWN_FORM)?;
        Ok(self.node_at(host, port.parse()?))
    }

    /// Records that the hash slot of `key` has moved to `owner`.
    pub fn move_slot_of(&mut self, key: &[u8], owner: Node) {
        if let Some(slot) = self.owner_of_slot.get_mut(slot_of(key)) {
            *slot = owner;
        }
    }

    fn node_at(&mut self, host: &str, port: u16) -> Node {
        let address = self.known[0].address.of_other_node(host, port);
        Node(self.known.iter().position(|link| link.address.endpoint() == address.endpoint()).unwrap_or_else(
            || {
                self.known.push(Link { address, idle: None, hello: Hello::default() });
                self.known.len() - 1
            },
        ))
    }

    /// Sends calls that are already encoded as RESP, without waiting for their replies.
    pub fn send(&mut self, node: Node, packed: &[u8]) -> Result<()> {
        let Link { address, idle, hello } = &mut self.known[node.0];
        let connection = match idle {
            Some(connection) => connection,
            None => {
                let connection;
                (connection, *hello) = address.connect()?;
                idle.insert(connection)
            }
        };
        connection.send_packed_command(packed).map_err(|error| lost_connection(address, &error))
    }

    /// Waits for the replies to the `count` calls that were sent to `node`. An error reply is returned as a value.
    pub fn receive(&mut self, node: Node, count: usize, wait: Wait) -> Result<Vec<Value>> {
        let Link { address, idle, .. } = &mut self.known[node.0];
        let replies = Replies::read(idle.take().expect("calls were sent on it"), count);
        let (connection, values) = loop {
            match replies.wait(address.timeout) {
                Some(outcome) => break outcome,
                None if wait == Wait::WhileServerAnswers && !address.is_unresponsive() => {}
                None => return Err(address.timeout_error()),
            }
        };
        *idle = Some(connection);
        values.map_err(|error| lost_connection(address, &error))
    }
}

fn lost_connection(address: &Address, error: &RedisError) -> anyhow::Error {
    if error.is_timeout() {
        return address.timeout_error();
    }
    anyhow!("lost the connection to {}: {error}; the same command can be run again", address.endpoint())
}

const UNKNOWN_FORM: &str = "the cluster describes its slots in an unknown form";

fn items_of<const N: usize>(list: &Value) -> Result<&[Value; N]> {
    list.as_sequence().and_then(<[Value]>::first_chunk).context(UNKNOWN_FORM)
}

fn slot_of(key: &[u8]) -> usize {
    usize::from(crc16::State::<crc16::XMODEM>::calculate(hash_tag::hashed_part(key))) % SLOTS
}
