//! Notices what other clients do to a scan's keys between its slices.
//!
//! A value is *lost* when its key is deleted, overwritten, expired, evicted or flushed. Reopening the key can't detect
//! that, as it may have been created again. For a store's destination, changes in place, such as `SETBIT`, are counted
//! too.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::rc::{Rc, Weak};

use redis_module::raw;

use crate::host::ffi::api::{OK, api, optional_function};
use crate::host::ffi::barrier::barrier_without_reply;
use crate::host::ffi::lock::{Global, ServerLock};
use crate::host::ffi::text::Arg;
use crate::host::server::context::{Ctx, subscribe};

/// A watch on one key's current value. All the scans that read the key share it, so a write costs one look-up however
/// many are running.
pub struct Watch {
    database: c_int,
    name: Box<[u8]>,
    is_lost: Cell<bool>,
    /// How often the value was changed in place. This is counted only after [`Ctx::watch_changes_in_place`].
    changes: Cell<u64>,
}

type WatchesByName = BTreeMap<Box<[u8]>, Weak<Watch>>;

/// By database, the watches whose values are not lost yet.
// SAFETY: only jobs hold the other references to a watch, and jobs are used only under the lock.
static WATCHES: Global<BTreeMap<c_int, WatchesByName>> = unsafe { Global::without_send(BTreeMap::new()) };

impl Watch {
    pub fn on(lock: ServerLock, database: c_int, name: &[u8]) -> Rc<Self> {
        let mut watches = WATCHES.get(lock).borrow_mut();
        let entry = watches.entry(database).or_default().entry(name.into()).or_default();
        let watch = entry.upgrade().unwrap_or_else(|| {
            Rc::new(Self { database, name: name.into(), is_lost: Cell::new(false), changes: Cell::new(0) })
        });
        *entry = Rc::downgrade(&watch);
        watch
    }

    pub fn is_lost(&self) -> bool {
        self.is_lost.get()
    }

    pub fn changes(&self) -> u64 {
        self.changes.get()
    }

