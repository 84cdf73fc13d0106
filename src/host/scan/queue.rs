//! The queue of running scans. However many there are, they share one series of time slices.
//!
//! Between slices the event loop must serve clients, but not sleep. A 0 ms timer that sets the next timer would sleep a
//! millisecond each time, and a one-shot callback that adds the next one-shot would never let clients in. So the two
//! alternate, in what this file calls the chain. The work is done in the timer, because a one-shot may fire in the
//! middle of a slow script, or while data is loading.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::time::{Duration, Instant};

use redis_module::raw;

use super::job::{Finished, Job, Scan, Slice};
use super::scanned_keys::ScannedKeys;
use crate::error::Result;
use crate::host::ffi::api::api;
use crate::host::ffi::barrier::barrier_without_reply;
use crate::host::ffi::lock::{Global, ServerLock};
use crate::host::keys::keyspace::Keyspace;
use crate::host::server::context::Ctx;
use crate::host::server::reply::Reply;

/// A slice may last the time since the previous slice, divided by this. So scans get a quarter of a busy server's time.
const SHARE_OF_WAIT: u32 = 3;
/// The upper limit on that share. Without it, one slow command would be followed by a long slice, and clients would
/// stall twice.
const LONGEST_SHARE: Duration = Duration::from_millis(25);

/// The time that a slice may always take, however short the wait for it was.
pub static SCAN_BUDGET: Global<Duration> = Global::new(Duration::ZERO);
/// The running scans. Only a slice removes a job, so while a timer or a one-shot is pending, some client is blocked.
/// That makes the server refuse `MODULE UNLOAD`, which would free the pending callback's code.
// SAFETY: a job's `Scan` is `Send`. Its client and its watches are private to this folder, which uses them only under
// the lock.
static QUEUE: Global<VecDeque<Job>> = unsafe { Global::without_send(VecDeque::new()) };
/// When the chain began, or its last slice ended. `None` while no scan is running.
static WAITING_SINCE: Global<Option<Instant>> = Global::new(None);

/// The number of clients that wait for a scan.
pub fn scans_running(lock: ServerLock) -> usize {
    QUEUE.get(lock).borrow().len()
}

fn slice_length(lock: ServerLock) -> Duration {
    let waited = WAITING_SINCE.get(lock).borrow().map_or(Duration::ZERO, |since| since.elapsed());
    (waited / SHARE_OF_WAIT).min(LONGEST_SHARE).max(*SCAN_BUDGET.get(lock).borrow())
}

impl Keyspace<'_> {
    fn scan_at_once(self, keys: ScannedKeys, mut scan: impl Scan) -> Result<Reply> {
        // The server checks `maxmemory` only before a command, and a store's result may be hundreds of megabytes.
        let require_memory = || {
            keys.destination()
                .map_or(Ok(()), |destination| self.ctx.require_memory(destination.out_of_memory_advice))
        };
        let (should_pause, lock) = (&|| require_memory().is_err(), self.lock());
        let Finished { reply, replacement } = loop {
            let finished = keys.read(self.ctx, |keys| scan.work(Slice { keys, should_pause, lock }))??;
            require_memory()?;
            if let Some(finished) = finished {
                break finished;
            }
        };
        if let Some(replacement) = replacement {
            self.assert_may_write();
            // SAFETY: this is a call of a write command. Taking its keyspace ensures that no `Key` is left.
            unsafe { keys.replace_destination(self.ctx, replacement) }?;
        }
        Ok(reply)
    }

    /// Runs `scan` on `keys`, and returns its reply.
    ///
    /// If `should_yield` is set and the client may be blocked, the scan runs later, in slices. The client then gets the
    /// scan's reply when it ends, and the handler's return value is ignored.
    pub fn scan(self, keys: ScannedKeys, scan: impl Scan, should_yield: bool) -> Result<Reply> {
        let cannot_block = raw::REDISMODULE_CTX_FLAGS_LUA
            | raw::REDISMODULE_CTX_FLAGS_MULTI
            | raw::REDISMODULE_CTX_FLAGS_DENY_BLOCKING;
        if !should_yield || self.ctx.has_flag(cannot_block) {
            return self.scan_at_once(keys, scan);
        }
        let (ctx, lock) = (self.ctx, self.lock());
        if keys.destination().is_some() {
            self.assert_may_write();
        }
        // SAFETY: a `Keyspace` has a command's context, and is consumed here, so the client is blocked only once. The
        // flags tested above say that it may be blocked, and the assertion that a store is a write command.
        let job = unsafe { Job::block(ctx, keys, Box::new(scan), Some(abandon)) };
        QUEUE.get(lock).borrow_mut().push_back(job);
        if WAITING_SINCE.get(lock).borrow().is_none() {
            WAITING_SINCE.get(lock).replace(Some(Instant::now()));
            // SAFETY: a `Ctx` exists, so the context is valid. `set_timer` expects a detached context, which the last
            // slice frees.
            unsafe {
                let detached = api!(RedisModule_GetDetachedThreadSafeContext)(ctx.raw);
                api!(RedisModule_EventLoopAddOneShot)(Some(set_timer), detached.cast());
            }
        }
        Ok(Reply::Nil)
    }
}

impl Ctx {
    /// Gives the scans turns, in order, until `deadline`.
    fn run_slice(&self, deadline: Instant) {
        let lock = self.lock();
        let is_over = || Instant::now() >= deadline;
        // The queue is not borrowed while a job runs, because opening a key can run other modules' code.
        let next_job = || QUEUE.get(lock).borrow_mut().pop_front();
        while let Some(mut job) = next_job() {
            let Some(outcome) = job.work(self, &is_over).transpose() else {
                QUEUE.get(lock).borrow_mut().push_back(job);
                if is_over() { return } else { continue }
            };
            // A finished store writes its result before clients are served again. That is a long enough stall, so end
            // the slice.
            let is_store = job.is_storing;
            job.end(outcome);
            if is_store || is_over() {
                return;
            }
        }
    }
}

unsafe extern "C" fn set_timer(detached: *mut c_void) {
    // SAFETY: the event loop runs this under the lock. `detached` is the chain's context, which only its last
    // slice frees.
    barrier_without_reply(|| unsafe {
        api!(RedisModule_CreateTimer)(detached.cast(), 0, Some(slice), detached);
    });
}

unsafe extern "C" fn slice(raw: *mut raw::RedisModuleCtx, detached: *mut c_void) {
    // SAFETY: the server runs timers under its lock, with a context that has a client. `detached` is either passed to
    // the next one-shot or freed, never both.
    barrier_without_reply(|| unsafe {
        let ctx = Ctx::new(raw);
        let lock = ctx.lock();
        ctx.run_slice(Instant::now() + slice_length(lock));
        if scans_running(lock) > 0 {
            WAITING_SINCE.get(lock).replace(Some(Instant::now()));
            api!(RedisModule_EventLoopAddOneShot)(Some(set_timer), detached);
        } else {
            QUEUE.get(lock).take();
            WAITING_SINCE.get(lock).take();
            api!(RedisModule_FreeThreadSafeContext)(detached.cast());
        }
    });
}

/// The disconnect callback: the client closed its connection or was killed, or the server became a replica.
unsafe extern "C" fn abandon(_: *mut raw::RedisModuleCtx, client: *mut raw::RedisModuleBlockedClient) {
    // SAFETY: the server frees and unblocks clients under its lock.
    let lock = unsafe { ServerLock::assume_held() };
    barrier_without_reply(|| {
        QUEUE.get(lock).borrow_mut().iter_mut().for_each(|job| job.is_abandoned |= job.client == client)
    });
}
