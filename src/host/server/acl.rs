//! ACL checks that the server leaves to the module.

use std::ffi::c_int;

use redis_module::raw;

use super::call::CallMode;
use super::context::Ctx;
use crate::error::{Quoted, Result, error};
use crate::host::ffi::api::{OK, api, optional_function};
use crate::host::ffi::lock::Global;
use crate::host::ffi::text::{Arg, Text};

/// The name of a module command that takes one key and does nothing. No ACL has a reason to name it, so a user who may
/// run it got that permission from `+@all`. See [`Caller::require_write_category`].
pub const ACL_PROBE: &str = "sign.aclprobe";

type DatabaseAwareCheck = unsafe extern "C" fn(
    *mut raw::RedisModuleUser,
    *mut *mut raw::RedisModuleString,
    c_int,
    c_int,
    *mut c_int,
) -> c_int;

/// Valkey's own ACL check, if the server has it. A Valkey user may be limited to some databases, and the check that
/// Redis has would refuse such a user everything.
static DATABASE_AWARE_CHECK: Global<Option<DatabaseAwareCheck>> = Global::new(None);

pub fn find_database_aware_check(ctx: &Ctx) {
    // SAFETY: `DatabaseAwareCheck` is this function's signature in valkeymodule.h. A `Ctx` exists, so the server's lock
    // is held.
    let check = unsafe { optional_function(c"ValkeyModule_ACLCheckPermissions") };
    DATABASE_AWARE_CHECK.get(ctx.lock()).replace(check);
}

/// The ACL user that a command runs as. It must not be kept past the command, as the user may then be deleted.
pub enum Caller {
    /// A primary, the AOF or another module, to which the server applies no ACL either.
    Unrestricted,
    User(*mut raw::RedisModuleUser),
    /// A user that another module created, and that has no entry in the ACL. Its permissions can't be read, so every
    /// check fails.
    Hidden,
}

/// What was refused, for `ACL LOG`.
pub enum Refused {
    Key,
    Command,
}

impl Caller {
    pub fn of(ctx: &Ctx) -> Self {
        // SAFETY: a `Ctx` exists, so the context is valid and has a client. The server hands over each name that it
        // returns, as `Text::from_raw` needs. `has_user` guards the one call that needs a user.
        unsafe {
            let id = api!(RedisModule_GetClientId)(ctx.raw);
            let name = Text::from_raw(api!(RedisModule_GetClientUserNameById)(ctx.raw, id)).or_else(|| {
                // The look-up by client ID finds no user for a command that a script runs, because the script's
                // internal client has no connection. `GetCurrentUserName` does work there, but crashes Redis 7.0 if
                // that client has no user. So first run an empty command "as the user", which fails with `ENOTSUP`
                // exactly if there is none.
                let has_user = ctx.call(c"", CallMode::AsUser, &[]).err() != Some(libc::ENOTSUP);
                has_user.then(|| Text::from_raw(api!(RedisModule_GetCurrentUserName)(ctx.raw)))?
            });
            match name.map(|name| api!(RedisModule_GetModuleUserFromUserName)(name.arg().raw())) {
                None => Self::Unrestricted,
                Some(user) if user.is_null() => Self::Hidden,
                Some(user) => Self::User(user),
            }
        }
    }

    /// Whether the user may run the command `args`. A whole command is checked, not just a key, so that a single ACL
    /// selector must allow both.
    ///
    /// The server doesn't check the length of `args`, which must cover every position that the command's key specs
    /// read. For the module's own commands, `register_command` asserts that.
    pub fn may_run(&self, ctx: &Ctx, args: &[Arg]) -> bool {
        match *self {
            Self::Unrestricted => true,
            Self::Hidden => false,
            // SAFETY: the user lives while the command that it sent runs. `Arg` ensures that the slice is an `argv`
            // of valid strings, and the server only reads it.
            Self::User(user) => unsafe {
                let (argv, argc) = (args.as_ptr().cast_mut().cast(), args.len() as c_int);
                OK == match *DATABASE_AWARE_CHECK.get(ctx.lock()).borrow() {
                    Some(check) => check(user, argv, argc, ctx.database(), std::ptr::null_mut()),
                    None => api!(RedisModule_ACLCheckCommandPermissions)(user, argv, argc),
                }
            },
        }
    }

    /// Makes `-@write` apply to the module's writes on Redis 7.0, which puts module commands in no ACL category.
    ///
    /// It refuses `command` on the key `name` if the user may run neither `SETBIT` nor `SET` on it, and has `+@all`. A
    /// user who was granted `command` by name can't run [`ACL_PROBE`], and is allowed.
    pub fn require_write_category(&self, ctx: &Ctx, command: Arg, name: Arg) -> Result<()> {
        let may_run = |command: &str, argc: usize| {
            self.may_run(ctx, &[Text::new(command.as_bytes()).arg(), name, name, name][..argc])
        };
        if may_run("SETBIT", 4) || !may_run(ACL_PROBE, 2) || may_run("SET", 3) {
            return Ok(());
        }
        self.log_refusal(ctx, Refused::Command, command);
        Err(error!(
            NOPERM,
            "this user may run neither SETBIT nor SET on {}, and so may not write it; to allow that on Redis 7.0, add \
             -{ACL_PROBE} and deny the module's other writes by name",
            Quoted(name.bytes())
        ))
    }

    /// Adds the refusal of the key or command `name` to `ACL LOG`.
    pub fn log_refusal(&self, ctx: &Ctx, refused: Refused, name: Arg) {
        if let Self::User(user) = *self {
            let reason = match refused {
                Refused::Key => raw::RedisModuleACLLogEntryReason_REDISMODULE_ACL_LOG_KEY,
                Refused::Command => raw::RedisModuleACLLogEntryReason_REDISMODULE_ACL_LOG_CMD,
            };
            // SAFETY: the user lives while the command that it sent runs. The context and the name are valid while
            // their `Ctx` and `Arg` exist.
            unsafe { api!(RedisModule_ACLAddLogEntry)(ctx.raw, user, name.raw(), reason) };
        }
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        if let Self::User(user) = *self {
            // SAFETY: `of` made this handle, and nothing else frees it. The user itself stays.
            unsafe { api!(RedisModule_FreeModuleUser)(user) };
        }
    }
}
