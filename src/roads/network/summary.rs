//! A network in figures.

use serde::Serialize;

use super::{JunctionKind, Network, Size, Way};
use crate::roads::search::Reach;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct NetworkSummary {
    pub roads: usize,
    /// Centre lines as given, before trimming or pruning.
    pub road_km: f64,
    /// From the middle of one junction to the next, on roads open to general traffic.
    pub lane_km: f64,
    /// Those of three arms or more.
    pub junctions: usize,
    pub signals: usize,
    pub roundabouts: usize,
    /// Of the lane kilometres, those in the largest strongly connected part.
    pub connected_share: f64,
    pub max_grade: f64,
}

impl Network {
    pub(crate) fn summary(&self) -> NetworkSummary {
        let lane_m = |way: &Way| match &self.links[way.link] {
            link if link.stand_in => 0.0,
            link => link.span_m * way.lanes.len() as f64,
        };
        let total_m = self
            .ways
            .iter()
            .filter(|way| !self.links[way.link].private)
            .map(lane_m)
            .fold(0.0, |sum, length| sum + length);
        let reach = Reach::new(self, Size::Light);
        let connected = self.ways.enumerated().filter(|&(id, _)| reach.in_main_part(id));
        let connected_m = connected.fold(0.0, |sum, (_, way)| sum + lane_m(way));
        let segments = self.links.iter().flat_map(|link| link.centre.points().windows(2));
        let grades = segments.map(|pair| (pair[1].z - pair[0].z).abs() / (pair[1] - pair[0]).truncate().length());
        NetworkSummary {
            roads: self.road_count,
            road_km: self.road_length_m / 1000.0,
            lane_km: total_m / 1000.0,
            junctions: self.junctions.iter().filter(|junction| junction.arms.len() >= 3).count(),
            signals: self.junctions.iter().filter(|junction| junction.kind == JunctionKind::Signals).count(),
            roundabouts: self.rings.len(),
            connected_share: if total_m > 0.0 { connected_m / total_m } else { 0.0 },
            max_grade: grades.fold(0.0, f64::max),
        }
    }
}
