//! One scan whose client is blocked: its slices of work, and its reply.
//!
//! A store writes its result in the blocked client's reply callback, not in the timer. The server skips that callback
//! if the client has gone or the server has become a replica, neither of which a timer could detect in time.

use std::ffi::{c_int, c_void};
use std::time::Instant;

use redis_module::raw;

use super::scanned_keys::ScannedKeys;
use crate::error::{Result, error};
use crate::host::ffi::api::{OK, api};
use crate::host::ffi::barrier::{barrier, barrier_without_reply};
use crate::host::ffi::lock::{Global, ServerLock};
use crate::host::ffi::text::Arg;
use crate::host::keys::key::Key;
use crate::host::server::context::Ctx;
use crate::host::server::reply::Reply;
use crate::host::write::replace::Replacement;

/// Whether a store is running: it has had its first slice, and its client has not had the reply.
static IS_STORING: Global<bool> = Global::new(false);

/// What a scan is given for one slice of work.
pub struct Slice<'a> {
    /// The scan's open keys, at the indexes that [`ScannedKeys::add`] returned.
    pub keys: &'a [Key<'a, 'a>],
    /// Returns true once the slice's time is up.
    pub should_pause: &'a dyn Fn() -> bool,
    /// Proof that the slice runs under the server's lock.
    pub lock: ServerLock<'a>,
}

/// The result of a finished scan.
pub struct Finished {
    /// The client's reply. It is sent after the replacement, if any, is stored.
    pub reply: Reply,
    /// The new value of the scan's destination, if it has one.
    pub replacement: Option<Replacement>,
}

/// A long computation over some keys, which can pause and resume.
pub trait Scan: Send + 'static {
    /// Works until `slice.should_pause` returns true. Returns the result once the scan has finished, and `None` until
    /// then.
    fn work(&mut self, slice: Slice) -> Result<Option<Finished>>;

    /// Starts each slice of a scan that yields, and does any work that needs no key. Returns false if it paused, and
    /// then the keys are not opened for this slice.
    fn work_without_keys(&mut self, _should_pause: &dyn Fn() -> bool) -> bool {
        true
    }
}

/// A scan with its blocked client.
pub struct Job {
    /// The blocked client. The pointer is valid until [`Job::end`].
    pub client: *mut raw::RedisModuleBlockedClient,
    /// Whether the client has gone.
    pub is_abandoned: bool,
    keys: ScannedKeys,
    scan: Box<dyn Scan>,
    /// Whether this job is the running store, the one that set `IS_STORING`.
    pub is_storing: bool,
}

/// The state that the server holds for us between a job's last slice and its reply. The keys are still watched, so a
/// write to the destination in that gap is noticed.
struct Ending {
    outcome: Option<Result<Finished>>,
    keys: ScannedKeys,
    is_storing: bool,
}

impl Job {
    /// Blocks the client of `ctx`, and watches `keys`. The server calls `on_disconnect` if the client goes.
    ///
    /// # Safety
    /// `ctx` must be that of a command whose client may be blocked, and is not yet. With a destination it must be a write.
    pub unsafe fn block(
        ctx: &Ctx,
        mut keys: ScannedKeys,
        scan: Box<dyn Scan>,
        on_disconnect: raw::RedisModuleDisconnectFunc,
    ) -> Self {
        keys.watch(ctx);
        // SAFETY: by this function's contract, the context is a command's, and its client may be blocked.
        let client = unsafe {
            let client =
                api!(RedisModule_BlockClient)(ctx.raw, Some(send_outcome), None, Some(free_ending), 0);
            api!(RedisModule_SetDisconnectCallback)(client, on_disconnect);
            client
        };
        ctx.has_blocked.set(true);
        Self { client, is_abandoned: false, keys, scan, is_storing: false }
    }

