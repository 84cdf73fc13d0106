//! The keys of a scan. They are reopened for every slice, because other clients may change or delete them in between.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::rc::Rc;

use redis_module::raw;

use super::watch::{Watch, stop_watching};
use crate::error::{Error, Quoted, Result, error};
use crate::host::ffi::lock::ServerLock;
use crate::host::ffi::text::Text;
use crate::host::keys::key::{Key, Kind, Mode};
use crate::host::keys::keyspace::Keyspace;
use crate::host::server::context::Ctx;
use crate::host::write::replace::Replacement;

/// A String or a Hash that a scan reads.
struct Source {
    name: Text,
    kind: Kind,
    /// The length of a String when the scan began.
    first_len: usize,
}

impl Source {
    fn lost(&self) -> Error {
        let name = Quoted(self.name.as_ref());
        error!(TRYAGAIN, "{name} was deleted, replaced or moved during the scan; retry")
    }
}

/// The key that a scan will replace.
pub struct Destination {
    pub name: Text,
    /// What to tell the client if the result doesn't fit in memory.
    pub out_of_memory_advice: &'static str,
    existed: bool,
    /// Set once the scan yields: the key's watch, and the watch's count of changes at that moment.
    watch: Option<(Rc<Watch>, u64)>,
}

impl Destination {
    fn is_touched(&self) -> bool {
        self.watch.as_ref().is_some_and(|(watch, changes)| watch.is_lost() || watch.changes() != *changes)
    }

    fn changed(&self) -> Error {
        let name = Quoted(self.name.as_ref());
        error!(
            TRYAGAIN,
            "{name} was created, changed or deleted during the scan, so nothing was stored; retry"
        )
    }
}

/// The keys that one scan reads, and the key that it will replace, if any.
pub struct ScannedKeys {
    database: c_int,
    sources: Vec<Source>,
    /// A watch for each of `sources`. This is empty unless the scan yields.
    watches: Vec<Rc<Watch>>,
    /// The index of each of `sources`, by name.
    indexes: BTreeMap<Vec<u8>, usize>,
    destination: Option<Destination>,
}

impl ScannedKeys {
    /// An empty set of keys, in the call's database.
    pub fn new(keyspace: &Keyspace) -> Self {
        let (sources, watches, indexes) = Default::default();
        Self { database: keyspace.ctx.database(), sources, watches, indexes, destination: None }
    }

    /// Adds `key`, which must exist, to the keys that the scan reads. Returns its index in `Slice::keys`.
    pub fn add(&mut self, key: &Key) -> usize {
        // List each key once. Opening it a second time could expire it, and free the value under the first handle.
        *self.indexes.entry(key.name().into()).or_insert_with(|| {
            self.sources.push(Source {
                name: Text::new(key.name()),
                kind: key.kind(),
                first_len: key.bytes().len(),
            });
            self.sources.len() - 1
        })
    }

    /// Makes `key` the key that the scan replaces. The command must declare it. If another client changes it during the
    /// scan, the scan fails.
    pub fn set_destination(&mut self, key: &Key, out_of_memory_advice: &'static str) {
        self.destination = Some(Destination {
            name: Text::new(key.name()),
            out_of_memory_advice,
            existed: key.exists(),
            watch: None,
        });
    }

    pub(super) fn destination(&self) -> Option<&Destination> {
        self.destination.as_ref()
    }

    pub(super) fn required_destination(&self) -> &Destination {
        self.destination().expect("only a scan with a destination makes a replacement")
    }

    /// Starts watching the keys, so that a value that is deleted or overwritten between slices is noticed.
    pub(in crate::host) fn watch(&mut self, ctx: &Ctx) {
        ctx.start_watching();
        let watch = |name: &Text| Watch::on(ctx.lock(), self.database, name.as_ref());
        self.watches = self.sources.iter().map(|source| watch(&source.name)).collect();
        if let Some(destination) = &mut self.destination {
            let watch = watch(&destination.name);
            destination.watch = Some((Rc::clone(&watch), watch.changes()));
            // A destination that is missing needs no such subscription. If it is created meanwhile, the commit finds
            // that it exists.
            if destination.existed {
                ctx.watch_changes_in_place();
            }
        }
    }

    /// # Safety
    /// `watch` must have been called. `ctx` must be a valid context, which needs no client, and not that of an event.
    pub(super) unsafe fn stop_watching(self, ctx: *mut raw::RedisModuleCtx, lock: ServerLock) {
        let of_destination =
            self.destination.and_then(|destination| destination.watch).map(|(watch, _)| watch);
        self.watches.into_iter().chain(of_destination).for_each(|watch| watch.release(lock));
        // SAFETY: by this function's contract, the context is valid and `watch` was called. This consumes `self`, so
        // each `start_watching` is matched by one stop.
        unsafe { stop_watching(ctx, lock) }
    }

    /// Opens the keys and passes them to `body`. Fails if one was deleted or overwritten, or if the destination has
    /// changed.
    pub(in crate::host) fn read<T>(&self, ctx: &Ctx, body: impl FnOnce(&[Key]) -> T) -> Result<T> {
        if let Some(index) = self.watches.iter().position(|watch| watch.is_lost()) {
            return Err(self.sources[index].lost());
        }
        if let Some(destination) = self.destination.as_ref().filter(|destination| destination.is_touched()) {
            return Err(destination.changed());
        }
        ctx.in_database(self.database, || {
            let mut keys = Vec::with_capacity(self.sources.len());
            for source in &self.sources {
                let is_whole = |key: &Key| key.exists() && key.bytes().len() >= source.first_len;
                // SAFETY: `add` keeps the names distinct, so none is looked up twice. `body` is the work of a `Scan`,
                // which is `'static` and so holds no keyspace to write with.
                let key = unsafe { ctx.open(source.name.arg(), source.kind, Mode::Peek) }.ok();
                keys.push(key.filter(is_whole).ok_or_else(|| source.lost())?);
            }
            Ok(body(&keys))
        })
    }

    /// Stores `replacement`, unless the destination has changed.
    ///
    /// # Safety
    /// As for [`Ctx::replace`].
    pub(super) unsafe fn replace_destination(&self, ctx: &Ctx, replacement: Replacement) -> Result<()> {
        let destination = self.required_destination();
        // This check runs after the key is opened, because opening it may expire it.
        let require_unchanged = |exists| {
            if exists == Some(destination.existed) && !destination.is_touched() {
                Ok(())
            } else {
                Err(destination.changed())
            }
        };
        // SAFETY: `Ctx::replace` has the same contract as this function.
        unsafe { ctx.replace(destination.name.arg(), replacement, require_unchanged) }
    }
}
