//! The road graph view: lanes with their directions, the connectors between lanes, and junctions.

use glam::DVec3;

use super::mark_builder::{MarkBuilder, MarkColour};
use crate::geom::Aabb;
use crate::roads::network::Path;
use crate::roads::{Network, Turn};

/// Lanes and connectors are drawn within this distance.
const LANES_WITHIN_M: f64 = 450.0;
/// Beyond the lanes and within this distance, each link is drawn as one line.
const LINKS_WITHIN_M: f64 = 6000.0;
const ARROW_SPACING_M: f32 = 40.0;

pub(super) fn draw(marks: &mut MarkBuilder, network: &Network) {
    for link in network.links.iter() {
        let middle = link.centre.point_at(link.centre.length_m() / 2.0);
        let distance_m = marks.distance_m(middle) - link.centre.length_m() / 2.0;
        if !marks.is_box_visible(Aabb::new(middle - link.centre.length_m(), middle + link.centre.length_m())) {
            continue;
        }
        if distance_m < LANES_WITHIN_M {
            for lane in link.edges().flat_map(|way| network.edges[way].lanes.iter()) {
                marks.path(network, &network.lanes[lane].path, 2.4, MarkColour::BLUE);
                draw_arrowheads(marks, network, &network.lanes[lane].path);
            }
        } else if distance_m < LINKS_WITHIN_M {
            let [from, to] = link.junctions.map(|junction| network.junctions[junction].centre);
            let points = link.centre.points().iter().step_by(3 + (distance_m / 200.0) as usize).copied();
            marks.polyline([from].into_iter().chain(points).chain([to]), 3.6, MarkColour::BLUE);
        }
    }
    for junction in network.junctions.iter() {
        let distance_m = marks.distance_m(junction.centre);
        for connector in junction.connectors.iter().filter(|_| distance_m < LANES_WITHIN_M) {
            let colour = match network.connectors[connector].turn {
                Turn::Straight => MarkColour::GREEN,
                Turn::Left => MarkColour::AMBER,
                Turn::Right => MarkColour::PINK,
                Turn::UTurn => MarkColour::VIOLET,
            };
            marks.path(network, &network.connectors[connector].path, 2.0, colour);
        }
        if distance_m < LINKS_WITHIN_M && junction.arms.len() > 2 {
            marks.dot(junction.centre, 10.0, MarkColour::WHITE);
        }
    }
}

fn draw_arrowheads(marks: &mut MarkBuilder, network: &Network, path: &Path) {
    let count = (path.length_m / ARROW_SPACING_M).ceil();
    for rank in 0..count as u32 {
        let at = network.paths.at(path, path.length_m * (rank as f32 + 0.5) / count);
        let (tip, ahead) = (at.position_3d(), at.direction.as_dvec2());
        let barb = |side: f64| tip + DVec3::from((ahead.perp() * side * 0.9 - ahead * 1.8, 0.0));
        marks.polyline([barb(1.0), tip, barb(-1.0)], 2.4, MarkColour::BLUE);
    }
}
