//! A standalone server or a whole cluster, behind the same few calls.
//!
//! A reply is either a value or a [`Refusal`], which is about that call alone. Redirections and passing faults are
//! retried. A fault that every further call would meet too, such as a full server, ends the job.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use redis::{Arg, Cmd, FromRedisValue, Value, cmd};

use super::address::Address;
use super::nodes::{Node, Nodes, Patience};
use crate::io::escape::printable;
use crate::io::interrupt;
use crate::options::ServerOptions;

/// The calls of one round trip. The server answers them in a few milliseconds, and other clients get their turns between.
pub const BATCH: usize = 1000;

const RETRY_FOR: Duration = Duration::from_secs(60);
const SHORTEST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// The commands that block their client while the server goes on serving others, and so may take any time.
const COHORT_SCANS: [&[u8]; 4] = [b"SIGN.COHORT", b"SIGN.HISTOGRAM", b"SIGN.MEMBERS", b"SIGN.RETENTION"];

const PASSING_FAULTS: [&str; 6] = ["TRYAGAIN", "MOVED", "ASK", "CLUSTERDOWN", "LOADING", "BUSY"];
const LASTING_FAULTS: [&str; 5] = ["OOM", "READONLY", "MISCONF", "NOREPLICAS", "MASTERDOWN"];

/// The server's error reply to one call.
#[derive(Debug)]
pub struct Refusal {
    pub code: String,
    pub sentence: String,
}

impl Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.code, printable(self.sentence.as_bytes()))
    }
}

impl std::error::Error for Refusal {}

/// The outcome of one call.
pub type Reply<T> = Result<T, Refusal>;

/// The connection to the server, or those to the nodes of its cluster.
pub struct Server(Nodes);

impl Server {
    /// Connects, and finds out whether the server is part of a cluster.
    pub fn connect(options: &ServerOptions) -> Result<Self> {
        let mut server = Self(Nodes::connect(Address::of(options)?)?);
        let mode = server.0.hello(Node::FIRST).mode.clone();
        // A server before 6.0 doesn't tell its mode. If it is standalone, it refuses CLUSTER.
        if mode.as_deref() != Some("standalone") {
            match typed::<Vec<Value>>(server.retry(cmd("CLUSTER").arg("SLOTS"), Place::Node(Node::FIRST))?)? {
                Ok(ranges) => server.0.learn_slots(&ranges)?,
                Err(refusal) if mode.is_some() => {
                    return Err(refusal).context("can't ask for the cluster's slots");
                }
                Err(_) => {}
            }
        }
        Ok(server)
    }

    /// Whether the keys of one call must share a slot.
    pub fn is_cluster(&self) -> bool {
        self.0.are_a_cluster()
    }

    /// The nodes that own hash slots, or the standalone server.
    pub(super) fn primaries(&self) -> Vec<Node> {
        self.0.primaries()
    }

    /// Sends `calls`, each of which starts with its key, in batches. None may be one that blocks, as a cohort scan does.
    pub fn pipeline<T: FromRedisValue>(
        &mut self,
        calls: impl IntoIterator<Item = Cmd>,
    ) -> Result<Vec<Reply<T>>> {
        let (mut calls, mut replies) = (calls.into_iter().peekable(), Vec::new());
        while calls.peek().is_some() {
            replies.extend(self.run_batch(&calls.by_ref().take(BATCH).collect::<Vec<_>>(), || ())?);
        }
        Ok(replies)
    }

    /// The same for one batch, with work of our own to do `meanwhile`, as the server does its.
    pub fn run_batch<T: FromRedisValue>(
        &mut self,
        batch: &[Cmd],
        meanwhile: impl FnOnce(),
    ) -> Result<Vec<Reply<T>>> {
        interrupt::check()?;
        let owners: Vec<_> = batch.iter().map(|call| self.0.owner_of(key_of(call))).collect();
        let mut shares = BTreeMap::<Node, (Vec<u8>, usize)>::new();
        for (call, &owner) in batch.iter().zip(&owners) {
            let (packed, count) = shares.entry(owner).or_default();
            call.write_packed_command(packed);
            *count += 1;
        }
        shares.iter().try_for_each(|(&node, (packed, _))| self.0.send(node, packed))?;
        meanwhile();
        let mut replies = BTreeMap::new();
        for (node, (_, count)) in shares {
            replies.insert(node, self.0.receive(node, count, Patience::Usual)?.into_iter());
        }
        let settle = |(call, owner): (&Cmd, Node)| {
            let value = replies.get_mut(&owner).and_then(Iterator::next).expect("each call has a reply");
            match self.reply_of(owner, call, value)? {
                Err(refusal) if is_passing(&refusal) => typed(self.retry(call, Place::Key(key_of(call)))?),
                reply => typed(reply),
            }
        };
        batch.iter().zip(owners).map(settle).collect()
    }

    /// As [`Server::pipeline`], for calls whose refusal ends the job.
    pub fn query_all<T: FromRedisValue>(&mut self, calls: impl IntoIterator<Item = Cmd>) -> Result<Vec<T>> {
        Ok(self.pipeline(calls)?.into_iter().collect::<Reply<_>>()?)
    }

