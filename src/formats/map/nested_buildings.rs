//! Finds the buildings that a map draws within another, such as a shop in a block. Their walls would coincide.

use crate::geom::{Aabb, GridIndex};
use crate::scenery::mapped::{BuildingRole, BuildingUse, MappedBuilding};

const CELL_M: f64 = 40.0;
/// An outline that is wider than this is a mistake, and would touch very many cells.
const MAX_OUTLINE_M: f64 = 500.0;
/// A corner on the other building's wall is within that building once it has moved this far inward.
const TOLERANCE_M: f64 = 0.3;

/// Marks each building that a larger one hides. One that may rise above it, by its stated height or its steeple, stays.
pub(super) fn hide_nested_buildings(buildings: &mut [MappedBuilding]) {
    let stands_whole = |it: &MappedBuilding| {
        it.role == BuildingRole::Whole && it.used_as != BuildingUse::Canopy && it.min_height_m == 0.0
    };
    let mut standing = Vec::new();
    let mut grid = GridIndex::<Vec<_>>::new(CELL_M);
    for (index, building) in buildings.iter().enumerate().filter(|(_, it)| stands_whole(it)) {
        let [outline] = &building.outlines[..] else { continue };
        let bounds = Aabb::from_points(outline.outer.iter().copied());
        if bounds.size().max_element() < MAX_OUTLINE_M {
            grid.insert_in_box(bounds, (bounds.expanded(TOLERANCE_M), index));
            standing.push((bounds, index));
        }
    }
    for (bounds, index) in standing {
        let (own, outline) = (&buildings[index], &buildings[index].outlines[0]);
        let is_hidden_by = |&(other_bounds, other): &(Aabb, usize)| {
            let other_outline = &buildings[other].outlines[0];
            // Of two that are the same, the later is hidden.
            other != index
                && other_bounds.contains(bounds.min)
                && other_bounds.contains(bounds.max)
                && (other_outline.area_m2(), index) > (outline.area_m2(), other)
                && outline.outer.iter().all(|at| other_outline.covers(at.move_towards(bounds.centre(), TOLERANCE_M)))
        };
        let may_rise_above = own.height_m.or(own.levels).is_some() || own.used_as == BuildingUse::Worship;
        if !may_rise_above && grid.items_at(bounds.centre()).iter().any(is_hidden_by) {
            buildings[index].role = BuildingRole::Outline;
        }
    }
}
