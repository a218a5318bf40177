//! A mapped footprint made fit to build on: tidied, set into the slope, and cut back from the carriageways.

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::single::SingleFloatOverlay;

use crate::geom::{TileKey, bounds, edges, nearest_on_segment, signed_area_m2};
use crate::scenery::mapped::Outline;
use crate::terrain::Ground;

/// The outer ring, anticlockwise, and then the holes.
pub(super) type Rings = Vec<Vec<DVec2>>;

/// Lanes are drawn wider than many a real street, so walls give way to leave this much pavement.
pub(super) const KERB_CLEARANCE_M: f64 = 1.5;
/// A corner is dropped if the wall moves less than this without it, for each level of tile.
const TOLERANCES_M: [f64; TileKey::ROOT_LEVEL as usize + 1] = [0.25, 0.25, 0.6, 1.2, 2.0, 3.0];
/// In coarser tiles neither a wall in the road nor a shed would show.
const COARSEST_TRIMMED_LEVEL: u8 = 2;
const SHED_M2: f64 = 40.0;
/// What a road leaves of a building is dropped if its area over its perimeter is less than this.
const SLIVER_M: f64 = 0.8;

pub(super) struct Plan {
    rings: Rings,
    pub middle: DVec2,
    pub area_m2: f64,
    /// Of the ground round it.
    pub low_m: f64,
    pub high_m: f64,
    /// How far the walls go on below that: more in a coarse tile, whose land is cut wider for its roads.
    pub footing_m: f64,
}

impl Plan {
    /// `None` if it is too small to show in this tile.
    pub(super) fn new(outline: &Outline, ground: &Ground, key: TileKey) -> Option<Self> {
        let area_m2 = outline.rings().map(|ring| signed_area_m2(ring)).sum();
        if key.level > COARSEST_TRIMMED_LEVEL && area_m2 < SHED_M2 {
            return None;
        }
        // The same points in every tile, so that a building keeps its height.
        let furthest = |way: DVec2| outline.outer.iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)));
        let corners = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].into_iter().filter_map(furthest);
        let heights = corners.map(|corner| ground.height(corner, 0.0));
        let (low_m, high_m) = heights.fold((f64::MAX, f64::MIN), |(low, high), at| (low.min(at), high.max(at)));
        let rings = tidied(outline.rings().cloned(), key)?;
        let mut footing_m = 3.0 + (high_m - low_m) + 2.0 * f64::from(1 << key.level);
        if key.level <= COARSEST_TRIMMED_LEVEL
            && let Some(roof_m) = ground.tunnel_roof_below(bounds(rings[0].iter().copied()), low_m)
        {
            footing_m = footing_m.min(low_m - roof_m);
        }
        Some(Self { rings, middle: middle(&outline.outer), area_m2, low_m, high_m, footing_m })
    }

    /// What is left to build, which may be in several parts.
    pub(super) fn clear_of_roads(&self, ground: &Ground, key: TileKey, top_m: f64) -> Vec<Rings> {
        let mut roads = Vec::new();
        if key.level <= COARSEST_TRIMMED_LEVEL {
            roads =
                ground.carriageways(bounds(self.rings[0].iter().copied()), KERB_CLEARANCE_M, self.low_m..top_m + 4.0);
        }
        if roads.is_empty() {
            return vec![self.rings.clone()];
        }
        let local = |ring: &[DVec2]| ring.iter().map(|&at| (at - self.middle).to_array()).collect::<Vec<_>>();
        let own: Vec<_> = self.rings.iter().map(|ring| local(ring)).collect();
        let roads: Vec<_> = roads.iter().map(|corners| local(corners)).collect();
        let parts = own.overlay(&roads, OverlayRule::Difference, FillRule::NonZero).into_iter().filter_map(|part| {
            tidied(part.iter().map(|ring| ring.iter().map(|&at| DVec2::from(at) + self.middle).collect()), key)
        });
        parts
            .filter(|part| {
                signed_area_m2(&part[0]) > SLIVER_M * edges(&part[0]).map(|[a, b]| a.distance(b)).sum::<f64>()
            })
            .collect()
    }
}

/// Without needless corners. `None` if nothing is left of the outer ring.
fn tidied(rings: impl Iterator<Item = Vec<DVec2>>, key: TileKey) -> Option<Rings> {
    let tidy = |mut ring: Vec<DVec2>| {
        ring.dedup_by(|next, last| next.distance(*last) < 0.05);
        let mut kept: Vec<DVec2> = Vec::new();
        for (index, &corner) in ring.iter().enumerate() {
            let before = kept.last().unwrap_or(&ring[ring.len() - 1]);
            let after = ring.get(index + 1).or(kept.first()).unwrap_or(&corner);
            let astray_m = nearest_on_segment(*before, *after, corner).1.distance(corner);
            if kept.len() + ring.len() - index <= 4 || astray_m >= TOLERANCES_M[usize::from(key.level)] {
                kept.push(corner);
            }
        }
        kept
    };
    let mut rings = rings.map(tidy);
    let outer = rings.next().filter(|outer| signed_area_m2(outer) > 1.0)?;
    Some([outer].into_iter().chain(rings.filter(|hole| signed_area_m2(hole) < -1.0)).collect())
}

pub(super) fn middle(ring: &[DVec2]) -> DVec2 {
    let [min, max] = bounds(ring.iter().copied());
    min.midpoint(max)
}

/// The way that a ring's longest wall runs.
pub(super) fn grain(ring: &[DVec2]) -> DVec2 {
    let longest =
        edges(ring).map(|[from, to]| to - from).max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    longest.unwrap_or_default().normalize_or(DVec2::X)
}