    /// Those of `items` whose key exists.
    pub fn existing<T>(&mut self, items: Vec<T>, key_of: impl Fn(&T) -> Vec<u8>) -> Result<Vec<T>> {
        let exist: Vec<bool> =
            self.query_all(items.iter().map(|item| cmd("EXISTS").arg(key_of(item)).take()))?;
        Ok(items.into_iter().zip(exist).filter_map(|(item, exists)| exists.then_some(item)).collect())
    }

    /// Runs one call that starts with its key, or that any node can answer.
    pub fn query<T: FromRedisValue>(&mut self, call: &Cmd) -> Result<T> {
        self.query_beside(call, key_of(call))
    }

    /// Runs one call where `key` is.
    pub fn query_beside<T: FromRedisValue>(&mut self, call: &Cmd, key: &[u8]) -> Result<T> {
        self.query_at(call, Place::Key(key))
    }

    /// Runs one call at `place`. An error reply ends the job.
    pub(super) fn query_at<T: FromRedisValue>(&mut self, call: &Cmd, place: Place) -> Result<T> {
        Ok(typed(self.retry(call, place)?)??)
    }

    /// Sends `call` until it meets no passing fault, following redirections.
    fn retry(&mut self, call: &Cmd, place: Place) -> Result<Reply<Value>> {
        let (start, mut pause) = (Instant::now(), Duration::ZERO);
        loop {
            interrupt::check()?;
            let node = match place {
                Place::Node(node) => node,
                Place::Key(key) => self.0.owner_of(key),
            };
            let mut reply = self.exchange(node, call)?;
            if let Err(Refusal { code, sentence }) = &reply
                && code == "ASK"
            {
                let target = self.0.target_of(sentence)?;
                self.exchange(target, &cmd("ASKING"))??;
                reply = self.exchange(target, call)?;
            }
            let refusal = match reply {
                Err(refusal) if is_passing(&refusal) => refusal,
                reply => return Ok(reply),
            };
            if start.elapsed() > RETRY_FOR {
                return Err(refusal).context("the server has refused the same call for a minute");
            }
            if let ("MOVED", Place::Key(key)) = (refusal.code.as_str(), place) {
                let owner = self.0.target_of(&refusal.sentence)?;
                self.0.move_slot_of(key, owner);
            }
            thread::sleep(pause);
            pause = (pause * 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        }
    }

    fn exchange(&mut self, node: Node, call: &Cmd) -> Result<Reply<Value>> {
        let is_scan = COHORT_SCANS.contains(&command_of(call));
        let patience = if is_scan { Patience::WhileServerAnswers } else { Patience::Usual };
        self.0.send(node, &call.get_packed_command())?;
        let value = self.0.receive(node, 1, patience)?.remove(0);
        self.reply_of(node, call, value)
    }

    /// Sorts the `value` that `node` replied to `call`. An error that every further call would get too ends the job.
    fn reply_of(&self, node: Node, call: &Cmd, value: Value) -> Result<Reply<Value>> {
        let Value::ServerError(error) = value else { return Ok(Ok(value)) };
        let refusal = Refusal {
            code: error.code().to_owned(),
            sentence: error.details().unwrap_or_default().to_owned(),
        };
        match error.code() {
            "NOAUTH" => bail!("the server needs a password; put it in REDISCLI_AUTH, or in --url"),
            "ERR" if command_of(call).starts_with(b"SIGN.") && self.0.hello(node).lacks_module => {
                Err(no_module())
            }
            code if LASTING_FAULTS.contains(&code) => Err(refusal.into()),
            _ => Ok(Err(refusal)),
        }
    }
}

/// Where a call goes.
#[derive(Clone, Copy)]
pub(super) enum Place<'a> {
    Node(Node),
    Key(&'a [u8]),
}

/// The error for a job that needs the module.
pub fn no_module() -> anyhow::Error {
    anyhow!(
        "the server doesn't have the sign module, or has an older one; only audit and export work without it"
    )
}

fn arguments_of(call: &Cmd) -> impl Iterator<Item = &[u8]> {
    call.args_iter().map(|argument| if let Arg::Simple(bytes) = argument { bytes } else { b"" })
}

fn command_of(call: &Cmd) -> &[u8] {
    arguments_of(call).next().unwrap_or_default()
}

/// The key of `call`: its first argument, or the one after the subcommand of `MEMORY`.
fn key_of(call: &Cmd) -> &[u8] {
    arguments_of(call).nth(if command_of(call) == b"MEMORY" { 2 } else { 1 }).unwrap_or_default()
}

fn is_passing(refusal: &Refusal) -> bool {
    PASSING_FAULTS.contains(&refusal.code.as_str())
}

/// Converts the value in `reply` to a `T`. A value of another form ends the job.
fn typed<T: FromRedisValue>(reply: Reply<Value>) -> Result<Reply<T>> {
    match reply {
        Ok(value) => Ok(Ok(T::from_redis_value(value).context("the server's reply has an unknown form")?)),
        Err(refusal) => Ok(Err(refusal)),
    }
}
