//! Numbers as the server's strings, for the commands that replicas get.
//!
//! Making and freeing such a string is a tenth of the cost of propagating a write, so those that most writes need
//! are kept: the two values of a bit, and the offsets and streaks of a year.

use redis_module::raw;

use super::lock::{Global, ServerLock};
use super::text::Text;

const HIGHEST_KEPT: u64 = 366;

/// Number `n` is at index `n`. It is empty outside a load.
static KEPT: Global<Vec<Text>> = Global::new(Vec::new());

pub(super) fn prepare(lock: ServerLock) {
    KEPT.get(lock).replace((0..=HIGHEST_KEPT).map(spell).collect());
}

pub(super) fn forget(lock: ServerLock) {
    KEPT.get(lock).take();
}

fn spell(number: u64) -> Text {
    Text::new(itoa::Buffer::new().format(number).as_bytes())
}

/// A number in decimal. It is for one call of the API, within the callback that made it.
pub(super) enum Numeral {
    /// Valid until the next load or unload, neither of which can happen during a callback.
    Kept(*mut raw::RedisModuleString),
    Made(Text),
}

impl Numeral {
    pub fn of(number: u64, lock: ServerLock) -> Self {
        match KEPT.get(lock).borrow().get(number as usize) {
            Some(kept) => Self::Kept(kept.arg().raw()),
            None => Self::Made(spell(number)),
        }
    }

    pub fn raw(&self) -> *mut raw::RedisModuleString {
        match self {
            Self::Kept(raw) => *raw,
            Self::Made(text) => text.arg().raw(),
        }
    }
}
