//! Explains why some lanes lie outside a network's largest strongly connected part.

use std::collections::BTreeMap;

use glam::DVec2;
use petgraph::unionfind::UnionFind;
use serde::Serialize;

use super::VehicleClass;
use super::network::{JunctionId, Network};
use super::search::Reachability;
use crate::geom::Id;

const MAX_PLACES: usize = 5;

/// Of several causes that fit a part, the last is reported.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum UnconnectedCause {
    #[default]
    Island,
    Closed,
    Turns,
    MapEdge,
}

impl UnconnectedCause {
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Island => "joined to no other road",
            Self::Closed => "behind a barrier or a closed road",
            Self::Turns => "kept apart by one-way roads, or by turns that are banned or too tight",
            Self::MapEdge => "cut by the edge of the map",
        }
    }
}

/// All the unconnected lanes that have one cause.
#[derive(Debug, Serialize)]
pub(crate) struct UnconnectedLanes {
    pub cause: UnconnectedCause,
    pub lane_km: f64,
    /// The number of separate groups of roads.
    pub parts: usize,
    /// A point in each of the longest parts.
    pub places: Vec<[f64; 2]>,
}

#[derive(Default)]
struct UnconnectedPart {
    cause: UnconnectedCause,
    lane_m: f64,
    place: DVec2,
}

impl UnconnectedLanes {
    pub(crate) fn by_cause(network: &Network) -> Vec<Self> {
        let mut parts = unconnected_parts(network);
        parts.sort_by(|a, b| b.cause.cmp(&a.cause).then(b.lane_m.total_cmp(&a.lane_m)));
        let summarise = |parts: &[UnconnectedPart]| Self {
            cause: parts[0].cause,
            lane_km: parts.iter().map(|part| part.lane_m).sum::<f64>() / 1000.0,
            parts: parts.len(),
            places: parts.iter().take(MAX_PLACES).map(|part| part.place.round().into()).collect(),
        };
        parts.chunk_by(|a, b| a.cause == b.cause).map(summarise).collect()
    }
}

fn unconnected_parts(network: &Network) -> Vec<UnconnectedPart> {
    let reach = Reachability::new(network, VehicleClass::Car);
    let edges = network.edges.enumerated().map(|(id, edge)| (id, &network.links[edge.link]));
    let outside: Vec<_> = edges
        .filter(|&(id, link)| !(link.general_lanes(id).is_empty() || link.is_stub || reach.in_main_component(id)))
        .collect();
    let mut groups = UnionFind::new(network.junctions.len());
    for (_, link) in &outside {
        groups.union(link.junctions[0].index(), link.junctions[1].index());
    }
    let mut parts = BTreeMap::<usize, UnconnectedPart>::new();
    for (edge, link) in outside {
        let part = parts.entry(groups.find(link.junctions[0].index())).or_default();
        part.cause = link.junctions.map(|it| cause_at(network, &reach, it)).into_iter().fold(part.cause, Ord::max);
        part.lane_m += link.general_lane_length_m(edge);
        part.place = link.centre.point_at(link.centre.length_m() / 2.0).truncate();
    }
    parts.into_values().collect()
}

/// The cause that a junction of an unconnected part points to.
fn cause_at(network: &Network, reach: &Reachability, junction: JunctionId) -> UnconnectedCause {
    let junction = &network.junctions[junction];
    let is_border = junction.arms.len() == 1 && junction.kerbs.is_empty();
    let causes = junction.arms.iter().map(|arm| match &network.links[arm.link] {
        link if is_border || link.is_stub => UnconnectedCause::MapEdge,
        link if link.closed || link.edges().all(|edge| link.general_lanes(edge).is_empty()) => UnconnectedCause::Closed,
        link if link.edges().any(|edge| reach.in_main_component(edge)) => UnconnectedCause::Turns,
        _ => UnconnectedCause::Island,
    });
    causes.max().unwrap_or_default()
}
