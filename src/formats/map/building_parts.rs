//! Decides which buildings are drawn as their mapped parts, in place of their own outline.

use glam::DVec2;

use crate::geom::{Aabb, GridIndex, encloses};
use crate::scenery::mapped::{BuildingRole, MappedBuilding, MappedPolygon};

const CELL_M: f64 = 100.0;
/// Mappers often give a part only for a tower or a porch, so an outline is kept unless its parts cover this share of
/// it.
const MIN_COVERED_SHARE: f64 = 0.8;
/// An outline that is wider than this is a mistake, and would touch very many cells.
const MAX_OUTLINE_M: f64 = 2000.0;

/// Marks each building whose parts fill it. A part takes what its own tags lack from the building round it.
pub(super) fn replace_outlines_with_parts(buildings: &mut [MappedBuilding]) {
    let area_m2 = |building: &MappedBuilding| building.outlines.iter().map(MappedPolygon::area_m2).sum::<f64>();
    let mut parts = GridIndex::<Vec<(usize, DVec2)>>::new(CELL_M);
    for (index, part) in buildings.iter().enumerate().filter(|(_, it)| it.role == BuildingRole::Part) {
        let corners = &part.outlines[0].outer;
        let middle = corners.iter().sum::<DVec2>() / corners.len() as f64;
        parts.insert(middle, (index, middle));
    }
    if parts.iter().len() == 0 {
        return;
    }
    for index in 0..buildings.len() {
        let whole = &buildings[index];
        let bounds = Aabb::from_points(whole.outlines.iter().flat_map(|outline| &outline.outer).copied());
        if whole.role != BuildingRole::Whole || bounds.size().max_element() > MAX_OUTLINE_M {
            continue;
        }
        let is_inside = |middle: DVec2| whole.outlines.iter().any(|outline| encloses(&outline.outer, middle));
        let own: Vec<usize> =
            parts.items_near_box(bounds).filter(|(_, middle)| is_inside(*middle)).map(|&(part, _)| part).collect();
        let standing = own.iter().map(|&part| &buildings[part]).filter(|part| part.min_height_m == 0.0);
        let is_filled = !own.is_empty() && standing.map(area_m2).sum::<f64>() >= MIN_COVERED_SHARE * area_m2(whole);
        let MappedBuilding { height_m, levels, wall_colour, roof_colour, .. } = *whole;
        for part in own {
            let part = &mut buildings[part];
            if part.height_m.or(part.levels).is_none() {
                (part.height_m, part.levels) = (height_m, levels);
            }
            (part.wall_colour, part.roof_colour) = (part.wall_colour.or(wall_colour), part.roof_colour.or(roof_colour));
        }
        if is_filled {
            buildings[index].role = BuildingRole::Outline;
        }
    }
}
