//! Packs many meshes or instance lists into a few large buffers, so that one call can draw them all.

use std::ops::Range;

use range_alloc::RangeAllocator;

use super::buffer;
use super::context::Gpu;

/// Each page is twice as large as the last, within this range. An allocation that is larger has a page of its own size.
const PAGE_BYTES: Range<usize> = 1 << 20..8 << 20;

struct Page {
    buffer: wgpu::Buffer,
    elements: RangeAllocator<u32>,
}

/// A range of one page. It stays in use until it is given to [`BufferArena::free`].
#[must_use]
pub(crate) struct Allocation {
    pub page: usize,
    pub elements: Range<u32>,
}

/// Vertex and index data in elements of one size, so that each allocation starts on a whole vertex or instance.
pub(crate) struct BufferArena {
    label: &'static str,
    element_bytes: usize,
    /// A page that has become empty is released, and leaves a gap for the next.
    pages: Vec<Option<Page>>,
}

impl BufferArena {
    pub(crate) fn new<Element>(label: &'static str) -> Self {
        const { assert!(size_of::<Element>().is_multiple_of(wgpu::COPY_BUFFER_ALIGNMENT as usize)) };
        Self { label, element_bytes: size_of::<Element>(), pages: Vec::new() }
    }

    /// Writes `parts` one after another. Together they must not be empty.
    pub(crate) fn allocate(&mut self, gpu: &Gpu, parts: &[&[u8]]) -> Allocation {
        let count = parts.iter().map(|part| part.len()).sum::<usize>().div_ceil(self.element_bytes) as u32;
        let allocation = self.find_room(count).unwrap_or_else(|| {
            self.add_page(gpu, count);
            self.find_room(count).expect("the new page is large enough")
        });
        let mut offset = self.first_byte(&allocation);
        for part in parts {
            gpu.queue.write_buffer(self.page(allocation.page), offset, part);
            offset += part.len() as u64;
        }
        allocation
    }

    pub(crate) fn free(&mut self, Allocation { page, elements }: Allocation) {
        self.pages[page].take_if(|page| {
            page.elements.free_range(elements);
            page.elements.is_empty()
        });
    }

    pub(crate) fn first_byte(&self, allocation: &Allocation) -> u64 {
        u64::from(allocation.elements.start) * self.element_bytes as u64
    }

    pub(crate) fn page(&self, index: usize) -> &wgpu::Buffer {
        &self.pages[index].as_ref().expect("a page lasts as long as its allocations").buffer
    }

    fn find_room(&mut self, count: u32) -> Option<Allocation> {
        self.pages.iter_mut().enumerate().find_map(|(index, page)| {
            Some(Allocation { page: index, elements: page.as_mut()?.elements.allocate_range(count).ok()? })
        })
    }

    fn add_page(&mut self, gpu: &Gpu, min_count: u32) {
        let doublings = self.pages.iter().flatten().count().min(8);
        let count = min_count.max(((PAGE_BYTES.start << doublings).min(PAGE_BYTES.end) / self.element_bytes) as u32);
        let usage = wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::INDEX;
        let page = Some(Page {
            buffer: buffer::create_writable(gpu, self.label, usage, count as usize * self.element_bytes),
            elements: RangeAllocator::new(0..count),
        });
        match self.pages.iter_mut().find(|page| page.is_none()) {
            Some(gap) => *gap = page,
            None => self.pages.push(page),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allocations_never_overlap_and_every_page_is_released_in_the_end() {
        let (gpu, mut random) = (Gpu::headless().unwrap(), fastrand::Rng::with_seed(5));
        let (mut arena, mut live) = (BufferArena::new::<[u32; 3]>("test"), Vec::<Allocation>::new());
        let zeros = vec![0; PAGE_BYTES.end + 4];
        for step in 0..200 {
            let bytes = if step == 100 { zeros.len() } else { 4 * random.usize(1..60_000) };
            let new = arena.allocate(&gpu, &[&zeros[..bytes]]);
            let is_apart = |old: &Allocation| {
                old.page != new.page || old.elements.end <= new.elements.start || new.elements.end <= old.elements.start
            };
            assert!(live.iter().all(is_apart) && 12 * new.elements.len() >= bytes);
            live.push(new);
            if random.f32() < 0.7 {
                arena.free(live.swap_remove(random.usize(..live.len())));
            }
        }
        live.into_iter().for_each(|allocation| arena.free(allocation));
        assert!(arena.pages.iter().all(Option::is_none));
        gpu.check_for_failure().unwrap();
    }
}
