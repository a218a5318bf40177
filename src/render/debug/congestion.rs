//! Each lane coloured by how much time is being lost on it.

use super::pen::{Ink, Pen};
use crate::traffic::Traffic;

const WITHIN_M: f64 = 3000.0;

pub(super) fn draw(pen: &mut Pen, traffic: &Traffic) {
    let network = traffic.network();
    for (id, lane) in network.lanes.enumerated() {
        let (start, length_m) = (network.ways[lane.way].start, f64::from(lane.path.length_m));
        if pen.distance_m(start) - length_m < WITHIN_M && pen.sees(start - length_m, start + length_m) {
            let jam = traffic.congestion(id);
            let ink = Ink::GREEN.toward(Ink::AMBER, jam / 0.25).toward(Ink::RED, (jam - 0.25) / 0.4);
            pen.path(network, &lane.path, 3.0 + 5.0 * jam, ink);
        }
    }
}
