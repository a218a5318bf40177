//! The ground's heights under a town, sampled a square at a time, which is a hundred times as fast as point by point.

use std::cell::RefCell;

use glam::DVec2;

use crate::geom::GridIndex;
use crate::terrain::{Ground, SampledTerrain};

const SQUARE_M: f64 = 120.0;
const SAMPLE_SPACING_M: f64 = 2.0;

pub(super) struct TownHeightCache<'a> {
    ground: &'a Ground,
    squares: RefCell<GridIndex<SampledTerrain>>,
}

impl<'a> TownHeightCache<'a> {
    pub(super) fn new(ground: &'a Ground) -> Self {
        Self { ground, squares: RefCell::new(GridIndex::new(SQUARE_M)) }
    }

    pub(super) fn height_m(&self, at: DVec2) -> f64 {
        self.read(at, |relief| relief.height_m(at))
    }

    /// Whether a point is under water or on the water's bank.
    pub(super) fn is_waterside(&self, at: DVec2) -> bool {
        const BANK_HEIGHT_M: f64 = 2.2;
        self.read(at, |relief| relief.depth_m(at) > -BANK_HEIGHT_M)
    }

    fn read<T>(&self, at: DVec2, read: impl FnOnce(&SampledTerrain) -> T) -> T {
        let mut squares = self.squares.borrow_mut();
        let square = squares.cell_of(at);
        let centre = (square.as_dvec2() + 0.5) * SQUARE_M;
        let sample = || SampledTerrain::from_ground(self.ground, centre, SQUARE_M / 2.0, SAMPLE_SPACING_M);
        read(squares.get_or_insert_with(square, sample))
    }
}
