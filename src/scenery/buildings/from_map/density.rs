//! How densely and how high each part of a map is built, which guides the guesses for buildings with no stated height.

use glam::DVec2;

use crate::geom::GridIndex;
use crate::scenery::buildings::building::STOREY_M;
use crate::scenery::mapped::MappedBuilding;

const CELL_M: f64 = 100.0;
/// The largest footprint that is taken for a house rather than a block.
pub(super) const HOUSE_M2: f64 = 170.0;
const MAX_HEIGHT_M: f64 = 850.0;

#[derive(Clone, Copy, Default)]
struct DensityCell {
    built_m2: f64,
    /// The total floors of the buildings that are larger than a house and state their height.
    stated_floors: f64,
    /// The number of buildings whose floors are in `stated_floors`.
    stated_count: f64,
}

pub(super) struct BuildingDensity(GridIndex<DensityCell>);

impl BuildingDensity {
    pub(super) fn new(buildings: &[MappedBuilding]) -> Self {
        let mut cells = GridIndex::<DensityCell>::new(CELL_M);
        for building in buildings {
            for outline in &building.outlines {
                let (area_m2, cell) = (outline.area_m2(), cells.value_at_mut(outline.centre()));
                cell.built_m2 += area_m2.min(CELL_M * CELL_M / 2.0);
                if let Some(height_m) = stated_height_m(building).filter(|_| area_m2 > HOUSE_M2) {
                    // The floors are capped because maps state towers' heights most often, and towers are untypical.
                    cell.stated_floors += (height_m / f64::from(STOREY_M)).min(10.0);
                    cell.stated_count += 1.0;
                }
            }
        }
        Self(cells)
    }

    /// The fraction of the ground round a point that is built on, and the usual floors of a large building there.
    pub(super) fn around(&self, point: DVec2) -> (f64, f64) {
        let cells = self.0.values_around(self.0.cell_of(point));
        let sum = |part: fn(&DensityCell) -> f64| cells.clone().map(part).sum::<f64>();
        let built_fraction = sum(|cell| cell.built_m2) / (3.0 * CELL_M).powi(2);
        let guessed_floors = (2.0 + 8.0 * built_fraction).min(5.5);
        (built_fraction, (guessed_floors + sum(|cell| cell.stated_floors)) / (1.0 + sum(|cell| cell.stated_count)))
    }
}

/// The height that the map gives a building, directly or as a number of levels.
pub(super) fn stated_height_m(building: &MappedBuilding) -> Option<f64> {
    let height_m = building.height_m.or(building.levels.map(|levels| levels * STOREY_M + 0.4));
    height_m.filter(|&height_m| height_m > 0.0).map(|height_m| f64::from(height_m).clamp(2.0, MAX_HEIGHT_M))
}
