//! Hears of values that are lost while a scan yields. A key that is overwritten, or deleted and made again,
//! between two slices would otherwise look untouched.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::rc::{Rc, Weak};

use redis_module::raw;

use super::api::{OK, api};
use super::barrier::quietly;
use super::context::Ctx;
use super::lock::{Global, ServerLock};
use super::text::Arg;

/// One value, shared by all the scans that read it, so that a write costs one look-up however many run.
pub(super) struct Watch {
    database: c_int,
    name: Box<[u8]>,
    is_lost: Cell<bool>,
}

type WatchesByName = BTreeMap<Box<[u8]>, Weak<Watch>>;

/// By database, the watches whose values are not lost yet.
static WATCHES: Global<BTreeMap<c_int, WatchesByName>> = Global::new(BTreeMap::new());

impl Watch {
    pub(super) fn on(lock: ServerLock, database: c_int, name: &[u8]) -> Rc<Self> {
        let mut watches = WATCHES.get(lock).borrow_mut();
        let entry = watches.entry(database).or_default().entry(name.into()).or_default();
        let watch = entry
            .upgrade()
            .unwrap_or_else(|| Rc::new(Self { database, name: name.into(), is_lost: Cell::new(false) }));
        *entry = Rc::downgrade(&watch);
        watch
    }

    pub(super) fn is_lost(&self) -> bool {
        self.is_lost.get()
    }

    /// Ends one scan's share of the watch, and with the last share the watch itself.
    pub(super) fn release(self: Rc<Self>, lock: ServerLock) {
        // After a loss, the name's entry is that of a later value.
        if let Some(watch) = Rc::into_inner(self).filter(|watch| !watch.is_lost()) {
            take_watch(lock, watch.database, &watch.name);
        }
    }
}

fn take_watch(lock: ServerLock, database: c_int, name: &[u8]) -> Option<Weak<Watch>> {
    WATCHES.get(lock).borrow_mut().get_mut(&database)?.remove(name)
}

fn lose(watches: impl IntoIterator<Item = Weak<Watch>>) {
    watches.into_iter().filter_map(|watch| watch.upgrade()).for_each(|watch| watch.is_lost.set(true));
}

fn lose_databases(lock: ServerLock, is_lost: impl Fn(c_int) -> bool) {
    for (_, watches) in WATCHES.get(lock).borrow_mut().iter_mut().filter(|entry| is_lost(*entry.0)) {
        lose(std::mem::take(watches).into_values());
    }
}

const DATABASE_EVENTS: [u64; 3] =
    [raw::REDISMODULE_EVENT_FLUSHDB, raw::REDISMODULE_EVENT_SWAPDB, raw::REDISMODULE_EVENT_REPL_ASYNC_LOAD];

/// Redis 7.0 lacks the key event, and can't end the subscription to notifications that stands in for it.
static HEARS_NOTIFICATIONS: Global<bool> = Global::new(false);

/// The server drops a module's subscriptions when it unloads it.
pub(super) fn forget(lock: ServerLock) {
    HEARS_NOTIFICATIONS.get(lock).take();
}

impl Ctx {
    /// Listening slows every overwrite a little, so it lasts only while scans run.
    pub(super) fn start_hearing_of_losses(&self) {
        for id in DATABASE_EVENTS {
            // SAFETY: `database_changed` tells these events apart before it reads their data.
            unsafe { self.subscribe(id, Some(database_changed)) };
        }
        // SAFETY: `value_removed` expects the data of this event.
        let has_key_event = unsafe { self.subscribe(raw::REDISMODULE_EVENT_KEY, Some(value_removed)) };
        // Notifications are the last resort: with a subscriber, Valkey 9's COPY and MOVE leave their client in
        // the other database.
        if !has_key_event && !HEARS_NOTIFICATIONS.get(self.lock()).replace(true) {
            let classes = raw::REDISMODULE_NOTIFY_GENERIC
                | raw::REDISMODULE_NOTIFY_STRING
                | raw::REDISMODULE_NOTIFY_EXPIRED
                | raw::REDISMODULE_NOTIFY_EVICTED;
            // SAFETY: `Ctx` ensures a valid context and the lock. The server forgets the function at an unload.
            unsafe { api!(RedisModule_SubscribeToKeyspaceEvents)(self.raw, classes, Some(notified)) };
        }
    }

    /// # Safety
    /// It must follow a start, with no stop in between, and not run inside one of the events.
    pub(super) unsafe fn stop_hearing_of_losses(&self) {
        for id in DATABASE_EVENTS.into_iter().chain([raw::REDISMODULE_EVENT_KEY]) {
            // SAFETY: the caller ensures a start, which subscribed to each of these that the server has.
            unsafe { self.subscribe(id, None) };
        }
        WATCHES.get(self.lock()).take();
    }
}

fn lose_key(ctx: &Ctx, name: Option<Arg>) {
    lose(name.and_then(|name| take_watch(ctx.lock(), ctx.database(), name.bytes())));
}

/// A value is deleted, expires, is evicted or is overwritten. A change in place has no such event.
unsafe extern "C" fn value_removed(
    raw: *mut raw::RedisModuleCtx,
    _: raw::RedisModuleEvent,
    _: u64,
    data: *mut c_void,
) {
    // SAFETY: the server fires this event under its lock. It passes a context whose client is in the key's database,
    // and a `RedisModuleKeyInfo` with the key open, and keeps both until the return.
    quietly(|| unsafe {
        let key = (*data.cast::<raw::RedisModuleKeyInfo>()).key;
        lose_key(&Ctx::new(raw), Arg::from_raw(api!(RedisModule_GetKeyNameFromModuleKey)(key).cast_mut()));
    });
}

unsafe extern "C" fn notified(
    raw: *mut raw::RedisModuleCtx,
    _: c_int,
    event: *const c_char,
    name: *mut raw::RedisModuleString,
) -> c_int {
    /// After these a key still has the same value, changed in place at most.
    const HARMLESS: [&CStr; 5] = [c"setbit", c"setrange", c"append", c"expire", c"persist"];
    // SAFETY: the server notifies under its lock. It passes a context whose client is in the key's database, a C
    // string and the key's name, and keeps them until the return.
    quietly(|| unsafe {
        let ctx = Ctx::new(raw);
        if !WATCHES.get(ctx.lock()).borrow().is_empty() && !HARMLESS.contains(&CStr::from_ptr(event)) {
            lose_key(&ctx, Arg::from_raw(name));
        }
    });
    OK
}

unsafe extern "C" fn database_changed(
    _: *mut raw::RedisModuleCtx,
    event: raw::RedisModuleEvent,
    _: u64,
    data: *mut c_void,
) {
    // SAFETY: the server fires events under its lock, and each arm reads `data` as the structure of its own event.
    quietly(|| unsafe {
        let lock = ServerLock::assume_held();
        match event.id {
            raw::REDISMODULE_EVENT_FLUSHDB => {
                const ALL: c_int = -1;
                let flushed = (*data.cast::<raw::RedisModuleFlushInfo>()).dbnum;
                lose_databases(lock, |database| [ALL, database].contains(&flushed));
            }
            raw::REDISMODULE_EVENT_SWAPDB => {
                let swap = &*data.cast::<raw::RedisModuleSwapDbInfo>();
                lose_databases(lock, |database| [swap.dbnum_first, swap.dbnum_second].contains(&database));
            }
            _ => lose_databases(lock, |_| true),
        }
    });
}
