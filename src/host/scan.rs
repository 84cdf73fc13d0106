//! Long reads that yield to other clients. They share one queue and its slices, however many run.
//!
//! A chain of 0 ms timers sleeps a millisecond at each link, and a chain of one-shots never lets clients in.
//! So the two alternate. The work is done in the timer, as a one-shot may fire while a script or a load runs.
//!
//! A scan that stores its result writes in its client's reply callback. The server skips that if the client has left or
//! the server has become a replica, which a timer can't tell.

use std::collections::VecDeque;
use std::ffi::{c_int, c_void};
use std::time::{Duration, Instant};

use redis_module::raw;

use super::api::{OK, api};
use super::barrier::{barrier, quietly};
use super::context::Ctx;
use super::key::Key;
use super::keyspace::Keyspace;
use super::lock::{Global, ServerLock};
use super::replace::Replacement;
use super::reply::Reply;
use super::scanned::ScannedKeys;
use super::text::Arg;
use crate::error::{Result, error};

/// What a scan has for one spell of work.
pub struct Slice<'a> {
    /// Its keys, in the order of [`ScannedKeys::add`].
    pub keys: &'a [Key<'a, 'a>],
    /// Whether it is time to let other clients in.
    pub should_pause: &'a dyn Fn() -> bool,
    /// The proof that it runs under the server's lock.
    pub lock: ServerLock<'a>,
}

/// What a scan ends in.
pub struct Finished {
    /// What the client gets, once any replacement is stored.
    pub reply: Reply,
    /// The new value of the scan's destination, if it has one.
    pub replacement: Option<Replacement>,
}

/// Long work on some keys.
pub trait Scan: 'static {
    /// Works until it should pause, and gives the result once that is whole.
    fn work(&mut self, slice: Slice) -> Result<Option<Finished>>;
}

struct Job {
    client: *mut raw::RedisModuleBlockedClient,
    is_abandoned: bool,
    keys: ScannedKeys,
    scan: Box<dyn Scan>,
    /// Whether this is the store that `IS_STORING` stands for.
    is_storing: bool,
}

/// What the server keeps of a job between its last slice and its reply. Its keys are still watched.
struct Ending {
    outcome: Option<Result<Finished>>,
    keys: ScannedKeys,
    is_storing: bool,
}

impl Job {
    /// The server adds the time to that of the command, in `SLOWLOG` and `INFO commandstats`.
    fn work(&mut self, ctx: &Ctx, should_pause: &dyn Fn() -> bool) -> Result<Option<Finished>> {
        if self.is_abandoned {
            return Err(error!("the client has gone"));
        }
        if self.keys.has_destination() {
            // A store holds its result in memory, so only one works at a time. The others hold nothing yet.
            self.is_storing = self.is_storing || !IS_STORING.get(ctx.lock()).replace(true);
            if !self.is_storing {
                return Ok(None);
            }
            ctx.require_memory()?;
        }
        // SAFETY: the handle is valid until it is unblocked, and `Job::end` takes the job to do that.
        unsafe { api!(RedisModule_BlockedClientMeasureTimeStart)(self.client) };
        let outcome = barrier(|| work(ctx, &self.keys, &mut *self.scan, should_pause));
        // SAFETY: the handle is still valid, as nothing has ended the job.
        unsafe { api!(RedisModule_BlockedClientMeasureTimeEnd)(self.client) };
        outcome
    }

    /// Has the server call `send_outcome`, if the client is still there.
    fn end(self, outcome: Result<Finished>) {
        let ending = Ending { outcome: Some(outcome), keys: self.keys, is_storing: self.is_storing };
        // SAFETY: taking `self` ensures that the handle is unblocked only once. The server passes the box to
        // `send_outcome`, and then to `free_ending`.
        unsafe { api!(RedisModule_UnblockClient)(self.client, Box::into_raw(Box::new(ending)).cast()) };
    }
}

fn work(
    ctx: &Ctx,
    keys: &ScannedKeys,
    scan: &mut dyn Scan,
    should_pause: &dyn Fn() -> bool,
) -> Result<Option<Finished>> {
    keys.read(ctx, |keys| scan.work(Slice { keys, should_pause, lock: ctx.lock() }))?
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
/// Whether some store is between its first slice and its reply.
static IS_STORING: Global<bool> = Global::new(false);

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
        let Finished { reply, replacement } =
            work(self.ctx, &keys, &mut scan, &|| false)?.expect("the scan never paused");
        if let Some(replacement) = replacement {
            self.assert_may_write();
            // SAFETY: this is a call of a write command. Taking its keyspace ensures that no `Key` is left.
            unsafe { keys.replace_destination(self.ctx, replacement) }?;
        }
        Ok(reply)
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
        if keys.has_destination() {
            self.assert_may_write();
        }
        keys.watch(ctx);
        // SAFETY: `Keyspace` ensures a command's context, and taking it that the client is blocked only once. The
        // flags above ensure that it may be.
        let client = unsafe {
            let client =
                api!(RedisModule_BlockClient)(ctx.raw, Some(send_outcome), None, Some(free_ending), 0);
            api!(RedisModule_SetDisconnectCallback)(client, Some(abandon));
            client
        };
        ctx.has_blocked.set(true);
        QUEUE.get(lock).borrow_mut().push_back(Job {
            client,
            is_abandoned: false,
            keys,
            scan: Box::new(scan),
            is_storing: false,
        });
        if WAITING_SINCE.get(lock).borrow().is_none() {
            WAITING_SINCE.get(lock).replace(Some(Instant::now()));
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
            let Some(outcome) = job.work(self, &is_over).transpose() else {
                QUEUE.get(lock).borrow_mut().push_back(job);
                if is_over() { return } else { continue }
            };
            // A store's write comes before other clients get their turn, and is stall enough.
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
    quietly(|| _ = unsafe { api!(RedisModule_CreateTimer)(detached.cast(), 0, Some(slice), detached) });
}

unsafe extern "C" fn slice(raw: *mut raw::RedisModuleCtx, detached: *mut c_void) {
    // SAFETY: the server runs timers under its lock, with a context that has a client. `detached` goes on to the next
    // link or is freed, never both.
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
            api!(RedisModule_FreeThreadSafeContext)(detached.cast());
        }
    });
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
            ctx.require_late_write(args, ending.keys.destination())?;
            // SAFETY: the line above ensures that the server may write, and this context has opened no key.
            unsafe { ending.keys.replace_destination(&ctx, replacement) }?;
        }
        Ok(reply)
    });
    quietly(|| ctx.reply(&outcome));
    OK
}

unsafe extern "C" fn free_ending(raw: *mut raw::RedisModuleCtx, ending: *mut c_void) {
    // SAFETY: the server calls this under its lock and outside any event, with a context that may have no client. It
    // hands back the box that `Job::end` made, once, and uses it no more. `scan_in_slices` had its keys watched.
    quietly(|| unsafe {
        let (lock, ending) = (ServerLock::assume_held(), *Box::from_raw(ending.cast::<Ending>()));
        if ending.is_storing {
            IS_STORING.get(lock).take();
        }
        ending.keys.stop_watching(raw, lock);
    });
}

/// The client closed, was killed, or its server became a replica.
unsafe extern "C" fn abandon(_: *mut raw::RedisModuleCtx, client: *mut raw::RedisModuleBlockedClient) {
    // SAFETY: the server frees and unblocks clients under its lock.
    let lock = unsafe { ServerLock::assume_held() };
    quietly(|| {
        QUEUE.get(lock).borrow_mut().iter_mut().for_each(|job| job.is_abandoned |= job.client == client)
    });
}
