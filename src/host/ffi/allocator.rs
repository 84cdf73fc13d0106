//! Makes Rust's allocations with the server's allocator, so that the module's memory counts towards `maxmemory`.

use std::alloc::{GlobalAlloc, Layout};

/// The alignment that the server's allocator gives to a block whose size is a multiple of it. Other sizes may get only
/// 8 bytes from the server's jemalloc. C code, such as the unwinder during a panic, assumes 16 for every block.
const BASE_ALIGNMENT: usize = 16;

/// Honours any alignment on top of `Malloc`, an allocator that can't be asked for more than [`BASE_ALIGNMENT`].
///
/// A block with a stricter alignment is cut from a larger one, and the larger one's address is stored just before it.
pub struct Allocator<Malloc>(pub Malloc);

/// What to ask of the inner allocator for a block of `layout`. `None` if the size overflows.
fn inner_layout(layout: Layout) -> Option<Layout> {
    let padding = if layout.align() > BASE_ALIGNMENT { layout.align() } else { 0 };
    Some(Layout::from_size_align(layout.size().checked_add(padding)?, BASE_ALIGNMENT).ok()?.pad_to_align())
}

// SAFETY: each block lies inside one from `Malloc`, has the size and alignment asked for, and is freed by that block's
// own address and layout.
unsafe impl<Malloc: GlobalAlloc> GlobalAlloc for Allocator<Malloc> {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let Some(inner) = inner_layout(layout) else { return std::ptr::null_mut() };
        // SAFETY: by `GlobalAlloc`'s contract, the size is not 0.
        let outer = unsafe { self.0.alloc(inner) };
        if layout.align() <= BASE_ALIGNMENT || outer.is_null() {
            return outer;
        }
        // SAFETY: `outer` is aligned to 16, so the next aligned address is 16 to `layout.align()` bytes further on.
        // That is within the padding, and leaves room for a pointer before it.
        unsafe {
            let block = outer.add(layout.align() - outer.addr() % layout.align());
            block.cast::<*mut u8>().sub(1).write(outer);
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: by `GlobalAlloc`'s contract, `alloc` returned `block` for this layout. So the inner layout exists,
        // and if the alignment is a strict one, the outer block's address is stored before the block.
        unsafe {
            let outer =
                if layout.align() > BASE_ALIGNMENT { block.cast::<*mut u8>().sub(1).read() } else { block };
            self.0.dealloc(outer, inner_layout(layout).unwrap_unchecked());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::alloc::System;

    use super::*;

    #[test]
    fn every_alignment_is_honoured() {
        let allocator = Allocator(System);
        let layouts =
            (0..=12).flat_map(|shift| (1..50).map(move |size| Layout::from_size_align(size, 1 << shift)));
        // SAFETY: no size is 0. Each block is used within its size, and is freed once, with its own layout.
        unsafe {
            let blocks: Vec<_> = layouts.flatten().map(|layout| (allocator.alloc(layout), layout)).collect();
            blocks.iter().for_each(|(block, layout)| block.write_bytes(0xff, layout.size()));
            for (block, layout) in blocks {
                assert_eq!(block.addr() % layout.align().max(BASE_ALIGNMENT), 0, "{layout:?}");
                allocator.dealloc(block, layout);
            }
        }
    }
}
