//! Hints to the processor about memory that will soon be read. They never change a result.

use std::ops::Range;

use prefetch_index::prefetch_index;

pub(super) const CACHE_LINE_BYTES: usize = 64;

/// Asks for every cache line of `item`.
#[inline(always)]
pub(super) fn prefetch<T>(item: &T) {
    prefetch_lines(item, 0..size_of::<T>().div_ceil(CACHE_LINE_BYTES));
    if align_of::<T>() < CACHE_LINE_BYTES.min(size_of::<T>()) {
        prefetch_byte(item, size_of::<T>() - 1);
    }
}

/// Asks for some cache lines, counted from the start of `item`.
#[inline(always)]
pub(super) fn prefetch_lines<T>(item: &T, lines: Range<usize>) {
    lines.for_each(|line| prefetch_byte(item, line * CACHE_LINE_BYTES));
}

#[inline(always)]
fn prefetch_byte<T>(item: &T, offset: usize) {
    // The crate names a byte by its index in a slice, which it never reads, so an empty slice can stand for any memory.
    let origin: &[u8] = &[];
    prefetch_index(origin, (std::ptr::from_ref(item).addr() + offset).wrapping_sub(origin.as_ptr().addr()));
}
