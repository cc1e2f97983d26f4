//! Counts the bytes that each thread has allocated, so that a memory limit also sees plugins and other crates.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// The largest block that glibc keeps in a thread's cache.
const MOST_CACHED: usize = 1024;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
}

/// Bytes allocated minus bytes freed by this thread. Always 0 unless [`Meter`] is the global allocator.
#[inline]
pub(crate) fn held() -> isize {
    HELD.get()
}

/// Counts as this thread's what another has allocated for it.
pub(crate) fn adopt(bytes: isize) {
    HELD.set(HELD.get().wrapping_add(bytes));
}

/// What the system allocator typically spends on a block: a header, rounding, and a least size.
#[inline]
fn footprint(size: usize) -> isize {
    ((size + 23) & !15).max(32) as isize
}

/// The system's allocator, with a count of the bytes that each thread holds. With it, a memory limit sees every
/// allocation. The feature `meter` installs it. A program without that feature can do so itself:
///
/// ```text
/// #[global_allocator]
/// static METER: engine::Meter = engine::Meter;
/// ```
#[derive(Debug)]
pub struct Meter;

/// Counts a block that was granted, and passes it on.
#[inline]
fn counted(block: *mut u8, change: isize) -> *mut u8 {
    if !block.is_null() {
        HELD.set(HELD.get().wrapping_add(change));
    }
    block
}

// SAFETY: every method hands its arguments unchanged to `System` and returns its result, so the
// caller's guarantees are the ones `System` needs. A small `realloc` does what the trait's default
// does. The counter is a constant-initialised thread-local without a destructor, so touching it
// neither allocates nor panics.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for Meter {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        counted(unsafe { System.alloc(layout) }, footprint(layout.size()))
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        counted(unsafe { System.alloc_zeroed(layout) }, footprint(layout.size()))
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // glibc's `realloc` passes over the thread's cache of small blocks, and takes a lock.
        if size <= MOST_CACHED {
            let moved = unsafe { self.alloc(Layout::from_size_align_unchecked(size, layout.align())) };
            if !moved.is_null() {
                unsafe { moved.copy_from_nonoverlapping(block, size.min(layout.size())) };
                unsafe { self.dealloc(block, layout) };
            }
            return moved;
        }
        counted(
            unsafe { System.realloc(block, layout, size) },
            footprint(size).wrapping_sub(footprint(layout.size())),
        )
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        counted(block, -footprint(layout.size()));
        unsafe { System.dealloc(block, layout) }
    }
}

#[cfg(feature = "meter")]
#[test]
fn counts_what_is_held_and_leaves_contents_alone() {
    let before = held();
    let mut block = vec![0u8; 1000];
    assert_eq!(held() - before, 1008);
    block[999] = 7;
    block.reserve_exact(4000);
    assert_eq!(held() - before, 5008);
    assert_eq!((block[0], block[999]), (0, 7));
    drop(block);
    let tiny = std::hint::black_box(String::from("x"));
    assert_eq!(held() - before, 32);
    drop(tiny);
    assert_eq!(held(), before);
}
