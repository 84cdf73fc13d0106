//! What the server still points to after `MODULE UNLOAD` has freed a module's commands, and would crash on.

use super::Ctx;
use crate::error::{Quoted, Result, error};

impl Ctx {
    /// An ACL rule that names a command outlives it. `prefix` starts the name of every command.
    pub(super) fn refuse_acl_rules(&self, prefix: &[u8]) -> Result<()> {
        let rules = self.protocol_of(c"ACL", &[b"LIST"]);
        let names_a_command =
            |rule: &&[u8]| matches!(rule, [b'+' | b'-', name @ ..] if name.starts_with(prefix));
        match rules.split(|byte| b" ()\r".contains(byte)).find(names_a_command) {
            Some(rule) => Err(error!("an ACL user has the rule {}; remove such rules first", Quoted(rule))),
            None => Ok(()),
        }
    }

    /// A connection keeps its last command, which Redis 8 reuses and `CLIENT LIST` reads, and those it has
    /// queued. One that is blocked or paused may have had the rest of its pipeline looked up already.
    pub(super) fn close_connections_that_hold_commands(&self, prefix: &[u8]) {
        let mut closed = 0;
        for line in self.protocol_of(c"CLIENT", &[b"LIST"]).split(|&byte| byte == b'\n') {
            let field =
                |name: &[u8]| line.split(|&byte| byte == b' ').find_map(|field| field.strip_prefix(name));
            let (Some(id), Some(last), Some(queued)) = (field(b"id="), field(b"cmd="), field(b"multi="))
            else {
                continue;
            };
            let is_waiting = field(b"flags=").is_some_and(|flags| flags.contains(&b'b'));
            // A transaction that is being run is the one that unloads.
            if is_waiting
                || last.starts_with(prefix)
                || (queued != b"-1" && queued != b"0" && last != b"exec")
            {
                self.protocol_of(c"CLIENT", &[b"KILL", b"ID", id]);
                closed += 1;
            }
        }
        if closed > 0 {
            self.warn(&format!(
                "closed {closed} connections that may hold a command of the module as it is unloaded"
            ));
        }
    }
}
