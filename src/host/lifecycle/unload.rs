//! What the server still points to after `MODULE UNLOAD` has freed a module's commands, and would crash on.

use sign_core::number::digits;

use crate::error::{Error, Quoted, Result, error};
use crate::host::ffi::lock::Global;
use crate::host::server::call::{Admin, client_field};
use crate::host::server::context::Ctx;
use crate::host::server::facts::Product;

/// The server's clock at the load. It stands still until the command or transaction that loads has ended.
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

    pub(in crate::host) fn note_time_of_load(&self) {
        LOADED_AT.get(self.lock()).replace(self.server_time());
    }

    /// True while the server takes back a load that it finds wrong only afterwards, as with an unknown setting.
    /// No client can hold a command yet, and a refusal to unload would abort the server.
    pub(in crate::host) fn is_still_in_load(&self) -> bool {
        LOADED_AT.get(self.lock()).borrow().is_some_and(|time| Some(time) == self.server_time())
    }

    /// An ACL rule that names a command outlives it. `prefix` starts the name of every command.
    pub(in crate::host) fn refuse_acl_rules(&self, prefix: &[u8]) -> Result<()> {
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

    /// Whether the server looks up a pipeline's commands before their turn. It is an error if the module can't see those.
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

    /// A connection keeps its last command, which Redis 8 reuses and `CLIENT LIST` reads, and those it has queued. If the
    /// server looks ahead, one that is blocked, paused or just woken may hold the rest of its pipeline too. The
    /// connection that unloads can't be closed, so it must send nothing more.
    pub(in crate::host) fn close_connections_that_hold_commands(&self, prefix: &[u8]) -> Result<()> {
        let (looks_ahead, list, mut holders) =
            (self.looks_ahead()?, self.admin(Admin::ClientList), Vec::new());
        if list.is_empty() {
            return Err(unsafe_because(r#""CLIENT" is renamed"#));
        }
        for line in list.split(|&byte| byte == b'\n') {
            let field = |name: &[u8]| client_field(line, name);
            let number = |name: &[u8]| digits(field(name)).unwrap_or(0) as usize;
            let (last, queued) = (field(b"cmd="), number(b"multi="));
            // Redis 8 counts here the arguments of every command that it has looked up, except during a transaction.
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
