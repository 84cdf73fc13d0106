//! The ACL of the user that a command runs as, for the checks that the server leaves to the module.

use std::ffi::c_int;

use redis_module::raw;

use super::api::{OK, api, optional_function};
use super::context::Ctx;
use super::lock::Global;
use super::text::{Arg, Text};

type DatabaseAwareCheck = unsafe extern "C" fn(
    *mut raw::RedisModuleUser,
    *mut *mut raw::RedisModuleString,
    c_int,
    c_int,
    *mut c_int,
) -> c_int;

/// Valkey's users may be limited to some databases, and the common check refuses those users everything.
static DATABASE_AWARE_CHECK: Global<Option<DatabaseAwareCheck>> = Global::new(None);

pub(super) fn find_database_aware_check(ctx: &Ctx) {
    // SAFETY: the type is that of valkeymodule.h, and `Ctx` ensures the lock.
    let check = unsafe { optional_function(c"ValkeyModule_ACLCheckPermissions") };
    DATABASE_AWARE_CHECK.get(ctx.lock()).replace(check);
}

/// The ACL user that a command runs as. It must not be kept past the command, as the user may then be deleted.
pub(super) enum Caller {
    /// A primary, the AOF or another module, to which the server applies no ACL either.
    Unrestricted,
    User(*mut raw::RedisModuleUser),
    /// A user that another module keeps to itself. Its rights can't be read, so it gets none.
    Hidden,
}

/// What a user may not use.
pub(super) enum Refused {
    Key,
    Command,
}

impl Caller {
    pub(super) fn of(ctx: &Ctx) -> Self {
        // SAFETY: `Ctx` ensures a valid context with a client. The server hands over each name that it returns, as
        // `Text::from_raw` needs. `has_user` guards the one call that needs a user.
        unsafe {
            let id = api!(RedisModule_GetClientId)(ctx.raw);
            let name = Text::from_raw(api!(RedisModule_GetClientUserNameById)(ctx.raw, id)).or_else(|| {
                // A script's client has no connection. Asking for its user crashes 7.0 if it has none, which
                // a call "as the user" reveals before it looks for the command.
                let has_user = ctx.call(c"", c"Cv", &[]).err() != Some(libc::ENOTSUP);
                has_user.then(|| Text::from_raw(api!(RedisModule_GetCurrentUserName)(ctx.raw)))?
            });
            match name.map(|name| api!(RedisModule_GetModuleUserFromUserName)(name.arg().raw())) {
                None => Self::Unrestricted,
                Some(user) if user.is_null() => Self::Hidden,
                Some(user) => Self::User(user),
            }
        }
    }

    /// Checking a whole command, not just a key, makes the server find one selector that allows both.
    /// `args` must reach as far as the command's key specs read, which for the module's own is checked at the load.
    pub(super) fn may_run(&self, ctx: &Ctx, args: &[Arg]) -> bool {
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

    /// Adds the refusal of the key or command `name` to `ACL LOG`.
    pub(super) fn log_refusal(&self, ctx: &Ctx, refused: Refused, name: Arg) {
        if let Self::User(user) = *self {
            let reason = match refused {
                Refused::Key => raw::RedisModuleACLLogEntryReason_REDISMODULE_ACL_LOG_KEY,
                Refused::Command => raw::RedisModuleACLLogEntryReason_REDISMODULE_ACL_LOG_CMD,
            };
            // SAFETY: the user lives while the command that it sent runs. `Ctx` and `Arg` ensure the other pointers.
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
