//! The congestion view: each lane coloured by how much time its vehicles are losing.

use super::mark_builder::{MarkBuilder, MarkColour};
use crate::geom::Aabb;
use crate::traffic::Traffic;

const MAX_DISTANCE_M: f64 = 3000.0;

pub(super) fn draw(marks: &mut MarkBuilder, traffic: &Traffic) {
    let network = traffic.network();
    for way in network.edges.iter() {
        let (start, length_m) = (way.start, f64::from(way.length_m));
        if marks.distance_m(start) - length_m >= MAX_DISTANCE_M
            || !marks.is_box_visible(Aabb::new(start - length_m, start + length_m))
        {
            continue;
        }
        for lane in way.lanes.iter() {
            let jam = traffic.congestion(lane);
            let colour =
                MarkColour::GREEN.lerp(MarkColour::AMBER, jam / 0.25).lerp(MarkColour::RED, (jam - 0.25) / 0.4);
            marks.path(network, &network.lanes[lane].path, 3.0 + 5.0 * jam, colour);
        }
    }
}
