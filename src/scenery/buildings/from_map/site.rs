//! Prepares a mapped outline for building on: simplifies it, sets it into the slope, and cuts it back from the roads.

use glam::DVec2;

use crate::geom::{Aabb, Segment, TileKey, ring_edges, signed_area_m2, subtract_rings};
use crate::scenery::buildings::building::FloorPlan;
use crate::scenery::mapped::MappedPolygon;
use crate::terrain::Ground;

/// The width of pavement that is left between a wall and a carriageway. Walls are cut back to leave this width, since
/// lanes are drawn wider than many real streets are.
pub(super) const KERB_CLEARANCE_M: f64 = crate::roads::PAVEMENT_WIDTH_M;
/// For each level of tile, the distance that a wall may move when one of its corners is dropped.
const SIMPLIFY_TOLERANCES_M: [f64; TileKey::ROOT_LEVEL as usize + 1] = [0.12, 0.25, 0.6, 1.2, 2.0, 3.0];
/// The coarsest level of tile in which buildings are cut back from roads. In coarser tiles the cut would not show.
const COARSEST_TRIMMED_LEVEL: u8 = 2;
/// Buildings with a smaller footprint are left out of the tiles above [`COARSEST_TRIMMED_LEVEL`].
const MIN_DISTANT_FOOTPRINT_M2: f64 = 40.0;
/// A part of a building that a road cuts off is dropped as a sliver if its area over its perimeter is below this value.
const MIN_AREA_PER_PERIMETER_M: f64 = 0.8;

/// A mapped building's outline, simplified for one tile, and the ground that the building stands on.
pub(super) struct BuildingSite {
    rings: FloorPlan,
    pub centre: DVec2,
    pub area_m2: f64,
    pub lowest_ground_m: f64,
    pub highest_ground_m: f64,
    /// How far the walls continue below the lowest ground. The footing is deeper in a coarse tile, whose land is cut
    /// wider for its roads.
    pub footing_m: f64,
}

impl BuildingSite {
    /// Returns `None` if the building is too small to show in the tile.
    pub(super) fn new(outline: &MappedPolygon, ground: &Ground, key: TileKey) -> Option<Self> {
        let area_m2 = outline.area_m2();
        if key.level > COARSEST_TRIMMED_LEVEL && area_m2 < MIN_DISTANT_FOOTPRINT_M2 {
            return None;
        }
        // The ground is sampled at the same points for every tile, so that a building keeps its height at any distance.
        let furthest = |direction: DVec2| {
            outline.outer.iter().copied().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
        };
        let corners = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].into_iter().filter_map(furthest);
        let heights = corners.map(|corner| ground.height(corner, 0.0));
        let (lowest_ground_m, highest_ground_m) =
            heights.fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let rings = simplified(outline.rings().cloned(), key)?;
        let mut footing_m = 3.0 + (highest_ground_m - lowest_ground_m) + 2.0 * f64::from(1 << key.level);
        if key.level <= COARSEST_TRIMMED_LEVEL
            && let Some(roof_m) = ground.tunnel_roof_below(Aabb::from_points(rings[0].iter().copied()), lowest_ground_m)
        {
            footing_m = footing_m.min(lowest_ground_m - roof_m);
        }
        Some(Self { rings, centre: outline.centre(), area_m2, lowest_ground_m, highest_ground_m, footing_m })
    }

    /// The parts of the outline that are left after the roads within a range of heights are cut out of it.
    pub(super) fn plans_clear_of_roads(
        &self,
        ground: &Ground,
        key: TileKey,
        heights_m: std::ops::Range<f64>,
    ) -> Vec<FloorPlan> {
        let mut roads = Vec::new();
        if key.level <= COARSEST_TRIMMED_LEVEL {
            roads = ground.carriageway_outlines(
                Aabb::from_points(self.rings[0].iter().copied()),
                KERB_CLEARANCE_M,
                heights_m,
            );
        }
        if roads.is_empty() {
            return vec![self.rings.clone()];
        }
        let parts =
            subtract_rings(&self.rings, &roads).into_iter().filter_map(|part| simplified(part.into_iter(), key));
        parts
            .filter(|part| {
                signed_area_m2(&part[0])
                    > MIN_AREA_PER_PERIMETER_M * ring_edges(&part[0]).map(Segment::length_m).sum::<f64>()
            })
            .collect()
    }
}

/// Drops the corners that would not show in a tile. Returns `None` if nothing is left of the outer ring.
fn simplified(rings: impl Iterator<Item = Vec<DVec2>>, key: TileKey) -> Option<FloorPlan> {
    let simplify = |mut ring: Vec<DVec2>| {
        ring.dedup_by(|next, last| next.distance(*last) < 0.05);
        let mut kept: Vec<DVec2> = Vec::new();
        for (index, &corner) in ring.iter().enumerate() {
            let before = kept.last().unwrap_or(&ring[ring.len() - 1]);
            let after = ring.get(index + 1).or(kept.first()).unwrap_or(&corner);
            let deviation_m = Segment::new(*before, *after).distance_m(corner);
            if kept.len() + ring.len() - index <= 4 || deviation_m >= SIMPLIFY_TOLERANCES_M[usize::from(key.level)] {
                kept.push(corner);
            }
        }
        kept
    };
    let mut rings = rings.map(simplify);
    let outer = rings.next().filter(|outer| signed_area_m2(outer) > 1.0)?;
    Some([outer].into_iter().chain(rings.filter(|hole| signed_area_m2(hole) < -1.0)).collect())
}