    /// Runs the scan for one slice. The time is added to the command's own, in `SLOWLOG` and `INFO commandstats`.
    pub fn work(&mut self, ctx: &Ctx, should_pause: &dyn Fn() -> bool) -> Result<Option<Finished>> {
        if self.is_abandoned {
            return Err(error!("the client has gone"));
        }
        if let Some(destination) = self.keys.destination() {
            // A store builds its result in memory, so only one runs at a time. The others wait, and have allocated
            // nothing yet.
            self.is_storing = self.is_storing || !IS_STORING.get(ctx.lock()).replace(true);
            if !self.is_storing {
                return Ok(None);
            }
            ctx.require_memory(destination.out_of_memory_advice)?;
        }
        // SAFETY: the handle is valid until it is unblocked, and `Job::end` takes the job to do that.
        unsafe { api!(RedisModule_BlockedClientMeasureTimeStart)(self.client) };
        let outcome = barrier(|| work_for_a_slice(ctx, &self.keys, &mut *self.scan, should_pause));
        // SAFETY: the handle is still valid, as nothing has ended the job.
        unsafe { api!(RedisModule_BlockedClientMeasureTimeEnd)(self.client) };
        outcome
    }

    /// Unblocks the client. The server then calls `send_outcome`, unless the client has gone.
    pub fn end(self, outcome: Result<Finished>) {
        let ending = Ending { outcome: Some(outcome), keys: self.keys, is_storing: self.is_storing };
        // SAFETY: taking `self` ensures that the handle is unblocked only once. The server passes the box to
        // `send_outcome`, and then to `free_ending`.
        unsafe { api!(RedisModule_UnblockClient)(self.client, Box::into_raw(Box::new(ending)).cast()) };
    }
}

/// Has `scan` work until it should pause, and opens `keys` if it needs them.
fn work_for_a_slice(
    ctx: &Ctx,
    keys: &ScannedKeys,
    scan: &mut dyn Scan,
    should_pause: &dyn Fn() -> bool,
) -> Result<Option<Finished>> {
    if !scan.work_without_keys(should_pause) {
        return Ok(None);
    }
    let start = Instant::now();
    keys.read(ctx, |keys| {
        // Opening thousands of keys uses up a slice. Work for at least as long as that took, or a scan of many small
        // steps would open them all for each step.
        let earliest_pause = Instant::now() + start.elapsed();
        let should_pause = &|| should_pause() && Instant::now() >= earliest_pause;
        scan.work(Slice { keys, should_pause, lock: ctx.lock() })
    })?
}

unsafe extern "C" fn send_outcome(
    raw: *mut raw::RedisModuleCtx,
    argv: *mut *mut raw::RedisModuleString,
    argc: c_int,
) -> c_int {
    // SAFETY: the server calls this once, under its lock, with the blocked client's context and arguments. Its data is
    // the box that `Job::end` made.
    let (ctx, args, ending) = unsafe {
        let ending = api!(RedisModule_GetBlockedClientPrivateData)(raw).cast::<Ending>();
        (Ctx::new(raw), std::slice::from_raw_parts(argv.cast::<Arg>(), argc as usize), &mut *ending)
    };
    let outcome = barrier(|| {
        let Finished { reply, replacement } = ending.outcome.take().expect("a client gets one reply")?;
        if let Some(replacement) = replacement {
            ctx.require_late_write(args, ending.keys.required_destination())?;
            // SAFETY: the line above ensures that the server may write, and this context has opened no key.
            unsafe { ending.keys.replace_destination(&ctx, replacement) }?;
        }
        Ok(reply)
    });
    barrier_without_reply(|| ctx.reply(&outcome));
    OK
}

unsafe extern "C" fn free_ending(raw: *mut raw::RedisModuleCtx, ending: *mut c_void) {
    // SAFETY: the server calls this under its lock and outside any event, with a context that may have no client. It
    // hands back the box that `Job::end` made, once, and uses it no more. `Job::block` had its keys watched.
    barrier_without_reply(|| unsafe {
        let (lock, ending) = (ServerLock::assume_held(), *Box::from_raw(ending.cast::<Ending>()));
        if ending.is_storing {
            IS_STORING.get(lock).take();
        }
        ending.keys.stop_watching(raw, lock);
    });
}
