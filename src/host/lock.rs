//! State shared between entry points.

use std::cell::RefCell;

/// State shared between entry points. It can outlive an UNLOAD, so loading must reset it.
pub struct Global<T>(RefCell<T>);

// SAFETY: the server runs commands, filters, timers and settings callbacks under its one global lock, and the
// module starts no thread.
unsafe impl<T> Sync for Global<T> {}

impl<T> Global<T> {
    pub const fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }
}

impl<T> std::ops::Deref for Global<T> {
    type Target = RefCell<T>;

    fn deref(&self) -> &RefCell<T> {
        &self.0
    }
}
