//! Derives the terrain's land cover from a map's areas, waterways and buildings.

use glam::DVec2;

use super::features::{MapFeatures, MappedCover};
use crate::geom::{Aabb, GridIndex, capsule, longest_edge_direction, signed_area_m2};
use crate::scenery::TownStreet;
use crate::terrain::{HeightField, Landcover, MappedWater};

/// Gardens reach about this far from a house or from a residential street.
const GARDEN_REACH_M: f64 = 48.0;
/// The width of the paving round a building grows by this fraction of the building's side.
const YARD_WIDTH_PER_SIDE: f64 = 0.55;
/// The least and the greatest width of a building's paving: a path round a house, and a square in a town.
const YARD_WIDTH_RANGE_M: [f64; 2] = [1.0, 16.0];
/// No grass grows within this distance of the sea, where there are quays, breakwaters and rocks.
const BARE_SHORE_M: f64 = 17.0;
/// Generated land above this height is a hill, rather than the level ground on which a map is laid.
const MAX_LEVEL_GROUND_M: f64 = 3.0;
/// A building whose side is no longer than this has only a path round it.
const COTTAGE_SIDE_M: f64 = 10.0;

/// Works out a map's land cover. `sea` holds the rings that [`super::sea()`] returns, and `streets` are the residential
/// streets.
pub(crate) fn landcover(
    features: &MapFeatures,
    field: &HeightField,
    sea: &[Vec<DVec2>],
    streets: &[TownStreet],
) -> Landcover {
    let mut cover = Landcover { water: MappedWater::new(field, sea, &features.coastlines), ..Landcover::default() };
    for area in &features.areas {
        let zone = match area.cover {
            MappedCover::Water => {
                cover.water.add_area(field, area.outline.rings());
                continue;
            }
            MappedCover::Wood => &mut cover.wood,
            MappedCover::Park => &mut cover.park,
            MappedCover::Field => &mut cover.field,
            MappedCover::Sand => &mut cover.sand,
            MappedCover::CarPark | MappedCover::Paved => &mut cover.paved,
            MappedCover::HarbourWall => {
                area.outline.rings().for_each(|ring| cover.water.add_harbour_wall(ring));
                &mut cover.paved
            }
        };
        area.outline.rings().for_each(|ring| zone.add_ring(ring));
    }
    // Generated hills take no account of the map's streams, so a stream is left out where it would climb a hill.
    let has_a_bed = |at: &DVec2| field.has_dem() || field.height(*at, 0.0).abs() < MAX_LEVEL_GROUND_M;
    for stream in &features.waterways {
        stream.points.split(|at| !has_a_bed(at)).for_each(|reach| cover.water.add_stream(reach, stream.width_m.into()));
    }

    let outlines = features.buildings.iter().flat_map(|building| &building.outlines);
    let outlines = outlines.filter(|outline| outline.outer.len() > 2);
    outlines.clone().for_each(|outline| cover.yards.add_ring(&paved_yard(&outline.outer)));
    for &[from, to] in features.coastlines.iter().filter(|_| !sea.is_empty()).flat_map(|line| line.array_windows()) {
        cover.yards.add_ring(&capsule(from, to, BARE_SHORE_M));
    }
    let along_streets =
        streets.iter().flat_map(|street| street.centre.even_points(GARDEN_REACH_M).map(|at| at.truncate()));
    // One garden in each cell of this grid is enough, since the gardens overlap.
    let mut has_garden = GridIndex::<bool>::new(GARDEN_REACH_M);
    for home in outlines.map(|outline| outline.centre()).chain(along_streets) {
        if !std::mem::replace(has_garden.value_at_mut(home), true) {
            cover.settled.add_ring(&capsule(home, home, GARDEN_REACH_M));
        }
    }
    cover
}

/// The paving round a building: a rectangle that is aligned with the building's longest wall.
fn paved_yard(ring: &[DVec2]) -> [DVec2; 4] {
    let along = longest_edge_direction(ring);
    let margin_m = ((signed_area_m2(ring).abs().sqrt() - COTTAGE_SIDE_M) * YARD_WIDTH_PER_SIDE + YARD_WIDTH_RANGE_M[0])
        .clamp(YARD_WIDTH_RANGE_M[0], YARD_WIDTH_RANGE_M[1]);
    let turned = Aabb::from_points(ring.iter().map(|&at| DVec2::new(along.dot(at), along.perp_dot(at))));
    turned.expanded(margin_m).corners().map(|corner| along.rotate(corner))
}
