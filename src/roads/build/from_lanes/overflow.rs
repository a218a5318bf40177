//! Finds the lanes of a SUMO network whose queues may reach back into the junction behind them.
//!
//! Such a network cuts a road wherever it gains a lane or forks, and counts on nearly all of its length for queues. Our
//! junctions there are longer, since vehicles need room to steer.

use crate::roads::EnvelopeSize;
use crate::roads::network::{ConnectorId, NetworkTables};

/// The queue ends this far beyond the stop line, so that the next vehicle can still draw up to that line.
const MARGIN_M: f32 = 2.5;

pub(super) fn add_overflow(network: &mut NetworkTables) {
    let mut overflows_m = network.lanes.map(|_| None::<f32>);
    for junction in network.junctions.iter().filter(|junction| junction.is_given()) {
        let open = || junction.connectors.iter().filter(|&id| network.connectors[id].access.is_open());
        let largest =
            |id: ConnectorId| (id, network.connectors[id].access.largest_size().unwrap_or(EnvelopeSize::Light));
        let entry = |id: ConnectorId| network.lanes[network.connectors[id].from].edge;
        for own in open() {
            let (connector, exit) = (&network.connectors[own], &network.lanes[network.connectors[own].to]);
            let crosses =
                |other| entry(other) != entry(own) && junction.conflict(largest(other), largest(own)).is_some();
            let from = &network.lanes[connector.from];
            let is_in_way = open().any(crosses) || [from, exit].iter().any(|it| it.ring.is_some() || it.keep_clear);
            // The last vehicle must also be clear of the junction before, however short the lane between them is.
            let from_m = connector.stop_line_m - from.capacity_m().min(0.0) + MARGIN_M;
            let length_m =
                if is_in_way { 0.0 } else { (connector.path.length_m + exit.clear_line_m - from_m).max(0.0) };
            overflows_m[connector.to] =
                Some(overflows_m[connector.to].map_or(length_m, |known_m| known_m.min(length_m)));
        }
    }
    for (lane, overflow_m) in network.lanes.iter_mut().zip(overflows_m.iter()) {
        lane.overflow_m = overflow_m.unwrap_or(0.0);
    }
}
