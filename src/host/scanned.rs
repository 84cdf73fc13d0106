//! The keys of a scan: Strings that are read again and again while other clients run, and so may vanish in between.

use std::ffi::c_int;
use std::rc::Rc;

use super::context::Ctx;
use super::key::{Key, Kind, Mode};
use super::keyspace::Keyspace;
use super::lock::ServerLock;
use super::losses::Watch;
use super::text::{Arg, Text};
use crate::error::{Error, Quoted, Result, error};

struct Value {
    name: Text,
    /// What it gains later is not read.
    first_len: usize,
}

/// The Strings that one scan reads, as they were when it began.
pub struct ScannedKeys {
    database: c_int,
    /// Sorted by name, and each only once: a second opening could expire a key under the first.
    values: Vec<Value>,
    /// For each name given, its place in `values`; none if the key was missing.
    places: Vec<Option<usize>>,
    /// One for each of `values`, once other clients may run.
    watches: Vec<Rc<Watch>>,
}

fn place(values: &[Value], name: &[u8]) -> Option<usize> {
    values.binary_search_by(|value| value.name.arg().bytes().cmp(name)).ok()
}

impl Value {
    fn lost(&self) -> Error {
        let name = Quoted(self.name.arg().bytes());
        error!(TRYAGAIN, "{name} was deleted, replaced or moved during the scan; retry")
    }
}

impl ScannedKeys {
    /// Opens each of `names` for reading, and has `check` look at it.
    pub fn open(keyspace: &Keyspace, names: &[Arg], check: fn(&Key) -> Result<()>) -> Result<Self> {
        let mut distinct = names.to_vec();
        distinct.sort_unstable_by_key(|name| name.bytes());
        distinct.dedup_by_key(|name| name.bytes());
        let mut values = Vec::new();
        for name in distinct {
            let key = keyspace.open(name, Kind::String, Mode::Read)?;
            check(&key)?;
            values.extend(
                key.value().map(|bytes| Value { name: Text::new(name.bytes()), first_len: bytes.len() }),
            );
        }
        let places = names.iter().map(|name| place(&values, name.bytes())).collect();
        Ok(Self { database: keyspace.ctx.database(), values, places, watches: Vec::new() })
    }

    /// The length of each value, in the order given; none for a missing key, which goes on reading as empty.
    pub fn lengths(&self) -> impl Iterator<Item = Option<usize>> {
        self.places.iter().map(|place| place.map(|place| self.values[place].first_len))
    }

    /// From now on a value that is replaced is noticed, though the new one be as long.
    pub(super) fn watch(&mut self, lock: ServerLock) {
        let watch = |value: &Value| Watch::on(lock, self.database, value.name.arg().bytes());
        self.watches = self.values.iter().map(watch).collect();
    }

    pub(super) fn stop_watching(self, lock: ServerLock) {
        self.watches.into_iter().for_each(|watch| watch.release(lock));
    }

    /// Shows `body` the values in the order given, unless one has been lost.
    pub(super) fn read<T>(&self, ctx: &Ctx, body: impl FnOnce(&[&[u8]]) -> T) -> Result<T> {
        if let Some(place) = self.watches.iter().position(|watch| watch.is_lost()) {
            return Err(self.values[place].lost());
        }
        ctx.in_database(self.database, || {
            let mut keys = Vec::with_capacity(self.values.len());
            for value in &self.values {
                let is_whole = |bytes: &[u8]| bytes.len() >= value.first_len;
                // SAFETY: `open` made the names distinct, so none is looked up twice. `body` is the work of a `Scan`,
                // which is `'static` and so holds no keyspace to write with.
                let key = unsafe { ctx.open(value.name.arg(), Kind::String, Mode::Peek) }.ok();
                keys.push(key.filter(|key| key.value().is_some_and(is_whole)).ok_or_else(|| value.lost())?);
            }
            let bytes = |place: usize| &keys[place].bytes()[..self.values[place].first_len];
            Ok(body(&self.places.iter().map(|place| place.map_or(&[][..], bytes)).collect::<Vec<_>>()))
        })
    }
}
