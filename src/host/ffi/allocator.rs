//! The server's allocator, which makes the module's memory count towards `maxmemory`.

use std::alloc::{GlobalAlloc, Layout};

use redis_module::alloc::RedisAlloc;

/// C code takes this alignment for granted in any block, as the unwinder does in that of a panic. The server's own
/// jemalloc is built to give only 8 bytes, unless the size is a multiple of 16.
const C_ALIGNMENT: usize = 16;

/// It aborts outside a server.
pub struct Allocator;

// SAFETY: `RedisAlloc` keeps the contract for any layout, and a stricter one serves the caller too. It frees a block by
// its address alone.
unsafe impl GlobalAlloc for Allocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller ensures a size above 0. `RedisAlloc` rounds it up to the alignment.
        layout
            .align_to(C_ALIGNMENT)
            .map_or(std::ptr::null_mut(), |layout| unsafe { RedisAlloc.alloc(layout) })
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller ensures a block from `alloc`.
        unsafe { RedisAlloc.dealloc(block, layout) }
    }
}
