//! Junction claims: the part of each connector that a vehicle has been granted and has not yet left behind.

use super::pen::{Ink, Pen};
use crate::traffic::Traffic;

const WITHIN_M: f64 = 1200.0;
const STEPS: u8 = 12;

pub(super) fn draw(pen: &mut Pen, traffic: &Traffic) {
    let network = traffic.network();
    for (id, junction) in network.junctions.enumerated() {
        if pen.distance_m(junction.centre) >= WITHIN_M {
            continue;
        }
        for claim in traffic.claims(id) {
            let path = &network.connectors[claim.connector].path;
            let at = |step: u8| {
                let along_m =
                    claim.released_m + (path.length_m - claim.released_m) * f32::from(step) / f32::from(STEPS);
                network.paths.at(path, along_m).position_3d()
            };
            let ink = if claim.held { Ink::AMBER } else { Ink::GREEN };
            pen.polyline((0..=STEPS).map(at), 5.0, ink);
            pen.dot(at(STEPS), 10.0, ink);
        }
    }
}
