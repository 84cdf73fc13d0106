//! A second Redis module, which does for the tests what no client can.
//!
//! - `PROBE.LATER script` runs a Lua script from a timer. It sets the timer as a scan does, through a one-shot. So if it
//!   is sent just after a scan's command, in the same turn of the event loop, the script runs just after the first slice.
//! - `PROBE.ONNEW script` runs a Lua script from inside the next `new` keyspace notification.
//! - `PROBE.READFREED` reads memory that it has freed, to show that valgrind notices.
//!
//! It declares the few functions that it calls, since `redis-module` would take far longer to build than it does.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

/// A pointer to one of the server's opaque types.
type Handle = *mut c_void;
type GetApi = unsafe extern "C" fn(*const c_char, *mut *mut c_void) -> c_int;
type Command = unsafe extern "C" fn(Handle, *const Handle, c_int) -> c_int;
type OneShot = unsafe extern "C" fn(Handle);
type Notified = unsafe extern "C" fn(Handle, c_int, *const c_char, Handle) -> c_int;
type Timer = unsafe extern "C" fn(Handle, Handle);

const NOTIFY_NEW: c_int = 1 << 14;

static GET_API: OnceLock<GetApi> = OnceLock::new();
static SCRIPT_FOR_NEW_KEY: Mutex<Option<CString>> = Mutex::new(None);

/// The server's function `RedisModule_$name`, which must have the given signature in `redismodule.h`.
macro_rules! api {
    ($name:ident($($argument:tt)*) $(-> $result:ty)?) => {{
        let (name, mut function) = (concat!("RedisModule_", stringify!($name), "\0"), std::ptr::null_mut());
        assert_eq!(GET_API.get().unwrap()(name.as_ptr().cast(), &mut function), 0);
        std::mem::transmute::<*mut c_void, unsafe extern "C" fn($($argument)*) $(-> $result)?>(function)
    }};
}

/// A script that waits for its timer.
struct Pending {
    detached_context: Handle,
    script: CString,
}

/// # Safety
/// `argv` must hold `argc` of the server's strings, which all end in NUL.
unsafe fn only_argument(argv: *const Handle, argc: c_int) -> CString {
    assert_eq!(argc, 2);
    // SAFETY: the caller ensures the string.
    unsafe {
        CStr::from_ptr(api!(StringPtrLen(Handle, *mut usize) -> *const c_char)(
            *argv.add(1),
            std::ptr::null_mut(),
        ))
        .into()
    }
}

/// # Safety
/// `ctx` must be a valid context.
unsafe fn eval(ctx: Handle, script: &CStr) {
    // SAFETY: the caller ensures the context. In the format, `!` has the writes propagated and each `c` is a C string.
    unsafe {
        let call = api!(Call(Handle, *const c_char, *const c_char, ...) -> Handle);
        let reply = call(ctx, c"EVAL".as_ptr(), c"!cc".as_ptr(), script.as_ptr(), c"0".as_ptr());
        assert!(!reply.is_null());
        api!(FreeCallReply(Handle))(reply);
    }
}

unsafe extern "C" fn later(ctx: Handle, argv: *const Handle, argc: c_int) -> c_int {
    // SAFETY: the server passes a command's context and arguments.
    unsafe {
        let pending = Box::new(Pending {
            detached_context: api!(GetDetachedThreadSafeContext(Handle) -> Handle)(ctx),
            script: only_argument(argv, argc),
        });
        api!(EventLoopAddOneShot(OneShot, Handle) -> c_int)(set_timer, Box::into_raw(pending).cast());
        api!(ReplyWithLongLong(Handle, i64) -> c_int)(ctx, 0)
    }
}

unsafe extern "C" fn set_timer(pending: Handle) {
    // SAFETY: the event loop passes the box that `later` made, under the server's lock.
    unsafe {
        let ctx = (*pending.cast::<Pending>()).detached_context;
        api!(CreateTimer(Handle, i64, Timer, Handle) -> u64)(ctx, 0, run_script, pending);
    }
    // The server may put a timer off by a microsecond to order it after another. It must be due in this turn all the same.
    std::thread::sleep(Duration::from_millis(1));
}

unsafe extern "C" fn run_script(ctx: Handle, pending: Handle) {
    // SAFETY: the server passes a timer's context and the box that `later` made, once.
    unsafe {
        let pending = Box::from_raw(pending.cast::<Pending>());
        eval(ctx, &pending.script);
        api!(FreeThreadSafeContext(Handle))(pending.detached_context);
    }
}

unsafe extern "C" fn on_new(ctx: Handle, argv: *const Handle, argc: c_int) -> c_int {
    // SAFETY: the server passes a command's context and arguments.
    unsafe {
        *SCRIPT_FOR_NEW_KEY.lock().unwrap() = Some(only_argument(argv, argc));
        api!(ReplyWithLongLong(Handle, i64) -> c_int)(ctx, 0)
    }
}

unsafe extern "C" fn key_created(ctx: Handle, _: c_int, _: *const c_char, _: Handle) -> c_int {
    let script = SCRIPT_FOR_NEW_KEY.lock().unwrap().take();
    // SAFETY: the server passes the notification's context.
    script.inspect(|script| unsafe { eval(ctx, script) });
    0
}

unsafe extern "C" fn read_freed(ctx: Handle, _: *const Handle, _: c_int) -> c_int {
    // SAFETY: none, on purpose. Only a test that runs under valgrind calls this, and valgrind keeps the block mapped.
    unsafe {
        let block = api!(Alloc(usize) -> Handle)(8);
        api!(Free(Handle))(block);
        api!(ReplyWithLongLong(Handle, i64) -> c_int)(ctx, block.cast::<i64>().read_volatile())
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn RedisModule_OnLoad(ctx: Handle, _: Handle, _: c_int) -> c_int {
    // SAFETY: the server passes the context of the load, whose first field is the function that looks up the others.
    unsafe {
        GET_API.get_or_init(|| *ctx.cast::<GetApi>());
        api!(SetModuleAttribs(Handle, *const c_char, c_int, c_int))(ctx, c"probe".as_ptr(), 1, 1);
        let create =
            api!(CreateCommand(Handle, *const c_char, Command, *const c_char, c_int, c_int, c_int) -> c_int);
        create(ctx, c"probe.later".as_ptr(), later, c"write".as_ptr(), 0, 0, 0)
            | create(ctx, c"probe.onnew".as_ptr(), on_new, c"write".as_ptr(), 0, 0, 0)
            | api!(SubscribeToKeyspaceEvents(Handle, c_int, Notified) -> c_int)(ctx, NOTIFY_NEW, key_created)
            | create(ctx, c"probe.readfreed".as_ptr(), read_freed, c"readonly".as_ptr(), 0, 0, 0)
    }
}
