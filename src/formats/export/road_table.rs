//! Writes a network's roads as a table. The columns are OpenStreetMap's keys, so the GeoJSON can be opened as a map.

use std::path::Path;

use glam::{DVec2, DVec3};
use serde_json::Value;

use super::table::{TableWriter, rounded_cell};
use crate::formats::{FormatError, Georeference};
use crate::geom::{Aabb, Id, Support};
use crate::roads::network::{ApproachControl, EdgeId, Junction, JunctionId, JunctionKind, Link, LinkId};
use crate::roads::{Network, RoadClass, VehicleClass};

const COLUMNS: [&str; 22] = [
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
    "maxspeed:backward",
    "hgv",
    "bus",
    "start:highway",
    "end:highway",
    "width",
    "lanes:bus:forward",
    "lanes:bus:backward",
];
/// The greatest distance between an exported line and the road's true centre line.
const SIMPLIFY_TOLERANCE_M: f64 = 0.05;

/// Writes a row for each link that reaches into an area, and returns the number of rows.
pub(crate) fn write_road_table(
    path: &Path,
    network: &Network,
    area: Aabb,
    georeference: Georeference,
) -> Result<usize, FormatError> {
    let is_within = |point: &DVec3| area.contains(point.truncate());
    let (mut table, mut count) = (TableWriter::create(path, &COLUMNS, georeference)?, 0);
    for (id, link) in network.links.enumerated() {
        if !link.is_stub && link.centre.points().iter().any(is_within) {
            table.write(&row(network, id, link), || link_polyline(network, link))?;
            count += 1;
        }
    }
    table.finish().map(|()| count)
}

fn row(network: &Network, id: LinkId, link: &Link) -> [Value; COLUMNS.len()] {
    let word = |holds: bool, word: &str| holds.then_some(word).into();
    let mostly = |support| 2 * link.support.iter().filter(|&&other| other == support).count() > link.support.len();
    let layer =
        [(Support::Deck, 1), (Support::Tunnel, -1)].into_iter().find(|(support, _)| link.support.contains(support));
    let two_way = |lanes: u8| link.backward.filter(|_| link.single_track_width_m.is_none()).map(|_| lanes).into();
    let limit_m_s = |edge: EdgeId| network.edge_speed_limit_m_s(edge);
    let backward_limit_m_s = link.backward.map(limit_m_s).filter(|&it| it != limit_m_s(link.forward));
    let is_for_cars = link.access[0].allows(VehicleClass::Car);
    let exception = |class: VehicleClass| {
        word(!link.closed && link.access[0].allows(class) != is_for_cars, if is_for_cars { "no" } else { "yes" })
    };
    let lanes = if link.single_track_width_m.is_some() { 1 } else { link.lanes_forward + link.lanes_backward };
    let lane_width_m = network.edges[link.forward].lanes.get(0).map_or(0.0, |lane| network.lanes[lane].width_m);
    let bus_lanes = link.bus_lanes.map(|lanes| Some(lanes.count()).filter(|&count| count > 0));
    [
        id.index().into(),
        link.name.clone().into(),
        osm_highway_value(link).into(),
        if link.backward.is_none() { "yes" } else { "no" }.into(),
        lanes.into(),
        two_way(link.lanes_forward),
        two_way(link.lanes_backward),
        rounded_cell(link.speed_limit_m_s * 3.6, 1),
        word(link.roundabout, "roundabout"),
        word(!is_for_cars || link.private || link.closed, "no"),
        word(mostly(Support::Deck), "yes"),
        word(mostly(Support::Tunnel), "yes"),
        layer.map(|(_, layer)| layer).into(),
        rounded_cell(link.untrimmed_length_m, 1),
        backward_limit_m_s.map_or(Value::Null, |limit_m_s| rounded_cell(limit_m_s * 3.6, 1)),
        exception(VehicleClass::Lorry),
        exception(VehicleClass::Bus),
        sign_at_end(network, link.junctions[0], link.backward).into(),
        sign_at_end(network, link.junctions[1], Some(link.forward)).into(),
        rounded_cell(link.single_track_width_m.unwrap_or(f64::from(lane_width_m) * f64::from(lanes)), 2),
        bus_lanes[0].into(),
        bus_lanes[1].into(),
    ]
}

/// The value of `highway` for the control that traffic meets where it arrives at a junction on an edge.
fn sign_at_end(network: &Network, junction: JunctionId, arriving: Option<EdgeId>) -> Option<&'static str> {
    let Junction { kind, arms, .. } = &network.junctions[junction];
    let approach = arms.iter().find(|arm| arriving.is_some() && arm.incoming == arriving).map(|arm| arm.approach);
    match (kind, approach) {
        (JunctionKind::Signals, _) => Some("traffic_signals"),
        (JunctionKind::Roundabout, _) if arms.iter().all(|arm| !network.links[arm.link].roundabout) => {
            Some("mini_roundabout")
        }
        (_, Some(ApproachControl::Stop)) => Some("stop"),
        (JunctionKind::Priority, Some(ApproachControl::GiveWay)) => Some("give_way"),
        _ => None,
    }
}

/// The value of OpenStreetMap's `highway` tag for a link: the map's own, or else the usual one for its class.
pub(crate) fn osm_highway_value(link: &Link) -> &'static str {
    link.highway.unwrap_or(match link.class {
        RoadClass::Residential => "residential",
        RoadClass::Tertiary => "tertiary",
        RoadClass::Secondary => "secondary",
        RoadClass::Primary => "primary",
        RoadClass::Trunk => "trunk",
        RoadClass::Motorway => "motorway",
    })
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
