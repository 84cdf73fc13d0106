//! Sends calls to a standalone server or to a whole cluster, through the same few methods.
//!
//! A reply is either a value or an [`ErrorReply`], which concerns only that call. Redirections are followed, and a call
//! that gets a transient error such as `TRYAGAIN` is sent again. An error that every later call would get too, such as
//! `OOM`, ends the job.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use redis::{Arg, Cmd, FromRedisValue, Value, cmd};

use super::address::Address;
use super::nodes::{Node, Nodes, Wait};
use crate::io::escape::printable;
use crate::io::interrupt;
use crate::options::ServerOptions;

/// The number of calls in one round trip. The server answers them in a few milliseconds, and serves other clients
/// between batches.
pub const BATCH: usize = 1000;

/// How long a call that keeps getting transient errors is sent again.
const RETRY_FOR: Duration = Duration::from_secs(60);
const SHORTEST_PAUSE: Duration = Duration::from_millis(5);
const LONGEST_PAUSE: Duration = Duration::from_millis(200);

/// The tool's commands that block their client while the server goes on serving others. They may take longer than `--timeout`.
const COHORT_COMMANDS: [&[u8]; 5] =
    [b"SIGN.ACTIVES", b"SIGN.HISTOGRAM", b"SIGN.LIFECYCLE", b"SIGN.MEMBERS", b"SIGN.RETENTION"];

/// The codes of the errors after which the same call may succeed, on another node or a little later.
const TRANSIENT_ERRORS: [&str; 6] = ["TRYAGAIN", "MOVED", "ASK", "CLUSTERDOWN", "LOADING", "BUSY"];
/// The codes of the errors that every later call would get too.
const FATAL_ERRORS: [&str; 5] = ["OOM", "READONLY", "MISCONF", "NOREPLICAS", "MASTERDOWN"];

/// The server's error reply to one call.
#[derive(Debug)]
pub struct ErrorReply {
    pub code: String,
    pub message: String,
}

impl Display for ErrorReply {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {}", self.code, printable(self.message.as_bytes()))
    }
}

impl std::error::Error for ErrorReply {}

/// The server's reply to one call: a value or an error.
pub type Reply<T> = Result<T, ErrorReply>;

/// The connection to the server, or those to the nodes of its cluster.
pub struct Server {
    nodes: Nodes,
    /// The commands that a node has been asked about, and was not found to lack.
    checked_commands: BTreeSet<(Node, Vec<u8>)>,
}

impl Server {
    /// Connects, and finds out whether the server is part of a cluster.
    pub fn connect(options: &ServerOptions) -> Result<Self> {
        let mut server =
            Self { nodes: Nodes::connect(Address::of(options)?)?, checked_commands: BTreeSet::new() };
        let mode = server.nodes.hello(Node::FIRST).mode.clone();
        // A server before 6.0 doesn't tell its mode. If it is standalone, it refuses CLUSTER.
        if mode.as_deref() != Some("standalone") {
            match typed::<Vec<Value>>(server.retry(cmd("CLUSTER").arg("SLOTS"), Route::Node(Node::FIRST))?)? {
                Ok(ranges) => server.nodes.learn_slots(&ranges)?,
                Err(refusal) if mode.is_some() => {
                    return Err(refusal).context("can't ask for the cluster's slots");
                }
                Err(_) => {}
            }
        }
        Ok(server)
    }

    /// Whether the server is a cluster, where all the keys of one call must share a hash slot.
    pub fn is_cluster(&self) -> bool {
        self.nodes.are_a_cluster()
    }

    /// The nodes that own hash slots, or the standalone server.
    pub(super) fn primaries(&self) -> Vec<Node> {
        self.nodes.primaries()
    }

    /// Sends `calls` in batches, and returns a reply for each. The first argument of each call must be its key. No call
    /// may block, as a cohort command does.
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

    /// Sends one `batch` of calls as [`Server::pipeline`] does, and runs `meanwhile` while the server works on them.
    pub fn run_batch<T: FromRedisValue>(
        &mut self,
        batch: &[Cmd],
        meanwhile: impl FnOnce(),
    ) -> Result<Vec<Reply<T>>> {
        interrupt::check()?;
        let owners: Vec<_> = batch.iter().map(|call| self.nodes.owner_of(key_of(call))).collect();
        let mut shares = BTreeMap::<Node, (Vec<u8>, usize)>::new();
        for (call, &owner) in batch.iter().zip(&owners) {
            let (packed, count) = shares.entry(owner).or_default();
            call.write_packed_command(packed);
            *count += 1;
        }
        shares.iter().try_for_each(|(&node, (packed, _))| self.nodes.send(node, packed))?;
        meanwhile();
        let mut replies = BTreeMap::new();
        for (node, (_, count)) in shares {
            replies.insert(node, self.nodes.receive(node, count, Wait::UntilTimeout)?.into_iter());
        }
        let settle = |(call, owner): (&Cmd, Node)| {
            let value = replies.get_mut(&owner).and_then(Iterator::next).expect("each call has a reply");
            match self.reply_of(owner, call, value)? {
                Err(refusal) if is_transient(&refusal) => typed(self.retry(call, Route::Key(key_of(call)))?),
                reply => typed(reply),
            }
        };
        batch.iter().zip(owners).map(settle).collect()
    }

