//! Long reads that yield to other clients. They share one queue and its slices, however many run.
//!
//! A chain of 0 ms timers sleeps a millisecond at each link, and a chain of one-shots never lets clients in.
//! So the two alternate. The work is done in the timer, as a one-shot may fire while a script or a load runs.

use std::collections::VecDeque;
use std::ffi::{c_int, c_void};
use std::time::{Duration, Instant};

use redis_module::raw;

use super::api::{OK, api};
use super::barrier::{barrier, quietly};
use super::context::Ctx;
use super::keyspace::Keyspace;
use super::lock::{Global, ServerLock};
use super::reply::Reply;
use super::scanned::ScannedKeys;
use crate::error::Result;

/// Works on the values until its second argument says to pause, and gives the reply once that is whole.
pub trait Scan: FnMut(&[&[u8]], &dyn Fn() -> bool) -> Option<Reply> + 'static {}
impl<F: FnMut(&[&[u8]], &dyn Fn() -> bool) -> Option<Reply> + 'static> Scan for F {}

struct Job {
    client: *mut raw::RedisModuleBlockedClient,
    is_abandoned: bool,
    keys: ScannedKeys,
    scan: Box<dyn Scan>,
}

impl Job {
    /// The server adds the time to that of the command, in `SLOWLOG` and `INFO commandstats`.
    fn work(&mut self, ctx: &Ctx, should_pause: &dyn Fn() -> bool) -> Result<Option<Reply>> {
        // SAFETY: the handle is valid until it is unblocked, and `Job::end` takes the job to do that.
        unsafe { api!(RedisModule_BlockedClientMeasureTimeStart)(self.client) };
        let outcome = barrier(|| self.keys.read(ctx, |values| (self.scan)(values, should_pause)));
        // SAFETY: the handle is still valid, as nothing has ended the job.
        unsafe { api!(RedisModule_BlockedClientMeasureTimeEnd)(self.client) };
        outcome
    }

    /// Has the server send `outcome` to the client, if that is still there.
    fn end(self, lock: ServerLock, outcome: Result<Reply>) {
        // SAFETY: taking `self` ensures that the handle is unblocked only once. The server passes the box to
        // `send_outcome`, and then to `free_outcome`.
        unsafe { api!(RedisModule_UnblockClient)(self.client, Box::into_raw(Box::new(outcome)).cast()) };
        self.keys.stop_watching(lock);
    }
}

/// A slice may work for this part of the time since the last one, so scans get a quarter of a busy server.
const SHARE_OF_WAIT: u32 = 3;
/// One slow command must not earn a slice that stalls clients all over again.
const LONGEST_SHARE: Duration = Duration::from_millis(25);

/// How long one slice may work, however short the wait for it was.
pub static SCAN_BUDGET: Global<Duration> = Global::new(Duration::ZERO);
/// Only a slice takes jobs out. So while a link of the chain is pending a client is blocked, and UNLOAD is refused.
static QUEUE: Global<VecDeque<Job>> = Global::new(VecDeque::new());
/// When the chain began or its last slice ended; none while there is no chain.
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
    /// Runs `scan` in one go, and gives its reply.
    pub fn scan_at_once(self, keys: ScannedKeys, mut scan: impl Scan) -> Result<Reply> {
        Ok(keys.read(self.ctx, |values| scan(values, &|| false))?.expect("the scan never paused"))
    }

    /// Blocks the client and runs `scan` in slices, unless the client can't wait. A blocked client gets the reply of
    /// `scan`, and not what the handler returns.
    pub fn scan_in_slices(self, mut keys: ScannedKeys, scan: impl Scan) -> Result<Reply> {
        let cannot_block = raw::REDISMODULE_CTX_FLAGS_LUA
            | raw::REDISMODULE_CTX_FLAGS_MULTI
            | raw::REDISMODULE_CTX_FLAGS_DENY_BLOCKING;
        if self.ctx.has_flag(cannot_block) {
            return self.scan_at_once(keys, scan);
        }
        let (ctx, lock) = (self.ctx, self.lock());
        keys.watch(lock);
        // SAFETY: `Keyspace` ensures a command's context, and taking it that the client is blocked only once. The
        // flags above ensure that it may be.
        let client = unsafe {
            let client =
                api!(RedisModule_BlockClient)(ctx.raw, Some(send_outcome), None, Some(free_outcome), 0);
            api!(RedisModule_SetDisconnectCallback)(client, Some(abandon));
            client
        };
        ctx.has_blocked.set(true);
        QUEUE.get(lock).borrow_mut().push_back(Job {
            client,
            is_abandoned: false,
            keys,
            scan: Box::new(scan),
        });
        if WAITING_SINCE.get(lock).borrow().is_none() {
            WAITING_SINCE.get(lock).replace(Some(Instant::now()));
            ctx.start_hearing_of_losses();
            // SAFETY: `Ctx` ensures a valid context. The chain takes over the detached one, as `set_timer` expects.
            unsafe {
                let detached = api!(RedisModule_GetDetachedThreadSafeContext)(ctx.raw);
                api!(RedisModule_EventLoopAddOneShot)(Some(set_timer), detached.cast());
            }
        }
        Ok(Reply::Nil)
    }
}

