//! The junction claim view: the part of each connector that a vehicle has been granted and has not yet left behind.

use super::mark_builder::{MarkBuilder, MarkColour};
use crate::traffic::Traffic;

const MAX_DISTANCE_M: f64 = 1200.0;
const SEGMENTS_PER_CLAIM: u8 = 12;

pub(super) fn draw(marks: &mut MarkBuilder, traffic: &Traffic) {
    let network = traffic.network();
    for (id, junction) in network.junctions.enumerated() {
        if marks.distance_m(junction.centre) >= MAX_DISTANCE_M {
            continue;
        }
        for claim in traffic.claims(id) {
            let path = &network.connectors[claim.connector].path;
            let point_at = |step: u8| {
                let along_m = claim.released_m
                    + (path.length_m - claim.released_m) * f32::from(step) / f32::from(SEGMENTS_PER_CLAIM);
                network.paths.at(path, along_m).position_3d()
            };
            let colour = if claim.held { MarkColour::AMBER } else { MarkColour::GREEN };
            marks.polyline((0..=SEGMENTS_PER_CLAIM).map(point_at), 5.0, colour);
            marks.dot(point_at(SEGMENTS_PER_CLAIM), 10.0, colour);
        }
    }
}
