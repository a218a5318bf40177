//! The congestion view: each lane coloured by how much time its vehicles are losing.

use super::line_builder::{LineBuilder, LineColour};
use crate::geom::Aabb;
use crate::traffic::Traffic;

const MAX_DISTANCE_M: f64 = 3000.0;

pub(super) fn draw(lines: &mut LineBuilder, traffic: &Traffic) {
    let network = traffic.network();
    for way in network.edges.iter() {
        let (start, length_m) = (way.start, f64::from(way.length_m));
        if lines.distance_m(start) - length_m >= MAX_DISTANCE_M
            || !lines.is_box_visible(Aabb::new(start - length_m, start + length_m))
        {
            continue;
        }
        for lane in way.lanes.iter() {
            let jam = traffic.congestion(lane);
            let colour =
                LineColour::GREEN.lerp(LineColour::AMBER, jam / 0.25).lerp(LineColour::RED, (jam - 0.25) / 0.4);
            lines.path(network, &network.lanes[lane].path, 3.0 + 5.0 * jam, colour);
        }
    }
}
