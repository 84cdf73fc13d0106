//! Reached keys: keys that a command reads without declaring them, so the server checks nothing about them.

use std::cell::OnceCell;
use std::ffi::c_int;

use redis_module::raw;
use sign_core::hash_tag;

use super::{Arg, Ctx, Global, Key, Kind, Mode, OK, Text, in_cluster};
use crate::error::{Quoted, Result, error};

type DatabaseAwareCheck = unsafe extern "C" fn(
    *mut raw::RedisModuleUser,
    *mut *mut raw::RedisModuleString,
    c_int,
    c_int,
    *mut c_int,
) -> c_int;

/// Valkey's users may be limited to some databases, and the common check refuses those users everything.
static DATABASE_AWARE_CHECK: Global<Option<DatabaseAwareCheck>> = Global::new(None);

pub(super) fn find_database_aware_check() {
    let mut function = None;
    // SAFETY: the server writes a function of this type, or nothing.
    unsafe {
        api!(RedisModule_GetApi)(c"ValkeyModule_ACLCheckPermissions".as_ptr(), (&raw mut function).cast())
    };
    DATABASE_AWARE_CHECK.replace(function);
}

/// The ACL user that a command runs as.
pub(super) enum Caller {
    /// A primary, the AOF or another module, to which the server applies no ACL either.
    Unrestricted,
    User(*mut raw::RedisModuleUser),
    /// A user that another module keeps to itself. Its rights can't be read, so it gets none.
    Hidden,
}

impl Caller {
    pub(super) fn of(ctx: &Ctx) -> Self {
        // SAFETY: the context is live, and each returned name is ours to free.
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
    pub(super) fn may_run(&self, ctx: &Ctx, args: &[Arg]) -> bool {
        match *self {
            Self::Unrestricted => true,
            Self::Hidden => false,
            // SAFETY: the user is live, and the server only reads the array of live strings.
            Self::User(user) => unsafe {
                let (argv, argc) = (args.as_ptr().cast_mut().cast(), args.len() as c_int);
                OK == match *DATABASE_AWARE_CHECK.borrow() {
                    Some(check) => check(user, argv, argc, ctx.database(), std::ptr::null_mut()),
                    None => api!(RedisModule_ACLCheckCommandPermissions)(user, argv, argc),
                }
            },
        }
    }
}

impl Drop for Caller {
    fn drop(&mut self) {
        if let Self::User(user) = *self {
            // SAFETY: this frees our handle, once, and not the user.
            unsafe { api!(RedisModule_FreeModuleUser)(user) };
        }
    }
}

/// Opens the reached keys of one command, whose first argument is a declared key.
pub struct Reacher<'c> {
    ctx: &'c Ctx,
    args: &'c [Arg<'c>],
    caller: OnceCell<Caller>,
}

impl<'c> Reacher<'c> {
    #[inline]
    pub fn new(ctx: &'c Ctx, args: &'c [Arg<'c>]) -> Self {
        Self { ctx, args, caller: OnceCell::new() }
    }

    /// In a cluster, a key of another slot is not refused but looked up in the wrong place.
    pub fn check_slot(&self, name: &[u8]) -> Result<()> {
        let declared = self.args[1].bytes();
        if in_cluster() && hash_tag::hashed_part(name) != hash_tag::hashed_part(declared) {
            return Err(error!(
                CROSSSLOT,
                "{} must have the same hash tag as {}: put the same text in braces in both names",
                Quoted(name),
                Quoted(declared)
            ));
        }
        Ok(())
    }

    /// Opens a String for reading, after the checks that the server makes of a declared key.
    pub fn open<'k>(&'k self, name: Arg<'k>) -> Result<Key<'k>> {
        if in_cluster() {
            self.check_slot(name.bytes())?;
        }
        self.check_acl(name)?;
        let key = self.ctx.open(name, Kind::String, Mode::Peek)?;
        if !key.exists() && in_cluster() && !self.ctx.serves_all(&[self.args[1], name]) {
            return Err(error!(
                TRYAGAIN,
                "{} may be on another node while its slot migrates; retry",
                Quoted(name.bytes())
            ));
        }
        Ok(key)
    }

    fn check_acl(&self, name: Arg) -> Result<()> {
        let caller = self.caller.get_or_init(|| Caller::of(self.ctx));
        // The second argument may be a key too. The blanks make a syntax error, for which a command that finds
        // its own keys asks only to read the first. Other writes ask to write it, which a read doesn't need.
        let blank = Text::new(b"");
        let (second, blank) = (*self.args.get(2).unwrap_or(&name), blank.arg());
        if caller.may_run(self.ctx, &[self.args[0], name, second, blank, blank, blank])
            || caller.may_run(self.ctx, &[Text::new(b"GET").arg(), name])
        {
            return Ok(());
        }
        if let Caller::User(user) = *caller {
            let reason = raw::RedisModuleACLLogEntryReason_REDISMODULE_ACL_LOG_KEY;
            // SAFETY: the context, user and name are live.
            unsafe { api!(RedisModule_ACLAddLogEntry)(self.ctx.raw, user, name.raw(), reason) };
        }
        Err(error!(
            NOPERM,
            "this user may not read {}, which the answer needs; add it to the user's key patterns",
            Quoted(name.bytes())
        ))
    }
}
