//! Writes a network's roads as a table. The columns are OpenStreetMap's keys, so the GeoJSON can be opened as a map.

use std::path::Path;

use glam::{DVec2, DVec3};
use serde_json::Value;

use super::table::{TableWriter, rounded_cell};
use crate::formats::{FormatError, Projection};
use crate::geom::{Aabb, Id, Support};
use crate::roads::network::{Link, LinkId};
use crate::roads::{Network, RoadClass};

const COLUMNS: [&str; 14] = [
    "road",
    "name",
    "highway",
    "oneway",
    "lanes",
    "lanes:forward",
    "lanes:backward",
    "maxspeed",
    "junction",
    "access",
    "bridge",
    "tunnel",
    "layer",
    "length_m",
];
/// The greatest distance between an exported line and the road's true centre line.
const SIMPLIFY_TOLERANCE_M: f64 = 0.05;

/// Writes a row for each link that reaches into an area, and returns the number of rows.
pub(crate) fn write_road_table(
    path: &Path,
    network: &Network,
    area: Aabb,
    projection: Option<Projection>,
) -> Result<usize, FormatError> {
    let is_within = |point: &DVec3| area.contains(point.truncate());
    let (mut table, mut count) = (TableWriter::create(path, &COLUMNS, projection)?, 0);
    for (id, link) in network.links.enumerated() {
        if !link.is_stub && link.centre.points().iter().any(is_within) {
            table.write(&row(id, link), || link_polyline(network, link))?;
            count += 1;
        }
    }
    table.finish().map(|()| count)
}

fn row(id: LinkId, link: &Link) -> [Value; COLUMNS.len()] {
    let word = |holds: bool, word: &str| holds.then_some(word).into();
    let mostly = |support| 2 * link.support.iter().filter(|&&other| other == support).count() > link.support.len();
    let layer =
        [(Support::Deck, 1), (Support::Tunnel, -1)].into_iter().find(|(support, _)| link.support.contains(support));
    let two_way = |lanes: u8| link.backward.map(|_| lanes).into();
    [
        id.index().into(),
        link.name.clone().into(),
        osm_highway_value(link.class).into(),
        if link.backward.is_none() { "yes" } else { "no" }.into(),
        (link.lanes_forward + link.lanes_backward).into(),
        two_way(link.lanes_forward),
        two_way(link.lanes_backward),
        rounded_cell(link.speed_limit_m_s * 3.6, 1),
        word(link.roundabout, "roundabout"),
        word(link.private || link.closed, "no"),
        word(mostly(Support::Deck), "yes"),
        word(mostly(Support::Tunnel), "yes"),
        layer.map(|(_, layer)| layer).into(),
        rounded_cell(link.untrimmed_length_m, 1),
    ]
}

/// The value of OpenStreetMap's `highway` tag for a class of road.
pub(crate) fn osm_highway_value(class: RoadClass) -> &'static str {
    match class {
        RoadClass::Residential => "residential",
        RoadClass::Tertiary => "tertiary",
        RoadClass::Secondary => "secondary",
        RoadClass::Primary => "primary",
        RoadClass::Trunk => "trunk",
        RoadClass::Motorway => "motorway",
    }
}

/// A link's simplified centre line, extended to the centres of its junctions so that roads that meet share a point.
pub(crate) fn link_polyline(network: &Network, link: &Link) -> Vec<DVec2> {
    let [first, last] = link.junctions.map(|junction| network.junctions[junction].centre);
    let inner = link
        .centre
        .simplified_distances_m(SIMPLIFY_TOLERANCE_M)
        .into_iter()
        .map(|along_m| link.centre.point_at(along_m));
    let mut line: Vec<DVec2> = [first].into_iter().chain(inner).chain([last]).map(|point| point.truncate()).collect();
    line.dedup();
    line
}
