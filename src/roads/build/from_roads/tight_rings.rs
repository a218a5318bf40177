//! Makes one lane of a mapped roundabout that is too small to be driven two abreast, whatever lanes its map gives it.

use std::borrow::Cow;
use std::f64::consts::TAU;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use crate::roads::build::warnings::warning_at;
use crate::roads::{MapNode, Road, RoadShape};

/// On a smaller ring than this, a bus needs the width of two lanes.
const MIN_MULTI_LANE_RADIUS_M: f64 = 14.0;

pub(super) fn narrow_tight_rings<'a>(roads: &'a [Road], warnings: &mut Vec<String>) -> Cow<'a, [Road]> {
    let ways: Vec<(usize, &[MapNode])> = (0..)
        .zip(roads)
        .filter_map(|(index, road)| match &road.shape {
            RoadShape::Mapped { nodes } if road.roundabout => Some((index, &nodes[..])),
            _ => None,
        })
        .collect();
    // A map may cut a ring into several ways, which share the nodes at their ends.
    let (mut rings, mut way_at_node) = (UnionFind::new(ways.len()), FxHashMap::default());
    for (way, (_, nodes)) in ways.iter().enumerate() {
        for node in *nodes {
            rings.union(way, *way_at_node.entry(node.id).or_insert(way));
        }
    }
    let mut lengths_m = vec![0.0; ways.len()];
    for (way, (_, nodes)) in ways.iter().enumerate() {
        lengths_m[rings.find(way)] += nodes.array_windows().map(|[a, b]| a.position.distance(b.position)).sum::<f64>();
    }
    let (mut roads, mut places) = (Cow::Borrowed(roads), Vec::new());
    for (way, &(index, nodes)) in ways.iter().enumerate() {
        if roads[index].lanes_forward > 1 && lengths_m[rings.find(way)] < TAU * MIN_MULTI_LANE_RADIUS_M {
            let road = &mut roads.to_mut()[index];
            (road.lanes_forward, road.bus_lanes) = (1, Default::default());
            places.extend(nodes.first().map(|node| node.position));
        }
    }
    warnings.extend(warning_at("a roundabout is too small for its lanes, and gets one", &places));
    roads
}
