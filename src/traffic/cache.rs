//! Hints to the processor about memory that will be read. They never change a result.

use std::ops::Range;

use prefetch_index::prefetch_index;

pub(super) const CACHE_LINE: usize = 64;

#[inline(always)]
fn prefetch_byte(address: usize) {
    // The crate names a byte by its index in a slice, and never reads it.
    let origin: &[u8] = &[];
    prefetch_index(origin, address.wrapping_sub(origin.as_ptr().addr()));
}

/// Asks for every cache line of `item`.
#[inline(always)]
pub(super) fn prefetch<T>(item: &T) {
    let first = std::ptr::from_ref(item).addr();
    (0..size_of::<T>().div_ceil(CACHE_LINE)).for_each(|line| prefetch_byte(first + line * CACHE_LINE));
    if align_of::<T>() < CACHE_LINE.min(size_of::<T>()) {
        prefetch_byte(first + size_of::<T>() - 1);
    }
}

/// Asks for lines, counted from the start of `item`, that should not yet crowd the nearest cache.
#[inline(always)]
pub(super) fn prefetch_early<T>(item: &T, lines: Range<usize>) {
    for line in lines {
        let byte = std::ptr::from_ref(item).cast::<i8>().wrapping_add(line * CACHE_LINE);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 has the instruction, which reads nothing and takes any address.
        unsafe {
            std::arch::x86_64::_mm_prefetch(byte, std::arch::x86_64::_MM_HINT_T1);
        }
        #[cfg(not(target_arch = "x86_64"))]
        prefetch_byte(byte.addr());
    }
}
