//! What the readers keep of a map, and how it becomes roads.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Map;
use super::tags::{self, Drivable};
use super::warnings::Warnings;
use crate::formats::{LonLat, Projection};
use crate::roads::{MapNode, NodeSign, Road, Shape};

/// 640 MB of them: several times a large city.
const MAX_NODES: usize = 40_000_000;
/// The projection stretches lengths by 0.3% here, and a node beyond it is most likely misplaced.
const MAX_DISTANCE_M: f64 = 500_000.0;
/// OpenStreetMap's own precision, so that XML and PBF give identical roads.
const UNITS_PER_DEGREE: f64 = 1e7;

struct Node {
    id: i64,
    lon_lat: [i32; 2],
}

struct Way {
    id: i64,
    drivable: Drivable,
    /// Into `Extract::way_nodes`.
    nodes: Range<usize>,
}

#[derive(Default)]
pub(super) struct Extract {
    nodes: Vec<Node>,
    signs: FxHashMap<i64, NodeSign>,
    ways: Vec<Way>,
    way_nodes: Vec<i64>,
    warnings: Warnings,
}

impl Extract {
    pub(super) fn add_node(&mut self, id: i64, lon_deg: f64, lat_deg: f64) -> Result<(), String> {
        if LonLat::new(lon_deg, lat_deg).is_none() {
            return Err(format!("node {id} is at lon {lon_deg}, lat {lat_deg}, which are not degrees"));
        }
        if self.nodes.len() == MAX_NODES {
            return Err(format!("the map has over {} million nodes; crop it", MAX_NODES / 1_000_000));
        }
        self.nodes.push(Node { id, lon_lat: [lon_deg, lat_deg].map(|deg| (deg * UNITS_PER_DEGREE).round() as i32) });
        Ok(())
    }

    pub(super) fn add_node_tag(&mut self, id: i64, key: &str, value: &str) {
        if let Some(sign) = tags::node_sign(key, value) {
            self.signs.insert(id, sign);
        }
    }

    pub(super) fn add_way<S: AsRef<str>>(&mut self, id: i64, tags: &[(S, S)], nodes: impl Iterator<Item = i64>) {
        if let Some(drivable) = tags::drivable(id, tags, &mut self.warnings) {
            let start = self.way_nodes.len();
            self.way_nodes.extend(nodes);
            self.ways.push(Way { id, drivable, nodes: start..self.way_nodes.len() });
        }
    }

    pub(super) fn into_map(mut self, origin: Option<LonLat>) -> Result<Map, String> {
        if self.ways.is_empty() {
            return Err("the map has no drivable roads (ways tagged highway=residential, primary and so on)".into());
        }
        // Sorting makes the roads independent of the file's order; merged extracts repeat elements.
        self.nodes.sort_unstable_by_key(|node| node.id);
        self.ways.sort_by_key(|way| way.id);
        self.ways.dedup_by_key(|way| way.id);
        let locate = |id: &i64| Some(self.nodes[self.nodes.binary_search_by_key(id, |node| node.id).ok()?].lon_lat);
        let places: Vec<Option<[i32; 2]>> = self.way_nodes.iter().map(locate).collect();
        let median = median(&places).ok_or("the map has roads but none of their nodes; export it with nodes")?;
        let projection = Projection::about(origin.unwrap_or(median));

        let mut roads = Vec::with_capacity(self.ways.len());
        for Way { id: way_id, drivable, nodes } in self.ways {
            let mut warn = |oddity| self.warnings.count(oddity, || format!("way {way_id}"));
            let mut nodes: Vec<Option<MapNode>> = (self.way_nodes[nodes.clone()].iter().zip(&places[nodes]))
                .map(|(&id, &place)| {
                    let position = projection.project(degrees(place?));
                    Some(MapNode { id, position, sign: self.signs.get(&id).copied() })
                })
                .collect();
            if nodes.contains(&None) {
                warn("cut where nodes are missing from the file");
            }
            let is_near = |node: &MapNode| node.position.length() <= MAX_DISTANCE_M;
            if nodes.iter_mut().filter_map(|node| node.take_if(|node| !is_near(node))).count() > 0 {
                warn("cut where nodes lie over 500 km from the origin");
            }
            nodes.dedup();
            if drivable.reversed {
                nodes.reverse();
            }
            for run in nodes.split(Option::is_none).filter(|run| run.len() >= 2) {
                let shape = Shape::Mapped { nodes: run.iter().flatten().copied().collect() };
                roads.push(Road { shape, ..drivable.road.clone() });
            }
        }
        if roads.is_empty() {
            let LonLat { lon_deg, lat_deg } = median;
            return Err(match origin {
                Some(_) => format!("no road lies within 500 km of `map.origin`; the map is at [{lon_deg}, {lat_deg}]"),
                None => "no drivable road has two consecutive nodes in the file".into(),
            });
        }
        Ok(Map { roads, projection, warnings: self.warnings.into_lines() })
    }
}

fn degrees([lon, lat]: [i32; 2]) -> LonLat {
    LonLat { lon_deg: f64::from(lon) / UNITS_PER_DEGREE, lat_deg: f64::from(lat) / UNITS_PER_DEGREE }
}

/// The median longitude and latitude of the distinct places, which stray nodes cannot drag away.
fn median(places: &[Option<[i32; 2]>]) -> Option<LonLat> {
    let mut distinct: Vec<[i32; 2]> = places.iter().flatten().copied().collect();
    distinct.sort_unstable();
    distinct.dedup();
    let middle = distinct.len() / 2;
    let lon = distinct.get(middle)?[0];
    let lat = distinct.select_nth_unstable_by_key(middle, |place| place[1]).1[1];
    Some(degrees([lon, lat]))
}
