//! Hears of values that are lost while a scan yields. A key that is overwritten, or deleted and made again,
//! between two slices would otherwise look untouched. For the key that a scan will replace, it also hears of changes.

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

/// One value, shared by all the scans that read it, so that a write costs one look-up however many run.
pub(in crate::host) struct Watch {
    database: c_int,
    name: Box<[u8]>,
    is_lost: Cell<bool>,
    /// How often the value was changed in place, while the module subscribed of that.
    changes: Cell<u64>,
}

type WatchesByName = BTreeMap<Box<[u8]>, Weak<Watch>>;

/// By database, the watches whose values are not lost yet.
// SAFETY: only jobs hold the other references to a watch, and jobs are used only under the lock.
static WATCHES: Global<BTreeMap<c_int, WatchesByName>> = unsafe { Global::without_send(BTreeMap::new()) };

impl Watch {
    pub(in crate::host) fn on(lock: ServerLock, database: c_int, name: &[u8]) -> Rc<Self> {
        let mut watches = WATCHES.get(lock).borrow_mut();
        let entry = watches.entry(database).or_default().entry(name.into()).or_default();
        let watch = entry.upgrade().unwrap_or_else(|| {
            Rc::new(Self { database, name: name.into(), is_lost: Cell::new(false), changes: Cell::new(0) })
        });
        *entry = Rc::downgrade(&watch);
        watch
    }

    pub(in crate::host) fn is_lost(&self) -> bool {
        self.is_lost.get()
    }

    pub(in crate::host) fn changes(&self) -> u64 {
        self.changes.get()
    }

    /// Ends one scan's share of the watch, and with the last share the watch itself.
    pub(in crate::host) fn release(self: Rc<Self>, lock: ServerLock) {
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

/// The scans that have begun to listen, and whose clients are still blocked.
static WATCHERS: Global<usize> = Global::new(0);
/// Whether the module is subscribed to the key event. Ending a subscription twice would crash the server.
static IS_SUBSCRIBED_TO_KEY_EVENT: Global<bool> = Global::new(false);
/// The classes of notification that the module is subscribed to. Most servers can't end such a subscription.
static NOTIFICATIONS: Global<c_int> = Global::new(0);

/// The notifications of every change in place to a String or a Hash.
const CHANGES: c_int = raw::REDISMODULE_NOTIFY_STRING | raw::REDISMODULE_NOTIFY_HASH;
/// Those that stand in for the key event, which Redis 7.0 lacks. They are the last resort: with a subscriber to
/// them, Valkey 9's COPY and MOVE leave their client in the other database.
const LOSSES: c_int = raw::REDISMODULE_NOTIFY_GENERIC
    | raw::REDISMODULE_NOTIFY_STRING
    | raw::REDISMODULE_NOTIFY_EXPIRED
    | raw::REDISMODULE_NOTIFY_EVICTED;

/// The server drops a module's subscriptions when it unloads it.
pub(in crate::host) fn forget(lock: ServerLock) {
    NOTIFICATIONS.get(lock).take();
}

impl Ctx {
    /// Listening slows every overwrite a little, so it lasts only until each start has had its stop.
    pub(in crate::host) fn start_watching(&self) {
        WATCHERS.get(self.lock()).replace_with(|watchers| *watchers + 1);
        if *IS_SUBSCRIBED_TO_KEY_EVENT.get(self.lock()).borrow() {
            return;
        }
        for id in DATABASE_EVENTS {
            // SAFETY: `Ctx` ensures the context and the lock. `database_changed` tells these events apart before it
            // reads their data.
            unsafe { subscribe(self.raw, id, Some(database_changed)) };
        }
        // SAFETY: `Ctx` ensures the context and the lock. `value_removed` expects the data of this event.
        if unsafe { subscribe(self.raw, raw::REDISMODULE_EVENT_KEY, Some(value_removed)) } {
            IS_SUBSCRIBED_TO_KEY_EVENT.get(self.lock()).replace(true);
        } else {
            self.subscribe_to_notifications(LOSSES);
        }
    }

    /// After a start, also counts the changes in place. That slows every write to a String or a Hash a little.
    pub(in crate::host) fn watch_changes_in_place(&self) {
        self.subscribe_to_notifications(CHANGES);
    }

    fn subscribe_to_notifications(&self, classes: c_int) {
        let further =
            classes & !NOTIFICATIONS.get(self.lock()).replace_with(|subscribed| *subscribed | classes);
        if further != 0 {
            // SAFETY: `Ctx` ensures a valid context and the lock. The server forgets the function at an unload.
            unsafe { api!(RedisModule_SubscribeToKeyspaceEvents)(self.raw, further, Some(notified)) };
        }
    }
}

/// # Safety
/// `ctx` must be a valid context, which needs no client. Each stop must match one start, and not run inside an event.
pub(in crate::host) unsafe fn stop_watching(ctx: *mut raw::RedisModuleCtx, lock: ServerLock) {
    type Unsubscribe =
        unsafe extern "C" fn(*mut raw::RedisModuleCtx, c_int, raw::RedisModuleNotificationFunc) -> c_int;
    if WATCHERS.get(lock).replace_with(|watchers| *watchers - 1) > 1 {
        return;
    }
    WATCHES.get(lock).take();
    // SAFETY: the caller ensures the context, and a start, which subscribed to each of these events that the server
    // has. `Unsubscribe` is the type in the redismodule.h of Redis 8.2, and `lock` proves the lock.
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

/// The server loads data, which may overwrite any key. Redis 8.8 and Valkey crash if that fires the key event, as
/// `DEBUG RELOAD MERGE NOFLUSH` does.
///
/// # Safety
/// As for [`unsubscribe_from_key_event`].
pub(in crate::host) unsafe fn lose_everything(ctx: &Ctx) {
    lose_databases(ctx.lock(), |_| true);
    // SAFETY: the caller ensures the same.
    unsafe { unsubscribe_from_key_event(ctx.raw, ctx.lock()) };
}

/// # Safety
/// `ctx` must be a valid context. If an event's callback is running, the server's list of subscriptions must have
/// another between that one and the key event's, as it holds a pointer to the next.
unsafe fn unsubscribe_from_key_event(ctx: *mut raw::RedisModuleCtx, lock: ServerLock) {
    if IS_SUBSCRIBED_TO_KEY_EVENT.get(lock).take() {
        // SAFETY: the flag ensures the subscription, and the caller the rest.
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

/// A value is deleted, expires, is evicted or is overwritten. A change in place has no such event.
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
    /// After these a String is still the same value, changed in place. So is a Hash after any event of its class.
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
