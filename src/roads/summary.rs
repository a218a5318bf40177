//! The summary figures of a network that `inspect` and the library report.

use serde::Serialize;

use super::VehicleClass;
use super::network::{Edge, EdgeId, JunctionKind, Network};
use super::search::Reachability;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct NetworkSummary {
    pub roads: usize,
    /// The length of the roads' centre lines as given, before any trimming.
    pub road_km: f64,
    /// The length of the lanes that are open to general traffic, measured from the middle of one junction to the next.
    pub lane_km: f64,
    /// The number of junctions with three or more arms.
    pub junctions: usize,
    pub signals: usize,
    pub roundabouts: usize,
    /// The fraction of `lane_km` that lies in the largest strongly connected component.
    pub connected_share: f64,
    pub max_grade: f64,
}

impl NetworkSummary {
    pub(crate) fn of(network: &Network) -> Self {
        let add_lane_m = |sum_m: f64, (id, edge): (EdgeId, &Edge)| {
            sum_m + if network.is_stub(id) { 0.0 } else { network.links[edge.link].general_lane_length_m(id) }
        };
        let total_m = network.edges.enumerated().fold(0.0, add_lane_m);
        let reach = Reachability::new(network, VehicleClass::Car);
        let connected_m =
            network.edges.enumerated().filter(|&(id, _)| reach.in_main_component(id)).fold(0.0, add_lane_m);
        let segments = network.links.iter().flat_map(|link| link.centre.points().windows(2));
        let grades = segments.map(|pair| (pair[1].z - pair[0].z).abs() / (pair[1] - pair[0]).truncate().length());
        Self {
            roads: network.road_totals.count,
            road_km: network.road_totals.length_m / 1000.0,
            lane_km: total_m / 1000.0,
            junctions: network.junctions.iter().filter(|junction| junction.arms.len() >= 3).count(),
            signals: network.junctions.iter().filter(|junction| junction.kind == JunctionKind::Signals).count(),
            roundabouts: network.rings.len(),
            connected_share: if total_m > 0.0 { connected_m / total_m } else { 0.0 },
            max_grade: grades.fold(0.0, f64::max),
        }
    }
}