impl Ctx {
    /// Serves the queue in turn until `deadline`.
    fn run_slice(&self, deadline: Instant) {
        let lock = self.lock();
        let is_over = || Instant::now() >= deadline;
        // The queue is not borrowed while a job runs, because opening a key can run other modules' code.
        let next_job = || QUEUE.get(lock).borrow_mut().pop_front();
        while let Some(mut job) = next_job() {
            let outcome = if job.is_abandoned { Ok(Some(Reply::Nil)) } else { job.work(self, &is_over) };
            match outcome.transpose() {
                None => QUEUE.get(lock).borrow_mut().push_back(job),
                Some(outcome) => job.end(lock, outcome),
            }
            if is_over() {
                break;
            }
        }
    }
}

unsafe extern "C" fn set_timer(detached: *mut c_void) {
    // SAFETY: the event loop runs this under the lock. `detached` is the chain's context, which only its last
    // slice frees.
    quietly(|| _ = unsafe { api!(RedisModule_CreateTimer)(detached.cast(), 0, Some(slice), detached) });
}

unsafe extern "C" fn slice(raw: *mut raw::RedisModuleCtx, detached: *mut c_void) {
    // SAFETY: the server runs timers under its lock, with a context that has a client. `detached` goes on to the next
    // link or is freed, never both. The chain began with `start_hearing_of_losses`, and ends only here.
    quietly(|| unsafe {
        let ctx = Ctx::new(raw);
        let lock = ctx.lock();
        ctx.run_slice(Instant::now() + slice_length(lock));
        if scans_running(lock) > 0 {
            WAITING_SINCE.get(lock).replace(Some(Instant::now()));
            api!(RedisModule_EventLoopAddOneShot)(Some(set_timer), detached);
        } else {
            QUEUE.get(lock).take();
            WAITING_SINCE.get(lock).take();
            ctx.stop_hearing_of_losses();
            api!(RedisModule_FreeThreadSafeContext)(detached.cast());
        }
    });
}

unsafe extern "C" fn send_outcome(
    raw: *mut raw::RedisModuleCtx,
    _: *mut *mut raw::RedisModuleString,
    _: c_int,
) -> c_int {
    // SAFETY: the server calls this under its lock with the blocked client's context, whose data is the box that
    // `Job::end` made.
    quietly(|| unsafe { Ctx::new(raw).reply(&*api!(RedisModule_GetBlockedClientPrivateData)(raw).cast()) });
    OK
}

unsafe extern "C" fn free_outcome(_: *mut raw::RedisModuleCtx, outcome: *mut c_void) {
    // SAFETY: the server hands back the box that `Job::end` made, once, and uses it no more.
    quietly(|| drop(unsafe { Box::from_raw(outcome.cast::<Result<Reply>>()) }));
}

/// The client closed, was killed, or its server became a replica.
unsafe extern "C" fn abandon(_: *mut raw::RedisModuleCtx, client: *mut raw::RedisModuleBlockedClient) {
    // SAFETY: the server frees and unblocks clients under its lock.
    let lock = unsafe { ServerLock::assume_held() };
    quietly(|| {
        QUEUE.get(lock).borrow_mut().iter_mut().for_each(|job| job.is_abandoned |= job.client == client)
    });
}
