//! The server's global lock, and statics that it protects.
//!
//! The main thread holds the lock whenever it runs commands, filters, timers or events. Another module's thread takes
//! it before it calls a command. The exception is a request for the positions of a command's keys, which the server may
//! make on an I/O thread, without the lock.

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

/// A static that can be used only with the server's lock, much like a `Mutex` whose lock is that one.
///
/// Its value can survive an unload, so each load must reset it.
pub struct Global<T>(RefCell<T>);

// SAFETY: `get` takes a `ServerLock`, so only one thread at a time uses the value. The lock passes from thread to
// thread, which `new` allows for by requiring `Send`, and `without_send` by its safety condition.
unsafe impl<T> Sync for Global<T> {}

impl<T> Global<T> {
    pub const fn new(value: T) -> Self
    where
        T: Send,
    {
        Self(RefCell::new(value))
    }

    /// Creates a `Global` for a value that isn't `Send`, such as a pointer into the server.
    ///
    /// # Safety
    /// The value must not be tied to one thread. Everything that shares its data, such as a clone of an `Rc`, must be
    /// used only under the server's lock.
    pub(in crate::host) const unsafe fn without_send(value: T) -> Self {
        Self(RefCell::new(value))
    }

    /// Returns the value. It is in a `RefCell` because a call into the server can re-enter the module through another
    /// callback.
    pub fn get<'a>(&'a self, _: ServerLock<'a>) -> &'a RefCell<T> {
        &self.0
    }
}
