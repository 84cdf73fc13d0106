//! Room in the replicas' output buffers. A replica whose buffer passes its hard limit is dropped, and needs a full resync.

use sign_core::number::digits;

use crate::error::{Quoted, Result, error};
use crate::host::ffi::lock::Global;
use crate::host::ffi::text::Arg;
use crate::host::server::call::{Admin, client_field};
use crate::host::server::context::Ctx;

/// The replication offset at the last reservation, and the bytes reserved at that offset. The writes of a transaction
/// or a script reach the buffers, and move the offset, only when it ends.
static RESERVED: Global<(u64, u64)> = Global::new((0, 0));

impl Ctx {
    /// Refuses to replicate `size` bytes for the key `name` if some replica has no room for them. Otherwise they count
    /// as sent from now on.
    pub(in crate::host) fn reserve_room_for_replicas(&self, name: Arg, size: u64) -> Result<()> {
        let Some((unsent, limit)) =
            self.most_unsent().and_then(|unsent| Some((unsent, self.replica_limit()?)))
        else {
            return Ok(());
        };
        let offset =
            self.server_info(c"replication", c"master_repl_offset").and_then(|text| text.parse().ok());
        let (last_offset, reserved) = *RESERVED.get(self.lock()).borrow();
        let reserved = if offset == Some(last_offset) { reserved } else { 0 };
        let name = Quoted(name.bytes());
        if reserved + size >= limit {
            let with_others =
                if reserved > 0 { " with the stores before it in this transaction" } else { "" };
            return Err(error!(
                "{name}{with_others} would take {} bytes, and a replica's output buffer holds {limit}; raise \
                 client-output-buffer-limit, or store less at once",
                reserved + size
            ));
        }
        if unsent + reserved + size >= limit {
            return Err(error!(
                TRYAGAIN,
                "a replica is {unsent} bytes behind, and has no room for {name} yet; retry"
            ));
        }
        RESERVED.get(self.lock()).replace((offset.unwrap_or(0), reserved + size));
        Ok(())
    }

    /// What the slowest replica has yet to read. None if there is no replica, or if `CLIENT` was renamed away.
    fn most_unsent(&self) -> Option<u64> {
        let replicas = self.admin(Admin::ReplicaList);
        let unsent =
            replicas.split(|&byte| byte == b'\n').filter_map(|line| digits(client_field(line, b"omem=")));
        unsent.max().map(|bytes| bytes as u64)
    }

    /// None if there is no limit, or if `CONFIG` was renamed away.
    fn replica_limit(&self) -> Option<u64> {
        let number_after = |setting: &[u8], word: &[u8], skipped: usize| {
            let reply = self.admin(Admin::ConfigGet(setting));
            let words = reply.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            digits(words.skip_while(|other| *other != word).nth(1 + skipped)?).map(|number| number as u64)
        };
        let hard_limit =
            number_after(b"client-output-buffer-limit", b"slave", 0).filter(|&limit| limit > 0)?;
        // The server lets a replica lag by the backlog, whatever the limit. A line with the value's length comes first.
        Some(hard_limit.max(number_after(b"repl-backlog-size", b"repl-backlog-size", 1)?))
    }
}
