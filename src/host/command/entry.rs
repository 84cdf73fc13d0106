//! The path of a call: from the server's C function call to [`Command::run`], and back out as a reply.

use std::ffi::c_int;

use redis_module::raw;

use super::description::CommandSpec;
use super::movable_keys;
use crate::error::Result;
use crate::host::ffi::api::{OK, api};
use crate::host::ffi::barrier::{barrier, barrier_without_reply};
use crate::host::ffi::text::Arg;
use crate::host::keys::keyspace::Keyspace;
use crate::host::keys::spec::{Access, KeySpec, KeyUse};
use crate::host::server::context::Ctx;
use crate::host::server::reply::Reply;

/// A command that the host can register and run. In `args`, the command's name comes first.
pub trait Command: Sync + 'static {
    /// The command's description, for the server.
    fn spec(&self) -> CommandSpec;

    /// Answers one call.
    fn run(&self, args: &[Arg], keyspace: Keyspace) -> Result<Reply>;

    /// The command's key specs.
    fn key_specs(&self) -> &'static [KeySpec];

    /// Whether the server must ask the module for the positions of the keys, as the key specs don't suffice.
    fn finds_own_keys(&self) -> bool;

    /// Calls `visit` with the position of each key, starting with the one that a cluster routes by. The server may call
    /// this on any thread.
    fn each_key(&self, args: &[Arg], visit: impl FnMut(usize, KeyUse));
}

type CommandFunction =
    unsafe extern "C" fn(*mut raw::RedisModuleCtx, *mut *mut raw::RedisModuleString, c_int) -> c_int;

/// A command with the C function that the server calls for it.
pub struct EntryPoint<C: 'static> {
    /// The command that the function runs.
    pub command: &'static C,
    pub(in crate::host) access: Access,
    pub(super) function: CommandFunction,
}

/// A type that stands for one command.
///
/// The server doesn't tell a command's C function which command it was called for, so each command needs a function of
/// its own. The compiler generates one for each type that implements this trait.
pub trait OneCommand<C: 'static> {
    const COMMAND: &'static C;
    /// Whether the command writes. Registration and the checks at run time both use this constant, so they can't
    /// disagree.
    const ACCESS: Access;
}

impl<C: Command> EntryPoint<C> {
    /// The entry point of the command that `T` stands for.
    pub const fn of<T: OneCommand<C>>() -> Self {
        Self { command: T::COMMAND, access: T::ACCESS, function: enter::<C, T> }
    }
}

unsafe extern "C" fn enter<C: Command, T: OneCommand<C>>(
    raw: *mut raw::RedisModuleCtx,
    argv: *mut *mut raw::RedisModuleString,
    argc: c_int,
) -> c_int {
    // SAFETY: only the server calls this. It passes its context and `argc` strings, which it keeps until the return.
    // `Arg` has the layout of a pointer to one.
    unsafe {
        serve(T::COMMAND, T::ACCESS, raw, std::slice::from_raw_parts(argv.cast::<Arg>(), argc as usize))
    };
    OK
}

fn assert_among_arguments(position: usize, args: &[Arg]) {
    assert!((1..args.len()).contains(&position), "a key must be among the arguments");
}

/// # Safety
/// `raw` must be the context of a call of `command`, or of a request for the positions of its keys. `command` must be
/// registered with `access`.
#[inline(never)]
unsafe fn serve(command: &impl Command, access: Access, raw: *mut raw::RedisModuleCtx, args: &[Arg]) {
    // SAFETY: by this function's contract, the context is valid. The call reads only that context's flags, which needs
    // no lock.
    if unsafe { api!(RedisModule_IsKeysPositionRequest)(raw) } != 0 {
        let declare = |position: usize, usage: KeyUse| {
            assert_among_arguments(position, args);
            // SAFETY: this is a request for key positions, and its result belongs to the asking thread. The server
            // doesn't check that the position is in range, so the assertion does.
            unsafe { api!(RedisModule_KeyAtPosWithFlags)(raw, position as c_int, usage.flags() as c_int) }
        };
        // There is no client to reply to. This may be an I/O thread, so no `Ctx` is made.
        return barrier_without_reply(|| command.each_key(args, declare));
    }
    // SAFETY: this is not a request for key positions, so it is a call. The server runs calls under its lock, for a
    // client.
    let ctx = unsafe { Ctx::new(raw) };
    let outcome = barrier(|| {
        if command.finds_own_keys() && !movable_keys::server_may_ask(ctx.lock()) {
            let mut keys = Vec::new();
            command.each_key(args, |position, usage| keys.push((position, usage)));
            keys.iter().for_each(|key| assert_among_arguments(key.0, args));
            ctx.check_movable_keys(&keys, args)?;
        }
        // SAFETY: this is the context of a call, and its only keyspace. By this function's contract, the command is
        // registered with `access`.
        command.run(args, unsafe { Keyspace::new(&ctx, args, command.key_specs(), access) })
    });
    if !ctx.has_blocked.get() {
        ctx.reply(&outcome);
    }
}
