//! Checks that a large write fits in the replicas' output buffers. The server disconnects a replica whose buffer passes
//! its hard limit, and that replica then needs a full resync.

use sign_core::number::digits;

use crate::error::{Quoted, Result, error};
use crate::host::ffi::lock::Global;
use crate::host::ffi::text::Arg;
use crate::host::server::call::{Admin, client_field};
use crate::host::server::context::Ctx;

/// The replication offset at the last reservation, and the bytes reserved since it last moved. The writes of a
/// transaction or a script reach the buffers only when it ends, so until then they are added up here.
static RESERVED: Global<(u64, u64)> = Global::new((0, 0));

impl Ctx {
    /// Reserves `size` bytes of the replicas' buffers for a write to the key `name`. Fails if some replica has no room.
    pub(super) fn reserve_room_for_replicas(&self, name: Arg, size: u64) -> Result<()> {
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

    /// The bytes that the slowest replica has not read yet. `None` if there is no replica, or if `CLIENT` is disabled.
    fn most_unsent(&self) -> Option<u64> {
        let replicas = self.admin(Admin::ReplicaList);
        let unsent =
            replicas.split(|&byte| byte == b'\n').filter_map(|line| digits(client_field(line, b"omem=")));
        unsent.max().map(|bytes| bytes as u64)
    }

    /// The bytes by which a replica may lag before it is disconnected. `None` if there is no limit, or if `CONFIG` is
    /// disabled.
    fn replica_limit(&self) -> Option<u64> {
        let number_after = |setting: &[u8], word: &[u8], skipped: usize| {
            let reply = self.admin(Admin::ConfigGet(setting));
            let words = reply.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
            digits(words.skip_while(|other| *other != word).nth(1 + skipped)?).map(|number| number as u64)
        };
        let hard_limit =
            number_after(b"client-output-buffer-limit", b"slave", 0).filter(|&limit| limit > 0)?;
        // The server lets a replica lag by the size of the backlog, even if the limit is lower. In the RESP reply, one
        // token with the value's length is skipped.
        Some(hard_limit.max(number_after(b"repl-backlog-size", b"repl-backlog-size", 1)?))
    }
}
