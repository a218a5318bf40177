//! Each lane coloured by how much time is being lost on it.

use super::pen::{Ink, Pen};
use crate::traffic::Traffic;

const WITHIN_M: f64 = 3000.0;

pub(super) fn draw(pen: &mut Pen, traffic: &Traffic) {
    let network = traffic.network();
    for way in network.ways.iter() {
        let (start, length_m) = (way.start, f64::from(way.length_m));
        if pen.distance_m(start) - length_m >= WITHIN_M || !pen.sees(start - length_m, start + length_m) {
            continue;
        }
        for lane in way.lanes.iter() {
            let jam = traffic.congestion(lane);
            let ink = Ink::GREEN.toward(Ink::AMBER, jam / 0.25).toward(Ink::RED, (jam - 0.25) / 0.4);
            pen.path(network, &network.lanes[lane].path, 3.0 + 5.0 * jam, ink);
        }
    }
}
