//! Sets of vehicles within one SIMD block.

use crate::geom::Id;
use crate::traffic::ids::VehicleId;

/// The number of vehicles in a block, which is the width of the kernel's vectors.
pub(crate) const BLOCK_WIDTH: usize = 16;

/// The number of blocks in a slice, which is the unit in which a tick is shared among threads or frames.
pub(crate) const SLICE_BLOCKS: usize = 128;
pub(crate) const SLICE_VEHICLES: usize = SLICE_BLOCKS * BLOCK_WIDTH;

/// The index of the block that holds a vehicle, and the vehicle's slot within it.
#[inline]
pub(crate) fn block_and_slot(id: VehicleId) -> (usize, usize) {
    (id.index() / BLOCK_WIDTH, id.index() % BLOCK_WIDTH)
}

/// A bit for each slot of a block. Iterating gives the slots whose bits are set, in order.
#[derive(Clone, Copy, Default)]
pub(super) struct SlotMask(pub u16);

impl SlotMask {
    #[inline]
    pub(super) fn vehicles(self, block: usize) -> impl Iterator<Item = VehicleId> {
        self.map(move |slot| VehicleId::from_index(block * BLOCK_WIDTH + slot))
    }
}

impl Iterator for SlotMask {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let slot = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(slot)
    }
}
