//! Finds the areas in which two networks would be drawn differently, so that only those areas are drawn again.

use std::hash::{Hash, Hasher};

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHasher};

use crate::geom::{Aabb, Polyline};
use crate::roads::Network;

/// A road's banks, and the plants and houses that the road displaces, lie within this distance of the road.
const INFLUENCE_M: f64 = 70.0;

fn fingerprint(points: &[DVec3], facts: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    points.iter().for_each(|point| (*point * 100.0).round().as_i64vec3().hash(&mut hasher));
    facts.hash(&mut hasher);
    hasher.finish()
}

/// Returns a box round the surroundings of each link and junction that only one of the two networks has.
pub(crate) fn changed_areas(network: &Network, other: &Network) -> Vec<Aabb> {
    let (own, theirs) = (boxes_by_fingerprint(network), boxes_by_fingerprint(other));
    let alone = [(&own, &theirs), (&theirs, &own)]
        .map(|(parts, others)| parts.iter().filter(|(key, _)| !others.contains_key(key)).collect::<Vec<_>>());
    alone.concat().into_iter().map(|(_, area)| area.expanded(INFLUENCE_M)).collect()
}

/// The box of each link and junction, keyed by a hash of its appearance.
fn boxes_by_fingerprint(network: &Network) -> FxHashMap<u64, Aabb> {
    let links = network.links.iter().map(|link| {
        let supports: Vec<u8> = link.support.iter().map(|&support| support as u8).collect();
        let widths_cm: Vec<u32> = link.lane_width_m.iter().map(|width_m| (width_m * 100.0).round() as u32).collect();
        let facts = (link.lanes_forward, link.lanes_backward, link.class, link.speed_limit_m_s.to_bits(), supports);
        let sides = link.sides.each_ref().map(|side| {
            (
                side.has_pavement,
                side.is_widened,
                side.parking_m.as_ref().map(|bay_m| [bay_m.start as u32, bay_m.end as u32]),
                side.bus_stop_m.map(|at_m| at_m as u32),
            )
        });
        (
            fingerprint(link.centre.points(), (facts, widths_cm, link.bus_lanes, sides, link.crossings)),
            link.centre.aabb(),
        )
    });
    let junctions = network.junctions.iter().map(|junction| {
        let approaches: Vec<u8> = junction.arms.iter().map(|arm| arm.approach as u8).collect();
        let points: Vec<DVec3> = junction.arms.iter().map(|arm| arm.mouth).chain([junction.centre]).collect();
        // Stop lines are painted, and an edit to a road nearby can move them.
        let connectors = junction.connectors.iter().map(|id| &network.connectors[id]);
        let lengths_cm: Vec<[i32; 2]> = connectors
            .map(|it| [it.stop_line_m, it.path.length_m].map(|length_m| (length_m * 100.0).round() as i32))
            .collect();
        (fingerprint(&points, (junction.kind as u8, approaches, lengths_cm)), Polyline::new(points).aabb())
    });
    links.chain(junctions).collect()
}
