//! Makes `MODULE UNLOAD` safe. The server frees the module's commands, but ACL rules and connections may still point to
//! them, and using such a pointer crashes it.

use sign_core::number::digits;

use crate::error::{Error, Quoted, Result, error};
use crate::host::ffi::lock::Global;
use crate::host::server::call::{Admin, client_field};
use crate::host::server::context::Ctx;
use crate::host::server::facts::Product;

/// The server's cached clock at the load. That clock stands still until the command or transaction that loads the
/// module has ended.
static LOADED_AT: Global<Option<i64>> = Global::new(None);

fn unsafe_because(reason: &str) -> Error {
    error!(
        "{reason}, so a connection may hold one of the module's commands, and crash the server once that is freed; \
         restart the server without the module instead"
    )
}

impl Ctx {
    fn server_time(&self) -> Option<i64> {
        self.server_info(c"server", c"server_time_usec")?.parse().ok()
    }

    pub(super) fn note_time_of_load(&self) {
        LOADED_AT.get(self.lock()).replace(self.server_time());
    }

    /// Whether the server is undoing a load that it found wrong afterwards, for example because of an unknown setting.
    /// No client can have used a command yet, and refusing to unload at this point would abort the server.
    pub(super) fn is_still_in_load(&self) -> bool {
        LOADED_AT.get(self.lock()).borrow().is_some_and(|time| Some(time) == self.server_time())
    }

    /// Refuses to unload while an ACL rule names one of the module's commands, which all start with `prefix`.
    pub(super) fn refuse_acl_rules(&self, prefix: &[u8]) -> Result<()> {
        let rules = self.admin(Admin::AclList);
        if rules.is_empty() && !self.is_still_in_load() {
            return Err(unsafe_because(r#""ACL" is renamed"#));
        }
        let names_a_command =
            |rule: &&[u8]| matches!(rule, [b'+' | b'-', name @ ..] if name.starts_with(prefix));
        match rules.split(|byte| b" ()\r".contains(byte)).find(names_a_command) {
            Some(rule) => Err(error!("an ACL user has the rule {}; remove such rules first", Quoted(rule))),
            None => Ok(()),
        }
    }

    /// Whether the server resolves the commands of a pipeline before their turn to run. Fails if it may do so in a way
    /// that `CLIENT LIST` doesn't show.
    fn looks_ahead(&self) -> Result<bool> {
        match self.product() {
            Product::Valkey(_) => {
                Err(unsafe_because("Valkey doesn't show what is pipelined behind MODULE UNLOAD"))
            }
            Product::Redis([0..8, ..]) => Ok(false),
            Product::Redis(_) if self.may_have_io_threads() => {
                Err(unsafe_because("I/O threads may be running"))
            }
            Product::Redis(_) => Ok(true),
        }
    }

    /// Closes every connection that may point to one of the module's commands.
    ///
    /// A connection points to its last command, which Redis 8 reuses and `CLIENT LIST` reads, and to the commands that
    /// it has queued in `MULTI`. If the server looks ahead, a connection that is blocked, paused or just unblocked may
    /// also point to the rest of its pipeline. The connection that unloads can't be closed, so the unload is refused if
    /// it has sent anything more.
    pub(super) fn close_connections_that_hold_commands(&self, prefix: &[u8]) -> Result<()> {
        let (looks_ahead, list, mut holders) =
            (self.looks_ahead()?, self.admin(Admin::ClientList), Vec::new());
        if list.is_empty() {
            return Err(unsafe_because(r#""CLIENT" is renamed"#));
        }
        for line in list.split(|&byte| byte == b'\n') {
            let field = |name: &[u8]| client_field(line, name);
            let number = |name: &[u8]| digits(field(name)).unwrap_or(0) as usize;
            let (last, queued) = (field(b"cmd="), number(b"multi="));
            // On Redis 8, `argv-mem` includes the pipelined commands that are already resolved, except during a
            // transaction.
            let has_more_arguments = number(b"argv-mem=") > "MODULEUNLOAD".len() + prefix.len() - 1;
            let is_waiting = field(b"flags=").iter().any(|flag| b"bu".contains(flag));
            if (looks_ahead && is_waiting) || last.starts_with(prefix) || (queued > 0 && last != b"exec") {
                holders.push(field(b"id="));
            } else if queued > usize::from(!looks_ahead) || (last == b"module|unload" && has_more_arguments) {
                return Err(error!("send MODULE UNLOAD on its own, not in a transaction or a pipeline"));
            }
        }
        holders.iter().for_each(|id| _ = self.admin(Admin::KillClient(id)));
        let closed = holders.len();
        if closed > 0 {
            self.warn(&format!(
                "closed {closed} connections that may hold a command of the module as it is unloaded"
            ));
        }
        Ok(())
    }
}
