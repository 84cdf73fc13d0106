//! The server's one lock, and the state that it guards.
//!
//! The main thread holds that lock whenever it runs commands, filters, timers or events, and another module's thread
//! takes it before it calls a command. But the server asks for a command's keys on its I/O threads, without it.

use std::cell::RefCell;
use std::marker::PhantomData;

/// Proof that this thread holds the server's lock for `'a`. It has no size, and can't be sent to another thread.
#[derive(Clone, Copy)]
pub struct ServerLock<'a>(PhantomData<&'a *const ()>);

impl ServerLock<'_> {
    /// # Safety
    /// This thread must hold the server's lock for as long as the result, or anything borrowed with it, is used.
    pub(in crate::host) unsafe fn assume_held() -> Self {
        Self(PhantomData)
    }
}

/// A static that only a holder of the server's lock can reach. It can outlive an unload, so a load must reset it.
pub struct Global<T>(RefCell<T>);

// SAFETY: the only way to the value is `get`, which takes a `ServerLock`, so one thread at a time has it. A value
// that is not `Send`, such as an `Rc`, is also used only under the lock: it could outlast a callback only in another
// `Global` or in a thread-local, and clippy.toml bans those.
unsafe impl<T> Sync for Global<T> {}

impl<T> Global<T> {
    /// For the initializer of a static.
    pub const fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }

    /// The value. It is in a cell because a call into the server can lead to another callback of the module.
    pub fn get<'a>(&'a self, _: ServerLock<'a>) -> &'a RefCell<T> {
        &self.0
    }
}
