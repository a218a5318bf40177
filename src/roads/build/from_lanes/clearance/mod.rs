//! The clearance check: wherever two vehicles' envelopes could touch, some rule of the road must keep them apart.
//!
//! Earlier steps make this true nearly everywhere. Where the check fails, it moves a stop or clear line, forbids
//! stopping at a kerb, keeps heavy vehicles out, or in the last resort closes the less important path.

mod overlaps;
mod remedy;
mod zones;

use glam::DVec2;
use rayon::prelude::*;

use self::remedy::{ClearanceRemedy, PathId};
use super::sweep::STEP_M;
use crate::roads::AccessMask;
use crate::roads::EnvelopeSize;
use crate::roads::build::needed_room::{MAX_ABSORBED_LINK_M, NeededRoom, SHORT_LINK_M};
use crate::roads::network::{LaneId, NetworkTables};

/// The no-stopping zone extends this far either side of a kerbside pose that passing traffic could touch.
const NO_STOPPING_MARGIN_M: f32 = 4.0;

/// Runs the clearance check and applies its remedies. Returns the places where a path had to be closed to all vehicles.
pub(super) fn enforce_clearance(network: &mut NetworkTables, needed_room: &mut Vec<NeededRoom>) -> Vec<DVec2> {
    let zones = zones::cut_into_zones(network);
    let pairs = zones::near_pairs(network, &zones);
    let remedies: Vec<ClearanceRemedy> =
        pairs.into_par_iter().flat_map_iter(|pair| overlaps::find_remedies(network, pair)).collect();
    let (mut closures, mut no_stopping) = (Vec::new(), Vec::new());
    for remedy in remedies {
        match remedy {
            ClearanceRemedy::MoveStopLine(lane, at_m) => {
                network.lanes[lane].stop_line_m = network.lanes[lane].stop_line_m.min(at_m)
            }
            ClearanceRemedy::MoveClearLine(lane, at_m) => {
                network.lanes[lane].clear_line_m = network.lanes[lane].clear_line_m.max(at_m)
            }
            ClearanceRemedy::NoStopping(lane, at_m) => no_stopping.push((lane, at_m)),
            ClearanceRemedy::WidenSweeps(lane) => network.lanes[lane].has_wide_sweeps = true,
            ClearanceRemedy::Close(pair, place) => closures.push((pair, place)),
        }
    }
    forbid_stopping(network, no_stopping);
    close_paths(network, closures, needed_room)
}

/// The check takes a vehicle within a step of a line to hold a claim there. On a short lane that leaves a junction and
/// comes back to it, that is true of every position, so nobody may wait on such a lane without a claim.
pub(super) fn forbid_waiting_on_short_loops(network: &mut NetworkTables) {
    let envelope = EnvelopeSize::Heavy.envelope();
    for id in network.lanes.ids() {
        let lane = &network.lanes[id];
        let is_loop = lane.ring.is_none() && lane.junction == network.junction_before(lane.edge);
        network.lanes[id].keep_clear |=
            is_loop && lane.capacity_m() < envelope.rear_m + envelope.front_m + 4.0 * STEP_M;
    }
}

/// Restricts kerbside stopping on each lane to the longest stretch that contains none of the lane's `places`.
fn forbid_stopping(network: &mut NetworkTables, mut places: Vec<(LaneId, f32)>) {
    places.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
    for places in places.chunk_by(|a, b| a.0 == b.0) {
        let lane = &mut network.lanes[places[0].0];
        let starts = std::iter::once(0.0).chain(places.iter().map(|place| place.1 + NO_STOPPING_MARGIN_M));
        let ends = places.iter().map(|place| place.1 - NO_STOPPING_MARGIN_M).chain([lane.path.length_m]);
        let longest = starts.zip(ends).max_by(|a, b| (a.1 - a.0).total_cmp(&(b.1 - b.0)));
        lane.kerb_stop_range_m = longest.map_or([0.0; 2], Into::into);
    }
}

fn close_paths(
    network: &mut NetworkTables,
    mut closures: Vec<([(PathId, EnvelopeSize); 2], DVec2)>,
    needed_room: &mut Vec<NeededRoom>,
) -> Vec<DVec2> {
    // Closures to all vehicles come first, since one may make it needless to keep heavy vehicles off another path.
    closures.sort_by_key(|(pair, _)| pair[0].1 as u8 + pair[1].1 as u8);
    let mut closed = Vec::new();
    for (pair, place) in closures {
        if pair.iter().any(|&(path_id, size)| path_id.largest_size(network) < Some(size)) {
            continue;
        }
        let cost = |(path_id, size): (PathId, EnvelopeSize)| {
            (path_id.is_required(network, size), size == EnvelopeSize::Light, path_id.closure_cost(network))
        };
        let (path_id, size) = if cost(pair[0]) <= cost(pair[1]) { pair[0] } else { pair[1] };
        if path_id.is_required(network, size) {
            needed_room.extend(room_to_part(network, pair.map(|(path_id, _)| path_id), place));
        }
        let left = (size == EnvelopeSize::Heavy).then_some(EnvelopeSize::Light);
        // A closed U-turn needs no warning: its dead end just becomes a place where trips end and start.
        if left.is_none() && path_id.closure_cost(network).0 > 0 {
            closed.push(place);
        }
        match path_id {
            PathId::Lane(id) => network.lanes[id].access &= AccessMask::fitting(left),
            PathId::Connector(id) => network.connectors[id].access &= AccessMask::fitting(left),
        }
    }
    closed
}

/// The room that would put the place at which two paths touch within one junction, whose claims then keep them apart.
fn room_to_part(network: &NetworkTables, pair: [PathId; 2], place: DVec2) -> Vec<NeededRoom> {
    let lanes_of = |path_id| match path_id {
        PathId::Lane(lane) => [lane; 2],
        PathId::Connector(id) => [network.connectors[id].from, network.connectors[id].to],
    };
    let links = || pair.into_iter().flat_map(lanes_of).map(|lane| network.link_of(lane));
    let crossed = pair.map(|path_id| if let PathId::Lane(lane) = path_id { Some(network.link_of(lane)) } else { None });
    let are_connectors = crossed.iter().all(Option::is_none);
    // Absorbing a long link would make a junction whose turns cut across other roads, which asks for more room still.
    let most_m = if are_connectors { MAX_ABSORBED_LINK_M } else { SHORT_LINK_M };
    let shortest = links().min_by(|a, b| a.centre.length_m().total_cmp(&b.centre.length_m()));
    match shortest.filter(|link| link.centre.length_m() < most_m) {
        Some(link) => NeededRoom::at_end(link, 0, f64::MAX).into_iter().collect(),
        None if are_connectors => links().filter_map(|link| NeededRoom::clear_of(link, place)).collect(),
        None => crossed.into_iter().flatten().filter_map(|link| NeededRoom::clear_of(link, place)).collect(),
    }
}