    /// Sends `calls` as [`Server::pipeline`] does, but fails if any of them gets an error reply.
    pub fn query_all<T: FromRedisValue>(&mut self, calls: impl IntoIterator<Item = Cmd>) -> Result<Vec<T>> {
        Ok(self.pipeline(calls)?.into_iter().collect::<Reply<_>>()?)
    }

    /// The `items` whose key exists. `key_of` gives the name of an item's key.
    pub fn existing<T>(&mut self, items: Vec<T>, key_of: impl Fn(&T) -> Vec<u8>) -> Result<Vec<T>> {
        let exist: Vec<bool> =
            self.query_all(items.iter().map(|item| cmd("EXISTS").arg(key_of(item)).take()))?;
        Ok(items.into_iter().zip(exist).filter_map(|(item, exists)| exists.then_some(item)).collect())
    }

    /// Runs one call whose first argument is its key, or that any node can answer. Fails on an error reply.
    pub fn query<T: FromRedisValue>(&mut self, call: &Cmd) -> Result<T> {
        self.query_for_key(call, key_of(call))
    }

    /// Runs one call on the node that owns `key`. Fails on an error reply.
    pub fn query_for_key<T: FromRedisValue>(&mut self, call: &Cmd, key: &[u8]) -> Result<T> {
        self.query_at(call, Route::Key(key))
    }

    /// Runs one call on the node that `route` leads to. Fails on an error reply.
    pub(super) fn query_at<T: FromRedisValue>(&mut self, call: &Cmd, route: Route) -> Result<T> {
        Ok(typed(self.retry(call, route)?)??)
    }

    /// Sends `call`, follows redirections, and sends it again for as long as it gets transient errors, up to
    /// [`RETRY_FOR`].
    fn retry(&mut self, call: &Cmd, route: Route) -> Result<Reply<Value>> {
        let (start, mut pause) = (Instant::now(), Duration::ZERO);
        loop {
            interrupt::check()?;
            let node = match route {
                Route::Node(node) => node,
                Route::Key(key) => self.nodes.owner_of(key),
            };
            let mut reply = self.exchange(node, call)?;
            if let Err(ErrorReply { code, message }) = &reply
                && code == "ASK"
            {
                let target = self.nodes.target_of(message)?;
                self.exchange(target, &cmd("ASKING"))??;
                reply = self.exchange(target, call)?;
            }
            let refusal = match reply {
                Err(refusal) if is_transient(&refusal) => refusal,
                reply => return Ok(reply),
            };
            if start.elapsed() > RETRY_FOR {
                return Err(refusal).context("the server has refused the same call for a minute");
            }
            if let ("MOVED", Route::Key(key)) = (refusal.code.as_str(), route) {
                let owner = self.nodes.target_of(&refusal.message)?;
                self.nodes.move_slot_of(key, owner);
            }
            thread::sleep(pause);
            pause = (pause * 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        }
    }

    /// Sends `call` to `node` once, and waits for the reply.
    fn exchange(&mut self, node: Node, call: &Cmd) -> Result<Reply<Value>> {
        let may_block = COHORT_COMMANDS.contains(&command_of(call));
        let wait = if may_block { Wait::WhileServerAnswers } else { Wait::UntilTimeout };
        self.nodes.send(node, &call.get_packed_command())?;
        let value = self.nodes.receive(node, 1, wait)?.remove(0);
        self.reply_of(node, call, value)
    }

    /// Turns the `value` that `node` sent for `call` into a [`Reply`]. Fails on an error that every later call would
    /// get too.
    fn reply_of(&mut self, node: Node, call: &Cmd, value: Value) -> Result<Reply<Value>> {
        let Value::ServerError(error) = value else { return Ok(Ok(value)) };
        let refusal = ErrorReply {
            code: error.code().to_owned(),
            message: error.details().unwrap_or_default().to_owned(),
        };
        match error.code() {
            "NOAUTH" => bail!("the server needs a password; put it in REDISCLI_AUTH, or in --url"),
            "ERR"
                if command_of(call).starts_with(b"SIGN.")
                    && self.lacks_command(node, command_of(call))? =>
            {
                Err(no_module())
            }
            code if FATAL_ERRORS.contains(&code) => Err(refusal.into()),
            _ => Ok(Err(refusal)),
        }
    }

    /// Whether `node` lacks the module's `command`, because it has no module or an older one. `HELLO` may be disabled
    /// and an ACL may forbid `COMMAND`, so either may tell.
    fn lacks_command(&mut self, node: Node, command: &[u8]) -> Result<bool> {
        if self.nodes.hello(node).lacks_module {
            return Ok(true);
        }
        Ok(self.checked_commands.insert((node, command.into()))
            && matches!(self.exchange(node, cmd("COMMAND").arg("INFO").arg(command))?, Ok(Value::Array(info)) if info == [Value::Nil]))
    }
}

/// Where a call is sent: to a given node, or to the node that owns a key.
#[derive(Clone, Copy)]
pub(super) enum Route<'a> {
    Node(Node),
    Key(&'a [u8]),
}

/// The error for a job that needs the module, on a server without it.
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

fn is_transient(refusal: &ErrorReply) -> bool {
    TRANSIENT_ERRORS.contains(&refusal.code.as_str())
}

/// Converts the value in `reply` to a `T`. A value of another form ends the job.
fn typed<T: FromRedisValue>(reply: Reply<Value>) -> Result<Reply<T>> {
    match reply {
        Ok(value) => Ok(Ok(T::from_redis_value(value).context("the server's reply has an unknown form")?)),
        Err(refusal) => Ok(Err(refusal)),
    }
}
