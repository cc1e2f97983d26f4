//! Counts the bytes that each thread has allocated, so that a memory limit also sees plugins and other crates.

use std::cell::Cell;

thread_local! {
    static HELD: Cell<isize> = const { Cell::new(0) };
}

/// Bytes allocated minus bytes freed by this thread. Always 0 without the `meter` feature.
#[inline]
pub(crate) fn held() -> isize {
    HELD.get()
}

/// Counts as this thread's what another has allocated for it.
pub(crate) fn adopt(bytes: isize) {
    HELD.set(HELD.get().wrapping_add(bytes));
}

#[cfg(feature = "meter")]
#[allow(unsafe_code)]
mod allocator {
    use std::alloc::{GlobalAlloc, Layout, System};

    /// What the system allocator typically spends on a block: a header, rounding, and a least size.
    #[inline]
    fn footprint(size: usize) -> isize {
        ((size + 23) & !15).max(32) as isize
    }

    struct Meter;

    #[global_allocator]
    static METER: Meter = Meter;

    /// Counts a block that was granted, and passes it on.
    #[inline]
    fn counted(block: *mut u8, change: isize) -> *mut u8 {
        if !block.is_null() {
            super::HELD.set(super::HELD.get().wrapping_add(change));
        }
        block
    }

    // SAFETY: every method hands its arguments unchanged to `System` and returns its result, so the
    // caller's guarantees are the ones `System` needs. The counter is a constant-initialised
    // thread-local without a destructor, so touching it neither allocates nor panics.
    unsafe impl GlobalAlloc for Meter {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            counted(unsafe { System.alloc(layout) }, footprint(layout.size()))
        }

        unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
            counted(unsafe { System.alloc_zeroed(layout) }, footprint(layout.size()))
        }

        unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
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

    #[test]
    fn counts_what_is_held_and_leaves_contents_alone() {
        let before = super::held();
        let mut block = vec![0u8; 1000];
        assert_eq!(super::held() - before, 1008);
        block[999] = 7;
        block.reserve_exact(4000);
        assert_eq!(super::held() - before, 5008);
        assert_eq!((block[0], block[999]), (0, 7));
        drop(block);
        let tiny = std::hint::black_box(String::from("x"));
        assert_eq!(super::held() - before, 32);
        drop(tiny);
        assert_eq!(super::held(), before);
    }
}
