//! Tells which of a tick's requests may have been outdated by an earlier one, so that the others need no second check.
//!
//! Whatever takes room on a road or in a junction marks the junctions that it touches. Two requests that share no
//! junction cannot want the same room, except on a roundabout, a single track or a circle of full lanes.

use crate::geom::Id;
use crate::roads::Network;
use crate::roads::network::{JunctionId, JunctionKind};
use crate::traffic::decide::gridlock::may_fill_up;
use crate::traffic::decide::requests::DriverRequest;
use crate::traffic::ids::VehicleId;
use crate::traffic::traffic_state::TrafficState;

/// Each mark is the low bits of a tick. One that is left from an earlier network, or from before those bits wrapped
/// round, only causes a needless check.
#[derive(Default)]
pub(crate) struct JunctionContention {
    /// The last tick on which room was taken at or beside each junction, and that on which it was taken anywhere.
    at_junctions: Vec<u16>,
    anywhere: u16,
}

impl JunctionContention {
    /// Marks the junctions at which a request takes room, and returns whether it must be checked again.
    #[inline]
    pub(crate) fn record(
        &mut self,
        network: &Network,
        state: &TrafficState,
        (id, request): (VehicleId, &DriverRequest),
    ) -> bool {
        if !request.may_take_room() {
            return false;
        }
        self.at_junctions.resize(network.junctions.len(), 0);
        let now = state.clock.now() as u16;
        let is_first = std::mem::replace(&mut self.anywhere, now) != now;
        let mut mark = |junction: JunctionId| std::mem::replace(&mut self.at_junctions[junction.index()], now) == now;
        let DriverRequest::Admission(request) = request else {
            let lane = &network.lanes[state.occupancy.current(id).lane];
            let [before, after] = network.links[network.edges[lane.edge].link].junctions_along(lane.edge);
            return mark(before) | mark(after);
        };
        request.connectors.iter().map(|&via| &network.connectors[via]).fold(false, |is_contended, connector| {
            let [from, to] = [connector.from, connector.to].map(|lane| &network.lanes[lane]);
            let shares_room = from.ring.is_some()
                || may_fill_up(network, state, connector.to)
                || to.ring.is_some()
                || to.is_single_track
                || network.junctions[connector.junction].kind == JunctionKind::Roundabout;
            is_contended | mark(connector.junction) | (shares_room && !is_first)
        })
    }
}
