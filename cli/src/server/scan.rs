//! Lists the keys that match a pattern, a batch at a time, on every primary.

use anyhow::Result;
use redis::cmd;

use super::client::{BATCH, Route, Server};
use super::nodes::Node;
use crate::io::log::Log;

/// A `SCAN` of each primary in turn. As with any `SCAN`, a key may be returned twice.
pub struct Scan<'a> {
    glob: Vec<u8>,
    primaries: Vec<Node>,
    /// The slots of each primary when the scan began.
    slots: Vec<String>,
    primaries_done: usize,
    cursor: u64,
    log: &'a Log,
}

impl<'a> Scan<'a> {
    /// Starts a scan for `glob`. It records the hash slots of each node, to detect at the end whether any has moved.
    pub fn start(server: &mut Server, glob: Vec<u8>, log: &'a Log) -> Result<Self> {
        let primaries = server.primaries();
        let slots = slots_of(&primaries, server)?;
        Ok(Self { glob, primaries, slots, primaries_done: 0, cursor: 0, log })
    }

    /// The next batch of key names, which may be empty. Returns `None` once the scan is over.
    pub fn next(&mut self, server: &mut Server) -> Result<Option<Vec<Vec<u8>>>> {
        let Some(node) = self.primaries.get(self.primaries_done) else {
            self.report_moved_slots(server)?;
            return Ok(None);
        };
        let mut call = cmd("SCAN");
        call.arg(self.cursor).arg("MATCH").arg(&self.glob).arg("COUNT").arg(BATCH);
        let names;
        (self.cursor, names) = server.query_at(&call, Route::Node(*node))?;
        self.primaries_done += usize::from(self.cursor == 0);
        Ok(Some(names))
    }

    /// Logs it if hash slots have moved or are moving. The scan misses a key that moves to a primary which it has
    /// already scanned.
    fn report_moved_slots(&self, server: &mut Server) -> Result<()> {
        let slots = slots_of(&self.primaries, server)?;
        if slots != self.slots {
            self.log.problem(
                "cluster",
                "slots moved during the scan, so keys may have been missed; run it again",
            );
        } else if slots.iter().any(|slots| slots.contains('[')) {
            self.log.warn("a slot is being migrated, so some of its keys may have been missed");
        }
        Ok(())
    }
}

/// The hash slots of each of `primaries`, as the end of its own line in `CLUSTER NODES` lists them. A slot that is
/// being migrated is in square brackets there.
fn slots_of(primaries: &[Node], server: &mut Server) -> Result<Vec<String>> {
    if !server.is_cluster() {
        return Ok(Vec::new());
    }
    let own_slots = |node: &Node| {
        let nodes: String = server.query_at(cmd("CLUSTER").arg("NODES"), Route::Node(*node))?;
        let own_line = nodes.lines().find(|line| line.contains("myself")).unwrap_or_default();
        Ok(own_line.splitn(9, ' ').nth(8).unwrap_or_default().to_owned())
    };
    primaries.iter().map(own_slots).collect()
}