    /// Drops one scan's reference to the watch. The last reference also removes it from `WATCHES`.
    pub fn release(self: Rc<Self>, lock: ServerLock) {
        // A lost watch has been removed already, and an entry under its name would belong to a newer value.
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

/// The number of scans that are watching keys.
static WATCHERS: Global<usize> = Global::new(0);
/// Whether the module is subscribed to the key event. Ending a subscription twice would crash the server.
static IS_SUBSCRIBED_TO_KEY_EVENT: Global<bool> = Global::new(false);
/// The classes of keyspace notification that the module is subscribed to. Only Redis 8.2 and later can unsubscribe from
/// them.
static NOTIFICATIONS: Global<c_int> = Global::new(0);

/// The classes of notification that cover every change in place to a String or a Hash.
const CHANGES: c_int = raw::REDISMODULE_NOTIFY_STRING | raw::REDISMODULE_NOTIFY_HASH;
/// The classes of notification that report lost values on Redis 7.0, which has no key event. Newer servers use the key
/// event: if a module subscribes to these classes, `COPY` and `MOVE` on Valkey 9 leave their client in the target
/// database.
const LOSSES: c_int = raw::REDISMODULE_NOTIFY_GENERIC
    | raw::REDISMODULE_NOTIFY_STRING
    | raw::REDISMODULE_NOTIFY_EXPIRED
    | raw::REDISMODULE_NOTIFY_EVICTED;

/// Resets the record of subscriptions at a load. The server dropped them when the module was last unloaded.
pub fn forget(lock: ServerLock) {
    NOTIFICATIONS.get(lock).take();
}

impl Ctx {
    /// Subscribes to the events that report lost values. That slows every overwrite a little, so each call must be
    /// paired with [`stop_watching`].
    pub(super) fn start_watching(&self) {
        WATCHERS.get(self.lock()).replace_with(|watchers| *watchers + 1);
        if *IS_SUBSCRIBED_TO_KEY_EVENT.get(self.lock()).borrow() {
            return;
        }
        for id in DATABASE_EVENTS {
            // SAFETY: a `Ctx` exists, so the context is valid and the server's lock is held. `database_changed` tells
            // these events apart before it reads their data.
            unsafe { subscribe(self.raw, id, Some(database_changed)) };
        }
        // SAFETY: a `Ctx` exists, so the context is valid and the server's lock is held. `value_removed` expects the
        // data of this event.
        if unsafe { subscribe(self.raw, raw::REDISMODULE_EVENT_KEY, Some(value_removed)) } {
            IS_SUBSCRIBED_TO_KEY_EVENT.get(self.lock()).replace(true);
        } else {
            self.subscribe_to_notifications(LOSSES);
        }
    }

    /// Also subscribes to changes in place, after [`Ctx::start_watching`]. That slows every write to a String or a Hash
    /// a little.
    pub(super) fn watch_changes_in_place(&self) {
        self.subscribe_to_notifications(CHANGES);
    }

    fn subscribe_to_notifications(&self, classes: c_int) {
        let further =
            classes & !NOTIFICATIONS.get(self.lock()).replace_with(|subscribed| *subscribed | classes);
        if further != 0 {
            // SAFETY: a `Ctx` exists, so the context is valid and the server's lock is held. The server forgets the
            // function at an unload.
            unsafe { api!(RedisModule_SubscribeToKeyspaceEvents)(self.raw, further, Some(notified)) };
        }
    }
}

/// # Safety
/// `ctx` must be a valid context, with or without a client. Each call must match one call of [`Ctx::start_watching`],
/// and must not be made from an event's callback.
pub unsafe fn stop_watching(ctx: *mut raw::RedisModuleCtx, lock: ServerLock) {
    type Unsubscribe =
        unsafe extern "C" fn(*mut raw::RedisModuleCtx, c_int, raw::RedisModuleNotificationFunc) -> c_int;
    if WATCHERS.get(lock).replace_with(|watchers| *watchers - 1) > 1 {
        return;
    }
    WATCHES.get(lock).take();
    // SAFETY: by this function's contract the context is valid, and `start_watching` has subscribed to each of these
    // events that the server has. `Unsubscribe` is the signature in the redismodule.h of Redis 8.2.
    unsafe {
        for id in DATABASE_EVENTS {
            subscribe(ctx, id, None);
        }
        unsubscribe_from_key_event(ctx, lock);
        if *NOTIFICATIONS.get(lock).borrow() == CHANGES
            && let Some(unsubscribe) =
                optional_function::<Unsubscribe>(c"RedisModule_UnsubscribeFromKeyspaceEvents")
            && unsubscribe(ctx, CHANGES, Some(notified)) == OK
        {
            NOTIFICATIONS.get(lock).take();
        }
    }
}

/// Marks every watched value as lost, because the server is loading data.
///
/// It also unsubscribes from the key event. Redis 8.8 and Valkey crash if loading fires that event, as `DEBUG RELOAD
/// MERGE NOFLUSH` does.
///
/// # Safety
/// As for [`unsubscribe_from_key_event`].
pub unsafe fn lose_everything(ctx: &Ctx) {
    lose_databases(ctx.lock(), |_| true);
    // SAFETY: `unsubscribe_from_key_event` has the same contract as this function.
    unsafe { unsubscribe_from_key_event(ctx.raw, ctx.lock()) };
}

/// # Safety
/// `ctx` must be a valid context. If an event's callback is running, the key event's subscription must not be the next
/// one in the server's list, because the server already holds a pointer to that entry.
unsafe fn unsubscribe_from_key_event(ctx: *mut raw::RedisModuleCtx, lock: ServerLock) {
    if IS_SUBSCRIBED_TO_KEY_EVENT.get(lock).take() {
        // SAFETY: the flag was set, so the subscription exists. This function's contract covers the other conditions of
        // `subscribe`.
        unsafe { subscribe(ctx, raw::REDISMODULE_EVENT_KEY, None) };
    }
}

fn count_change(ctx: &Ctx, name: Option<Arg>) -> Option<()> {
    let watch = WATCHES.get(ctx.lock()).borrow().get(&ctx.database())?.get(name?.bytes())?.upgrade()?;
    watch.changes.set(watch.changes() + 1);
    Some(())
}

fn lose_key(ctx: &Ctx, name: Option<Arg>) {
    lose(name.and_then(|name| take_watch(ctx.lock(), ctx.database(), name.bytes())));
}

/// The callback of the key event: a value is deleted, expired, evicted or overwritten. A change in place doesn't fire
/// it.
unsafe extern "C" fn value_removed(
    raw: *mut raw::RedisModuleCtx,
    _: raw::RedisModuleEvent,
    _: u64,
    data: *mut c_void,
) {
    // SAFETY: the server fires this event under its lock. It passes a context whose client is in the key's database,
    // and a `RedisModuleKeyInfo` with the key open, and keeps both until the return.
    barrier_without_reply(|| unsafe {
        let key = (*data.cast::<raw::RedisModuleKeyInfo>()).key;
        lose_key(&Ctx::new(raw), Arg::from_raw(api!(RedisModule_GetKeyNameFromModuleKey)(key).cast_mut()));
    });
}

unsafe extern "C" fn notified(
    raw: *mut raw::RedisModuleCtx,
    class: c_int,
    event: *const c_char,
    name: *mut raw::RedisModuleString,
) -> c_int {
    /// The events that change a String in place, without replacing it. Every event of the Hash class does so too.
    const IN_PLACE: [&CStr; 3] = [c"setbit", c"setrange", c"append"];
    const ONLY_THE_TTL: [&CStr; 2] = [c"expire", c"persist"];
    // SAFETY: the server notifies under its lock. It passes a context whose client is in the key's database, a C
    // string and the key's name, and keeps them until the return.
    barrier_without_reply(|| unsafe {
        let ctx = Ctx::new(raw);
        if WATCHES.get(ctx.lock()).borrow().is_empty() {
            return;
        }
        let (event, name) = (CStr::from_ptr(event), Arg::from_raw(name));
        if class & raw::REDISMODULE_NOTIFY_HASH != 0 || IN_PLACE.contains(&event) {
            count_change(&ctx, name);
        } else if !ONLY_THE_TTL.contains(&event) {
            lose_key(&ctx, name);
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
    barrier_without_reply(|| unsafe {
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
