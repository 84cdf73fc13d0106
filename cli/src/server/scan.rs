//! The names of all the keys that match a pattern, a few at a time, from every primary.

use anyhow::Result;
use redis::cmd;

use super::client::{BATCH, Place, Server};
use super::nodes::Node;
use crate::io::log::Log;

/// A `SCAN` of each primary in turn. As with any scan, a name may come twice.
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
    /// Notes which node has which slots, to tell at the end whether they moved.
    pub fn start(server: &mut Server, glob: Vec<u8>, log: &'a Log) -> Result<Self> {
        let primaries = server.primaries();
        let slots = slots_of(&primaries, server)?;
        Ok(Self { glob, primaries, slots, primaries_done: 0, cursor: 0, log })
    }

    /// The next names, which may be none yet; nothing once the scan is over.
    pub fn next(&mut self, server: &mut Server) -> Result<Option<Vec<Vec<u8>>>> {
        let Some(node) = self.primaries.get(self.primaries_done) else {
            self.tell_of_moved_slots(server)?;
            return Ok(None);
        };
        let mut call = cmd("SCAN");
        call.arg(self.cursor).arg("MATCH").arg(&self.glob).arg("COUNT").arg(BATCH);
        let names;
        (self.cursor, names) = server.query_at(&call, Place::Node(*node))?;
        self.primaries_done += usize::from(self.cursor == 0);
        Ok(Some(names))
    }

    /// A key that moves to a primary which has had its turn is never seen.
    fn tell_of_moved_slots(&self, server: &mut Server) -> Result<()> {
        let slots = slots_of(&self.primaries, server)?;
        if slots != self.slots {
            self.log.problem(
                "cluster",
                "slots moved during the scan, so keys may have been missed; run it again",
            );
        } else if slots.iter().any(|slots| slots.contains('[')) {
            self.log.warn("a slot is being migrated, so a key of it may have been missed");
        }
        Ok(())
    }
}

/// The end of each node's own line in `CLUSTER NODES`. A slot that is on its way stands in brackets there.
fn slots_of(primaries: &[Node], server: &mut Server) -> Result<Vec<String>> {
    if !server.is_cluster() {
        return Ok(Vec::new());
    }
    let own_slots = |node: &Node| {
        let nodes: String = server.query_at(cmd("CLUSTER").arg("NODES"), Place::Node(*node))?;
        let own_line = nodes.lines().find(|line| line.contains("myself")).unwrap_or_default();
        Ok(own_line.splitn(9, ' ').nth(8).unwrap_or_default().to_owned())
    };
    primaries.iter().map(own_slots).collect()
}
