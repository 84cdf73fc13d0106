//! `RedisModuleString`, the server's binary-safe string.

use std::marker::PhantomData;
use std::ptr::{NonNull, null_mut};

use redis_module::raw;

use super::api::{OK, api};

/// A borrowed server string, such as a command's argument. It is valid and unchanged for `'a`. A slice of `Arg` has the
/// layout of a C `argv` array.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Arg<'a>(NonNull<raw::RedisModuleString>, PhantomData<&'a [u8]>);

impl<'a> Arg<'a> {
    /// # Safety
    /// `raw` must be null or a string that lives, unchanged, for `'a`.
    pub(in crate::host) unsafe fn from_raw(raw: *mut raw::RedisModuleString) -> Option<Self> {
        NonNull::new(raw).map(|raw| Self(raw, PhantomData))
    }

    pub(in crate::host) fn raw(self) -> *mut raw::RedisModuleString {
        self.0.as_ptr()
    }

    /// The string's bytes.
    pub fn bytes(self) -> &'a [u8] {
        let mut len = 0;
        // SAFETY: `Arg` ensures that the string stays valid and unchanged for `'a`, and it owns the `len` bytes
        // at `start`.
        unsafe {
            let start = api!(RedisModule_StringPtrLen)(self.raw(), &mut len);
            std::slice::from_raw_parts(start.cast(), len)
        }
    }
}

/// An owned server string. A slice of `Text` has the layout of a C `argv` array.
#[repr(transparent)]
pub struct Text(NonNull<raw::RedisModuleString>);

impl Text {
    /// A copy of `bytes`.
    pub fn new(bytes: &[u8]) -> Self {
        // SAFETY: the pointer comes with its slice's length. Without a context the server only allocates and copies,
        // which needs no lock, and hands over the result.
        unsafe {
            Self::from_raw(api!(RedisModule_CreateString)(null_mut(), bytes.as_ptr().cast(), bytes.len()))
        }
        .expect("the server aborts rather than return no string")
    }

    /// # Safety
    /// `raw` must be null or a string whose reference passes to the result.
    pub(in crate::host) unsafe fn from_raw(raw: *mut raw::RedisModuleString) -> Option<Self> {
        NonNull::new(raw).map(Self)
    }

    /// Returns the raw string without freeing it, for an API function that takes ownership.
    pub(in crate::host) fn into_raw(self) -> *mut raw::RedisModuleString {
        std::mem::ManuallyDrop::new(self).0.as_ptr()
    }

    /// The string, borrowed.
    pub fn arg(&self) -> Arg<'_> {
        Arg(self.0, PhantomData)
    }
}

impl AsRef<[u8]> for Text {
    fn as_ref(&self) -> &[u8] {
        self.arg().bytes()
    }
}

impl Drop for Text {
    fn drop(&mut self) {
        // SAFETY: `from_raw` took over one reference. Only this releases it, as `into_raw` skips the drop.
        unsafe { api!(RedisModule_FreeString)(null_mut(), self.0.as_ptr()) }
    }
}

/// A server string that is being built. The server has no reference to it yet, so unlike a [`Text`] it can grow, and
/// can move to another thread.
#[repr(transparent)]
pub struct Buffer(pub(in crate::host) Text);

// SAFETY: nothing else refers to the string, and the server's allocator may be used on any thread. The host shares the
// string with the server only after it has taken the `Buffer` by value.
unsafe impl Send for Buffer {}

impl Buffer {
    /// A copy of `bytes`.
    pub fn new(bytes: &[u8]) -> Self {
        Self(Text::new(bytes))
    }

    /// Appends `bytes`, and reserves room for more.
    pub fn append(&mut self, bytes: &[u8]) {
        let (string, start) = (self.0.arg().raw(), bytes.as_ptr().cast());
        // SAFETY: `Buffer` ensures that nothing else refers to the string, whose bytes may move. The pointer comes with
        // its slice's length.
        let status = unsafe { api!(RedisModule_StringAppendBuffer)(null_mut(), string, start, bytes.len()) };
        assert_eq!(status, OK, "the server refuses only a shared string");
    }

    /// Frees the room that `append` has reserved, if that is a large part of the allocation.
    pub fn shrink_to_fit(&mut self) {
        // SAFETY: `Buffer` ensures that nothing else refers to the string, whose bytes may move.
        unsafe { api!(RedisModule_TrimStringAllocation)(self.0.arg().raw()) }
    }
}
